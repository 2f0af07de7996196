package pages

import (
	"testing"

	"commentd/store"
)

// FuzzCursor: a cursor has one spelling, and what is not one changes nothing.
func FuzzCursor(f *testing.F) {
	for _, seed := range []string{"nb95", "oa1", "na4294967295", "nb4294967296", "nb0", "nb07", "xb1", "nb+1", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		var q store.Query
		ok := ParseCursor(cursor, &q)
		if ok == (q == store.Query{}) || (ok && string(appendCursor(nil, q.Oldest, q.Above > 0, q.Above+q.Below)) != cursor) {
			t.Errorf("%q gave %+v, %v", cursor, q, ok)
		}
	})
}
