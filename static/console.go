package static

// console returns the console's files, which are served as they are written: browsers load them as modules.
func console() map[string][]byte {
	served := map[string][]byte{"/admin/index.html": read("console/index.html"), "/admin/icon.svg": read("demo/icon.svg")}
	for _, shared := range []string{"widget/avatar.js", "widget/dom.js", "widget/words.js"} {
		served["/admin/"+shared] = read(shared)
	}
	entries, err := files.ReadDir("console")
	if err != nil {
		panic(err)
	}
	for _, entry := range entries {
		if name := "console/" + entry.Name(); entry.Name() != "index.html" {
			served["/admin/"+name] = read(name)
		}
	}
	return served
}
