package mq_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/internal/testutil/simdisk"
	"commentd/mq"
)

const (
	dir          = "/queue"
	firstSegment = dir + "/00000000000000000001.seg"
	syncedFile   = dir + "/synced"

	segmentHeader = 24
	oneFrame      = 24 + 1 + len("record 001") // a frame of one record
	threeFrames   = int64(segmentHeader + 3*oneFrame)
)

var errInjected = errors.New("injected failure")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, opts mq.Options) *mq.Queue {
	t.Helper()
	q, err := mq.Open(dir, opts)
	must(t, err)
	return q
}

func text(number uint64) string { return fmt.Sprintf("record %03d", number) }

// appendBatch appends count records, each of which spells its number.
func appendBatch(q *mq.Queue, count int) error {
	var records [][]byte
	for i := range uint64(count) {
		records = append(records, []byte(text(q.Last()+1+i)))
	}
	return q.Append(records)
}

// filled returns a queue with a frame for each record, and three frames to a segment.
func filled(t *testing.T, records int) (*mq.Queue, mq.Options, *simdisk.FS) {
	t.Helper()
	fsys := simdisk.New()
	opts := mq.Options{FS: fsys, SegmentBytes: threeFrames}
	q := open(t, opts)
	for range records {
		must(t, appendBatch(q, 1))
	}
	return q, opts, fsys
}

func replay(q *mq.Queue, after uint64) (records []mq.Record, err error) {
	err = q.Replay(after, func(r mq.Record) error {
		records = append(records, mq.Record{Number: r.Number, Data: slices.Clone(r.Data)})
		return nil
	})
	return records, err
}

func wantRecords(t *testing.T, records []mq.Record, first, last uint64) {
	t.Helper()
	if uint64(len(records)) != last+1-first {
		t.Fatalf("got %d records, want %d to %d", len(records), first, last)
	}
	for i, r := range records {
		if number := first + uint64(i); r.Number != number || string(r.Data) != text(number) {
			t.Fatalf("got %q as record %d, want record %d", r.Data, r.Number, number)
		}
	}
}

func wantReplay(t *testing.T, q *mq.Queue, first, last uint64) {
	t.Helper()
	records, err := replay(q, first-1)
	must(t, err)
	wantRecords(t, records, first, last)
}

func wantDamage(t *testing.T, err error, path string, offset int) {
	t.Helper()
	damage, ok := errors.AsType[*disk.DamageError](err)
	if !ok || damage.Path != path || damage.Offset != int64(offset) {
		t.Fatalf("got %v, want damage in %s at offset %d", err, path, offset)
	}
}

func edit(t *testing.T, fsys disk.FS, path string, change func([]byte) []byte) {
	t.Helper()
	content, err := disk.ReadFile(fsys, path)
	must(t, err)
	must(t, disk.WriteAtomic(fsys, path, change(content)))
}

func flip(offset int) func([]byte) []byte {
	return func(b []byte) []byte {
		b[offset] ^= 0x40
		return b
	}
}

// failing fails the given kinds of operation on the paths that end with suffix.
func failing(suffix string, kinds ...simdisk.Kind) simdisk.Hook {
	return func(op simdisk.Op) error {
		if slices.Contains(kinds, op.Kind) && strings.HasSuffix(op.Path, suffix) {
			return errInjected
		}
		return nil
	}
}
