package plaintext_test

import (
	"testing"

	"commentd/internal/text/plaintext"
)

func TestCleanChangesOnlyOuterSpaceAndLineEnds(t *testing.T) {
	for text, want := range map[string]string{
		" \t\r\n":              "",
		"\u3000支持\u00a0\n":     "支持",
		"a\r\nb\rc\n\r\r\nd":   "a\nb\nc\n\n\nd",
		"a < b && c  \t<i>🎉":   "a < b && c  \t<i>🎉",
		"e\u0301 Ａ\u200b&amp;": "e\u0301 Ａ\u200b&amp;",
	} {
		if got := plaintext.Clean(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestCharactersAreCodePoints(t *testing.T) {
	for _, text := range []string{"", "abc", "支持", "a🎉e\u0301支"} {
		runes := []rune(text)
		for n := range len(text) + 2 {
			if got, want := plaintext.Prefix(text, n), string(runes[:min(n, len(runes))]); got != want {
				t.Errorf("Prefix(%q, %d) = %q, want %q", text, n, got, want)
			}
			if got := plaintext.Exceeds(text, n); got != (len(runes) > n) {
				t.Errorf("Exceeds(%q, %d) = %t", text, n, got)
			}
		}
	}
}

func TestOnlyWhatLeavesNoMarkIsBlank(t *testing.T) {
	for want, texts := range map[bool][]string{
		true:  {"", "\u200b", "\u200b \u200d\n\ufeff", "\u2060\u00ad\u202e", "\x00\x7f", "\u3164\u115f\uffa0", "\u2800", "\ufe0f\U000e0020\u034f"},
		false: {".", "支", "é", "한", "\u200b。", "\u2801", "👩\u200d🚀", "\u200f\u05d0", "🏽"},
	} {
		for _, text := range texts {
			if plaintext.IsBlank(text) != want {
				t.Errorf("IsBlank(%+q) = %t", text, !want)
			}
		}
	}
}
