package jsonstring_test

import (
	"encoding/json"
	"strings"
	"testing"

	"commentd/internal/text/jsonstring"
)

func TestEveryCharacterInEveryPlaceOfAWordSurvivesJSON(t *testing.T) {
	characters := []rune("\u2028\ufffd支🎉")
	for r := range rune(0x100) {
		characters = append(characters, r)
	}
	for _, r := range characters {
		for _, filler := range []string{"a", "Ü", `"`} {
			for place := range 18 {
				text := strings.Repeat(filler, place) + string(r) + strings.Repeat(filler, 17-place)
				encoded := jsonstring.Append([]byte("["), text)
				var got [1]string
				if err := json.Unmarshal(append(encoded, ']'), &got); err != nil || got[0] != text {
					t.Fatalf("%q gives %s, which is %q, %v", text, encoded, got[0], err)
				}
			}
		}
	}
}

func TestOneByteInAnyPlaceDecidesWhetherATextIsPlain(t *testing.T) {
	for length := range 75 {
		for place := range length {
			for b := range 256 {
				text := []byte(strings.Repeat("!# ]\xff[", 13)[:length])
				text[place] = byte(b)
				if want := b >= ' ' && b != '"' && b != '\\'; jsonstring.IsPlain(string(text)) != want {
					t.Fatalf("IsPlain(%q) is not %t", text, want)
				}
			}
		}
	}
}
