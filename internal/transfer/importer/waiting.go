package importer

import (
	"cmp"
	"encoding/binary"
	"strconv"

	"commentd/internal/storage/wire"
)

// waitingRoom holds a thread's replies that come before their parent, and lets each follow it.
type waitingRoom struct {
	visit func(e *entry, size int) error
	// The table has which names are waiting, a queue of entries for each name that is waited for,
	// and the list of those names. It is empty between threads.
	table   scratch
	waiting int
	awaited uint64 // the length of that list
}

func nameKey(source, name string) string { return string(wire.AppendString(nil, source)) + name }

func waitingKey(name string) string          { return "w" + name }
func lengthKey(name string) string           { return "n" + name }
func queuedKey(name string, i uint64) string { return "q" + strconv.FormatUint(i, 10) + " " + name }
func awaitedKey(i uint64) string             { return "a" + strconv.FormatUint(i, 10) }

// arrive visits an entry, unless it is early or its parent is waiting.
func (r *waitingRoom) arrive(e *entry, size int, early bool) error {
	if !early && r.waiting == 0 {
		return r.visit(e, size)
	}
	origin := e.Comment.Origin
	own, parent := nameKey(origin.Source, origin.ID), nameKey(origin.Source, e.Parent)
	if mark, err := r.table.get(waitingKey(parent)); err != nil {
		return err
	} else if !early && mark == nil {
		return cmp.Or(r.visit(e, size), r.release(own))
	}
	length, err := r.queueLength(parent)
	if err == nil && length == 0 {
		err = r.table.put(awaitedKey(r.awaited), []byte(parent))
		r.awaited++
	}
	r.waiting++
	return cmp.Or(err, r.table.put(waitingKey(own), []byte{1}),
		r.table.put(queuedKey(parent, length), e.encode(nil)), r.table.put(lengthKey(parent), binary.AppendUvarint(nil, length+1)))
}

func (r *waitingRoom) queueLength(name string) (uint64, error) {
	value, err := r.table.get(lengthKey(name))
	length, _ := binary.Uvarint(value)
	return length, err
}

// release visits the entries that wait for a name, then those that wait for them, and so on.
func (r *waitingRoom) release(name string) error {
	for names := []string{name}; len(names) > 0; names = names[1:] {
		length, err := r.queueLength(names[0])
		if err == nil && length > 0 {
			err = r.table.put(lengthKey(names[0]), nil)
		}
		for i := uint64(0); i < length && err == nil; i++ {
			name, err = r.leave(queuedKey(names[0], i))
			names = append(names, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *waitingRoom) leave(key string) (name string, err error) {
	encoded, err := r.table.take(key)
	if err != nil {
		return "", err
	}
	e, err := decodeEntry(encoded)
	if err != nil {
		return "", err
	}
	r.waiting--
	name = nameKey(e.Comment.Origin.Source, e.Comment.Origin.ID)
	return name, cmp.Or(r.table.put(waitingKey(name), nil), r.visit(&e, len(encoded)))
}

// empty ends a thread. Whoever still waits is in a circle of replies, or under one.
func (r *waitingRoom) empty() error {
	for i := range r.awaited {
		name, err := r.table.take(awaitedKey(i))
		if err == nil && r.waiting > 0 {
			err = r.release(string(name))
		}
		if err != nil {
			return err
		}
	}
	r.awaited = 0
	return nil
}
