package static

import (
	"bytes"
	"regexp"
)

// modules are the widget's files, each after those whose values it needs while it loads.
var modules = []string{
	"words", "dom", "api", "storage", "session", "address", "editor", "actions", "avatar", "comment", "composer",
	"pager", "poll", "widget", "headlines", "main",
}

var (
	blockComment = regexp.MustCompile(`(?s)/\*[* ].*?\*/ ?`)
	moduleSyntax = regexp.MustCompile(`(?m)^(import .*|export )`)
	layout       = regexp.MustCompile(`(?m)^\s*(//.*\n\s*)*`)
	// scriptSpace matches strings too, in order to pass over them.
	scriptSpace   = regexp.MustCompile(` ?("(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60)|[,;]?\s*([})\]])\s*| ?([{(\[,;])\s*|\s*([=?:&|<>*!+/%-])\s*`)
	loneParameter = regexp.MustCompile(`([^\w])\((\w+)\)=>`)
	cssSpace      = regexp.MustCompile(`;?\s*(})\s*|\s*([{;,>])\s*|(:) `)
)

// script joins the modules into one classic script, without their comments and spacing.
// It goes by patterns and not by syntax. So an import is one line and renames nothing, top-level names
// are unique across the files, strings are not in single quotes and hold no "/*", "=>" or "const ", templates do not nest,
// regular expressions have no spaces or quotes, no sign follows the same sign, and semicolons are written out.
func script() []byte {
	var joined []byte
	for _, name := range modules {
		joined = append(joined, read("widget/"+name+".js")...)
	}
	for _, unwanted := range []*regexp.Regexp{blockComment, moduleSyntax, layout} {
		joined = unwanted.ReplaceAll(joined, nil)
	}
	joined = bytes.ReplaceAll(joined, []byte("const "), []byte("let "))
	joined = scriptSpace.ReplaceAll(joined, []byte("$1$2$3$4"))
	joined = loneParameter.ReplaceAll(joined, []byte("$1$2=>"))
	return bytes.Join([][]byte{[]byte(`(()=>{"use strict";`), joined, []byte("})();\n")}, nil)
}

// styleSheet returns the widget's CSS without its comments and spacing.
func styleSheet() []byte {
	return bytes.TrimSpace(cssSpace.ReplaceAll(blockComment.ReplaceAll(read("widget/commentd.css"), nil), []byte("$1$2$3")))
}
