package html

import (
	"html/template"

	"commentd/static/languages"
)

// wordFuncs returns the template's functions that depend on the language. An unknown key gives an empty text.
func wordFuncs(c *languages.Catalogue) template.FuncMap {
	lookUp := func(key string) languages.Message {
		if m, ok := c.Fragment[key]; ok {
			return m
		}
		return c.Widget[key]
	}
	return template.FuncMap{
		"lang":     c.Tag.String,
		"number":   c.Number,
		"word":     func(key string) string { return lookUp(key)["other"] },
		"wordWith": func(key, placeholder string, n int) string { return c.Format(lookUp(key), placeholder, n) },
	}
}
