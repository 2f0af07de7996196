package store

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sort"

	"commentd/internal/storage/disk"
	"commentd/internal/storage/wire"
)

// A pack holds copies of many small threads' files. Its directory is there twice, before the copies and
// after them, so that damage to one place costs no more threads than lie there. See docs/formats/packs.md.

const (
	packHeaderSize  = 16
	packListingSize = 24
)

var packFormat = wire.Format{Magic: "cdPK", Version: 1}

// listing is a thread's line in a pack's directory. The zero listing is that of no thread.
type listing struct {
	slot                            Slot
	offset, indexLength, dataLength int64
}

func (l listing) exists() bool      { return l.dataLength > 0 }
func (l listing) dataOffset() int64 { return l.offset + l.indexLength }

// folded is a thread's two files.
type folded struct {
	slot        Slot
	index, data []byte
}

func (t folded) size() int { return len(t.index) + len(t.data) + 2*packListingSize }

// encodePack needs the threads in order of slot.
func encodePack(threads []folded) [][]byte {
	header := le.AppendUint32(le.AppendUint32(packFormat.Append(nil), uint32(len(threads))), 0)
	wire.Seal(0, header)
	directory := make([]byte, len(threads)*packListingSize)
	parts, offset := [][]byte{header, directory}, len(header)+len(directory)
	var copies bytes.Buffer
	for i, t := range threads {
		line := directory[i*packListingSize:][:packListingSize]
		le.PutUint64(line, uint64(t.slot))
		for j, n := range [...]int{offset + copies.Len(), len(t.index), len(t.data)} {
			le.PutUint32(line[8+4*j:], uint32(n))
		}
		wire.Seal(uint32(i), line)
		copies.Write(t.index)
		copies.Write(t.data)
	}
	return append(parts, copies.Bytes(), directory, header)
}

// pack is an open pack. The zero pack is empty.
type pack struct {
	disk.File
	path  string
	size  int64
	count int
}

func (p *pack) readHeader() error {
	stat, err := p.Stat()
	if err != nil {
		return err
	}
	p.size = stat.Size()
	header := make([]byte, packHeaderSize)
	if err := p.readEither(header, 0, 0, p.size-packHeaderSize); disk.IsDamage(err) {
		return cmp.Or(packFormat.Verify(p.path, header), err) // a newer version may have another header
	} else if err != nil {
		return err
	}
	p.count = int(le.Uint32(header[wire.SignatureSize:]))
	return packFormat.Verify(p.path, header)
}

// readSealed fills cell with bytes whose checksum is right.
func (p *pack) readSealed(cell []byte, seed uint32, offset int64) error {
	if _, err := p.ReadAt(cell, max(offset, 0)); err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if err != nil || !wire.Sealed(seed, cell) {
		return disk.Damage(p.path, max(offset, 0), "the pack's directory has a wrong checksum")
	}
	return nil
}

// readEither leaves the first copy in cell if neither is whole.
func (p *pack) readEither(cell []byte, seed uint32, first, second int64) error {
	err := p.readSealed(cell, seed, first)
	if err == nil {
		return nil
	}
	other := make([]byte, len(cell))
	if p.readSealed(other, seed, second) != nil {
		return err
	}
	copy(cell, other)
	return nil
}

// places returns where the two copies of the ith listing lie.
func (p *pack) places(i int) (first, second int64) {
	return packHeaderSize + int64(i)*packListingSize, p.size - packHeaderSize - int64(p.count-i)*packListingSize
}

func (p *pack) listing(i int) (listing, error) {
	line := make([]byte, packListingSize)
	first, second := p.places(i)
	if err := p.readEither(line, uint32(i), first, second); err != nil {
		return listing{}, err
	}
	return listing{Slot(le.Uint64(line)), int64(le.Uint32(line[8:])), int64(le.Uint32(line[12:])), int64(le.Uint32(line[16:]))}, nil
}

// list returns up to limit of the listings from one slot to another.
func (p *pack) list(first, last Slot, limit int) (listings []listing, err error) {
	i := sort.Search(p.count, func(i int) bool {
		l, readErr := p.listing(i)
		err = cmp.Or(err, readErr)
		return l.slot >= first
	})
	for ; i < p.count && len(listings) < limit && err == nil; i++ {
		var l listing
		if l, err = p.listing(i); err != nil || l.slot > last {
			break
		}
		listings = append(listings, l)
	}
	return listings, err
}

func (p *pack) find(slot Slot) (listing, error) {
	listings, err := p.list(slot, slot, 1)
	if len(listings) == 0 {
		return listing{}, err
	}
	return listings[0], nil
}

// read gives zeros for what a pack that was cut short has lost.
func (p *pack) read(l listing) (folded, error) {
	both := make([]byte, l.indexLength+l.dataLength)
	if _, err := p.ReadAt(both, l.offset); err != nil && !errors.Is(err, io.EOF) {
		return folded{}, err
	}
	return folded{l.slot, slices.Clip(both[:l.indexLength]), both[l.indexLength:]}, nil
}

// checkDirectory verifies both copies.
func (p *pack) checkDirectory() error {
	cell := make([]byte, packListingSize)
	err := cmp.Or(p.readSealed(cell[:packHeaderSize], 0, 0), p.readSealed(cell[:packHeaderSize], 0, p.size-packHeaderSize))
	for i := 0; i < p.count && err == nil; i++ {
		first, second := p.places(i)
		err = cmp.Or(p.readSealed(cell, uint32(i), first), p.readSealed(cell, uint32(i), second))
	}
	return err
}
