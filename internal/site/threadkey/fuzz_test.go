package threadkey_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"commentd/internal/site/threadkey"
)

// FuzzCanonical: a canonical key is its own, so that a key which the API shows leads to its thread.
func FuzzCanonical(f *testing.F) {
	for _, seed := range []string{
		"news/42", "HTTP://Example.com:80//%E6%96%B0%e9%97%bb/?b=2&utm_source=x&a=1#top", "https://[::1]:443/a/../b?%#!/c",
		"https://user:secret@例子.example/%25%2F%ff?a&a=&=+%2B", "http://", "undefined", "\xff",
	} {
		f.Add(seed)
	}
	tracking := threadkey.DefaultTracking()
	f.Fuzz(func(t *testing.T, given string) {
		key, err := tracking.Canonical(given)
		if err != nil {
			return
		}
		again, err := tracking.Canonical(key)
		if again != key || !utf8.ValidString(key) || (key != given && !strings.Contains(strings.ToLower(given), "http")) {
			t.Errorf("%q is %q, and that is %q, %v", given, key, again, err)
		}
	})
}
