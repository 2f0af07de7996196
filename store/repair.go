package store

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"commentd/internal/disk"
	"commentd/internal/wire"
)

// Repair writes a thread's files anew from what can be read of them, keeping every floor, and files its
// keys in the state table again. It returns what could not be rebuilt, and then leaves copies of the old
// files in the directory aside. Records may move, so no event up to position, the last command, may be
// replayed afterwards. Nothing else may use the store meanwhile. Call RecountQueues and Sync after the last.
func (s *Store) Repair(slot Slot, position uint64, aside string) (losses []string, err error) {
	if err := s.unpack(slot); err != nil {
		return nil, err
	}
	old, err := s.openRemains(slot)
	defer func() { err = errors.Join(err, old.close()) }()
	if err != nil {
		return nil, err
	}
	r := &repair{from: old, erased: map[uint32]bool{}, standIns: map[uint32]Comment{}}
	if err := r.survey(); err != nil {
		return nil, err
	}
	temp := old.data.path + disk.TempSuffix
	err = disk.With(s.fs, temp, disk.Replace, func(f disk.File) error {
		r.out = bufio.NewWriter(io.NewOffsetWriter(f, 0))
		r.rewrite()
		return cmp.Or(r.out.Flush(), f.Sync())
	})
	if err == nil && len(r.losses) > 0 {
		err = s.keepAside(aside, old)
	}
	if err != nil {
		return nil, errors.Join(err, s.fs.Remove(temp))
	}
	if s.whileClosed(slot, func() { err = s.fs.Rename(temp, old.data.path) }); err != nil {
		return nil, err
	}
	if r.header.position = position; old.old.exists() {
		r.header.position = min(old.old.position, position)
	}
	if err := disk.WriteAtomic(s.fs, old.index.path, r.encodeIndex()); err != nil {
		return r.losses, err
	}
	return r.losses, s.Refile(slot)
}

func (s *Store) keepAside(dir string, old *remains) error {
	err := disk.MkdirDurable(s.fs, dir)
	for path, size := range map[string]int64{old.data.path: old.dataLength, old.index.path: old.indexSize} {
		if err == nil && size > 0 {
			err = disk.With(s.fs, path, disk.Read, func(from disk.File) error {
				return disk.With(s.fs, filepath.Join(dir, filepath.Base(path)), disk.Replace, func(to disk.File) error {
					_, err := io.Copy(io.NewOffsetWriter(to, 0), io.NewSectionReader(from, 0, size))
					return cmp.Or(err, to.Sync())
				})
			})
		}
	}
	return cmp.Or(err, disk.Sync(s.fs, dir))
}

// repair copies the whole records to a new data file, and derives the index from what it writes.
// A data file that has no damage comes out byte for byte as it was, but that a comment may gain flagPlain.
type repair struct {
	from     *remains
	erased   map[uint32]bool
	standIns map[uint32]Comment // a later version of each comment whose first is lost
	losses   []string

	out    *bufio.Writer // its Flush reports any failure
	info   Thread
	header header
	floors []repairedFloor
}

type repairedFloor struct {
	entry
	voted, textLost bool
	empty           bool // as a repair leaves a lost comment
}

func (r *repair) lose(format string, args ...any) {
	r.losses = append(r.losses, fmt.Sprintf(format, args...))
}

// survey finds the thread's key, and what must be known of a comment before its first record.
func (r *repair) survey() error {
	var added []bool
	r.from.eachRecord(func(rec record, e *Event) {
		added = append(added, make([]bool, max(0, int(rec.floor)+1-len(added)))...)
		switch {
		case rec.kind == ThreadSet && r.info.Key == "":
			r.info = e.Thread
		case rec.kind == CommentErased:
			r.erased[rec.floor] = true
		case rec.kind == CommentEdited && !added[rec.floor]:
			r.standIns[rec.floor] = e.Comment
		}
		added[rec.floor] = added[rec.floor] || rec.kind.holdsComment()
	})
	for floor := range uint32(len(added)) { // a data file from a backup may be older than an erasure
		if floor > 0 && r.from.oldEntry(floor).flags&flagErased != 0 {
			r.erased[floor] = true
		}
	}
	if r.info.Key == "" {
		r.info = Thread{Key: r.from.firstKey(), State: Hidden}
	}
	if r.info.Key == "" {
		return r.from.data.damage(0, "the thread's key is lost: put this file back from a backup, and repair again")
	}
	for _, g := range r.from.gaps {
		r.lose("thread %q: bytes %d to %d of %s cannot be read", r.info.Key, g.start, g.end, r.from.data.path)
	}
	return nil
}

