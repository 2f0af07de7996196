// Package static holds the files that browsers get, embedded in the binary.
package static

import (
	"embed"
	"io/fs"
)

//go:embed demo
var files embed.FS

// Files returns what to serve, by path.
func Files(demo bool) map[string][]byte {
	served := map[string][]byte{}
	if names, _ := fs.Glob(files, "demo/*"); demo {
		for _, name := range names {
			served[name[len("demo"):]], _ = files.ReadFile(name) // embedded, so it cannot fail
		}
	}
	return served
}
