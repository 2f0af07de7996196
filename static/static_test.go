package static_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	. "commentd/internal/testbed"
	"commentd/static"
)

func TestTheDemoIsServedOnlyIfAskedFor(t *testing.T) {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(static.Files(false))), func(path string) bool { return strings.HasPrefix(path, "/admin/") })
	Equal(t, "the paths besides the console's", paths, []string{"/static/commentd.css", "/static/commentd.js"})
	Contains(t, "the front page", string(static.Files(true)["/index.html"]), "data-commentd-ranking", "fiction")
}
