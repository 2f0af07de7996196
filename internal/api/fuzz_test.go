package api

import (
	"errors"
	"testing"

	"github.com/valyala/fasthttp"

	"commentd/internal/site/identity"
	"commentd/internal/views"
	"commentd/store"
)

// FuzzModeratorsCursor: a cursor has one spelling, and anything else is refused as not being one.
func FuzzModeratorsCursor(f *testing.F) {
	valid := *refCursor(true, &store.Ref{Time: 1, ID: store.ID{Slot: 7, Floor: 95}})
	for _, seed := range []string{valid, valid + "=", valid + "\n", valid[:9], "X" + valid[1:], "N", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		c := call{RequestCtx: new(fasthttp.RequestCtx), caller: new(identity.Caller)}
		c.QueryArgs().Set("cursor", cursor)
		if got, err := c.listFilter(); cursor != "" && !errors.Is(err, views.ErrBadCursor) && *refCursor(got.Oldest, got.After) != cursor {
			t.Errorf("%q gave %v, %v", cursor, got, err)
		}
	})
}
