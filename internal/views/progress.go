package views

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"commentd/internal/storage/table"
	"commentd/internal/storage/wire"
	"commentd/store"
)

// The keys of the views' table start with one of these. See docs/formats/views.md.
const (
	progressSpace  = 'p'
	activitySpace  = 'a'
	latestSpace    = 'l'
	authorSpace    = 'u'
	timeSpace      = 'c'
	recentSpace    = 'r'
	blockSpace     = 'b'
	directorySpace = 'd'
	gapSpace       = 'g'
	hotSpace       = 'h'
	jobSpace       = 'j'
	scoreSpace     = 's'
	topSpace       = 't'
	topicsSpace    = 'm'
)

var (
	be             = binary.BigEndian
	progressFormat = wire.Format{Magic: "cdVW", Version: 1}
)

func slotKey(space byte, slot store.Slot) []byte {
	return be.AppendUint64(append(make([]byte, 0, 24), space), uint64(slot))
}

// progress is how far the views have come.
type progress struct {
	position uint64
	// rebuilding says that the threads from next on have yet to be read from the store.
	rebuilding bool
	next       store.Slot
	// relisting says that jobs stand in for commands that the views never saw, and so also fill the moderators' lists
	// and check the scores. It lasts until the last job of a rebuilding is done.
	relisting bool
	// listed says that the last rebuilding met every thread, and noted those that it could not read as gaps.
	// Without it, the next start rebuilds again.
	listed bool
	// scanning says that there may be a job, or rebuilding, to do. It is not stored.
	scanning bool
	job      store.Slot // where to look for the next, past those that are done; not stored either
}

func rebuildingFrom(position uint64) progress {
	return progress{position: position, rebuilding: true, relisting: true, listed: true, scanning: true}
}

// readProgress returns the zero progress for a table that has none.
func readProgress(t *table.Table) (p progress, err error) {
	stored, err := t.Get([]byte{progressSpace})
	if stored == nil {
		return p, err
	}
	body, err := progressFormat.Unwrap("the table of views", stored)
	r := wire.NewReader(body)
	p.position, p.next, p.rebuilding = r.Fixed64(), store.Slot(r.Fixed64()), r.Byte() != 0
	p.relisting, p.listed, p.scanning = r.Byte() != 0, r.More() && r.Byte() != 0, true
	return p, errors.Join(err, r.Err())
}

func (v *Views) loadProgress() error {
	p, err := readProgress(v.table)
	if err != nil {
		return err
	}
	if p.position > v.writer.Position() {
		return fmt.Errorf("the views are at command %d, and the store at %d", p.position, v.writer.Position())
	}
	if !p.listed {
		p = rebuildingFrom(v.writer.Position())
	}
	if v.progress, v.saved = p, p; !p.relisting {
		v.position.Store(p.position)
	}
	return nil
}

// save makes the views durable, and only then lets the queue go of what they have seen.
func (v *Views) save() error {
	p := v.progress
	if v.savedAt = time.Now(); v.busy == nil || (p == v.saved && len(v.busy.unsaved) == 0) {
		return nil
	}
	flag := map[bool]byte{true: 1}
	body := append(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, p.position), uint64(p.next)), flag[p.rebuilding], flag[p.relisting], flag[p.listed])
	values := v.busy.takeUnsaved()
	values[string(progressSpace)] = progressFormat.Wrap(body)
	if err := v.table.Put(values); err != nil {
		return err
	}
	if err := v.table.Flush(); err != nil {
		return err
	}
	v.saved = p
	return v.consumer.Ack(p.position)
}
