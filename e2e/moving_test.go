package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"commentd/internal/testutil/child"
	"commentd/internal/testutil/client"
	. "commentd/internal/testutil/testbed"
)

const (
	wordPressSample = "../internal/transfer/importer/testdata/wordpress.xml"
	disqusSample    = "../internal/transfer/importer/testdata/disqus.xml"
)

func TestADryRunShowsKeysAndHostsAndStoresNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	rules := writeFile(t, "map.txt", "http://old.example/* https://news.example/*\nunused key\n")
	run("commentd", "import", "--data", dir, "--dry-run", "--map", rules, wordPressSample, disqusSample).expect(t, 0,
		"4  https://news.example/2024/ferry\n", "8        3  news.example\n", "1        1  localhost:4000\n",
		"read 10, to import 9, skipped 1", "pingbacks", "the first on line 2")
	out := run("commentd", "import", "--data", dir, "--dry-run", "--json", "--key", "id", wordPressSample).expect(t, 0, "4  7\n")
	Equal(t, "standard output", out.stdout, `{"read":6,"imported":5,"updated":0,"skipped":1}`+"\n")
	_, err := os.Stat(dir)
	Equal(t, "the directory is missing", os.IsNotExist(err), true)
}

func TestALaterExportChangesTheRunningSite(t *testing.T) {
	const thread = "http://old.example/ferry/"
	d := serve(t, t.TempDir())
	run("commentd", "import", "--data", d.dir, disqusSample).expect(t, 0, "imported 4")
	Equal(t, "the floor of a post", Must(d.Post(client.Draft{Thread: thread, Text: "posted here"})).Floor, 4)
	reply := Must(d.All(thread))[1]
	Must(d.admin().SetStatus("rejected", reply.ID))
	Must(d.admin().SetStatus("approved", reply.ID))

	later := strings.NewReplacer("<isDeleted>false", "<isDeleted>true", "</disqus>",
		`<post dsq:id="5"><message>posted there</message><thread dsq:id="100"/><parent dsq:id="2"/></post></disqus>`,
	).Replace(string(Must(os.ReadFile(disqusSample))))
	run("commentd", "import", "--data", d.dir, writeFile(t, "later.xml", later)).expect(t, 0, "read 5, imported 1, updated 1, skipped 3")
	all := Must(d.All(thread))
	Equal(t, "what is public", d.texts(thread), []string{reply.Text, "posted here", "posted there"})
	Equal(t, "the quotation of what was removed there", *all[0].Quote, client.Quote{Floor: 1, Removed: true})
	Equal(t, "the new reply's parent", all[2].Parent, reply.ID)
}

func TestAKilledImportIsRunAgain(t *testing.T) {
	const count = 12_000
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"thread":"a","text":"%d","time":%d}`+"\n", i%10, 1714550400+i/100)
	}
	d, file := serve(t, t.TempDir()), writeFile(t, "old.jsonl", lines.String())
	total := func() int { return Must(d.List("a", "&size=1")).Total }
	first := Must(child.Start(command("commentd", "import", "--data", d.dir, file)))
	defer first.Kill()
	Eventually(t, "the import has begun", func() bool { return total() > 0 })
	first.Kill()
	run("commentd", "import", "--data", d.dir, file).expect(t, 0)
	Equal(t, "the total", total(), count)
}

func TestExportAndImportGiveTheSamePages(t *testing.T) {
	const thread = "https://old.example/2024/ferry"
	old := serve(t, t.TempDir())
	run("commentd", "import", "--data", old.dir, wordPressSample, disqusSample).expect(t, 0)
	var ids []string
	for i := range 30 {
		draft := client.Draft{Thread: thread, Name: "Reader", Text: fmt.Sprint("<支持> ", i)}
		if i%4 == 3 {
			draft.Parent = ids[i-2]
		}
		ids = append(ids, Must(old.Post(draft)).ID)
	}
	Must(old.admin().SetStatus("spam", ids[1], ids[20]))
	Must(Must(old.Guest()).Vote(ids[4], 1))
	old.administer("PUT", "comments/"+ids[6]+"/pin", object{"pinned": true})
	old.administer("PUT", "threads", object{"thread": thread, "aliases": []string{"moved"}, "state": "closed"})

	exported := run("commentd", "export", "--data", old.dir).expect(t, 0, `"pinned":[11]`).stdout
	dir := t.TempDir()
	run("commentd", "import", "--data", dir, writeFile(t, "all.jsonl", exported)).expect(t, 0, "imported 39")
	Equal(t, "the copy's export", run("commentd", "export", "--data", dir).stdout, exported)
	run("commentd", "check", "--data", dir).expect(t, 0)
	copied := serve(t, dir)
	for _, path := range []string{
		client.ListPath(thread, ""), client.ListPath(thread, "&page=2"), client.ListPath(thread, "&view=threaded"),
		client.ListPath("moved", "&order=oldest"), "/api/v1/comments/" + ids[7], "/api/v1/comments/" + ids[5] + "/replies",
	} {
		want := Must(old.Do("GET", path, nil))
		Contains(t, path, string(want.Body), "支持")
		Equal(t, path, string(Must(copied.Do("GET", path, nil)).Body), string(want.Body))
	}

	one := run("commentd", "export", "--data", dir, "--thread", "moved").expect(t, 0).stdout
	Equal(t, "one thread's lines, which are in the whole", []any{strings.Count(one, "\n"), strings.Contains(exported, one)}, []any{35, true})
	run("commentd", "export", "--data", dir, "--thread", "absent").expect(t, 1, `no thread "absent"`)
	run("commentd", "export", "--data", t.TempDir()).expect(t, 1, "not a commentd data directory")
}

func TestWhatMayBeAMistakeIsPointedOut(t *testing.T) {
	misnamed := writeFile(t, "old.jsonl", `{"thread":"a","text":"x","date":"2024-05-01"}`)
	run("commentd", "import", "--data", t.TempDir(), writeFile(t, "failed.xml", ""), misnamed).expect(t, 0, "failed.xml has no comments", `no "time"`)
	for content, cause := range map[string]string{
		"cache-mb = 1\ncache_mb = 2": "cache-mb is set twice",
		"\ndata =\u00a0'x'":          "line 2: U+00A0",
		"data = “x”":                 "line 1: U+201C '“'",
	} {
		run("commentd", "serve", "--config", writeFile(t, "c.toml", content)).expect(t, 2, cause)
	}
}
