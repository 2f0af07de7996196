package static

// console returns the console's files, which are served as they are written: browsers load them as modules.
func console() map[string][]byte {
	served := map[string][]byte{"/admin/index.html": read("console/index.html"), "/admin/icon.svg": read("demo/icon.svg")}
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
