package store

import (
	"container/list"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"commentd/internal/wire"
)

// maxProbes bounds the slots tried for one key. Only constructed keys ever need a second.
const maxProbes = 256

// thread is an open slot, which may be empty. It is valid between acquire and release.
type thread struct {
	slot        Slot
	index, data mappedFile
	loaded      atomic.Bool
	middle      atomic.Pointer[middle]
	described   atomic.Pointer[described]

	// reading is held by each reader from start to end, so that the writer can wait them out.
	reading sync.RWMutex

	// mu guards what follows, and is held by a reader while it reads index cells. The writer
	// takes it only to swap these fields, never across I/O.
	mu     sync.RWMutex
	key    string // never changes once set
	header header
	// overlay holds the cells that are being written, so that nobody reads them from the file.
	overlay map[int64][]byte

	// threadSet.mu guards these.
	users int
	kept  *list.Element // its place in threadSet.kept, if it has one
	used  bool          // again, since it took that place
}

func (s *Store) newThread(slot Slot) *thread {
	base := s.basePath(slot)
	return &thread{slot: slot, index: mappedFile{fs: s.fs, path: base + indexSuffix}, data: mappedFile{fs: s.fs, path: base + dataSuffix}}
}

// awaitReaders returns once nobody can be using an earlier state of the thread.
func (t *thread) awaitReaders() {
	t.reading.Lock()
	defer t.reading.Unlock()
}

// load reads the header and the key, unless that has been done.
func (s *Store) load(t *thread) error {
	if t.loaded.Load() {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loaded.Load() {
		return nil
	}
	h, err := t.readHeader()
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.mapCopy(t); err == nil && t.index.part.Load() != nil {
			h, err = t.readHeader()
		} else if err == nil {
			err = t.verifyEmpty()
		}
	}
	if err == nil && h.exists() {
		err = t.loadExisting(h)
	}
	t.loaded.Store(err == nil)
	return err
}

// verifyEmpty keeps a thread that has lost one file from being started over the other.
func (t *thread) verifyEmpty() error {
	if t.index.current.Load() != nil {
		return t.data.damage(0, "it is missing, and its index is not")
	}
	_, err := t.data.size()
	if err == nil {
		return t.index.damage(0, "it is missing, and its data file is not")
	}
	return unless(err, fs.ErrNotExist)
}

// readHeader verifies the start of both files.
func (t *thread) readHeader() (header, error) {
	cell := make([]byte, headerSize)
	if err := t.index.readAt(cell, 0); err != nil {
		return header{}, err
	}
	if err := indexFormat.Verify(t.index.name(), cell); err != nil {
		return header{}, err
	}
	if !wire.Sealed(t.slot.seed(0), cell) {
		return header{}, t.index.damage(0, "the header has a wrong checksum")
	}
	signature := make([]byte, wire.SignatureSize)
	if err := t.data.readAt(signature, 0); err != nil {
		return header{}, err
	}
	return decodeHeader(cell), dataFormat.Verify(t.data.name(), signature)
}

func (t *thread) loadExisting(h header) error {
	v := view{thread: t, header: h}
	info, err := v.info()
	if err == nil {
		t.header, t.key = h, strings.Clone(info.Key)
	}
	return err
}

func homeSlot(key string) Slot { return Slot(xxhash.Sum64String(key)) }

// probe finds a key's slot: the first from its hash on whose owner is the key or nobody.
func probe(key string, ownerOf func(Slot) (string, error)) (slot Slot, exists bool, err error) {
	slot = homeSlot(key)
	for range maxProbes {
		if owner, err := ownerOf(slot); err != nil || owner == key || owner == "" {
			return slot, owner != "", err
		}
		slot++
	}
	return 0, false, fmt.Errorf("%w: %d other thread keys have taken the slots for this one", ErrFull, maxProbes)
}

// acquireKey opens the thread with the given key, or returns nil if there is none.
func (s *Store) acquireKey(key string) (found *thread, err error) {
	_, _, err = probe(key, func(slot Slot) (string, error) {
		t, err := s.acquire(slot)
		if err != nil {
			return "", err
		}
		t.mu.RLock()
		owner := t.key
		t.mu.RUnlock()
		if owner == key && key != "" {
			found = t
		} else {
			s.threads.release(t)
		}
		return owner, nil
	})
	if errors.Is(err, ErrFull) {
		return nil, nil
	}
	return found, err
}
