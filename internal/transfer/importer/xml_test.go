package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	. "commentd/internal/testutil/testbed"
	"commentd/internal/transfer/importer"
	"commentd/store"
)

const ferry = "https://old.example/2024/ferry"

func TestAWordPressExportKeepsRepliesStatusesAuthorsAndTimes(t *testing.T) {
	s := newTarget(t)
	Equal(t, "the totals", s.add(sample("wordpress.xml")), importer.Totals{Read: 6, Imported: 5, Skipped: 1, Pingbacks: 1, Private: 1, Orphans: 1})
	Equal(t, "the comments", s.outline(ferry), []string{
		"1^0 approved 2024-05-01 08:00:00 读者甲: 支持\n🎉",
		"2^1 approved 2024-05-01 08:30:00 Reader B: See the times (https://port.example/times).\n\n1 < 2",
		"3^0 pending 2024-05-01 09:00:00 : Its parent is gone",
		"4^0 deleted 2024-05-01 10:00:00 Reader C: Rude",
	})
	Contains(t, "the thread", s.export(), `"title":"Ferries & fares","url":"http://old.example/2024/ferry/","state":"open","opened":"2024-05-01T07:00:00Z"`)
	Equal(t, "a private article", Must(s.Find("https://old.example?p=8")).State, store.Hidden)
	Equal(t, "e-mail or address stored", strings.Contains(s.export(), "mail.example") || strings.Contains(s.export(), "192.0.2.1"), false)
}

func TestADisqusExportMergesTheThreadsOfOneURL(t *testing.T) {
	s := newTarget(t)
	Equal(t, "the totals", s.add(sample("disqus.xml")), importer.Totals{Read: 4, Imported: 4})
	Equal(t, "the comments", s.outline("https://old.example/ferry"), []string{
		"1^0 approved 2024-05-01 08:00:00 读者甲: 支持",
		"2^0 spam 2024-05-01 08:30:00 Seller: Cheap watches",
		"3^1 approved 2024-05-01 09:00:00 Reader B: One\ntwo\n\nhttps://port.example/a/long/path",
	})
}

func TestKeysCanBeIdentifiers(t *testing.T) {
	s := newTarget(t)
	s.options.KeyByID = true
	s.add(sample("wordpress.xml"))
	s.add(sample("disqus.xml"))
	Equal(t, "by post id, by identifier, and by URL for want of one",
		[]int{len(s.outline("7")), len(s.outline("ferry")), len(s.outline("https://old.example/ferry"))}, []int{4, 2, 1})
}

func TestAnExportAsItIsFoundGivesTheSameComments(t *testing.T) {
	for _, name := range []string{"wordpress.xml", "disqus.xml"} {
		clean, reference := sample(name), newTarget(t)
		reference.add(clean)
		respell := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
		for variant, file := range map[string]string{
			"gzip":               gzipped(clean),
			"mark and CRLF":      "\ufeff" + respell("\n", "\r\n"),
			"blank lines first":  "\n\n" + clean,
			"control characters": respell("支持", "支\x0b\x00持\x1b"),
			"an old namespace":   respell("http://wordpress.org/export/1.2/", "https://wordpress.org/export/1.0/"),
			"another prefix":     respell("wp:", "w:", "xmlns:wp", "xmlns:w"),
			"a bare ampersand":   respell("Harbour News", "Harbour & Co&nbsp;", "General", "This & that"),
			"a long article":     respell("<p>The article.</p>", strings.Repeat("<p>", 100_000), "<title>General", "<title>\n<![CDATA["+strings.Repeat("x", 300_000)+"]]>"),
			"twice in one file":  clean + clean,
			"UTF-16":             Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(respell("UTF-8", "UTF-16"))),
			"GB18030":            Must(simplifiedchinese.GB18030.NewEncoder().String(respell("UTF-8", "GB18030", "utf-8", "gb18030"))),
		} {
			s := newTarget(t)
			s.add(file)
			Equal(t, name+", "+variant, []any{s.export(), len(s.rejected)}, []any{reference.export(), 0})
		}
	}
}

