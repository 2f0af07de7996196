package store

import (
	"sync"

	"commentd/internal/wire"
)

// chunkEntries is how many neighbouring entries are fetched at once. It divides fanOut, so
// no table interrupts a chunk.
const chunkEntries = 16

// view reads one state of a thread: the files, under whatever has not reached them yet.
// Reading index cells needs the thread's read lock, unless the caller is the writer. Data
// records never change, so reading them does not.
type view struct {
	*thread
	header
	cells map[int64][]byte // newer than the index file
	tail  []byte           // the end of the data, not yet in the data file

	*scratch
}

// scratch is a view's working memory.
type scratch struct {
	chunk       [chunkEntries * entrySize]byte
	chunkFirst  uint32 // the floor that chunk starts with, or 0
	chunkOffset int64
	table       [tableSize]byte
	entries     []entry
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// readCells copies consecutive cells of one size. They are not verified.
func (v *view) readCells(dst []byte, offset int64, size int) error {
	if len(v.cells) == 0 {
		return v.index.readAt(dst, offset)
	}
	for ; len(dst) > 0; dst, offset = dst[size:], offset+int64(size) {
		if cell, ok := v.cells[offset]; ok {
			copy(dst, cell)
		} else if err := v.index.readAt(dst[:size], offset); err != nil {
			return err
		}
	}
	return nil
}

// readEntry reads the entry of a floor from 1 to v.floors.
func (v *view) readEntry(floor uint32, e *entry) error {
	if floor < 1 || floor > v.floors {
		return v.index.damage(0, "it refers to floor %d of %d", floor, v.floors)
	}
	within := (floor - 1) % chunkEntries
	if first := floor - within; first != v.chunkFirst {
		v.chunkFirst, v.chunkOffset = 0, entryOffset(first)
		count := min(chunkEntries, v.floors-first+1)
		if err := v.readCells(v.chunk[:count*entrySize], v.chunkOffset, entrySize); err != nil {
			return err
		}
		v.chunkFirst = first
	}
	cell, offset := v.chunk[within*entrySize:][:entrySize], v.chunkOffset+int64(within)*entrySize
	if !wire.Sealed(v.slot.seed(offset), cell) {
		return v.index.damage(offset, "the entry of floor %d has a wrong checksum", floor)
	}
	e.decode(cell)
	return nil
}

// readTallies calls visit for count groups of one table, from first on, until it returns false.
func (v *view) readTallies(level int, first, count uint32, visit func(tally) bool) error {
	if count == 0 {
		return nil
	}
	cells, offset := v.table[:count*tallySize], tallyOffset(level, first)
	if err := v.readCells(cells, offset, tallySize); err != nil {
		return err
	}
	for ; len(cells) > 0; cells, offset = cells[tallySize:], offset+tallySize {
		if !wire.Sealed(v.slot.seed(offset), cells[:tallySize]) {
			return v.index.damage(offset, "a tally has a wrong checksum")
		}
		if !visit(decodeTally(cells)) {
			break
		}
	}
	return nil
}

// readRecord reads the record at x into room if it fits there. The record keeps those bytes.
func (v *view) readRecord(x extent, room []byte) (record, error) {
	if x.offset < wire.SignatureSize || x.length > maxRecordSize || x.offset > v.dataLength-int64(x.length) {
		return record{}, v.data.damage(x.offset, "a record of %d bytes cannot lie here", x.length)
	}
	if len(room) < int(x.length) {
		room = make([]byte, x.length)
	}
	room = room[:x.length]
	if inTail := x.offset - (v.dataLength - int64(len(v.tail))); inTail >= 0 {
		copy(room, v.tail[inTail:])
	} else if err := v.data.readAt(room, x.offset); err != nil {
		return record{}, err
	}
	rec, ok := parseRecord(room, v.slot.seed(x.offset))
	if !ok {
		return record{}, v.data.damage(x.offset, "a record has a wrong checksum")
	}
	return rec, nil
}

// readComment reads the comment that an entry points to.
func (v *view) readComment(e *entry, room []byte, c *Comment) error {
	rec, err := v.readRecord(e.record, room)
	if err != nil {
		return err
	}
	if rec.kind != CommentAdded || rec.floor != e.floor || c.decode(rec) != nil {
		return v.data.damage(e.record.offset, "the record is not the comment of floor %d", e.floor)
	}
	e.update(c)
	return nil
}

func (v *view) info() (info Thread, err error) {
	rec, err := v.readRecord(v.header.info, nil)
	if err == nil && (rec.kind != ThreadSet || info.decode(rec) != nil || info.Key == "") {
		err = v.data.damage(v.header.info.offset, "the record does not describe the thread")
	}
	return info, err
}

// pick notes a comment for readPicked, followed by its parent if it has one.
func (v *view) pick(e *entry) error {
	v.entries = append(v.entries, *e)
	if e.parent == 0 {
		return nil
	}
	v.entries = append(v.entries, entry{})
	return v.readEntry(e.parent, &v.entries[len(v.entries)-1])
}

// readPicked appends the picked comments to dst. Their strings share one allocation.
func (v *view) readPicked(dst []Quoted) ([]Quoted, error) {
	picked, size := v.entries, 0
	v.entries = v.entries[:0]
	for i := range picked {
		size += int(min(picked[i].record.length, maxRecordSize))
	}
	room := make([]byte, size)
	read := func(c *Comment) error {
		e := &picked[0]
		err := v.readComment(e, room, c)
		picked, room = picked[1:], room[min(int(e.record.length), len(room)):]
		return err
	}
	for len(picked) > 0 {
		dst = append(dst, Quoted{})
		q, hasParent := &dst[len(dst)-1], picked[0].parent != 0
		if err := read(&q.Comment); err != nil {
			return nil, err
		}
		if hasParent && picked[0].status != Approved {
			picked = picked[1:]
		} else if hasParent {
			var parent Comment
			if err := read(&parent); err != nil {
				return nil, err
			}
			q.Quote = Quote{Public: true, Name: parent.Author.Name, Text: parent.Text}
		}
	}
	return dst, nil
}

// pickFloor picks one comment, whatever its status.
func (v *view) pickFloor(floor uint32) error {
	if floor < 1 || floor > v.floors {
		return ErrNotFound
	}
	var e entry
	if err := v.readEntry(floor, &e); err != nil {
		return err
	}
	return v.pick(&e)
}
