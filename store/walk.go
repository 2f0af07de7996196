package store

import (
	"iter"
	"path/filepath"
	"strconv"
	"strings"
)

// Slots yields every slot that has a file, in order. It ends after yielding an error.
func (s *Store) Slots() iter.Seq2[Slot, error] { return s.SlotsFrom(0) }

// SlotsFrom is Slots without those below first.
func (s *Store) SlotsFrom(first Slot) iter.Seq2[Slot, error] {
	return func(yield func(Slot, error) bool) { s.walk(s.dir, "", first.String(), yield) }
}

// walk visits a directory that holds the slots whose names start with prefix.
func (s *Store) walk(dir, prefix, first string, yield func(Slot, error) bool) bool {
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
		case len(prefix) < 4 && len(name) == 2 && prefix+name >= first[:len(prefix)+2]:
			if !s.walk(path, prefix+name, first, yield) {
				return false
			}
		case len(prefix) == 4 && len(stem) == 16 && stem >= first:
			if previous = stem; !yield(Slot(number), nil) {
				return false
			}
		}
	}
	return true
}
