package views

import (
	"errors"
	"log/slog"
	"slices"

	"commentd/internal/disk"
	"commentd/internal/table"
	"commentd/internal/wire"
	"commentd/internal/writer"
	"commentd/mq"
	"commentd/store"
)

// A step takes at most this many commands from the queue, and reads this many floors or threads from the store.
const (
	stepCommands = 2000
	stepFloors   = 4000
	stepThreads  = 100
)

// update is one step's changes, which reach the table together.
type update struct {
	*Views
	values  map[string][]byte
	members map[store.Slot]*membership
	refs    map[string]map[ref]bool // by topic: whether each belongs on the board
	scored  map[store.ID]store.Summary
	now     int64 // the current bucket
}

// membership is the boards that a thread's comments are on, or are being moved to.
type membership struct {
	topics  []string
	leaving []string // still have some of its comments, until its job is done
}

func (v *Views) step() error {
	if !v.progress.scanning && v.progress.position == v.writer.Position() {
		return nil
	}
	u := &update{
		Views: v, values: map[string][]byte{}, members: map[store.Slot]*membership{},
		refs: map[string]map[ref]bool{}, scored: map[store.ID]store.Summary{}, now: bucketOf(v.opts.Now()),
	}
	for _, part := range []func() error{u.runJobs, u.rebuild, u.follow, u.rescore, u.commit} {
		if err := part(); err != nil {
			return err
		}
	}
	v.position.Store(v.progress.position)
	return nil
}

// follow never gets ahead of the store, so that a scan always shows what it has seen.
func (u *update) follow() error {
	applied := u.writer.Position()
	if err := u.consumer.Pass(u.progress.position); err != nil {
		return err
	}
	records, err := u.consumer.Take(int(min(applied-u.progress.position, stepCommands)))
	if _, damaged := errors.AsType[*disk.DamageError](err); damaged || errors.Is(err, mq.ErrBehind) {
		slog.Warn("rebuilding boards and rankings from the store", "because", err)
		u.progress = progress{position: applied, rebuilding: true, scanning: true}
		return nil
	}
	for i := 0; i < len(records) && err == nil; i++ {
		_, err = writer.Follow(records[i].Data, u.event)
		u.progress.position = records[i].Number
	}
	return err
}

func (u *update) event(e *store.Event) error {
	switch c := &e.Comment; e.Kind {
	case store.ThreadSet:
		return u.describe(e.Slot, &e.Thread, false)
	case store.CommentAdded, store.StatusSet:
		return u.place(e.Slot, store.Summary{Floor: c.Floor, Time: c.Time, Status: c.Status, Up: c.Up, Down: c.Down})
	case store.Voted:
		u.scored[store.ID{Slot: e.Slot, Floor: c.Floor}] = store.Summary{Floor: c.Floor, Time: c.Time, Status: c.Status, Up: c.Up, Down: c.Down}
	}
	return nil
}

// place puts a comment where it belongs in every view, and takes it out of where it does not.
func (u *update) place(slot store.Slot, c store.Summary) error {
	m, err := u.membership(slot)
	if err != nil {
		return err
	}
	r := ref{Time: c.Time.UnixMicro(), ID: store.ID{Slot: slot, Floor: c.Floor}}
	for _, topic := range m.topics {
		u.board(topic)[r] = c.Status == store.Approved
	}
	for _, topic := range m.leaving {
		u.board(topic)[r] = false
	}
	if c.Up > 0 {
		u.scored[r.ID] = c
	}
	u.busy.note(r.ID, bucketOf(c.Time), u.now)
	return nil
}

func (u *update) board(topic string) map[ref]bool {
	if u.refs[topic] == nil {
		u.refs[topic] = map[ref]bool{}
	}
	return u.refs[topic]
}

func (u *update) membership(slot store.Slot) (*membership, error) {
	if m := u.members[slot]; m != nil {
		return m, nil
	}
	stored, err := u.table.Get(slotKey(topicsSpace, slot))
	m := new(membership)
	for r := wire.NewReader(string(stored)); r.More(); {
		if r.Byte() == 0 {
			m.leaving = append(m.leaving, r.Text())
		} else {
			m.topics = append(m.topics, r.Text())
		}
	}
	u.members[slot] = m
	return m, err
}

