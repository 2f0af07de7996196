package pages

import (
	"slices"
	"strconv"
	"time"

	"commentd/internal/plaintext"
	"commentd/pagecache"
	"commentd/store"
)

const quoteCharacters = 140

// AppendComment appends a comment as a JSON object. Extra holds further names and values, in
// pairs; those with an empty value are left out.
func AppendComment(dst []byte, slot store.Slot, c *store.Quoted, extra ...string) []byte {
	dst = appendFixedPart(dst, slot, c)
	for ; len(extra) >= 2; extra = extra[2:] {
		if extra[1] != "" {
			dst = AppendString(append(AppendString(append(dst, ','), extra[0]), ':'), extra[1])
		}
	}
	return appendCounts(dst, countsOf(c))
}

// appendFixedPart opens a comment's object and appends what stays true while it is cached.
func appendFixedPart(dst []byte, slot store.Slot, c *store.Quoted) []byte {
	dst = store.ID{Slot: slot, Floor: c.Floor}.Append(append(dst, `{"id":"`...))
	dst = appendNumber(dst, `","floor":`, int(c.Floor))
	dst = AppendString(append(dst, `,"author":{"id":`...), c.Author.ID)
	dst = AppendString(append(dst, `,"name":`...), c.Author.Name)
	dst = append(append(dst, `,"kind":"`...), c.Author.Kind.String()...)
	dst = AppendString(append(dst, `"},"text":`...), c.Text)
	dst = append(c.Time.AppendFormat(append(dst, `,"time":"`...), time.RFC3339Nano), '"')
	if c.Parent == 0 {
		return dst
	}
	dst = store.ID{Slot: slot, Floor: c.Parent}.Append(append(dst, `,"parent":"`...))
	dst = appendNumber(dst, `","quote":{"floor":`, int(c.Parent))
	if !c.Quote.Public {
		return append(dst, `,"removed":true}`...)
	}
	dst = AppendString(append(dst, `,"name":`...), c.Quote.Name)
	dst = AppendString(append(dst, `,"text":`...), plaintext.Prefix(c.Quote.Text, quoteCharacters))
	return append(dst, '}')
}

// appendCounts closes a comment's object.
func appendCounts(dst []byte, counts pagecache.Counts) []byte {
	if counts.Up|counts.Down|counts.Replies == 0 {
		return append(dst, `,"up":0,"down":0,"replies":0}`...)
	}
	dst = appendNumber(dst, `,"up":`, int(counts.Up))
	dst = appendNumber(dst, `,"down":`, int(counts.Down))
	return append(appendNumber(dst, `,"replies":`, int(counts.Replies)), '}')
}

func appendNumber(dst []byte, label string, n int) []byte {
	if dst = append(dst, label...); n < 10 {
		return append(dst, '0'+byte(n))
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func countsOf(c *store.Quoted) pagecache.Counts {
	return pagecache.Counts{Floor: c.Floor, Up: c.Up, Down: c.Down, Replies: c.Replies}
}

func renderItems(page *store.Page) []pagecache.Item {
	items := make([]pagecache.Item, len(page.Comments))
	var text []byte
	for i := range page.Comments {
		text = appendFixedPart(text[:0], page.Slot, &page.Comments[i])
		items[i] = pagecache.Item{Text: string(text), Counts: countsOf(&page.Comments[i])}
	}
	return items
}

// heading is all that a list says besides its comments.
type heading struct {
	key           string
	total         int
	number, size  int
	oldest, exact bool
	// The lowest and highest floor on the page, each only if there are comments beyond it.
	olderThan, newerThan uint32
}

func (h *heading) append(dst []byte) []byte {
	dst = AppendString(append(dst, `{"thread":`...), h.key)
	dst = appendNumber(dst, `,"state":"open","total":`, h.total)
	dst = appendNumber(dst, `,"page":`, h.number)
	dst = appendNumber(dst, `,"pages":`, store.Pages(h.total, h.size))
	dst = appendNumber(dst, `,"size":`, h.size)
	dst = strconv.AppendBool(append(dst, `,"exact":`...), h.exact)
	dst = h.appendLink(append(dst, `,"next":`...), h.oldest)
	dst = h.appendLink(append(dst, `,"prev":`...), !h.oldest)
	return append(dst, `,"comments":[`...)
}

func (h *heading) appendLink(dst []byte, toNewer bool) []byte {
	floor := h.olderThan
	if toNewer {
		floor = h.newerThan
	}
	if floor == 0 {
		return append(dst, "null"...)
	}
	return append(appendCursor(append(dst, '"'), h.oldest, toNewer, floor), '"')
}

// appendStored renders a page that was read from the store.
func appendStored(dst []byte, key string, q store.Query, page *store.Page) []byte {
	h := heading{key: key, total: page.Total, number: page.Number, size: q.Size, oldest: q.Oldest, exact: page.Exact}
	if n := len(page.Comments); n > 0 {
		one, other := page.Comments[0].Floor, page.Comments[n-1].Floor
		h.link(min(one, other), page.Older, max(one, other), page.Newer)
	}
	dst = h.append(dst)
	for i := range page.Comments {
		dst = AppendComment(separate(dst), page.Slot, &page.Comments[i])
	}
	return append(dst, "]}"...)
}

// appendCached renders a page that came from the cache, to the same bytes as appendStored.
// It reorders run.Items.
func appendCached(dst []byte, key string, page pagecache.Page, run pagecache.Run) []byte {
	h := heading{key: key, total: run.Total, number: page.Number, size: DefaultSize, oldest: page.Oldest, exact: true}
	older, newer := page.Number < store.Pages(run.Total, DefaultSize), page.Number > 1
	if page.Oldest {
		older, newer = newer, older
	}
	if n := len(run.Items); n > 0 {
		h.link(run.Items[0].Floor, older, run.Items[n-1].Floor, newer)
	}
	if !page.Oldest {
		slices.Reverse(run.Items)
	}
	dst = h.append(dst)
	for _, item := range run.Items {
		dst = appendCounts(append(separate(dst), item.Text...), item.Counts)
	}
	return append(dst, "]}"...)
}

func (h *heading) link(lowest uint32, older bool, highest uint32, newer bool) {
	if older {
		h.olderThan = lowest
	}
	if newer {
		h.newerThan = highest
	}
}

// separate appends a comma, unless an array has just been opened.
func separate(dst []byte) []byte {
	if dst[len(dst)-1] == '[' {
		return dst
	}
	return append(dst, ',')
}
