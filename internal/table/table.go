// Package table is a key-value table on disk: Pebble with its log turned off, so that a Put is
// durable only after the next Flush.
package table

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"commentd/internal/disk"
)

const memTableBytes = 8 << 20

// ErrUnreadable wraps every error of Get, Read and Scan.
var ErrUnreadable = errors.New("cannot read the table")

// Table may be used from several goroutines.
type Table struct {
	fs       disk.FS
	dir      string
	db       *pebble.DB
	dirty    atomic.Bool
	failures chan error // of background work, for a Flush that is waiting
}

// Open opens the table in dir, creating it if need be.
func Open(fsys disk.FS, dir string) (*Table, error) { return open(fsys, dir, false) }

// open with readOnly changes no file, and so fails where there is no table.
func open(fsys disk.FS, dir string, readOnly bool) (*Table, error) {
	t := &Table{fs: fsys, dir: dir, failures: make(chan error)}
	opts := &pebble.Options{
		FS:                 pebbleFS{fsys},
		DisableWAL:         true,
		ReadOnly:           readOnly,
		FormatMajorVersion: pebble.FormatTableFormatV6,
		CacheSize:          32 << 20, // the memtables count against it
		MemTableSize:       memTableBytes,
		MaxOpenFiles:       128,
		Logger:             logger{},
		EventListener: &pebble.EventListener{
			BackgroundError: t.backgroundError,
			// Pebble's default ends the process. The read that met the damage reports it.
			DataCorruption: func(pebble.DataCorruptionInfo) {},
		},
	}
	opts.Levels[0].FilterPolicy = bloom.FilterPolicy(10) // the other levels inherit it
	var err error
	if t.db, err = pebble.Open(dir, opts); err != nil {
		if strings.Contains(err.Error(), "unknown format major version") { // Pebble has no value for this error
			err = fmt.Errorf("%w: use a newer commentd", err)
		}
		return nil, fmt.Errorf("open the table in %s: %w", dir, err)
	}
	return t, nil
}

// Get returns a copy of a key's value, or nil.
func (t *Table) Get(key []byte) (copied []byte, err error) {
	err = t.Read(key, func(value []byte) { copied = slices.Clone(value) })
	return copied, err
}

// Read visits a key's value, if it has one. The bytes are valid during the visit.
func (t *Table) Read(key []byte, visit func(value []byte)) error {
	value, closer, err := t.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%w in %s: %w", ErrUnreadable, t.dir, err)
	}
	visit(value)
	return closer.Close()
}

// Scan visits the keys from first up to, and not including, end, until visit returns false.
// The bytes are valid during the visit.
func (t *Table) Scan(first, end []byte, backwards bool, visit func(key, value []byte) bool) error {
	iter, err := t.db.NewIter(&pebble.IterOptions{LowerBound: first, UpperBound: end})
	if err == nil {
		start, step := iter.First, iter.Next
		if backwards {
			start, step = iter.Last, iter.Prev
		}
		for more := start(); more; more = step() {
			if value, err := iter.ValueAndErr(); err != nil || !visit(iter.Key(), value) {
				break // Close returns the error
			}
		}
		err = iter.Close()
	}
	if err != nil {
		return fmt.Errorf("%w in %s: %w", ErrUnreadable, t.dir, err)
	}
	return nil
}

// Past returns the end of the keys that start with prefix, whose first byte must be under 0xff.
func Past(prefix []byte) []byte {
	end := slices.Clone(prefix)
	for end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
}

// Put sets all the keys at once. An empty value removes its key.
func (t *Table) Put(values map[string][]byte) error {
	if len(values) == 0 {
		return nil
	}
	batch := t.db.NewBatch()
	var err error
	for key, value := range values {
		if len(value) == 0 {
			err = errors.Join(err, batch.Delete([]byte(key), nil))
		} else {
			err = errors.Join(err, batch.Set([]byte(key), value, nil))
		}
	}
	if err == nil {
		err = batch.Commit(pebble.NoSync)
	}
	t.dirty.Store(true)
	if err = errors.Join(err, batch.Close()); err != nil {
		return fmt.Errorf("write the table in %s: %w", t.dir, err)
	}
	return nil
}

// Flush makes earlier Puts durable. After a failure they are still in memory, and it can be retried.
func (t *Table) Flush() error {
	if !t.dirty.Swap(false) {
		return nil
	}
	if err := t.flush(); err != nil {
		t.dirty.Store(true)
		return fmt.Errorf("flush the table in %s: %w", t.dir, err)
	}
	return nil
}

func (t *Table) flush() error {
	// Pebble ends the process if it cannot write its manifest, so do not start what cannot finish.
	if free, err := t.fs.Free(t.dir); err != nil {
		return err
	} else if free < 2*memTableBytes {
		return syscall.ENOSPC
	}
	flushed, err := t.db.AsyncFlush()
	if err != nil {
		return err
	}
	select {
	case <-flushed:
		return nil
	case err := <-t.failures:
		return err
	}
}

// Close drops what has not been flushed.
func (t *Table) Close() error { return t.db.Close() }

func (t *Table) backgroundError(err error) {
	select {
	case t.failures <- err:
	default:
		slog.Error("background work on a table failed", "dir", t.dir, "error", err)
	}
}

type logger struct{}

func (logger) Infof(string, ...any)              {}
func (logger) Errorf(format string, args ...any) { slog.Error(fmt.Sprintf(format, args...)) }
func (logger) Fatalf(format string, args ...any) { pebble.DefaultLogger.Fatalf(format, args...) }
