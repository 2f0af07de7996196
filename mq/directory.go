package mq

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"commentd/internal/storage/disk"
	"commentd/internal/storage/wire"
)

const (
	segmentHeaderSize = wire.SignatureSize + 12 + wire.ChecksumSize
	segmentSuffix     = ".seg"
)

var (
	segmentFormat = wire.Format{Magic: "cdMQ", Version: 1}
	numberFormat  = wire.Format{Magic: "cdMN", Version: 1}
)

// segment is a file of frames, named for its first record.
type segment struct {
	first uint64
	size  int64
}

// directory knows the names and headers of a queue's files.
type directory struct {
	fs   disk.FS
	path string
}

func (d directory) publishedPath() string { return filepath.Join(d.path, "synced") }
func (d directory) cursorsPath() string   { return filepath.Join(d.path, "cursors") }

func (d directory) segmentPath(first uint64) string {
	return filepath.Join(d.path, fmt.Sprintf("%020d%s", first, segmentSuffix))
}

// listSegments returns the first number of each segment, in order.
func (d directory) listSegments() ([]uint64, error) {
	names, err := d.fs.List(d.path)
	var firsts []uint64
	for _, name := range names {
		digits, isSegment := strings.CutSuffix(name, segmentSuffix)
		if first, err := strconv.ParseUint(digits, 10, 64); isSegment && err == nil {
			firsts = append(firsts, first)
		}
	}
	return firsts, err
}

// createSegment makes a segment appear durably and with a whole header, and opens it.
func (d directory) createSegment(first uint64) (file disk.File, salt uint32, err error) {
	var random [4]byte
	rand.Read(random[:])
	header := segmentFormat.Wrap(append(le.AppendUint64(nil, first), random[:]...))
	if err := disk.WriteAtomic(d.fs, d.segmentPath(first), header); err != nil {
		return nil, 0, err
	}
	file, err = d.fs.Open(d.segmentPath(first), disk.Write)
	return file, le.Uint32(random[:]), err
}

// parseSegmentHeader returns the salt of the segment that starts with the given bytes.
func (d directory) parseSegmentHeader(first uint64, start []byte) (salt uint32, err error) {
	path := d.segmentPath(first)
	body, err := segmentFormat.Unwrap(path, start[:min(len(start), segmentHeaderSize)])
	if err != nil {
		return 0, err
	}
	if len(body) != 12 || le.Uint64(body) != first {
		return 0, disk.Damage(path, 0, "its header does not match its name")
	}
	return le.Uint32(body[8:]), nil
}

// encodeNumber returns the content of a cursor, or of the file that publishes the synced number.
func encodeNumber(number uint64) []byte { return numberFormat.Wrap(le.AppendUint64(nil, number)) }

func (d directory) readNumber(path string) (uint64, error) {
	file, err := disk.ReadFile(d.fs, path)
	if err != nil {
		return 0, err
	}
	body, err := numberFormat.Unwrap(path, file)
	if err != nil {
		return 0, err
	}
	if len(body) != 8 {
		return 0, disk.Damage(path, 0, "wrong length")
	}
	return le.Uint64(body), nil
}
