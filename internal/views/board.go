package views

import (
	"encoding/base64"
	"slices"
	"sort"

	"commentd/internal/errcode"
	"commentd/store"
)

// ErrBadCursor reports a cursor that no page of this kind of list gave.
var ErrBadCursor = errcode.New(errcode.Malformed, "bad_cursor", "the cursor is not one that this list gave as next or prev")

// Query asks for one page of a view. Of Cursor, Around and Page, the first that is set says which.
type Query struct {
	Size   int
	Oldest bool // of a board; a cursor has its own order

	Cursor string
	Around *store.Summary // of the comment in Slot
	Slot   store.Slot
	Page   int
}

// Page is the comments to show, if they are still public.
type Page struct {
	IDs           []store.ID
	Total, Number int
	Next, Prev    string
}

// A board's cursor is the order (N or O), a side (a for above, b for below) and a reference.
func boardCursor(oldest, above bool, r ref) string {
	cursor := append(make([]byte, 0, 32), "Nb"...)
	if oldest {
		cursor[0] = 'O'
	}
	if above {
		cursor[1] = 'a'
	}
	return string(base64.RawURLEncoding.AppendEncode(cursor, r.Encode(make([]byte, 0, store.RefSize))))
}

func parseBoardCursor(cursor string) (oldest, above bool, r ref, err error) {
	encoded, err := base64.RawURLEncoding.DecodeString(cursor[min(2, len(cursor)):])
	if err == nil && len(encoded) == store.RefSize {
		if oldest, above, r = cursor[0] == 'O', cursor[1] == 'a', store.DecodeRef(encoded); boardCursor(oldest, above, r) == cursor {
			return oldest, above, r, nil
		}
	}
	return false, false, r, ErrBadCursor
}

// board is one state of a board. References in the future are stored last, and rank first, as the oldest.
type board struct {
	*Views
	topic string
	directory
	future int64 // when that starts
	past   int   // how many references are earlier
}

// Board returns an exact page of all comments of a topic's threads, in order of time.
func (v *Views) Board(topic string, q Query) (page Page, err error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	b := board{Views: v, topic: topic, future: v.Future().UnixMicro()}
	if b.directory, err = v.directory(topic); err != nil {
		return page, err
	}
	if b.past, _, err = b.storedRank(ref{Time: b.future}); err != nil {
		return page, err
	}
	page.Total, page.Number = b.total(), max(q.Page, 1)
	start, end, err := b.span(&q)
	if err != nil || start >= end {
		return page, err
	}
	refs, err := b.read(start, end)
	if err != nil {
		return page, err
	}
	if start > 0 {
		page.Next = boardCursor(q.Oldest, false, refs[0])
	}
	if end < page.Total {
		page.Prev = boardCursor(q.Oldest, true, refs[len(refs)-1])
	}
	if page.Number = start/q.Size + 1; q.Oldest {
		page.Next, page.Prev = page.Prev, page.Next
	} else {
		page.Number = (page.Total-end)/q.Size + 1
		slices.Reverse(refs)
	}
	page.IDs = make([]store.ID, len(refs))
	for i, r := range refs {
		page.IDs[i] = r.ID
	}
	return page, nil
}

// span returns which references a page has, counting from 0 for the oldest, and takes the order from a cursor.
func (b board) span(q *Query) (start, end int, err error) {
	total, number := b.total(), max(q.Page, 1)
	switch {
	case q.Cursor != "":
		oldest, above, r, err := parseBoardCursor(q.Cursor)
		if err != nil {
			return 0, 0, err
		}
		q.Oldest = oldest
		below, upTo, err := b.rank(r)
		if above {
			return upTo, min(upTo+q.Size, total), err
		}
		return max(below-q.Size, 0), below, err
	case q.Around != nil:
		_, upTo, err := b.rank(ref{Time: q.Around.Time.UnixMicro(), ID: store.ID{Slot: q.Slot, Floor: q.Around.Floor}})
		if err != nil {
			return 0, 0, err
		}
		if number = max(total-max(upTo, 1), 0)/q.Size + 1; q.Oldest {
			number = max(upTo-1, 0)/q.Size + 1
		}
	}
	if number > store.Pages(total, q.Size) {
		return 0, 0, nil
	}
	skipped := (number - 1) * q.Size
	if q.Oldest {
		return skipped, min(skipped+q.Size, total), nil
	}
	return max(total-skipped-q.Size, 0), total - skipped, nil
}

// rank counts the references below one, and up to it.
func (b board) rank(r ref) (below, upTo int, err error) {
	shift := b.total() - b.past
	if r.Time >= b.future {
		shift = -b.past
	}
	below, upTo, err = b.storedRank(r)
	return below + shift, upTo + shift, err
}

func (b board) storedRank(r ref) (below, upTo int, err error) {
	if len(b.directory) == 0 {
		return 0, 0, nil
	}
	holder := b.directory[b.holding(r)]
	refs, err := b.readBlock(b.topic, holder)
	i, found := slices.BinarySearchFunc(refs, r, ref.Compare)
	if below, upTo = holder.before+i, holder.before+i; found {
		upTo++
	}
	return below, upTo, err
}

// read returns the references from one rank up to another.
func (b board) read(start, end int) ([]ref, error) {
	ahead := b.total() - b.past
	refs, err := b.appendStored(make([]ref, 0, end-start), b.past+start, b.past+min(end, ahead))
	if err != nil {
		return nil, err
	}
	return b.appendStored(refs, max(start-ahead, 0), end-ahead)
}

func (b board) appendStored(refs []ref, start, end int) (_ []ref, err error) {
	if start >= end {
		return refs, nil
	}
	d := b.directory
	for i := sort.Search(len(d), func(i int) bool { return d[i].before > start }) - 1; err == nil && i < len(d) && d[i].before < end; i++ {
		refs, err = b.appendBlock(refs, b.topic, d[i], max(start-d[i].before, 0), min(end-d[i].before, d[i].count))
	}
	return refs, err
}