func (r *repair) rewrite() {
	_, _ = r.out.Write(dataFormat.Append(nil))
	r.header.dataLength = wire.SignatureSize
	described := false
	if r.from.lost(wire.SignatureSize) {
		r.describe(r.info)
	}
	r.from.eachRecord(func(rec record, e *Event) {
		described = described || rec.kind == ThreadSet
		r.copy(rec, e)
	})
	if len(r.from.gaps) == 0 && described {
		return
	}
	if old := r.from.old; !described || r.from.lost(old.info.offset) {
		if old.exists() {
			r.info.State, r.info.Opened = old.state, time.UnixMicro(old.opened)
		}
		r.describe(r.info)
		r.lose("thread %q: the last setting of its title, channel, topics and pins is lost", r.info.Key)
	}
	r.fillTo(r.from.oldFloors())
	unknown := 0
	for i := range r.floors {
		old := r.from.oldEntry(uint32(i + 1))
		unknown += int(oneIf(old.floor == 0))
		r.reconcile(&r.floors[i], old)
	}
	if unknown > 0 || !r.from.old.exists() {
		r.lose("thread %q: its index is damaged too, so a removal or an edit among those bytes may have been undone", r.info.Key)
	}
}

func (r *repair) append(kind Kind, floor uint32, body []byte) extent {
	offset := r.header.dataLength
	encoded := appendRecord(r.out.AvailableBuffer(), r.from.slot.seed(offset), kind, floor, body)
	_, _ = r.out.Write(encoded)
	r.header.dataLength += int64(len(encoded))
	return extent{offset, uint32(len(encoded))}
}

func (r *repair) describe(info Thread) {
	r.info, r.header.info = info, r.append(ThreadSet, 0, info.appendBody(nil))
	r.header.state, r.header.hasPins, r.header.opened = info.State, len(info.Pinned) > 0, info.Opened.UnixMicro()
}

// copy writes one record, and does to its entry what its event did.
func (r *repair) copy(rec record, e *Event) {
	if rec.kind == ThreadSet {
		r.describe(e.Thread)
		return
	}
	blank := rec.kind == blanked || (r.erased[rec.floor] && (rec.kind == CommentAdded || rec.kind == CommentEdited))
	if r.fillTo(rec.floor - 1); rec.floor > uint32(len(r.floors)) && (blank || rec.kind == CommentAdded) {
		if blank {
			r.addBlank(len(rec.body))
		} else {
			r.add(&e.Comment)
		}
		return
	}
	r.fillTo(rec.floor)
	switch f := &r.floors[rec.floor-1]; {
	case blank:
		r.append(blanked, f.floor, make([]byte, len(rec.body)))
	case rec.kind == CommentEdited || rec.kind == CommentErased:
		r.replace(f, rec.kind, &e.Comment)
	case rec.kind == StatusSet:
		var change statusRecord
		_ = change.decode(rec) // as it has been before
		r.decide(f, change)
	case rec.kind == Voted:
		var vote voteRecord
		_ = vote.decode(rec)
		r.count(f, vote)
	case rec.kind == blankedReport:
		r.append(blankedReport, f.floor, []byte(rec.body))
	case rec.kind == Reported || rec.kind == ReasonErased:
		r.append(rec.kind, f.floor, []byte(rec.body))
		f.reports++
		f.take(rec.body[0] & flagReported)
	}
}

func (r *repair) add(c *Comment) {
	floor := uint32(len(r.floors) + 1)
	r.floors = append(r.floors, repairedFloor{entry: entry{
		record: r.append(CommentAdded, floor, c.appendBody(nil, 0)), floor: floor, time: c.Time.UnixMicro(),
		version: c.Version, parent: c.Parent, up: c.Up, down: c.Down, status: c.Status, flags: c.flags(),
	}, empty: c.Text == "" && c.Author.ID == ""})
}

// addBlank leaves the entry to be filled in by the record of the erasure.
func (r *repair) addBlank(size int) {
	floor := uint32(len(r.floors) + 1)
	r.append(blanked, floor, make([]byte, size))
	r.floors = append(r.floors, repairedFloor{entry: entry{floor: floor, status: Deleted}})
}

