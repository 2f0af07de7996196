package wordlist

import (
	"bytes"

	"commentd/internal/text/fold"
)

// HasLink reports whether the text has a web address: with a scheme, with "www.", or as a bare common domain.
func HasLink(text fold.Text) bool {
	folded := text.Append(make([]byte, 0, usualText))
	if bytes.Contains(folded, []byte("http://")) || bytes.Contains(folded, []byte("https://")) {
		return true
	}
	for {
		before, after, found := bytes.Cut(folded, []byte("."))
		if !found {
			return false
		}
		name := before[len(bytes.TrimRightFunc(before, inLabel)):]
		rest := bytes.TrimLeftFunc(after, inLabel)
		ending := after[:len(after)-len(rest)]
		if len(name) > 0 && len(ending) > 0 &&
			(string(name) == "www" || isDomainEnding(ending, bytes.HasPrefix(rest, []byte("/")))) {
			return true
		}
		folded = after
	}
}

func inLabel(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' }

// isDomainEnding knows the common top-level domains. Those that are also words need a path after them, because
// people leave out the space after a full stop.
func isDomainEnding(ending []byte, hasPath bool) bool {
	switch string(ending) {
	case "com", "net", "org", "edu", "gov", "info", "biz", "io", "co", "cc", "tv", "xyz", "vip", "icu", "ly", "gl",
		"gg", "tk", "pw", "cn", "hk", "tw", "jp", "kr", "ru", "uk", "eu", "fr", "nl", "br", "pl":
		return true
	case "me", "be", "to", "in", "it", "is", "us", "de", "es", "ca", "au", "ai", "app", "dev", "top", "site", "shop",
		"club", "link", "live", "online", "store", "win", "fun", "pro", "news":
		return hasPath
	}
	return false
}
