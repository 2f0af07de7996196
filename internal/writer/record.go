package writer

import (
	"encoding/binary"

	"commentd/internal/addresses"
	"commentd/internal/wire"
	"commentd/store"
)

var le = binary.LittleEndian

// record is what the queue holds for a command that changed something. Its number in the queue
// is the command's number. See docs/formats/events.md.
type record struct {
	time      int64
	receipt   receipt // zero for none
	addresses []addresses.Note
	events    []byte
}

func (r record) append(dst []byte) []byte {
	if dst = le.AppendUint64(dst, uint64(r.time)); r.receipt == (receipt{}) {
		dst = append(dst, 0)
	} else {
		dst = r.receipt.append(append(dst, 1))
	}
	dst = binary.AppendUvarint(dst, uint64(len(r.addresses)))
	for _, note := range r.addresses {
		dst = note.Encode(dst)
	}
	return append(dst, r.events...)
}

func decodeRecord(encoded []byte) (record, error) {
	r := wire.NewReader(encoded)
	rec := record{time: int64(r.Fixed64())}
	if r.Byte() != 0 {
		rec.receipt = readReceipt(&r)
	}
	for range r.Count() {
		if note := r.Take(addresses.NoteSize); !r.Failed() {
			rec.addresses = append(rec.addresses, addresses.DecodeNote(note))
		}
	}
	rec.events = r.Rest()
	return rec, r.Err()
}

// Follow visits the events of a queue record, and returns its time in Unix microseconds. No other
// command of the store has that time. The events share data, which must never change afterwards.
func Follow(data []byte, visit func(*store.Event) error) (int64, error) {
	rec, err := decodeRecord(data)
	if err != nil {
		return 0, err
	}
	return rec.time, store.DecodeEvents(rec.events, visit)
}
