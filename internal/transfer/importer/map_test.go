package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"commentd/internal/site/threadkey"
	. "commentd/internal/testutil/testbed"
	"commentd/internal/transfer/importer"
)

func readMap(rules string) (*importer.Map, error) {
	return importer.ReadMap(strings.NewReader(rules), threadkey.DefaultTracking())
}

func TestAPreviewShowsTheKeysAfterTheMap(t *testing.T) {
	s, preview := newTarget(t), new(importer.Preview)
	s.sink, s.options.Map = preview, Must(readMap("\ufeff# moved\r\n\r\n"+
		"http://old.example/*  https://news.example/*\r\nhttp://old.example/2024/* story/*\r\n"+
		"http://OLD.example/ferry/\tthe ferry\r\nhttp://other.example/* x*\r\n"))
	Must(s.read(strings.NewReader(sample("wordpress.xml")), strings.NewReader(sample("disqus.xml")), strings.NewReader(`{"thread":"a\u001b[2J","text":"x"}`)))
	var out strings.Builder
	OK(preview.Print(&out))
	Equal(t, "the preview", out.String(), `comments  thread
       1  "a\x1b[2J"
       4  story/ferry
       3  the ferry
       1  https://localhost:4000/draft
       1  https://news.example?p=8

comments  threads  host
       8        3  (keys that are not URLs)
       1        1  localhost:4000
       1        1  news.example
`)
	Equal(t, "unused rules", s.options.Map.Unused(), []int{6})
}

func TestABadMapIsRefusedWithItsLine(t *testing.T) {
	for rule, cause := range map[string]string{
		"a,b":                       "a tab or spaces",
		"a* b":                      "both sides",
		"old other":                 "line 1 renames",
		"a undefined":               "undefined",
		"caf\xe9 b":                 "UTF-8",
		strings.Repeat("x", 70_000): "longer than",
	} {
		_, err := readMap("old new\n" + rule)
		Contains(t, "the error", fmt.Sprint(err), "line 2", cause)
	}
}

func TestAMapMayHaveAnyLineEndsAndNeedsARule(t *testing.T) {
	Equal(t, "the lines with a rule", Must(readMap("# moved\ra b\rc d\r\ne f\n")).Unused(), []int{2, 3, 4})
	_, err := readMap("# moved\n")
	Contains(t, "the error", fmt.Sprint(err), "no rule")
}
