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
	CommentEdited
	Voted
	Reported
	// These two belong to no thread, and have no data record.
	ValueSet
	Audited

	// LastKind is the highest Kind.
	LastKind = Audited
)

func (k Kind) ofThread() bool { return k != ValueSet && k != Audited }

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
	dst = append(dst, byte(c.Status), byte(c.Author.Kind), flagIf(c.Edited, flagEdited))
	for _, n := range [...]uint32{c.Version, c.Parent, c.Up, c.Down} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	dst = appendStrings(dst, c.Author.ID, c.Author.Name, c.Author.Picture, c.Author.Region, c.Text, c.Origin.Source, c.Origin.ID, c.Origin.Author)
	return appendAttrs(dst, c.Attrs)
}

// decode sets the comment to what it was when it was added or edited.
func (c *Comment) decode(rec record) error {
	r := wire.NewReader(rec.body)
	c.Floor, c.Time = rec.floor, readTime(&r)
	c.Status, c.Author.Kind, c.Edited = Status(r.Byte()), AuthorKind(r.Byte()), r.Byte()&flagEdited != 0
	c.Version, c.Parent, c.Up, c.Down = r.Uint32(), r.Uint32(), r.Uint32(), r.Uint32()
	c.Author.ID, c.Author.Name, c.Author.Picture, c.Author.Region, c.Text = r.Text(), r.Text(), r.Text(), r.Text(), r.Text()
	c.Origin = Origin{Source: r.Text(), ID: r.Text(), Author: r.Text()}
	c.Attrs = readAttrs(&r)
	return r.Err()
}

// statusRecord is a change, and the version that it gave its comment.
type statusRecord struct {
	StatusChange
	version uint32
}

func (s *StatusChange) flags() byte {
	return flagIf(s.Moderated, flagModerated) | flagIf(s.Withdrawn, flagWithdrawn)
}

func (s *statusRecord) appendBody(dst []byte) []byte {
	dst = le.AppendUint64(dst, uint64(s.Time.UnixMicro()))
	dst = append(dst, byte(s.Status), s.flags())
	return appendStrings(binary.AppendUvarint(dst, uint64(s.version)), s.Actor, s.Reason)
}

func (s *statusRecord) decode(rec record) error {
	r := wire.NewReader(rec.body)
	s.Time = readTime(&r)
	s.Status = Status(r.Byte())
	flags := r.Byte()
	s.Moderated, s.Withdrawn, s.version = flags&flagModerated != 0, flags&flagWithdrawn != 0, r.Uint32()
	s.Actor, s.Reason = r.Text(), r.Text()
	return r.Err()
}

// voteRecord is a vote, and the counts that it gave its comment.
type voteRecord struct {
	Vote
	up, down uint32
}

func (v *voteRecord) appendBody(dst []byte) []byte {
	dst = binary.AppendUvarint(binary.AppendUvarint(v.appendValue(dst), uint64(v.up)), uint64(v.down))
	return appendStrings(dst, v.Voter)
}

func (v *voteRecord) decode(rec record) error {
	r := wire.NewReader(rec.body)
	v.readValue(&r)
	v.up, v.down, v.Voter = r.Uint32(), r.Uint32(), r.Text()
	return r.Err()
}

func (p *Report) appendBody(dst []byte) []byte {
	return appendStrings(le.AppendUint64(dst, uint64(p.Time.UnixMicro())), p.Reporter, p.Reason)
}

func (p *Report) decode(body string) error {
	r := wire.NewReader(body)
	p.Time, p.Reporter, p.Reason = readTime(&r), r.Text(), r.Text()
	return r.Err()
}

func (t *Thread) appendBody(dst []byte) []byte {
	dst = appendStrings(append(dst, byte(t.State)), t.Key, t.Title, t.URL, t.Channel, t.Moderation)
	return appendAttrs(appendList(appendList(dst, t.Topics), t.Aliases), t.Attrs)
}

func (t *Thread) decode(rec record) error {
	r := wire.NewReader(rec.body)
	*t = Thread{State: ThreadState(r.Byte()), Key: r.Text(), Title: r.Text(), URL: r.Text(), Channel: r.Text(), Moderation: r.Text()}
	t.Topics, t.Aliases, t.Attrs = readList(&r), readList(&r), readAttrs(&r)
	return r.Err()
}

func appendList(dst []byte, texts []string) []byte {
	return appendStrings(binary.AppendUvarint(dst, uint64(len(texts))), texts...)
}

func readList(r *wire.Reader[string]) (texts []string) {
	for range r.Count() {
		texts = append(texts, r.Text())
	}
	return texts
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
