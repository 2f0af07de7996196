// Package addresses keeps the address that each comment came from, apart from the comments and in
// one file a day, so that a day can be dropped at once. See docs/formats/addresses.md.
//
// Like the store, it writes without syncing, and to places that replay finds again.
package addresses

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"commentd/internal/disk"
	"commentd/internal/wire"
	"commentd/store"
)

const (
	// NoteSize is the length of an encoded Note.
	NoteSize   = store.RefSize + 16
	recordSize = NoteSize + wire.ChecksumSize
	suffix     = ".adr"
	dayLength  = int64(24 * time.Hour / time.Microsecond)
)

var format = wire.Format{Magic: "cdAD", Version: 1}

// Note gives a comment's address or, if that is the zero Addr, says to forget it.
type Note struct {
	store.Ref
	Address netip.Addr
}

// Encode appends NoteSize bytes.
func (n Note) Encode(dst []byte) []byte {
	address := n.Address.As16()
	return append(n.Ref.Encode(dst), address[:]...)
}

// DecodeNote undoes Encode.
func DecodeNote(b []byte) Note {
	n := Note{Ref: store.DecodeRef(b)}
	if address := netip.AddrFrom16([16]byte(b[store.RefSize:])); !address.IsUnspecified() {
		n.Address = address.Unmap()
	}
	return n
}

func (n Note) appendRecord(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(n.Encode(dst), 0)
	wire.Seal(0, dst[len(dst)-recordSize:])
	return dst
}

// End is where the next address goes, if it is of the same day.
type End struct{ Day, Count int64 }

// Log is the files in one directory. Write, Expire and Sync each belong to one goroutine; any may read.
type Log struct {
	fs  disk.FS
	dir string

	mu       sync.Mutex
	unsynced map[int64]bool // by day
}

// Open creates the directory if need be.
func Open(fsys disk.FS, dir string) (*Log, error) {
	return &Log{fs: fsys, dir: dir, unsynced: map[int64]bool{}}, disk.MkdirDurable(fsys, dir)
}

func (l *Log) path(day int64) string {
	return filepath.Join(l.dir, time.UnixMicro(day*dayLength).UTC().Format(time.DateOnly)+suffix)
}

func offsetOf(index int64) int64 { return wire.SignatureSize + index*recordSize }

// Write appends the addresses, whose times must rise, and then forgets what it is told to. It may be repeated.
func (l *Log) Write(end End, notes []Note) (End, error) {
	for rest := notes; len(rest) > 0; {
		run := make([]byte, 0, len(rest)*recordSize)
		start := end
		for ; len(rest) > 0; rest = rest[1:] {
			if day := rest[0].Time / dayLength; !rest[0].Address.IsValid() {
				continue
			} else if day != end.Day && len(run) > 0 {
				break
			} else if day != end.Day {
				start, end = End{Day: day}, End{Day: day}
			}
			run, end.Count = rest[0].appendRecord(run), end.Count+1
		}
		if err := l.writeAt(start.Day, start.Count, run); err != nil {
			return end, err
		}
	}
	for _, note := range notes {
		if !note.Address.IsValid() {
			if err := l.forget(note); err != nil {
				return end, err
			}
		}
	}
	return end, nil
}

func (l *Log) writeAt(day, index int64, records []byte) error {
	if len(records) == 0 {
		return nil
	}
	offset := offsetOf(index)
	if index == 0 {
		offset, records = 0, append(format.Append(nil), records...)
	}
	err := disk.With(l.fs, l.path(day), disk.Write, func(f disk.File) error {
		_, err := f.WriteAt(records, offset)
		return err
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unsynced[day] = true
	return err
}

// forget passes over a damaged file, which must not stop the writer, and which expires in any case.
func (l *Log) forget(note Note) error {
	found, index, err := l.search(note.Ref)
	if disk.IsDamage(err) {
		slog.Warn("an address could not be erased", "error", err)
		return nil
	} else if err != nil || found.Ref != note.Ref {
		return err
	}
	return l.writeAt(note.Time/dayLength, index, note.appendRecord(nil))
}

// Sync makes earlier writes durable. After a failure they must be written again.
func (l *Log) Sync() error {
	l.mu.Lock()
	days := slices.Sorted(maps.Keys(l.unsynced))
	clear(l.unsynced)
	l.mu.Unlock()
	for _, day := range days {
		if err := disk.Sync(l.fs, l.path(day)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(days) == 0 {
		return nil
	}
	return disk.Sync(l.fs, l.dir)
}

// Expire removes the days that ended before a time.
func (l *Log) Expire(before time.Time) error {
	days, err := l.days()
	if days = slices.DeleteFunc(days, func(day int64) bool { return day >= before.UnixMicro()/dayLength }); len(days) == 0 {
		return err
	}
	for _, day := range days {
		err = errors.Join(err, l.fs.Remove(l.path(day)))
	}
	return errors.Join(err, disk.Sync(l.fs, l.dir))
}

func (l *Log) days() (days []int64, err error) {
	names, err := l.fs.List(l.dir)
	for _, name := range names {
		stem, ours := strings.CutSuffix(name, suffix)
		if date, err := time.Parse(time.DateOnly, stem); ours && err == nil {
			days = append(days, date.UnixMicro()/dayLength)
		}
	}
	return days, err
}
