package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"commentd/internal/identity"
	"commentd/internal/plaintext"
	"commentd/internal/writer"
	"commentd/store"
)

const (
	maxTextBytes = 256 << 10
	maxIDBytes   = 255

	// fullNameAttr keeps a name that is too long to be shown whole.
	fullNameAttr = "import.name"
)

func (s scalar) clean() string { return plaintext.Clean(string(s)) }

// parse checks a line and returns its comment. Origin.ID is the source's, which may be empty.
func (im *Importer) parse(line []byte) (ic writer.ImportedComment, err error) {
	rec, err := decodeLine(line)
	if err != nil {
		return ic, err
	}
	if ic.Thread, err = im.thread(&rec); err != nil {
		return ic, err
	}
	if ic.Comment, err = rec.comment(); err != nil {
		return ic, err
	}
	origin := store.Origin{Source: im.Source, ID: rec.ID.clean(), Author: rec.AuthorID.clean()}
	ic.Comment.Origin, ic.Parent = origin, rec.Parent.clean()
	if max(len(origin.ID), len(origin.Author), len(ic.Parent)) > maxIDBytes {
		return ic, fmt.Errorf("id, parent and author_id can have %d bytes at most", maxIDBytes)
	}
	// With no id to go by, a name is all that tells one author from another. The nameless are all strangers.
	author := cmp.Or(origin.Author, "\x00"+rec.Name.clean())
	if author == "\x00" {
		author += "\x00" + digest(ic.Thread.Key, origin.ID, ic.Comment.Text)
	}
	ic.Comment.Author.ID = identity.Pseudonym(im.Manifest.AuthorSalt, "import:"+im.Source, author)
	return ic, nil
}

func (im *Importer) thread(rec *record) (thread store.Thread, err error) {
	thread = store.Thread{
		Title: plaintext.Prefix(rec.Title.clean(), plaintext.MaxTitleCharacters),
		URL:   rec.URL.clean(),
	}
	if thread.Key, err = im.Manifest.Tracking.Canonical(string(rec.Thread)); err != nil {
		return thread, err
	}
	if len(thread.URL) > plaintext.MaxURLBytes {
		return thread, fmt.Errorf("the url is longer than %d bytes", plaintext.MaxURLBytes)
	}
	if thread.Channel, err = plaintext.Label(string(rec.Channel)); err == nil {
		thread.Topics, err = plaintext.Topics(rec.Topics)
	}
	return thread, err
}

func (rec *record) comment() (c store.Comment, err error) {
	if c.Text = rec.Text.clean(); c.Text == "" {
		return c, errors.New("the text is missing or empty")
	} else if len(c.Text) > maxTextBytes {
		return c, fmt.Errorf("the text has %d bytes, and the limit is %d", len(c.Text), maxTextBytes)
	}
	status, known := store.ParseStatus(strings.ToLower(cmp.Or(rec.Status.clean(), "approved")))
	if c.Status = status; !known {
		return c, fmt.Errorf("the status %.40q is not approved, pending, rejected, spam or deleted", rec.Status)
	}
	if c.Time, err = parseTime(rec.Time.clean()); err != nil {
		return c, err
	}
	if c.Up, err = rec.Up.count("up"); err != nil {
		return c, err
	}
	if c.Down, err = rec.Down.count("down"); err != nil {
		return c, err
	}
	name := rec.Name.clean()
	c.Author = store.Author{Name: plaintext.Prefix(name, plaintext.MaxNameCharacters), Kind: store.Imported}
	c.Attrs = make(map[string]string, len(rec.Attrs))
	for key, value := range rec.Attrs {
		if c.Attrs[key] = string(value); len(key) > maxIDBytes {
			return c, fmt.Errorf("the name of an attribute is longer than %d bytes", maxIDBytes)
		}
	}
	if name != c.Author.Name {
		c.Attrs[fullNameAttr] = name
	}
	return c, nil
}

// count also takes 3.0, which is how data frames write a column that has gaps.
func (s scalar) count(field string) (uint32, error) {
	n, err := strconv.ParseUint(strings.TrimSuffix(cmp.Or(s.clean(), "0"), ".0"), 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%s is %.40q, and must be a count of votes", field, s)
	}
	return uint32(n), nil
}
