package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"
)

// changePatience bounds the wait for a batch that is being applied, which is long only while the disk refuses writes.
const changePatience = 10 * time.Second

var errChanging = errors.New("it is being changed")

// Check verifies a thread as it is on the disk: every checksum, the index against the data and the catalog, and the
// counts by recounting. It returns how many comments the thread has, and the first damage that it finds. Position is
// the last command before the call. It may run beside batches, which wait only while it copies the index.
func (s *Store) Check(slot Slot, position uint64) (comments int, err error) {
	open, err := s.acquire(slot)
	if err != nil {
		return 0, err
	}
	defer s.threads.release(open)
	for deadline := time.Now().Add(changePatience); ; time.Sleep(time.Millisecond) {
		erasures := open.erasures.Load()
		comments, err = s.checkOnce(open, position)
		if overtaken := errors.Is(err, errChanging) || (err != nil && open.erasures.Load() != erasures); !overtaken {
			break
		} else if time.Now().After(deadline) {
			err = fmt.Errorf("cannot check %s: %w", open.data.path, errChanging)
			break
		}
	}
	if err != nil {
		return 0, catalogEntry{key: s.Key(slot)}.named(err)
	}
	return comments, nil
}

// checkOnce opens the files anew, since those that the open thread has mapped may no longer be the ones in the directory.
func (s *Store) checkOnce(open *thread, position uint64) (comments int, err error) {
	t := s.newThread(open.slot)
	defer func() { err = errors.Join(err, t.index.unmapOld(0), t.data.unmapOld(0)) }()
	c := checker{store: s, view: view{thread: t, scratch: new(scratch)}, derived: map[uint32]*derived{}}
	if err := c.freeze(open); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, c.keys.Close()) }()
	if position = max(position, s.position.Load()); c.position > position {
		return 0, t.index.damage(0, "it was changed by command %d, and the queue ends at %d", c.position, position)
	}
	return int(c.floors), c.run()
}

// freeze takes the index and the state table at one moment between batches. The data up to there changes only by erasure.
func (c *checker) freeze(open *thread) error {
	// The index is brought into memory first, so that the writer does not wait for the disk.
	open.mu.RLock()
	length := indexLength(open.header.floors)
	open.mu.RUnlock()
	for offset := int64(0); offset < length && open.index.readAt(c.lone[:1], offset) == nil; {
		offset += int64(os.Getpagesize())
	}

	open.mu.RLock()
	defer open.mu.RUnlock()
	if open.changing.Load() {
		return errChanging
	}
	err := c.readFiles(open.header)
	if open.changing.Load() {
		return errChanging
	} else if err == nil {
		c.keys = c.store.state.Freeze()
	}
	return err
}

// readFiles leaves the view reading a copy of the index.
func (c *checker) readFiles(written header) error {
	known, err := c.store.catalog.get(c.slot)
	if err == nil {
		err = c.store.readStart(c.thread, known)
	}
	switch c.header = c.thread.header; {
	case err != nil:
		return err
	case !c.exists():
		return c.index.damage(0, "it is missing, and a file with its name lies elsewhere")
	case c.header != written:
		return c.index.damage(0, "the header is not the one that was last written")
	case c.store.catalog.covers(c.slot) && known != c.catalogEntry(c.key):
		return c.index.damage(0, "the state table's catalog does not describe it")
	}
	length := indexLength(c.floors)
	if err := cmp.Or(c.checkLength(&c.index, length), c.checkLength(&c.data, c.dataLength)); err != nil {
		return err
	}
	index := make([]byte, length)
	err = c.index.readAt(index, 0)
	c.index.current.Store(&index)
	return err
}

func (c *checker) checkLength(file *mappedFile, want int64) error {
	size, err := file.size()
	if err == nil && size != want {
		return file.damage(min(size, want), "it has %d bytes, and the header of thread %s says %d", size, c.slot, want)
	}
	return err
}
