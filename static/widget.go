package static

//go:generate go run ./bundler

// widget returns the files that the bundler has made of widget/.
func widget() map[string][]byte {
	served := map[string][]byte{}
	for _, name := range list("generated") {
		served["/static/"+name] = read("generated/" + name)
	}
	return served
}
