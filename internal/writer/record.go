package writer

import (
	"encoding/binary"

	"commentd/internal/site/addresses"
	"commentd/internal/storage/wire"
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
	place     Place // only in the last record of a replica's batch
}

// The flags that follow a record's time.
const (
	flagsOffset = 8
	hasReceipt  = 1
	hasPlace    = 2
)

func (r record) append(dst []byte) []byte {
	if dst = le.AppendUint64(dst, uint64(r.time)); r.receipt == (receipt{}) {
		dst = append(dst, 0)
	} else {
		dst = r.receipt.append(append(dst, hasReceipt))
	}
	dst = binary.AppendUvarint(dst, uint64(len(r.addresses)))
	for _, note := range r.addresses {
		dst = note.Encode(dst)
	}
	return append(dst, r.events...)
}

// withPlace adds a place to an encoded record, which it takes over.
func withPlace(encoded []byte, p Place) []byte {
	encoded[flagsOffset] |= hasPlace
	return p.append(encoded)
}

func decodeRecord(encoded []byte) (record, error) {
	r := wire.NewReader(encoded)
	rec := record{time: int64(r.Fixed64())}
	flags := r.Byte()
	if flags&hasReceipt != 0 {
		rec.receipt = readReceipt(&r)
	}
	for range r.Count() {
		if note := r.Take(addresses.NoteSize); !r.Failed() {
			rec.addresses = append(rec.addresses, addresses.DecodeNote(note))
		}
	}
	if rec.events = r.Rest(); flags&hasPlace != 0 && !r.Failed() {
		end := max(len(rec.events)-placeSize, 0)
		rec.events, r = rec.events[:end], wire.NewReader(rec.events[end:])
		rec.place = readPlace(&r)
	}
	return rec, r.Err()
}

// Follow visits the events of a queue record, and returns its tick in Unix microseconds. No other
// command of the store has that tick. The events share data, which must never change afterwards.
func Follow(data []byte, visit func(*store.Event) error) (int64, error) {
	rec, err := decodeRecord(data)
	if err != nil {
		return 0, err
	}
	return rec.time, store.DecodeEvents(rec.events, visit)
}
