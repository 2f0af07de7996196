// Package static holds the files that browsers get, embedded in the binary.
package static

import (
	"embed"
	"maps"
)

//go:embed demo widget/*.js widget/*.css console/*.js console/*.css console/*.html
var files embed.FS

// Files returns what to serve, by path.
func Files(demo bool) map[string][]byte {
	served := map[string][]byte{"/static/commentd.js": script(), "/static/commentd.css": styleSheet()}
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