// fillTo stands something in for each comment up to a floor whose first record is lost.
func (r *repair) fillTo(last uint32) {
	for floor := uint32(len(r.floors) + 1); floor <= last; floor++ {
		c, edited := r.standIns[floor]
		switch {
		case r.erased[floor]:
			r.addBlank(0)
		case edited:
			r.add(&c)
		default:
			r.add(r.empty(r.from.oldEntry(floor)))
			r.floors[floor-1].textLost = true
		}
	}
}

// empty returns a deleted comment that holds the place of a lost one.
func (r *repair) empty(old entry) *Comment {
	return &Comment{
		Author: Author{Kind: Imported}, Status: Deleted, Version: max(old.version, 1), Parent: old.parent,
		Time: time.UnixMicro(cmp.Or(old.time, r.header.opened)), Up: old.up, Down: old.down,
	}
}

func (r *repair) replace(f *repairedFloor, kind Kind, c *Comment) {
	previous := f.record.offset
	if kind == CommentErased {
		if previous, f.time, f.parent = 0, c.Time.UnixMicro(), c.Parent; !f.voted {
			f.up, f.down = c.Up, c.Down
		}
	}
	f.record, f.version, f.flags = r.append(kind, f.floor, c.appendBody(nil, previous)), c.Version, f.flags|c.flags()&^flagReported
}

func (r *repair) decide(f *repairedFloor, change statusRecord) {
	f.decision, f.status, f.version = r.append(StatusSet, f.floor, change.appendBody(nil)).offset, change.Status, change.version
	f.take(change.flags())
}

func (r *repair) count(f *repairedFloor, vote voteRecord) {
	r.append(Voted, f.floor, vote.appendBody(nil))
	f.up, f.down, f.voted = vote.up, vote.down, true
}

// reconcile adds records for what only the old entry, if it is whole, still says. No text that its
// author or a moderator has taken back may become public again.
func (r *repair) reconcile(f *repairedFloor, old entry) {
	name := fmt.Sprintf("thread %q: comment %s", r.info.Key, ID{r.from.slot, f.floor})
	want := f.entry
	if old.version >= f.version && old.floor != 0 {
		want = old
	}
	switch {
	case f.record == (extent{}): // blank, and the record of its erasure is lost
		c := r.empty(old)
		c.Erased, want.status = true, Deleted
		r.replace(f, CommentErased, c)
	case f.flags&flagErased != 0:
		want.status = Deleted
	case f.textLost:
		want.status = Deleted
		r.lose("%s is lost, and its floor is kept as an empty, deleted comment", name)
	case f.empty && f.status == Deleted: // the last repair may have ended before it replaced the index
		want.status = Deleted
	case r.from.lost(old.record.offset) && want.status == Approved:
		want.status = Pending
		r.lose("%s has lost its last edit, and the text before that is held as pending", name)
	case r.from.lost(old.record.offset):
		r.lose("%s has lost its last edit", name)
	}
	const decided = flagModerated | flagWithdrawn | flagReported
	if want.status != f.status || want.version > f.version || (want.flags^f.flags)&decided != 0 {
		r.decide(f, statusRecord{StatusChange{
			Status: want.status, Time: time.Now(), Actor: "repair",
			Moderated: want.flags&flagModerated != 0, Withdrawn: want.flags&flagWithdrawn != 0, Reported: want.flags&flagReported != 0,
		}, max(want.version, f.version) + 1})
	}
	if want.up != f.up || want.down != f.down {
		r.count(f, voteRecord{Vote{Time: time.Now()}, want.up, want.down})
	}
}

// encodeIndex derives roots, replies and tallies.
func (r *repair) encodeIndex() []byte {
	for i := range r.floors {
		if f := &r.floors[i]; f.parent != 0 {
			f.root = cmp.Or(r.floors[f.parent-1].root, f.parent)
			r.floors[f.root-1].replies += oneIf(f.status == Approved)
		}
	}
	r.header.floors = uint32(len(r.floors))
	index := make([]byte, indexLength(r.header.floors))
	put := func(offset int64, size int, encode func([]byte)) {
		cell := slices.Clip(index[offset:][:size])
		encode(cell)
		wire.Seal(r.from.slot.seed(offset), cell)
	}
	var atStart [levels + 1]tally
	for _, f := range r.floors {
		put(entryOffset(f.floor), entrySize, f.encode)
		r.header.tally = r.header.plus(f.tally())
		for level := 1; level <= levels && f.floor%groupSize(level) == 0; level++ {
			put(tallyOffset(level, f.floor/groupSize(level)-1), tallySize, r.header.minus(atStart[level]).encode)
			atStart[level] = r.header.tally
		}
	}
	put(0, headerSize, r.header.encode)
	return index
}