func (u *update) saveMembership(slot store.Slot, m *membership) {
	var value []byte
	for stays, topics := range [][]string{m.leaving, m.topics} {
		for _, topic := range topics {
			value = wire.AppendString(append(value, byte(stays)), topic)
		}
	}
	u.values[string(slotKey(topicsSpace, slot))] = value
}

// describe gives a thread a job, which goes over all its comments, if its boards have changed.
func (u *update) describe(slot store.Slot, thread *store.Thread, always bool) error {
	u.busy.touch(slot)
	m, err := u.membership(slot)
	topics := thread.Topics
	if thread.State == store.Hidden {
		topics = nil
	}
	if err != nil || (!always && slices.Equal(topics, m.topics)) {
		return err
	}
	m.leaving = slices.DeleteFunc(append(m.leaving, m.topics...), func(topic string) bool { return slices.Contains(topics, topic) })
	m.topics = topics
	u.saveMembership(slot, m)
	u.values[string(slotKey(jobSpace, slot))], u.progress.scanning = be.AppendUint32(nil, 1), true
	return nil
}

// runJobs goes on with each job from the floor that it has reached.
func (u *update) runJobs() error {
	if !u.progress.scanning {
		return nil
	}
	var jobs []store.ID
	err := u.table.Scan(slotKey(jobSpace, u.progress.job), table.Past([]byte{jobSpace}), false, func(key, value []byte) bool {
		jobs = append(jobs, store.ID{Slot: store.Slot(be.Uint64(key[1:])), Floor: be.Uint32(value)})
		return len(jobs) < 2*stepThreads
	})
	u.progress.scanning, u.progress.job = len(jobs) > 0 || u.progress.rebuilding || u.progress.job != 0, 0
	for i, room := 0, stepFloors; i < len(jobs) && room > 0 && err == nil; i++ {
		u.progress.job = jobs[i].Slot
		room, err = u.runJob(jobs[i], room)
	}
	return err
}

func (u *update) runJob(from store.ID, room int) (left int, err error) {
	comments, err := u.store.Summaries(from.Slot, from.Floor, room)
	if err = skipDamage(err); err != nil {
		return 0, err
	}
	for _, c := range comments {
		if err := u.place(from.Slot, c); err != nil {
			return 0, err
		}
	}
	key := string(slotKey(jobSpace, from.Slot))
	if len(comments) == room {
		u.values[key] = be.AppendUint32(nil, from.Floor+uint32(room))
		return 0, nil
	}
	m, err := u.membership(from.Slot)
	m.leaving, u.values[key] = nil, nil
	u.saveMembership(from.Slot, m)
	return room - len(comments), err
}

// rebuild gives the next threads of the store a job each.
func (u *update) rebuild() error {
	if !u.progress.rebuilding {
		return nil
	}
	count := 0
	for slot, err := range u.store.SlotsFrom(u.progress.next) {
		if u.progress.next = slot; err != nil || count == stepThreads {
			return err
		}
		count++
		thread, err := u.store.Thread(slot)
		if err == nil {
			err = u.describe(slot, &thread, true)
		}
		if err = skipDamage(err); err != nil {
			return err
		}
	}
	u.progress.rebuilding = false
	return nil
}

// skipDamage keeps one damaged thread from stopping the views of all others.
func skipDamage(err error) error {
	if _, damaged := errors.AsType[*disk.DamageError](err); damaged {
		slog.Warn("boards and rankings leave out part of a thread", "error", err)
		return nil
	}
	return err
}

func (u *update) commit() error {
	changed := map[string]directory{}
	for topic, refs := range u.refs {
		var err error
		if changed[topic], err = u.changeBoard(topic, refs); err != nil {
			return err
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if err := u.table.Put(u.values); err != nil {
		return err
	}
	for topic, d := range changed {
		u.directories.Store(topic, d)
	}
	return nil
}
