package static

import (
	"bytes"
	"fmt"
	"html/template"

	"commentd/static/languages"
)

// console returns the console's files. Its scripts are served as they are written: browsers load them as modules.
func console() map[string][]byte {
	served := map[string][]byte{
		"/admin/index.html":            consolePage(),
		"/admin/icon.svg":              read("demo/icon.svg"),
		"/admin/console/catalogues.js": fmt.Appendf(nil, "export const catalogues = %s;\n", byLanguage(func(c *languages.Catalogue) any { return c })),
	}
	// Of the widget's modules, only those that the console imports are embedded.
	for _, dir := range []string{"console", "widget"} {
		for _, name := range list(dir) {
			if name != "index.html" {
				served["/admin/"+dir+"/"+name] = read(dir + "/" + name)
			}
		}
	}
	return served
}

func consolePage() []byte {
	var page bytes.Buffer
	if err := template.Must(template.ParseFS(files, "console/index.html")).Execute(&page, languages.All()); err != nil {
		panic(err)
	}
	return page.Bytes()
}
