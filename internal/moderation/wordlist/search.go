package wordlist

import (
	"bytes"

	"commentd/internal/text/fold"
)

// usualText is room on the stack for all but the longest comments.
const usualText = 1024

// Search is a moderator's query. It is safe for concurrent use.
type Search struct{ terms [][]byte }

// NewSearch splits a query at its spaces. One with no terms is in every text.
func NewSearch(query string) *Search {
	return &Search{terms: bytes.Fields(fold.Append(nil, query))}
}

// In reports whether every term is a substring of the text, whatever its case, width and invisible characters.
func (s *Search) In(text string) bool {
	if len(s.terms) == 0 {
		return true
	}
	folded := fold.Append(make([]byte, 0, usualText), text)
	for _, term := range s.terms {
		if !bytes.Contains(folded, term) {
			return false
		}
	}
	return true
}
