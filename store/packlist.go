package store

import (
	"io/fs"
	"slices"

	"commentd/internal/storage/disk"
	"commentd/internal/storage/wire"
)

// The list of packs tells a pack that is lost from one that never was. It lies outside their directory, so
// as to outlast that too. A pack is listed once it is durable, and before it has the only copy of anything.

const packListFile = "packs.list"

var packListFormat = wire.Format{Magic: "cdPL", Version: 1}

// readList returns the first slot of each listed pack.
func (sh *shelf) readList() (firsts []Slot, err error) {
	content, err := disk.ReadFile(sh.fs, sh.listPath)
	if err != nil {
		return nil, unless(err, fs.ErrNotExist)
	}
	body, err := packListFormat.Unwrap(sh.listPath, content)
	for ; len(body) >= 8; body = body[8:] {
		firsts = append(firsts, Slot(le.Uint64(body)))
	}
	return firsts, err
}

// updateList needs every pack to be durable.
func (sh *shelf) updateList() error {
	firsts := *sh.firsts.Load()
	if listed, err := sh.readList(); !disk.IsDamage(err) && (err != nil || slices.Equal(listed, firsts)) {
		return err
	}
	var body []byte
	for _, first := range firsts {
		body = le.AppendUint64(body, uint64(first))
	}
	return disk.WriteAtomic(sh.fs, sh.listPath, packListFormat.Wrap(body))
}

// expect returns the damage that a span's pack is missing.
func (sh *shelf) expect(s span) error {
	_, err := sh.fs.Stat(sh.path(s.first))
	if err != nil && unless(err, fs.ErrNotExist) == nil {
		return disk.Damage(sh.path(s.first), 0, "it is missing, and with it the packed threads from slot %s to %s", s.first, s.last)
	}
	return err
}
