package store

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"commentd/internal/wire"
)

// What a command can ask of a Batch, and do to it.

// Find returns a key's slot, and whether the thread exists.
func (b *Batch) Find(key string) (Slot, bool, error) {
	if key == "" {
		return 0, false, errors.New("a thread key cannot be empty")
	}
	return probe(key, func(slot Slot) (string, error) {
		d, err := b.draft(slot)
		if err != nil {
			return "", err
		}
		return d.key, nil
	})
}

// Thread returns what SetThread last stored for an existing thread.
func (b *Batch) Thread(slot Slot) (Thread, error) {
	d, err := b.existing(slot)
	if err != nil {
		return Thread{}, err
	}
	return b.view(d).info()
}

// SetThread creates a thread, or replaces what is known of it.
func (b *Batch) SetThread(info Thread) (Slot, error) {
	slot, _, err := b.Find(info.Key)
	if err != nil {
		return 0, err
	}
	d := b.drafts[slot]
	x, err := b.beginEvent(d, ThreadSet, 0, info.appendBody(b.body[:0]))
	if err != nil {
		return 0, err
	}
	d.key, d.header.info = strings.Clone(info.Key), x
	return slot, b.endEvent(d)
}

// Get returns a comment of any status, or ErrNotFound.
func (b *Batch) Get(id ID) (Quoted, error) {
	d, err := b.draft(id.Slot)
	if err != nil {
		return Quoted{}, err
	}
	v := b.view(d)
	if err := v.pickFloor(id.Floor); err != nil {
		return Quoted{}, err
	}
	comments, err := v.readPicked(nil)
	if err != nil {
		return Quoted{}, err
	}
	return comments[0], nil
}

// Standing returns the fields of a comment that can change, or ErrNotFound. It does not read
// the data record, so a comment whose text is damaged can still be moderated.
func (b *Batch) Standing(id ID) (c Comment, err error) {
	_, e, err := b.entry(id)
	e.update(&c)
	return c, err
}

// Add appends a comment to an existing thread, and sets its Floor, Version and Replies.
func (b *Batch) Add(slot Slot, c *Comment) error {
	d, err := b.existing(slot)
	if err != nil {
		return err
	}
	if d.header.floors == maxFloors {
		return fmt.Errorf("%w: the thread has %d comments", ErrFull, maxFloors)
	}
	if !c.Status.valid() {
		return fmt.Errorf("a comment cannot have status %d", c.Status)
	}
	c.Floor, c.Version, c.Replies, c.Moderated = d.header.floors+1, 1, 0, false
	e := entry{floor: c.Floor, time: c.Time.UnixMicro(), version: 1, parent: c.Parent, up: c.Up, down: c.Down, status: c.Status}
	if c.Parent != 0 {
		_, parent, err := b.entry(ID{slot, c.Parent})
		if err != nil {
			return err
		}
		e.root = cmp.Or(parent.root, parent.floor)
	}
	if e.record, err = b.beginEvent(d, CommentAdded, c.Floor, c.appendBody(b.body[:0])); err != nil {
		return err
	}
	if err := b.putEntry(d, tally{}, &e); err != nil {
		return err
	}
	d.header.floors++
	if err := b.tallyFullGroups(d); err != nil {
		return err
	}
	if c.Origin.ID != "" {
		floor := binary.AppendUvarint(nil, uint64(c.Floor))
		b.event.state = append(b.event.state, stateValue{originKey(slot, c.Origin.Source, c.Origin.ID), floor})
	}
	return b.endEvent(d)
}

// SetStatus changes a comment's status, or returns ErrNotFound.
func (b *Batch) SetStatus(id ID, change StatusChange) error {
	if !change.Status.valid() {
		return fmt.Errorf("a comment cannot have status %d", change.Status)
	}
	d, e, err := b.entry(id)
	if err != nil {
		return err
	}
	before := e.tally()
	e.status, e.version, e.flags = change.Status, e.version+1, e.flags|flagIf(change.Moderated, flagModerated)
	rec := statusRecord{change, e.version}
	if _, err := b.beginEvent(d, StatusSet, id.Floor, rec.appendBody(b.body[:0])); err != nil {
		return err
	}
	if err := b.putEntry(d, before, &e); err != nil {
		return err
	}
	if before.visible != e.tally().visible {
		d.relisted = min(cmp.Or(d.relisted, id.Floor), id.Floor)
	}
	return b.endEvent(d)
}

// FindImported returns the floor of the comment with the given Origin.Source and Origin.ID, or 0.
func (b *Batch) FindImported(slot Slot, source, id string) (uint32, error) {
	d, err := b.existing(slot)
	if err != nil {
		return 0, err
	}
	key := originKey(slot, source, id)
	value := b.state[string(key)]
	if value == nil && d.thread.header.floors > 0 {
		value, err = b.store.state.Get(key)
	}
	floor, _ := binary.Uvarint(value)
	return uint32(floor), err
}

// originKey is where the state table keeps an imported comment's floor.
func originKey(slot Slot, source, id string) []byte {
	key := binary.BigEndian.AppendUint64([]byte{'o'}, uint64(slot))
	return append(wire.AppendString(key, source), id...)
}

func (b *Batch) existing(slot Slot) (*draft, error) {
	d, err := b.draft(slot)
	if err == nil && !d.header.exists() {
		return nil, fmt.Errorf("there is no thread in slot %s", slot)
	}
	return d, err
}

func (b *Batch) entry(id ID) (d *draft, e entry, err error) {
	if d, err = b.draft(id.Slot); err != nil {
		return nil, e, err
	}
	if id.Floor < 1 || id.Floor > d.header.floors {
		return nil, e, ErrNotFound
	}
	err = b.view(d).readEntry(id.Floor, &e)
	return d, e, err
}
