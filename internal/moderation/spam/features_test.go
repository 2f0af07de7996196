package spam

import (
	"slices"
	"testing"

	. "commentd/internal/testutil/testbed"
	"commentd/internal/text/fold"
)

func TestALongTextHasTheFeaturesOfItsEndsFoldedAlone(t *testing.T) {
	pieces, rng := []string{"e", "N", " ", "评", "7", "\u0301", "\u0302", "\u0323", "\u200b", "ｶ", "ﾞ"}, Seeded(1)
	for range 500 {
		var text string
		for len(text) <= 2*endBytes {
			text += pieces[rng.IntN(len(pieces))]
		}
		head, tail := text[:characterStart(text, endBytes)], text[characterStart(text, len(text)-endBytes):]
		if !slices.Equal(appendFeatures(nil, fold.New(text)), appendFeatures(appendFeatures(nil, fold.New(head)), fold.New(tail))) {
			t.Fatalf("%q has other features than its ends", text)
		}
	}
}
