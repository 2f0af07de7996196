package plaintext_test

import (
	"testing"

	"commentd/internal/plaintext"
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
