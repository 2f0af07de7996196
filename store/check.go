package store

import (
	"cmp"
	"encoding/binary"
	"slices"

	"commentd/internal/wire"
)

// Check verifies a thread: every checksum, the index against the data, and the counts by
// recounting. It returns how many comments the thread has, and the first damage that it finds.
// No thread may have been changed by a command after position, and no batch may run meanwhile.
func (s *Store) Check(slot Slot, position uint64) (comments int, err error) {
	t, err := s.acquire(slot)
	if err != nil {
		return 0, err
	}
	defer s.threads.release(t)
	if !t.header.exists() {
		return 0, t.index.damage(0, "it is missing, and a file with its name lies elsewhere")
	}
	c := checker{store: s, view: view{thread: t, header: t.header, scratch: new(scratch)}, replies: map[uint32]uint32{}}
	if c.position > position {
		return 0, t.index.damage(0, "it was changed by command %d, and the queue ends at %d", c.position, position)
	}
	for _, check := range []func() error{c.checkStarts, c.checkSlot, c.checkData, c.checkIndex, c.checkUnusedTallies} {
		if err := check(); err != nil {
			return 0, err
		}
	}
	return int(c.floors), nil
}

type checker struct {
	store *Store
	view

	added   uint32
	changes uint64            // status records
	replies map[uint32]uint32 // by root
}

// checkStarts reads again what an open thread keeps in memory, and verifies the files' lengths.
func (c *checker) checkStarts() error {
	stored, err := c.readHeader()
	if err != nil {
		return err
	}
	if stored != c.header {
		return c.index.damage(0, "the header is not the one that was last written")
	}
	return cmp.Or(c.checkLength(&c.index, indexLength(c.floors)), c.checkLength(&c.data, c.dataLength))
}

func (c *checker) checkLength(file *mappedFile, want int64) error {
	stat, err := c.store.fs.Stat(file.path)
	if err == nil && stat.Size() != want {
		return file.damage(min(stat.Size(), want), "it has %d bytes, and the header of thread %s says %d", stat.Size(), c.slot, want)
	}
	return err
}

func (c *checker) checkSlot() error {
	found, err := c.store.acquireKey(c.key)
	if err != nil {
		return err
	}
	if found != nil {
		c.store.threads.release(found)
	}
	if found != c.thread {
		return c.index.damage(0, "its key %q does not lead to it", c.key)
	}
	return nil
}

func (c *checker) checkData() error {
	var info extent
	length := make([]byte, 4)
	for x := (extent{offset: wire.SignatureSize}); x.offset < c.dataLength; x.offset += int64(x.length) {
		if err := c.data.readAt(length, x.offset); err != nil {
			return err
		}
		x.length = le.Uint32(length)
		rec, err := c.readRecord(x)
		if err != nil {
			return err
		}
		switch rec.kind {
		case ThreadSet:
			info = x
		case CommentAdded:
			err = c.checkComment(x, rec)
		case StatusSet:
			err = c.checkStatus(x, rec)
		default:
			err = c.data.damage(x.offset, "a record is of unknown kind %d", rec.kind)
		}
		if err != nil {
			return err
		}
	}
	if c.added != c.floors || info != c.header.info {
		return c.index.damage(0, "the header disagrees with the data file, which has %d comments", c.added)
	}
	return nil
}

func (c *checker) checkComment(x extent, rec record) error {
	var comment Comment
	if c.added++; rec.floor != c.added || comment.decode(rec) != nil || comment.Parent >= rec.floor {
		return c.data.damage(x.offset, "the record is not a valid comment for floor %d", c.added)
	}
	var e, parent entry
	if comment.Parent != 0 {
		if err := c.readEntry(comment.Parent, &parent); err != nil {
			return err
		}
	}
	if err := c.readEntry(rec.floor, &e); err != nil {
		return err
	}
	if e.floor != rec.floor || e.record != x || e.time != comment.Time.UnixMicro() ||
		e.parent != comment.Parent || e.root != cmp.Or(parent.root, parent.floor) ||
		(e.version == 1 && e.status != comment.Status) {
		return c.disagreement(rec.floor, x)
	}
	if e.root != 0 {
		c.replies[e.root] += e.tally().visible
	}
	if comment.Origin.ID == "" {
		return nil
	}
	value, err := c.store.state.Get(originKey(c.slot, comment.Origin.Source, comment.Origin.ID))
	if floor, _ := binary.Uvarint(value); err == nil && floor != uint64(rec.floor) {
		return c.data.damage(x.offset, "the state table does not lead to this imported comment")
	}
	return err
}

func (c *checker) checkStatus(x extent, rec record) error {
	var change statusRecord
	if rec.floor > c.added || change.decode(rec) != nil {
		return c.data.damage(x.offset, "the record is not a valid change of status")
	}
	var e entry
	if err := c.readEntry(rec.floor, &e); err != nil {
		return err
	}
	if e.version < change.version || (e.version == change.version && e.status != change.Status) {
		return c.disagreement(rec.floor, x)
	}
	c.changes++
	return nil
}

func (c *checker) disagreement(floor uint32, x extent) error {
	return c.index.damage(entryOffset(floor), "the entry of floor %d disagrees with the data record at offset %d", floor, x.offset)
}

func (c *checker) checkIndex() error {
	var (
		e       entry
		total   tally
		atStart [levels + 1]tally // total when each level's current group began
		changes uint64
	)
	for floor := uint32(1); floor <= c.floors; floor++ {
		if err := c.readEntry(floor, &e); err != nil {
			return err
		}
		if e.replies != c.replies[floor] {
			return c.index.damage(entryOffset(floor), "floor %d counts %d replies, and has %d", floor, e.replies, c.replies[floor])
		}
		total, changes = total.plus(e.tally()), changes+uint64(e.version-1)
		for level := 1; level <= levels && floor%groupSize(level) == 0; level++ {
			var stored tally
			group := floor/groupSize(level) - 1
			if err := c.readTallies(level, group, 1, func(t tally) bool { stored = t; return true }); err != nil {
				return err
			}
			if stored != total.minus(atStart[level]) {
				return c.index.damage(tallyOffset(level, group), "a tally disagrees with its entries")
			}
			atStart[level] = total
		}
	}
	if total != c.tally || changes != c.changes {
		return c.index.damage(0, "it counts %d approved comments and %d changes, and there are %d and %d",
			c.visible, changes, total.visible, c.changes)
	}
	return nil
}

// checkUnusedTallies verifies the rest of each level's last table, which has no checksums.
func (c *checker) checkUnusedTallies() error {
	for level := 1; level <= levels; level++ {
		full := c.floors / groupSize(level)
		offset := tallyOffset(level, full)
		if full%fanOut == 0 || offset == indexLength(c.floors) {
			continue
		}
		unused := c.table[full%fanOut*tallySize:]
		if err := c.index.readAt(unused, offset); err != nil {
			return err
		}
		if i := slices.IndexFunc(unused, func(b byte) bool { return b != 0 }); i >= 0 {
			return c.index.damage(offset+int64(i), "a tally that is not yet in use is not zero")
		}
	}
	return nil
}
