package mq_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"os"
	"strings"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/internal/testutil/simdisk"
	"commentd/mq"
)

// golden is a queue of two batches, records 1 and 2 to 3, whose consumer has acknowledged 2.
var golden = map[string]string{
	firstSegment:                 "testdata/v1.seg",
	syncedFile:                   "testdata/v1.synced",
	dir + "/cursors/view.cursor": "testdata/v1.cursor",
}

func goldenDisk(t *testing.T) *simdisk.FS {
	fsys := simdisk.New()
	must(t, disk.MkdirAll(fsys, dir+"/cursors"))
	for path, source := range golden {
		content, err := os.ReadFile(source)
		must(t, err)
		must(t, disk.WriteAtomic(fsys, path, content))
	}
	return fsys
}

func TestTheGoldenQueueIsRead(t *testing.T) {
	opts := mq.Options{FS: goldenDisk(t)}
	wantTake(t, consumer(t, "view", opts), 100, 3, 3)
	wantReplay(t, open(t, opts), 1, 3)
}

func TestTheGoldenQueueIsWritten(t *testing.T) {
	fsys := goldenDisk(t)
	for path := range golden {
		if path != firstSegment {
			must(t, fsys.Remove(path))
		}
	}
	edit(t, fsys, firstSegment, func(b []byte) []byte { return b[:segmentHeader] }) // for its random salt
	opts := mq.Options{FS: fsys}
	q := open(t, opts)
	must(t, errors.Join(appendBatch(q, 1), appendBatch(q, 2), consumer(t, "view", opts).Ack(2)))

	for path, source := range golden {
		got, err := disk.ReadFile(fsys, path)
		must(t, err)
		want, err := os.ReadFile(source)
		must(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("%s is\n%swant\n%s", path, hex.Dump(got), hex.Dump(want))
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	for path := range golden {
		fsys := goldenDisk(t)
		edit(t, fsys, path, func(b []byte) []byte { b[4]++; return b })
		_, queueErr := mq.Open(dir, mq.Options{FS: fsys})
		_, consumerErr := mq.OpenConsumer(dir, "view", mq.Options{FS: fsys})
		if err := errors.Join(queueErr, consumerErr); err == nil || !strings.Contains(err.Error(), path+" has format version 2") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
