package store

import (
	"encoding/binary"
	"maps"
	"slices"
	"time"
	"unsafe"

	"commentd/internal/wire"
)

// The data file: a signature, then records. See docs/formats/data.md.

const (
	recordHeaderSize = 9 // length, kind, floor
	minRecordSize    = recordHeaderSize + wire.ChecksumSize
	maxRecordSize    = 4 << 20
)

var (
	le         = binary.LittleEndian
	dataFormat = wire.Format{Magic: "cdDT", Version: 1}
)

// Kind says what an event did, and so what its data record holds.
type Kind uint8

// The kinds of event. Their numbers are stored.
const (
	ThreadSet Kind = iota + 1
	CommentAdded
	StatusSet
)

// record is a data record whose checksum has been verified.
type record struct {
	kind  Kind
	floor uint32
	body  string
}

func appendRecord(dst []byte, seed uint32, kind Kind, floor uint32, body []byte) []byte {
	start := len(dst)
	dst = le.AppendUint32(dst, uint32(minRecordSize+len(body)))
	dst = le.AppendUint32(append(dst, byte(kind)), floor)
	dst = append(append(dst, body...), 0, 0, 0, 0)
	wire.Seal(seed, dst[start:])
	return dst
}

// parseRecord keeps a reference to b, which must never change afterwards.
func parseRecord(b []byte, seed uint32) (record, bool) {
	if len(b) < minRecordSize || int(le.Uint32(b)) != len(b) || !wire.Sealed(seed, b) {
		return record{}, false
	}
	return record{kind: Kind(b[4]), floor: le.Uint32(b[5:]), body: frozen(b[recordHeaderSize : len(b)-wire.ChecksumSize])}, true
}

func (c *Comment) appendBody(dst []byte) []byte {
	dst = le.AppendUint64(dst, uint64(c.Time.UnixMicro()))
	dst = append(dst, byte(c.Status), byte(c.Author.Kind))
	for _, n := range [...]uint32{c.Parent, c.Up, c.Down} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	dst = appendStrings(dst, c.Author.ID, c.Author.Name, c.Text, c.Origin.Source, c.Origin.ID, c.Origin.Author)
	return appendAttrs(dst, c.Attrs)
}

// decode sets the comment to what it was when it was added.
func (c *Comment) decode(rec record) error {
	r := wire.NewReader(rec.body)
	c.Floor, c.Version, c.Moderated, c.Replies = rec.floor, 1, false, 0
	c.Time = readTime(&r)
	c.Status, c.Author.Kind = Status(r.Byte()), AuthorKind(r.Byte())
	c.Parent, c.Up, c.Down = r.Uint32(), r.Uint32(), r.Uint32()
	c.Author.ID, c.Author.Name, c.Text = r.Text(), r.Text(), r.Text()
	c.Origin = Origin{Source: r.Text(), ID: r.Text(), Author: r.Text()}
	c.Attrs = readAttrs(&r)
	return r.Err()
}

// statusRecord is a change, and the version that it gave its comment.
type statusRecord struct {
	StatusChange
	version uint32
}

func (s *statusRecord) appendBody(dst []byte) []byte {
	dst = le.AppendUint64(dst, uint64(s.Time.UnixMicro()))
	dst = append(dst, byte(s.Status), flagIf(s.Moderated, flagModerated))
	return appendStrings(binary.AppendUvarint(dst, uint64(s.version)), s.Actor, s.Reason)
}

func (s *statusRecord) decode(rec record) error {
	r := wire.NewReader(rec.body)
	s.Time = readTime(&r)
	s.Status, s.Moderated, s.version = Status(r.Byte()), r.Byte()&flagModerated != 0, r.Uint32()
	s.Actor, s.Reason = r.Text(), r.Text()
	return r.Err()
}

func (t *Thread) appendBody(dst []byte) []byte {
	dst = appendStrings(dst, t.Key, t.Title, t.URL, t.Channel)
	dst = appendStrings(binary.AppendUvarint(dst, uint64(len(t.Topics))), t.Topics...)
	return appendAttrs(dst, t.Attrs)
}

func (t *Thread) decode(rec record) error {
	r := wire.NewReader(rec.body)
	*t = Thread{Key: r.Text(), Title: r.Text(), URL: r.Text(), Channel: r.Text()}
	for range r.Count() {
		t.Topics = append(t.Topics, r.Text())
	}
	t.Attrs = readAttrs(&r)
	return r.Err()
}

func appendStrings(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = wire.AppendString(dst, text)
	}
	return dst
}

// appendAttrs sorts by name, so that equal comments give equal bytes.
func appendAttrs(dst []byte, attrs map[string]string) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(attrs)))
	if len(attrs) == 0 {
		return dst
	}
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		dst = appendStrings(dst, name, attrs[name])
	}
	return dst
}

func readAttrs(r *wire.Reader[string]) map[string]string {
	n := r.Count()
	if n == 0 {
		return nil
	}
	attrs := map[string]string{}
	for range n {
		name := r.Text()
		attrs[name] = r.Text()
	}
	return attrs
}

func readTime(r *wire.Reader[string]) time.Time { return time.UnixMicro(int64(r.Fixed64())).UTC() }

// frozen turns bytes that will never change into a string, without copying them.
func frozen(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
