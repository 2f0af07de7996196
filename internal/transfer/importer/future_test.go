package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "commentd/internal/testutil/testbed"
	"commentd/internal/writer"
	"commentd/store"
)

func TestATimeInTheFutureIsReplacedAndKept(t *testing.T) {
	timed := func(time string) string { return fmt.Sprintf(`{"thread":"a","text":"x","time":%q}`+"\n", time) }
	start, past := time.Now().Truncate(time.Second), time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)
	const far = "2206-01-02T00:00:00Z"
	soon := start.Add(8 * time.Hour).UTC().Format(time.RFC3339)
	for name, c := range map[string]struct {
		file, given string
		want        time.Time // zero for the time of the import
	}{
		"after another":   {timed(far) + timed("2020-01-02"), far, past},
		"alone":           {timed(far), far, time.Time{}},
		"in a wrong zone": {timed("2020-01-02") + timed(soon), soon, time.Time{}},
		"WordPress":       {strings.Replace(wxr(item(1, "a", "comment", "1", "post_date_gmt", "2020-01-02 00:00:00")), "2020", "2206", 1), far, past},
		"Disqus":          {strings.Replace(disqus(disqusThread(1, "a", "other", "x")), "2020-01-01", far, 1), far, time.Time{}},
	} {
		s := newTarget(t)
		im, all := Must(s.run(c.file)), s.comments()
		last := all[len(all)-1]
		Equal(t, name+": counted and kept", []any{im.Sources.Future, last.Attrs[writer.GivenTimeAttr]}, []any{1, c.given})
		if c.want.IsZero() {
			Equal(t, name+": dated by the import", !last.Time.Before(start) && !last.Time.After(time.Now()), true)
		} else {
			Equal(t, name, last.Time, c.want)
		}
		Equal(t, name+": imported again", Must(s.run(c.file)).Totals.Imported, 0)
	}
}

func TestAnExportWithTimesInTheFutureKeepsItsIDs(t *testing.T) {
	old, s, ahead := newTarget(t), newTarget(t), time.Now().Add(24*time.Hour)
	for _, author := range []string{"stays", "erased"} {
		Must(old.Writer.Post(&writer.Post{Time: ahead, Thread: "a", Text: author, By: writer.Reader{Author: store.Author{ID: author, Kind: store.Guest}}}))
	}
	old.erase("erased")
	file := old.export()
	im := Must(s.run(file))
	Equal(t, "imported, redated and moved", []int{im.Totals.Imported, im.Sources.Future, im.Totals.Moved}, []int{2, 2, 0})
	for _, c := range s.comments() {
		Equal(t, "a time is ahead", c.Time.After(time.Now()) || (c.Decision != nil && c.Decision.Time.After(time.Now())), false)
	}
	Equal(t, "skipped by the copy and by the store itself", []int{s.add(file).Skipped, old.add(file).Skipped}, []int{2, 2})
	copied := newTarget(t)
	copied.add(s.export())
	Equal(t, "the copy's export", copied.export(), s.export())
}
