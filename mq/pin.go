package mq

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"commentd/internal/storage/disk"
)

const pinSuffix = ".pin"

// Pin holds back Trim as a consumer that has read nothing would, but only for as long as its process
// lives. It works whether or not the Queue is open.
type Pin struct {
	dir  directory
	path string
	lock io.Closer
}

// OpenPin pins the queue in dir. Of opts, only FS is used.
func OpenPin(dir string, opts Options) (*Pin, error) {
	p := &Pin{dir: directory{disk.OrOS(opts.FS), dir}}
	for {
		p.path = filepath.Join(p.dir.cursorsPath(), rand.Text()+pinSuffix)
		var err error
		// Between its creation and its locking, Trim may take the file for a dead process's.
		if p.lock, err = p.dir.fs.Lock(p.path); errors.Is(err, disk.ErrLocked) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("pin the queue: %w", err)
		}
		if _, err = p.dir.fs.Stat(p.path); err == nil {
			return p, nil
		} else if closeErr := p.lock.Close(); closeErr != nil || !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("pin the queue: %w", errors.Join(err, closeErr))
		}
	}
}

// Segments returns the paths of the segments that hold the records above after, in order. A directory
// with copies of them is a queue. If those records are no longer retained, the error is ErrBehind.
func (p *Pin) Segments(after uint64) ([]string, error) {
	firsts, err := p.dir.listSegments()
	if err != nil {
		return nil, err
	}
	i, _ := slices.BinarySearch(firsts, after+2)
	if i == 0 {
		return nil, fmt.Errorf("%w, %d, in %s", ErrBehind, after+1, p.dir.path)
	}
	var paths []string
	for _, first := range firsts[i-1:] {
		paths = append(paths, p.dir.segmentPath(first))
	}
	return paths, nil
}

// Close lets the queue be trimmed again.
func (p *Pin) Close() error { return errors.Join(p.dir.fs.Remove(p.path), p.lock.Close()) }

// Pinned reports whether there may be a Pin.
func (q *Queue) Pinned() bool {
	pinned, _ := q.dir.pinned() // which is true after a failure
	return pinned
}

// pinned reports whether there may be a Pin, and removes those of processes that have died.
func (d directory) pinned() (pinned bool, failure error) {
	names, failure := d.fs.List(d.cursorsPath())
	for _, name := range names {
		if !strings.HasSuffix(name, pinSuffix) {
			continue
		}
		path := filepath.Join(d.cursorsPath(), name)
		if lock, err := d.fs.Lock(path); err == nil {
			failure = errors.Join(failure, d.fs.Remove(path), lock.Close())
		} else if pinned = true; !errors.Is(err, disk.ErrLocked) {
			failure = errors.Join(failure, err)
		}
	}
	return pinned || failure != nil, failure
}
