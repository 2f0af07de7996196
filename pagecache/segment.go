package pagecache

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
)

// segment n holds the ranks from (n-1)×size+1 to (n+1)×size, or to the total if that is less.
type segment struct {
	number int
	items  []Item
	bytes  int64
	used   atomic.Bool
}

// state is some of a thread's segments, all at one version.
type state struct {
	pageSize int
	version  uint64
	total    int
	label    string
	segments []*segment // by number, and so by floor
	bytes    int64
}

// ranks returns a page's first and last rank. On an empty page, first > last.
func (p Page) ranks(total, size int) (first, last int) {
	if p.Number < 1 || p.Number > (total+size-1)/size {
		return 1, 0
	}
	skipped := (p.Number - 1) * size
	if p.Oldest {
		return skipped + 1, min(skipped+size, total)
	}
	return max(total-skipped-size+1, 1), total - skipped
}

// segmentEnding returns the number of the segment that serves the page which ends at a rank.
func segmentEnding(rank, size int) int { return max(1, (rank-1)/size) }

func lastSegmentLength(total, size int) int { return total - (segmentEnding(total, size)-1)*size }

func (s *state) find(number int) (int, bool) {
	return slices.BinarySearchFunc(s.segments, number, func(seg *segment, n int) int { return cmp.Compare(seg.number, n) })
}

func (s *state) read(page Page, dst []Item) (Run, bool) {
	run := Run{Version: s.version, Total: s.total, Label: s.label, Items: dst}
	first, last := page.ranks(s.total, s.pageSize)
	if first > last {
		return run, true
	}
	i, found := s.find(segmentEnding(last, s.pageSize))
	if !found {
		return Run{}, false
	}
	seg := s.segments[i]
	touch(&seg.used)
	before := (seg.number - 1) * s.pageSize
	run.Items = append(dst, seg.items[first-1-before:last-before]...)
	return run, true
}

// insert adds a segment with a copy of the items, unless it is there.
func (s *state) insert(number int, items []Item) {
	i, found := s.find(number)
	if found {
		return
	}
	seg := &segment{number: number, items: make([]Item, 0, 2*s.pageSize)}
	seg.bytes = segmentOverhead + itemOverhead*int64(cap(seg.items))
	seg.used.Store(true)
	s.segments, s.bytes = slices.Insert(s.segments, i, seg), s.bytes+seg.bytes
	for _, item := range items {
		s.push(seg, item)
	}
}

func (s *state) push(seg *segment, item Item) {
	seg.items = append(seg.items, item)
	seg.bytes += int64(len(item.Text))
	s.bytes += int64(len(item.Text))
}

func (s *state) dropIf(drop func(*segment) bool) {
	s.segments = slices.DeleteFunc(s.segments, func(seg *segment) bool {
		dropped := drop(seg)
		if dropped {
			s.bytes -= seg.bytes
		}
		return dropped
	})
}

// reaching returns the index of the first segment that holds the floor, or a higher one, or
// has room for one.
func (s *state) reaching(floor uint32) int {
	i, _ := slices.BinarySearchFunc(s.segments, floor, func(seg *segment, floor uint32) int {
		if len(seg.items) < cap(seg.items) || seg.items[len(seg.items)-1].Floor >= floor {
			return 1
		}
		return -1
	})
	return i
}

func (s *state) dropFrom(floor uint32) {
	i := s.reaching(floor)
	for _, seg := range s.segments[i:] {
		s.bytes -= seg.bytes
	}
	s.segments = slices.Delete(s.segments, i, len(s.segments))
}

// appendItem adds the comment that follows the last. When the last segment is full, the next
// starts with its second half.
func (s *state) appendItem(item Item) {
	i, found := s.find(segmentEnding(s.total, s.pageSize))
	if s.total++; !found {
		return
	}
	if seg := s.segments[i]; len(seg.items) == cap(seg.items) {
		s.insert(seg.number+1, seg.items[s.pageSize:])
		i++
	}
	s.push(s.segments[i], item)
}

func (s *state) recount(counts Counts) {
	i := s.reaching(counts.Floor)
	for _, seg := range s.segments[i:min(i+2, len(s.segments))] {
		j, found := slices.BinarySearchFunc(seg.items, counts.Floor, func(item Item, floor uint32) int {
			return cmp.Compare(item.Floor, floor)
		})
		if found {
			seg.items[j].Counts = counts
		}
	}
}

// apply brings the state up to a change, unless it is there already.
func (s *state) apply(u *update) {
	if u.Version <= s.version {
		return
	}
	switch {
	case u.From != 0:
		s.dropFrom(u.From)
	case s.total+len(u.items) != u.Total: // not all the new comments were rendered
		if s.dropFrom(math.MaxUint32); u.Total > 0 && len(u.items) == lastSegmentLength(u.Total, s.pageSize) {
			s.insert(segmentEnding(u.Total, s.pageSize), u.items)
		}
	default:
		for _, item := range u.items {
			s.appendItem(item)
		}
	}
	for _, counts := range u.Recounted {
		s.recount(counts)
	}
	s.version, s.total, s.label = u.Version, u.Total, u.Label
}
