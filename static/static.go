// Package static holds the files that browsers get, embedded in the binary.
package static

import (
	"embed"
	"maps"
)

//go:embed demo generated widget/avatar.js widget/dom.js widget/words.js console/*.js console/*.css console/*.html
var files embed.FS

// Files returns what to serve, by path.
func Files(demo bool) map[string][]byte {
	served := widget()
	maps.Copy(served, console())
	if demo {
		maps.Copy(served, demoSite())
	}
	return served
}

// read panics on a wrong name, which is a mistake in this package that any test meets.
func read(name string) []byte {
	content, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return content
}

// list returns the names in a directory, and panics as read does.
func list(dir string) (names []string) {
	entries, err := files.ReadDir(dir)
	if err != nil {
		panic(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
