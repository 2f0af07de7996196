package disk

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	readWrite = unix.PROT_READ | unix.PROT_WRITE
	private   = unix.MAP_PRIVATE | unix.MAP_NORESERVE
)

// overlayMapping is a private mapping, into which the overlay copies each change. That of a real file
// shares its unchanged pages with the kernel's cache. That of any other base is a copy.
type overlayMapping struct {
	file  *overlayFile
	bytes []byte
}

func (f *overlayFile) Map(length int) (Mapping, error) {
	n := f.node
	n.mu.Lock()
	m := &overlayMapping{file: f}
	err := m.fill(length)
	if err == nil {
		n.mappings = append(n.mappings, m)
	} else if m.bytes != nil {
		err = errors.Join(err, unix.Munmap(m.bytes))
	}
	n.mu.Unlock()
	if err != nil {
		return nil, pathError("mmap", f.path, err)
	}
	f.overlay.mu.Lock()
	defer f.overlay.mu.Unlock()
	n.users++
	return m, nil
}

// fill maps the file as the overlay has it.
func (m *overlayMapping) fill(length int) (err error) {
	n := m.file.node
	base, isReal := m.file.base.(osFile)
	if !isReal {
		if m.bytes, err = unix.Mmap(-1, 0, length, unix.PROT_NONE, private|unix.MAP_ANON); err != nil {
			return err
		}
		if err := m.resize(0, n.size); err != nil {
			return err
		}
		return m.file.read(m.bytes[:within(m.bytes, 0, n.size)], 0)
	}
	if m.bytes, err = unix.Mmap(int(base.Fd()), 0, length, readWrite, private); err != nil {
		return err
	}
	if err := errors.Join(m.resize(n.originInfo.Size(), n.fromBase), m.resize(n.fromBase, n.size)); err != nil {
		return err
	}
	for start, block := range n.blocks {
		m.write(block, start)
	}
	return nil
}

// write leaves alone what is already so, which a reader may be looking at.
func (m *overlayMapping) write(p []byte, offset int64) {
	if p = p[:within(p, offset, int64(len(m.bytes)))]; len(p) > 0 && !bytes.HasPrefix(m.bytes[offset:], p) {
		copy(m.bytes[offset:], p)
	}
}

// resize follows a change of the file's size: pages that it gains are zero, and those that it loses fault.
func (m *overlayMapping) resize(from, to int64) error {
	page, length := int64(os.Getpagesize()), int64(len(m.bytes))
	pageEnd := func(offset int64) int64 { return min(length, (offset+page-1)/page*page) }
	first, end, access := pageEnd(from), pageEnd(to), readWrite
	if to < from {
		clear(m.bytes[min(to, length):end])
		first, end, access = end, first, unix.PROT_NONE
	}
	if first == end {
		return nil
	}
	_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&m.bytes[first]), uintptr(end-first), access, private|unix.MAP_ANON|unix.MAP_FIXED)
	return err
}

func (m *overlayMapping) Bytes() []byte { return m.bytes }

func (m *overlayMapping) Close() error {
	n := m.file.node
	n.mu.Lock()
	n.mappings = slices.DeleteFunc(n.mappings, func(other *overlayMapping) bool { return other == m })
	n.mu.Unlock()
	m.file.overlay.release(n)
	return unix.Munmap(m.bytes)
}