func TestABadRecordInXMLCostsOnlyItself(t *testing.T) {
	for _, c := range []struct {
		file, good, bad, report string
		imported                int
	}{
		{"wordpress.xml", "Rude", "Rud\xe9", "53: it is not UTF-8", 4},
		{"wordpress.xml", ">trash<", ">maybe<", `53: the status "maybe"`, 4},
		{"wordpress.xml", ">16<", ">12<", "53: its id belongs to a different comment of the same thread, on line 26", 4},
		{"wordpress.xml", "http://old.example/?p=8", "", "66: its article has no link", 4},
		{"disqus.xml", `<thread dsq:id="101" />`, `<thread dsq:id="9" />`, `39: its thread "9"`, 3},
		{"disqus.xml", "2024-05-01T08:30:00Z", "soon", `39: the time "soon"`, 3},
	} {
		s := newTarget(t)
		totals := s.add(strings.Replace(sample(c.file), c.good, c.bad, 1))
		Equal(t, c.report, []int{totals.Imported, totals.Rejected}, []int{c.imported, 1})
		Contains(t, "the report", strings.Join(s.rejected, "\n"), c.report)
	}
}

func TestWhatComesBeforeTheEndOfACutFileGoesIn(t *testing.T) {
	whole, s := sample("wordpress.xml"), newTarget(t)
	totals, err := s.read(strings.NewReader(whole[:strings.Index(whole, "Rude")]))
	Contains(t, "the error", fmt.Sprint(err), "cut short at line 57")
	Equal(t, "imported, and then from the whole file", []int{totals.Imported, s.add(whole).Imported}, []int{3, 2})

	packed := gzipped(whole)
	_, err = s.read(strings.NewReader(packed[:len(packed)-20]))
	Contains(t, "a cut gzip file", fmt.Sprint(err), "gzip file is damaged or cut short")
}

func TestHTMLBecomesText(t *testing.T) {
	for body, want := range map[string]string{
		"a < b && c":                                      "a < b && c",
		"List<T> and <?php x ?>":                          "List<T> and <?php x ?>",
		"one<br />\ntwo":                                  "one\ntwo",
		"<ul><li>a</li><li><b>b</b></li></ul>c":           "- a\n- b\n\nc",
		"x<script>alert(1)</script><!-- note -->y":        "xy",
		"&lt;b&gt; &amp;amp; &#25903;":                    "<b> &amp; 支",
		`<a href="http://a.example/">a.example</a>`:       "a.example",
		`see<img src="http://a.example/p.png">`:           "see http://a.example/p.png",
		`<img class="wp-smiley" src="wink.gif" alt=";)">`: ";)",
	} {
		s := newTarget(t)
		s.add(strings.Replace(sample("disqus.xml"), "<p>支持</p>", body, 1))
		Equal(t, body, s.list("https://old.example/ferry").Comments[0].Text, want)
	}
}

func TestRealExportsGiveTheExpectedCounts(t *testing.T) {
	type counts struct {
		Read, Imported, Skipped, Replies int
		Status                           map[string]int
	}
	var expected map[string]counts
	OK(json.Unmarshal(Must(os.ReadFile(Shared(t, "imports/expected.json"))), &expected))
	Equal(t, "files", len(expected), 4)
	for name, want := range expected {
		s, file := newTarget(t), string(Must(os.ReadFile(Shared(t, "imports/"+name))))
		totals := s.add(file)
		got := counts{totals.Read, totals.Imported, totals.Skipped, 0, map[string]int{}}
		for _, c := range s.comments() {
			got.Status[c.Status.String()]++
			got.Replies += int(min(c.Parent, 1))
		}
		Equal(t, name, got, want)
		Equal(t, name+", skipped the second time", s.add(file).Skipped, want.Read)
	}
}
