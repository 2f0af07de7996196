package importer

import (
	"encoding/base64"
	"encoding/binary"
	"strconv"
	"time"

	"commentd/internal/storage/wire"
	"commentd/internal/writer"
	"commentd/store"
)

// entry is a record that has been checked.
type entry struct {
	writer.ImportedComment
	// slot is where its thread is expected. Threads are written in that order, which gives
	// exported threads whose keys collide their old slots.
	slot    store.Slot
	content string // a digest, which tells a repeated comment from another with its id

	// An entry that is an article has its source, and a digest that tells it from the thread's others.
	source, article string
}

// name gives the comment the Origin.ID by which a later import knows it again: "=" and the
// source's id, or else "#", its content, and its number among those of its file with that content.
// The number is added once it is known.
func (e *entry) name(id, parent string) {
	c := &e.Comment
	e.content = digest(parent, c.Author.Name, c.Origin.Author, c.Text, strconv.FormatInt(c.Time.UnixMicro(), 10))
	if c.Origin.ID = "=" + id; id == "" {
		c.Origin.ID = "#" + base64.RawURLEncoding.EncodeToString([]byte(e.content))
	}
	if parent != "" {
		e.Parent, e.ParentOptional = "="+parent, parent == "0" // how most databases say "none"
	}
}

func byContent(name string) bool { return name != "" && name[0] == '#' }

// encode leaves out what only the order needs: slot and content.
func (e *entry) encode(dst []byte) []byte {
	c := codec{out: dst}
	e.fields(&c)
	return c.out
}

func decodeEntry(encoded []byte) (e entry, err error) {
	err = decode(encoded, e.fields)
	return e, err
}

func (e *entry) fields(c *codec) {
	t, m := &e.Thread, &e.Comment
	c.texts(&t.Key, &t.Title, &t.URL, &t.Channel)
	list(c, &t.Topics, c.text)
	c.time(&t.Opened)
	number(c, &t.State)
	if c.flag(&e.ThreadOnly); e.ThreadOnly {
		c.texts(&t.Moderation, &e.source, &e.article)
		c.attrs(&t.Attrs)
		list(c, &t.Aliases, c.text)
		list(c, &t.Pinned, func(floor *uint32) { number(c, floor) })
		return
	}
	c.texts(&m.Author.ID, &m.Author.Name, &m.Text, &m.Origin.Source, &m.Origin.ID, &m.Origin.Author, &e.Parent)
	c.flag(&e.ParentOptional)
	c.time(&m.Time)
	c.attrs(&m.Attrs)
	number(c, &m.Status)
	number(c, &m.Author.Kind)
	number(c, &m.Up, &m.Down)
	if !optional(c, &e.Exported) {
		return
	}
	own := &e.Exported.Origin
	c.texts(&m.Author.Picture, &m.Author.Region, &own.Source, &own.ID, &own.Author)
	number(c, &m.Floor, &m.Parent, &m.Version)
	c.flag(&m.Edited, &m.Withdrawn, &m.Moderated, &m.Erased)
	if optional(c, &m.Decision) {
		c.time(&m.Decision.Time)
		c.texts(&m.Decision.Actor, &m.Decision.Reason)
	}
}

// codec writes fields or reads them, so that one list serves for both.
type codec struct {
	decoding bool
	in       wire.Reader[string]
	out      []byte
}

func encode(fields func(*codec)) []byte {
	var c codec
	fields(&c)
	return c.out
}

func decode(encoded []byte, fields func(*codec)) error {
	c := codec{in: wire.NewReader(string(encoded)), decoding: true}
	fields(&c)
	return c.in.Err()
}

func (c *codec) text(field *string) {
	if c.decoding {
		*field = c.in.Text()
	} else {
		c.out = wire.AppendString(c.out, *field)
	}
}

func (c *codec) texts(fields ...*string) {
	for _, field := range fields {
		c.text(field)
	}
}

func number[T ~uint8 | ~uint32 | ~int | ~int64](c *codec, fields ...*T) {
	for _, field := range fields {
		if c.decoding {
			*field = T(c.in.Uint())
		} else {
			c.out = binary.AppendUvarint(c.out, uint64(*field))
		}
	}
}

func (c *codec) flag(fields ...*bool) {
	for _, field := range fields {
		var bit uint8
		if *field {
			bit = 1
		}
		number(c, &bit)
		*field = bit == 1
	}
}

func (c *codec) time(field *time.Time) {
	micro := field.UnixMicro()
	number(c, &micro)
	*field = time.UnixMicro(micro).UTC()
}

func list[T any](c *codec, field *[]T, item func(*T)) {
	length := len(*field)
	if number(c, &length); c.decoding && length > 0 {
		*field = make([]T, length)
	}
	for i := range *field {
		item(&(*field)[i])
	}
}

func (c *codec) attrs(field *map[string]string) {
	length := len(*field)
	number(c, &length)
	if !c.decoding {
		for name, value := range *field {
			c.texts(&name, &value)
		}
	} else if length > 0 {
		*field = make(map[string]string, length)
		for range length {
			name := c.in.Text()
			(*field)[name] = c.in.Text()
		}
	}
}

// optional reports whether the field points to something, whose own fields come next.
func optional[T any](c *codec, field **T) bool {
	present := *field != nil
	if c.flag(&present); present && c.decoding {
		*field = new(T)
	}
	return present
}
