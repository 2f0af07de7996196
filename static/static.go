// Package static holds the files that browsers get, embedded in the binary.
package static

import (
	"embed"
	"io/fs"
)

//go:embed demo
var files embed.FS

// Demo returns the demo site.
func Demo() fs.FS { return sub("demo") }

func sub(dir string) fs.FS {
	tree, err := fs.Sub(files, dir)
	if err != nil {
		panic(err) // only for a malformed name
	}
	return tree
}
