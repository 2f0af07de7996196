package store

import (
	"errors"
	"io/fs"

	"commentd/internal/storage/disk"
)

// How a packed thread is read, and how a write gives it files again. No event says so: a copy stays in
// its pack until a sync covers the new files, so a replay can tell by itself that it must start from the copy.

// mapCopy makes a thread that lacks a file read its copy, if there is one. A power cut may have
// kept one of the files that folding removed.
func (s *Store) mapCopy(t *thread) error {
	return s.shelf.withCopy(t.slot, func(p *pack, l listing) error {
		if same, err := s.filesAre(l); err != nil || (!same && s.hasFile(t.slot)) {
			return err
		}
		if err := t.data.mapPart(p, l.dataOffset(), l.dataLength); err != nil {
			return err
		}
		return t.index.mapPart(p, l.offset, l.indexLength)
	})
}

func (s *Store) hasFile(slot Slot) bool {
	_, indexErr := s.fs.Stat(s.basePath(slot) + indexSuffix)
	_, dataErr := s.fs.Stat(s.basePath(slot) + dataSuffix)
	return !errors.Is(indexErr, fs.ErrNotExist) || !errors.Is(dataErr, fs.ErrNotExist)
}

// unfold moves an open thread from its copy to files of its own. It may be repeated after a failure.
func (s *Store) unfold(t *thread) error {
	index, data := t.index.part.Load(), t.data.part.Load()
	if index == nil {
		return nil
	}
	copied := folded{t.slot, make([]byte, index.length), make([]byte, data.length)}
	// What cannot be read is as damaged in the files as it was in the pack. It must not stop the writer.
	_, _ = t.index.readAt(copied.index, 0), t.data.readAt(copied.data, 0)
	if err := s.writeFolded(copied); err != nil {
		return err
	}
	t.data.leavePart()
	t.index.leavePart()
	return nil
}

// unfoldAgain is unfold for a replay whose writes start where a copy ends, or earlier if the checkpoint is an older
// one. Readers of the files see only final cells.
func (s *Store) unfoldAgain(slot Slot, w *writes) error {
	return unlessDamage(s.shelf.withCopy(slot, func(p *pack, l listing) error {
		if l.dataLength < w.offset || (l.dataLength > w.offset && s.hasFile(slot)) { // a repair may have shortened the files
			return nil
		}
		copied, err := p.read(l)
		if err != nil {
			return err
		}
		for offset, cell := range w.cells {
			copy(copied.index[min(offset, l.indexLength):], cell)
		}
		return s.writeFolded(copied)
	}))
}

func (s *Store) writeFolded(t folded) error {
	if err := s.writeData(t.slot, &writes{data: t.data}); err != nil {
		return err
	}
	return s.writeIndex(t.slot, &writes{cells: map[int64][]byte{0: t.index}})
}

// expectCopy returns the damage that keeps an erasure from the thread's copy, if it may have one.
func (s *Store) expectCopy(slot Slot) error {
	return s.shelf.withCopy(slot, func(*pack, listing) error { return nil })
}

// blankCopy does to the copy of an unfolded thread what an erasure does to its data file.
func (s *Store) blankCopy(slot Slot, blanks []blank) error {
	blankIn := func(p *pack) error {
		l, err := p.find(slot)
		if !l.exists() {
			return err
		}
		for _, b := range blanks {
			if b.end() > l.dataLength {
				continue
			} else if _, err := p.WriteAt(b.record(slot), l.dataOffset()+b.offset); err != nil {
				return err
			}
		}
		return p.Sync()
	}
	return unlessDamage(s.shelf.change(func() error {
		for _, first := range s.shelf.maySpillInto(slot) {
			// Nothing reads such a copy and the next pass drops it, so this pack's trouble must not stop the writer.
			_ = s.shelf.with(first, disk.Write, blankIn)
		}
		return s.shelf.with(slot, disk.Write, blankIn)
	}))
}

// unlessDamage keeps one damaged pack from stopping every write. Whoever reads it is told.
func unlessDamage(err error) error {
	if disk.IsDamage(err) {
		return nil
	}
	return err
}
