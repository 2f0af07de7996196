package static

import (
	"fmt"

	"commentd/static/languages"
)

//go:generate go run ./bundler

// widget returns the files that the bundler has made of widget/. The script is given its texts here,
// so that a change to a catalogue needs no bundling.
func widget() map[string][]byte {
	served := map[string][]byte{}
	for _, name := range list("generated") {
		served["/static/"+name] = read("generated/" + name)
	}
	texts := byLanguage(func(c *languages.Catalogue) any { return c.Widget })
	served["/static/commentd.js"] = fmt.Appendf(nil, "(CATALOGUES=>{%s})(%s);\n", read("generated/commentd.js"), texts)
	return served
}
