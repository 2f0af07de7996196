package e2e_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "commentd/internal/testutil/testbed"
)

// buildWithCatalogues builds commentd as if static/languages had more files, and returns the program's name.
func buildWithCatalogues(t *testing.T, added map[string]object) string {
	overlay := map[string]string{}
	for name, catalogue := range added {
		overlay[filepath.Join(Root(), "static/languages", name)] = writeFile(t, name, string(Must(json.Marshal(catalogue))))
	}
	overlayFile := writeFile(t, "overlay.json", string(Must(json.Marshal(object{"Replace": overlay}))))
	const program = "commentd-with-languages"
	build := exec.Command("go", "build", "-overlay", overlayFile, "-ldflags=-s", "-o", filepath.Join(binaries, program))
	if Racing() {
		build.Args = append(build.Args, "-race") // The packages are already compiled that way.
	}
	build.Args = append(build.Args, "../cmd/commentd")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

// translation returns the English catalogue with another name, count of comments and label for signing in.
func translation(name string, comments any, signIn string) (catalogue object) {
	OK(json.Unmarshal(Must(os.ReadFile(filepath.Join(Root(), "static/languages/en.json"))), &catalogue))
	catalogue["name"] = name
	catalogue["widget"].(object)["comments"] = comments
	catalogue["console"].(object)["signIn"] = signIn
	return catalogue
}

func aLanguageIsAddedAsOneFile(b tab) {
	program := buildWithCatalogues(b.T, map[string]object{
		"pl.json": translation("Polski",
			object{"one": "{count} komentarz", "few": "{count} komentarze", "many": "{count} komentarzy", "other": "{count} komentarza"}, "Zaloguj się"),
		"zh-TW.json": translation("繁體中文", "{count} 則留言", "登入"),
	})
	s, dir := newNewsSite(b.T), b.TempDir()
	s.daemon = start(b.T, program, "serve", "--data", dir, "--listen", "127.0.0.1:0", "--no-rate-limits")
	s.dir = dir
	for thread, count := range map[string]int{"one": 1, "few": 22, "many": 5} {
		s.fill(b.T, thread, count, nil)
	}

	for _, c := range []struct{ asked, thread, lang, want string }{
		{"pl", "one", "pl", "1 komentarz"},
		{"pl-PL", "few", "pl", "22 komentarze"},
		{"PL_pl", "many", "pl", "5 komentarzy"},
		{"zh-Hant", "many", "zh-TW", "5 則留言"},
		{"zh", "many", "zh-CN", "5 条评论"},
		{"zh-", "many", "zh-CN", "5 条评论"},
		{"tlh", "one", "en", "1 comment"},
	} {
		fragment := Must(s.Do("GET", "/html/comments?thread="+c.thread+"&lang="+c.asked, nil))
		Contains(b, "the fragment for "+c.asked, string(fragment.Body), `lang="`+c.lang+`"`, ">"+c.want+"<")
		b.visit(s.page(`<div data-commentd data-thread="` + c.thread + `" data-lang="` + c.asked + `"></div>`))
		b.until("$('.cd').lang === %q && $('.cd-total').textContent === %q", c.lang, c.want)
	}

	b.visit(s.Base + "/admin/")
	b.see("[name=lang] [value=pl]", "Polski")
	b.choose("[name=lang]", "pl")
	b.see("[data-key=submit]", "Zaloguj się")
	b.until("document.documentElement.lang === 'pl'")
}
