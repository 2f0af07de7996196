package store

import (
	"errors"
	"math/bits"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"commentd/internal/disk"
)

const minMapping = 64 << 10

// mappedFile reads a growing file through a mapping that is made on first use and doubles when
// it falls short. Nothing outside this file touches mapped memory.
type mappedFile struct {
	fs      disk.FS
	path    string
	current atomic.Pointer[[]byte]

	mu       sync.Mutex
	mappings []disk.Mapping // the last is current; a reader may still be in an earlier one
}

// readAt fills dst.
func (m *mappedFile) readAt(dst []byte, offset int64) (err error) {
	end := offset + int64(len(dst))
	mapped := m.current.Load()
	if mapped == nil || int64(len(*mapped)) < end {
		if mapped, err = m.grow(end); err != nil {
			return err
		}
	}
	source := (*mapped)[offset:end]
	defer func(wasOn bool) {
		debug.SetPanicOnFault(wasOn)
		if recover() != nil { // the copy can panic for no other reason
			err = m.damage(offset, "it cannot be read: the file was cut short, or the disk has a bad block")
		}
	}(debug.SetPanicOnFault(true))
	copy(dst, source)
	return nil
}

func (m *mappedFile) grow(need int64) (*[]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if mapped := m.current.Load(); mapped != nil && int64(len(*mapped)) >= need {
		return mapped, nil
	}
	err := disk.With(m.fs, m.path, disk.Read, func(f disk.File) error {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if info.Size() < need {
			return m.damage(info.Size(), "it ends here, and should have %d bytes or more", need)
		}
		mapping, err := f.Map(max(minMapping, 1<<bits.Len64(uint64(info.Size()))))
		if err != nil {
			return err
		}
		m.mappings = append(m.mappings, mapping)
		m.current.Store(new(mapping.Bytes()))
		return nil
	})
	return m.current.Load(), err
}

// unmapOld closes all mappings but the newest keep. Nobody may be reading.
func (m *mappedFile) unmapOld(keep int) (err error) {
	for ; len(m.mappings) > keep; m.mappings = m.mappings[1:] {
		err = errors.Join(err, m.mappings[0].Close())
	}
	return err
}

func (m *mappedFile) damage(offset int64, format string, args ...any) error {
	return disk.Damage(m.path, offset, format, args...)
}

func isDamage(err error) bool {
	_, damaged := errors.AsType[*disk.DamageError](err)
	return damaged
}
