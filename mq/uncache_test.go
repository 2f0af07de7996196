package mq_test

import (
	"bytes"
	"slices"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/mq"
)

// advised is the real disk, and notes what it is advised to forget.
type advised struct {
	disk.OS
	mebibytes []int64
}

type advisedFile struct {
	disk.File
	fs *advised
}

func (a *advised) Open(path string, mode disk.Mode) (disk.File, error) {
	f, err := a.OS.Open(path, mode)
	return advisedFile{f, a}, err
}

func (f advisedFile) Uncache(length int64) {
	f.fs.mebibytes = append(f.fs.mebibytes, length>>20)
	f.File.Uncache(length)
}

func TestOlderRecordsLeaveTheKernelsCacheAndCanStillBeRead(t *testing.T) {
	fsys := new(advised)
	q, err := mq.Open(t.TempDir(), mq.Options{FS: fsys})
	must(t, err)
	var sent [][]byte
	for i := range byte(9) {
		sent = append(sent, bytes.Repeat([]byte{i}, 1<<20))
		must(t, q.Append(sent[i:]))
	}
	if !slices.Equal(fsys.mebibytes, []int64{3, 7}) { // never the newest batch, which consumers are about to read
		t.Errorf("the advice covered %v MiB", fsys.mebibytes)
	}
	records, err := replay(q, 0)
	must(t, err)
	if !slices.EqualFunc(records, sent, func(r mq.Record, data []byte) bool { return bytes.Equal(r.Data, data) }) {
		t.Error("the records have changed")
	}
	must(t, q.Close())
}
