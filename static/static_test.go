package static_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "commentd/internal/testbed"
	"commentd/static"
)

// In one script, a second function of the same name would silently replace the first.
func TestEveryModuleIsJoinedAndNoNameIsTakenTwice(t *testing.T) {
	script, owners := string(static.Files(false)["/static/commentd.js"]), map[string]string{}
	declaration := regexp.MustCompile(`(?m)^(?:export )?((?:async function|function|class|const|let) (\w+))`)
	for _, path := range Must(filepath.Glob("widget/*.js")) {
		for _, match := range declaration.FindAllStringSubmatch(string(Must(os.ReadFile(path))), -1) {
			Contains(t, "the script", script, strings.Replace(match[1], "const ", "let ", 1))
			Equal(t, "the other file that declares "+match[2]+" of "+path, owners[match[2]], "")
			owners[match[2]] = path
		}
	}
	Equal(t, "the file that declares mount", owners["mount"], "widget/main.js")
}

func TestTheDemoIsServedOnlyIfAskedFor(t *testing.T) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(static.Files(false))), func(path string) bool { return strings.HasPrefix(path, "/admin/") })
	Equal(t, "the paths besides the console's", paths, []string{"/static/commentd.css", "/static/commentd.js"})
	Contains(t, "the front page", string(static.Files(true)["/index.html"]), "data-commentd-ranking", "fiction")
}
