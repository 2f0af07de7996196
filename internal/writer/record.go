package writer

import (
	"encoding/binary"

	"commentd/internal/wire"
	"commentd/store"
)

var le = binary.LittleEndian

// record is what the queue holds for a command that changed something. Its number in the queue
// is the command's number. See docs/formats/events.md.
type record struct {
	time    int64
	receipt *receipt
	events  []byte
}

func (r record) encode() []byte {
	dst := le.AppendUint64(make([]byte, 0, 9+receiptSize+len(r.events)), uint64(r.time))
	if r.receipt == nil {
		return append(append(dst, 0), r.events...)
	}
	return append(r.receipt.append(append(dst, 1)), r.events...)
}

func decodeRecord(encoded []byte) (record, error) {
	r := wire.NewReader(encoded)
	rec := record{time: int64(r.Fixed64())}
	if r.Byte() != 0 {
		rec.receipt = new(readReceipt(&r))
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
