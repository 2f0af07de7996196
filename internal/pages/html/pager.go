package html

import (
	"net/url"
	"slices"
	"strconv"
)

// pageParameter carries the page's number in the article's own URL.
const pageParameter = "comments_page"

// Href returns a page's address, relative to the article. Such an address replaces the article's
// query, so that of a key which is a URL (?p=12) is repeated.
func (l *list) Href(page int) string {
	query := url.Values{}
	if u, err := url.Parse(l.Thread); err == nil && (u.Scheme == "http" || u.Scheme == "https") {
		query = u.Query()
	}
	query.Set(pageParameter, strconv.Itoa(page))
	return "?" + query.Encode()
}

// Previous returns the page before this one, or 0. Past the end, that is the last.
func (l *list) Previous() int { return max(min(l.Page-1, l.Pages), 0) }

// Next returns the page after this one, or 0.
func (l *list) Next() int {
	if l.Page >= l.Pages {
		return 0
	}
	return l.Page + 1
}

// Numbers returns the pages to link to, with 0 for a gap.
func (l *list) Numbers() (numbers []int) {
	here, last := min(l.Page, l.Pages), 0
	for _, n := range slices.Sorted(slices.Values([]int{1, here - 1, here, here + 1, l.Pages})) {
		if n <= last || n > l.Pages {
			continue
		} else if n > last+1 {
			numbers = append(numbers, 0)
		}
		numbers, last = append(numbers, n), n
	}
	return numbers
}
