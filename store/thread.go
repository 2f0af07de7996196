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

func (s *Store) newThread(slot Slot) *thread {
	base := s.basePath(slot)
	return &thread{slot: slot, index: mappedFile{fs: s.fs, path: base + indexSuffix}, data: mappedFile{fs: s.fs, path: base + dataSuffix}}
}

// acquire opens a slot. The caller must release it.
func (s *Store) acquire(slot Slot) (*thread, error) {
	set := &s.threads
	set.mu.Lock()
	t := set.open[slot]
	if t == nil {
		t = s.newThread(slot)
		set.open[slot] = t
	} else if t.idle != nil {
		set.idle.Remove(t.idle)
		t.idle = nil
	}
	t.users++
	set.mu.Unlock()
	if err := s.load(t); err != nil {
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

// whileClosed closes a thread, and runs work while nobody can open it. It does neither if the thread is in use.
func (s *Store) whileClosed(slot Slot, work func()) {
	set, blocker := &s.threads, s.newThread(slot)
	set.mu.Lock()
	if t := set.open[slot]; t != nil && !set.dropIfIdle(t) {
		set.mu.Unlock()
		return
	}
	set.open[slot], blocker.users = blocker, 1
	blocker.mu.Lock()
	set.mu.Unlock()
	defer set.release(blocker)
	defer blocker.mu.Unlock()
	work()
}

// forgetPacked closes the idle threads that would keep a replaced pack on the disk.
func (set *threadSet) forgetPacked(s span) {
	set.mu.Lock()
	defer set.mu.Unlock()
	for slot, t := range set.open {
		if slot >= s.first && slot <= s.last && t.index.part.Load() != nil {
			set.dropIfIdle(t)
		}
	}
}

func (set *threadSet) dropIfIdle(t *thread) bool {
	if t.idle != nil {
		set.drop(set.idle.Remove(t.idle).(*thread))
	}
	return t.idle != nil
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
