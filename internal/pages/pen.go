package pages

import (
	"bytes"
	"strconv"
	"time"

	"commentd/store"
)

const day = 24 * time.Hour

// pen renders comments of one thread. Neighbours share most of their ids and times, so it keeps those parts as text.
type pen struct {
	slot [16]byte

	hundreds uint32 // of the last floor
	digits   [8]byte
	inUse    int // of digits

	midnight int64    // before the last time, in Unix seconds
	date     [11]byte // ends in T, unless there has been no time or its year is not of four digits
}

func penFor(slot store.Slot) pen {
	return pen{slot: [16]byte(store.ID{Slot: slot}.Append(make([]byte, 0, 32)))}
}

// appendID appends what store.ID does.
func (p *pen) appendID(dst []byte, floor uint32) []byte {
	return p.appendFloor(append(append(dst, p.slot[:]...), '-'), floor)
}

func (p *pen) appendFloor(dst []byte, floor uint32) []byte {
	if floor < 100 {
		return strconv.AppendUint(dst, uint64(floor), 10)
	} else if floor/100 != p.hundreds {
		p.hundreds = floor / 100
		p.inUse = len(strconv.AppendUint(p.digits[:0], uint64(p.hundreds), 10))
	}
	return appendPair(append(dst, p.digits[:]...)[:len(dst)+p.inUse], floor%100)
}

// appendTime appends a time in UTC, as time.RFC3339Nano has it.
func (p *pen) appendTime(dst []byte, t time.Time) []byte {
	since := t.Unix() - p.midnight
	if since < 0 || since >= int64(day/time.Second) || p.date[10] != 'T' {
		whole := t.UTC().AppendFormat(dst, time.RFC3339Nano)
		p.midnight, p.date = t.Truncate(day).Unix(), [11]byte(whole[len(dst):])
		return whole
	}
	seconds := uint32(since)
	dst = appendPair(append(dst, p.date[:]...), seconds/3600)
	dst = appendPair(append(dst, ':'), seconds/60%60)
	dst = appendPair(append(dst, ':'), seconds%60)
	if point := len(dst); t.Nanosecond() != 0 {
		dst = bytes.TrimRight(strconv.AppendInt(dst, 1e9+int64(t.Nanosecond()), 10), "0")
		dst[point] = '.' // over the 1 that kept the leading zeros
	}
	return append(dst, 'Z')
}

// appendPair appends a number under 100 as two digits.
func appendPair(dst []byte, n uint32) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }
