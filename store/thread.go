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

	users int           // guarded by threadSet.mu
	idle  *list.Element // likewise
}

// threadSet shares open threads among their users, and keeps the most recently used of the rest.
type threadSet struct {
	limit int

	mu      sync.Mutex
	open    map[Slot]*thread
	idle    list.List // of *thread, least recently used first
	failure error     // the first failure to unmap, kept for close
}

// acquire opens a slot. The caller must release it.
func (s *Store) acquire(slot Slot) (*thread, error) {
	set := &s.threads
	set.mu.Lock()
	t := set.open[slot]
	if t == nil {
		base := s.basePath(slot)
		t = &thread{
			slot:  slot,
			index: mappedFile{fs: s.fs, path: base + indexSuffix},
			data:  mappedFile{fs: s.fs, path: base + dataSuffix},
		}
		set.open[slot] = t
	} else if t.idle != nil {
		set.idle.Remove(t.idle)
		t.idle = nil
	}
	t.users++
	set.mu.Unlock()
	if err := t.load(); err != nil {
		set.release(t)
		return nil, err
	}
	return t, nil
}

// release ends one use. With no user left, nobody can be in an outgrown mapping.
func (set *threadSet) release(t *thread) {
	set.mu.Lock()
	defer set.mu.Unlock()
	if t.users--; t.users > 0 {
		return
	}
	if !t.header.exists() { // so that unknown keys cannot push real threads out
		set.drop(t)
		return
	}
	set.unmap(t, 1)
	t.idle = set.idle.PushBack(t)
	if set.idle.Len() > set.limit {
		set.drop(set.idle.Remove(set.idle.Front()).(*thread))
	}
}

func (set *threadSet) drop(t *thread) {
	delete(set.open, t.slot)
	set.unmap(t, 0)
}

func (set *threadSet) unmap(t *thread, keep int) {
	if err := errors.Join(t.index.unmapOld(keep), t.data.unmapOld(keep)); err != nil && set.failure == nil {
		set.failure = fmt.Errorf("unmap thread %s: %w", t.slot, err)
	}
}

func (set *threadSet) count() int {
	set.mu.Lock()
	defer set.mu.Unlock()
	return len(set.open)
}

func (set *threadSet) close() error {
	set.mu.Lock()
	defer set.mu.Unlock()
	for _, t := range set.open {
		set.drop(t)
	}
	return set.failure
}

// awaitReaders returns once nobody can be using an earlier state of the thread.
func (t *thread) awaitReaders() {
	t.reading.Lock()
	defer t.reading.Unlock()
}

// load reads the header and the key, unless that has been done.
func (t *thread) load() error {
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
		err = t.verifyEmpty()
	} else if err == nil {
		err = t.loadExisting(h)
	}
	t.loaded.Store(err == nil)
	return err
}

// verifyEmpty keeps a thread that has lost its index from being started over its data.
func (t *thread) verifyEmpty() error {
	_, err := t.data.fs.Stat(t.data.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		return t.index.damage(0, "it is missing, and its data file is not")
	}
	return err
}

// readHeader verifies the start of both files. The error is fs.ErrNotExist only if there is no index.
func (t *thread) readHeader() (header, error) {
	cell := make([]byte, headerSize)
	if err := t.index.readAt(cell, 0); err != nil {
		return header{}, err
	}
	if err := indexFormat.Verify(t.index.path, cell); err != nil {
		return header{}, err
	}
	if !wire.Sealed(t.slot.seed(0), cell) {
		return header{}, t.index.damage(0, "the header has a wrong checksum")
	}
	signature := make([]byte, wire.SignatureSize)
	if err := t.data.readAt(signature, 0); errors.Is(err, fs.ErrNotExist) {
		return header{}, t.data.damage(0, "it is missing, and its index is not")
	} else if err != nil {
		return header{}, err
	}
	return decodeHeader(cell), dataFormat.Verify(t.data.path, signature)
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
