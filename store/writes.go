package store

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"commentd/internal/disk"
)

// writes is the merged effect of many events on one thread's files.
type writes struct {
	offset int64 // of data
	data   []byte
	cells  map[int64][]byte
	blanks []blank
}

// add keeps references to the event's cells.
func (w *writes) add(e *event) error {
	if w.cells == nil {
		w.cells = map[int64][]byte{}
	}
	if len(w.data) == 0 {
		w.offset = e.offset
	} else if end := w.offset + int64(len(w.data)); e.offset != end {
		return fmt.Errorf("an event for thread %s writes at offset %d, and the one before ended at %d", e.slot, e.offset, end)
	}
	w.data, w.blanks = append(w.data, e.data...), append(w.blanks, e.blanks...)
	for _, c := range e.cells {
		w.cells[c.offset] = c.bytes
	}
	return nil
}

func (s *Store) writeData(slot Slot, w *writes) error {
	return s.writeFile(slot, dataSuffix, func(f disk.File) error {
		_, err := f.WriteAt(w.data, w.offset)
		return err
	})
}

// writeIndex writes each run of neighbouring cells with one call, after blanking the records that they no longer lead to.
func (s *Store) writeIndex(slot Slot, w *writes) error {
	if err := s.writeBlanks(slot, w.blanks); err != nil {
		return err
	}
	return s.writeFile(slot, indexSuffix, func(f disk.File) error {
		run, offsets := make([]byte, 0, len(w.cells)*entrySize), slices.AppendSeq(make([]int64, 0, len(w.cells)), maps.Keys(w.cells))
		slices.Sort(offsets)
		for i, offset := range offsets {
			run = append(run, w.cells[offset]...)
			end := offset + int64(len(w.cells[offset]))
			if i+1 < len(offsets) && offsets[i+1] == end {
				continue
			}
			if _, err := f.WriteAt(run, end-int64(len(run))); err != nil {
				return err
			}
			run = run[:0]
		}
		return nil
	})
}

// writeFile opens a thread's file for one batch's writes, so that no descriptor stays open.
func (s *Store) writeFile(slot Slot, suffix string, write func(disk.File) error) error {
	path := s.basePath(slot) + suffix
	err := disk.With(s.fs, path, disk.Write, write)
	if errors.Is(err, fs.ErrNotExist) {
		s.directories.Lock()
		defer s.directories.Unlock()
		if err = disk.MkdirAll(s.fs, filepath.Dir(path)); err == nil {
			err = disk.With(s.fs, path, disk.Write, write)
		}
	}
	s.noteUnsynced(slot)
	return err
}

func (s *Store) noteUnsynced(slot Slot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsynced[slot] = struct{}{}
}

// Replay writes events to the files again, blindly: after a crash, and after ErrWritesLost.
// It gathers them in memory and writes only their final values, so readers may go on meanwhile,
// provided that they have already seen all of these events applied.
type Replay struct {
	store   *Store
	threads map[Slot]*writes
	state   map[string][]byte
}

// Replay starts a replay. No Batch may be open until it has been applied.
func (s *Store) Replay() *Replay {
	return &Replay{store: s, threads: map[Slot]*writes{}, state: map[string][]byte{}}
}

// Add takes the events of the next command.
func (r *Replay) Add(events []byte) error {
	return eachEvent(slices.Clone(events), func(e *event) error {
		for _, s := range e.state {
			r.state[string(s.key)] = s.value
		}
		if !e.kind.ofThread() {
			return nil
		}
		if r.threads[e.slot] == nil {
			r.threads[e.slot] = new(writes)
		}
		return r.threads[e.slot].add(e)
	})
}

// Apply writes what has been added.
func (r *Replay) Apply() error {
	for _, slot := range slices.Sorted(maps.Keys(r.threads)) {
		if err := r.store.unfoldAgain(slot, r.threads[slot]); err != nil {
			return err
		}
		if err := r.store.writeData(slot, r.threads[slot]); err != nil {
			return err
		}
		if err := r.store.writeIndex(slot, r.threads[slot]); err != nil {
			return err
		}
	}
	return r.store.state.Put(r.state)
}
