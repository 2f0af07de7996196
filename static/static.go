// Package static holds the files that browsers get, embedded in the binary.
package static

import (
	"embed"
	"encoding/json"
	"maps"

	"commentd/static/languages"
)

//go:embed demo generated widget/avatar.js widget/dom.js widget/language.js console/*.js console/*.css console/*.html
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

// byLanguage returns a JSON object with a part of each catalogue under its tag.
func byLanguage(part func(*languages.Catalogue) any) []byte {
	parts := map[string]any{}
	for _, c := range languages.All() {
		parts[c.Tag.String()] = part(c)
	}
	encoded, err := json.Marshal(parts)
	if err != nil {
		panic(err)
	}
	return encoded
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
