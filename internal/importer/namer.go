package importer

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"

	"commentd/internal/disk"
	"commentd/internal/table"
	"commentd/internal/wire"
	"commentd/internal/writer"
)

// maxRemembered is how many comments a namer keeps in memory, before it moves them to disk.
const maxRemembered = 100_000

var errIDTaken = errors.New("its id belongs to a different comment of the same thread")

// namer gives each comment of one file the Origin.ID by which a later import knows it again:
// "=" and the source's id, or else "#", a hash of its content, and its number among those with
// that content.
type namer struct {
	recent map[string][]byte
	dir    string
	older  *table.Table
}

func (n *namer) name(ic *writer.ImportedComment, line int) error {
	c := &ic.Comment
	content := digest(ic.Thread.Key, ic.Parent, c.Author.Name, c.Origin.Author, c.Text, strconv.FormatInt(c.Time.UnixMicro(), 10))
	if ic.Parent == "0" { // how most databases say "none"
		ic.Parent, ic.ParentOptional = "=0", true
	} else if ic.Parent != "" {
		ic.Parent = "=" + ic.Parent
	}
	if c.Origin.ID == "" {
		earlier, err := n.get(content)
		if err != nil {
			return err
		}
		occurrences, _ := binary.Uvarint(earlier)
		c.Origin.ID = "#" + base64.RawURLEncoding.EncodeToString([]byte(content)) + "." + strconv.FormatUint(occurrences+1, 10)
		return n.put(content, binary.AppendUvarint(nil, occurrences+1))
	}

	c.Origin.ID = "=" + c.Origin.ID
	// Ids mostly rise, and the table is quick to find that a key lies past all that it has.
	key := digest(ic.Thread.Key) + string(wire.AppendString(nil, c.Origin.ID))
	earlier, err := n.get(key)
	if err != nil {
		return err
	} else if earlier == nil {
		return n.put(key, binary.AppendUvarint([]byte(content), uint64(line)))
	} else if string(earlier[:len(content)]) != content {
		firstLine, _ := binary.Uvarint(earlier[len(content):])
		return fmt.Errorf("%w, on line %d", errIDTaken, firstLine)
	}
	return nil
}

func digest(parts ...string) string {
	var joined []byte
	for _, part := range parts {
		joined = wire.AppendString(joined, part)
	}
	sum := sha256.Sum256(joined)
	return string(sum[:12])
}

func (n *namer) get(key string) ([]byte, error) {
	if value, ok := n.recent[key]; ok || n.older == nil {
		return value, nil
	}
	return n.older.Get([]byte(key))
}

func (n *namer) put(key string, value []byte) (err error) {
	if n.recent == nil {
		n.recent = map[string][]byte{}
	}
	if n.recent[key] = value; len(n.recent) < maxRemembered {
		return nil
	}
	if n.older == nil {
		if n.dir, err = os.MkdirTemp("", "commentd-import-"); err != nil {
			return err
		}
		if n.older, err = table.Open(disk.OS{}, n.dir); err != nil {
			return err
		}
	}
	defer clear(n.recent)
	return n.older.Put(n.recent)
}

func (n *namer) close() (err error) {
	if n.older != nil {
		err = n.older.Close()
	}
	return errors.Join(err, os.RemoveAll(n.dir))
}
