package store

import (
	"iter"
	"path/filepath"
	"strconv"
	"strings"
)

// Slots yields every slot that has a file, in order. It ends after yielding an error.
func (s *Store) Slots() iter.Seq2[Slot, error] {
	return func(yield func(Slot, error) bool) { s.walk(s.dir, 2, yield) }
}

func (s *Store) walk(dir string, depth int, yield func(Slot, error) bool) bool {
	names, err := s.fs.List(dir)
	if err != nil {
		yield(0, err)
		return false
	}
	previous := ""
	for _, name := range names {
		stem, _, _ := strings.Cut(name, ".")
		number, err := strconv.ParseUint(stem, 16, 64)
		switch path := filepath.Join(dir, name); {
		case err != nil || stem == previous:
			continue // not ours, or a thread's second file
		case depth > 0 && len(name) == 2:
			if !s.walk(path, depth-1, yield) {
				return false
			}
		case depth == 0 && len(stem) == 16:
			if previous = stem; !yield(Slot(number), nil) {
				return false
			}
		}
	}
	return true
}
