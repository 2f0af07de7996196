package views

import (
	"errors"
	"testing"

	"commentd/store"
)

// FuzzBoardCursor: a cursor has one spelling, and anything else is refused as not being one.
func FuzzBoardCursor(f *testing.F) {
	valid := boardCursor(true, false, ref{Time: -1, ID: store.ID{Slot: 7, Floor: 95}})
	for _, seed := range []string{valid, valid + "=", valid + "\n", valid[:9], "Xy" + valid[2:], "N", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		if oldest, above, r, err := parseBoardCursor(cursor); !errors.Is(err, ErrBadCursor) && boardCursor(oldest, above, r) != cursor {
			t.Errorf("%q gave %v, %v", cursor, r, err)
		}
	})
}
