package store_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"commentd/internal/storage/disk"
	. "commentd/internal/testutil/testbed"
	"commentd/store"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// The golden thread has every field set, and 65 floors, so that its index has a table.
var (
	goldenSlot   = store.Slot(xxhash.Sum64String(key))
	goldenThread = store.Thread{
		Key: key, Title: "新闻", URL: "https://example.com/42", Channel: "sports",
		Topics: []string{"nba", "finals"}, Attrs: map[string]string{"b": "2", "a": "1"},
	}
	goldenReply = store.Comment{
		Parent: 1, Time: noon.Add(time.Microsecond), Text: "支持 🎉\n", Status: store.Pending, Up: 300, Down: 2,
		Author: store.Author{ID: "u9", Name: "小王", Kind: store.Imported},
		Origin: store.Origin{Source: "wp", ID: "17", Author: "wang"},
		Attrs:  map[string]string{"z": "last", "k": "v"},
	}
	goldenChange = store.StatusChange{Status: store.Approved, Time: noon.Add(time.Hour), Moderated: true, Actor: "admin", Reason: "fine"}
)

func golden(t *testing.T, suffix string) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/v1" + suffix)
	must(t, err)
	return content
}

func TestTheGoldenFilesAreWritten(t *testing.T) {
	s, _ := simulated(t)
	reply := goldenReply
	s.do(func(b *store.Batch) error { _, err := b.SetThread(goldenThread); return err })
	s.do(add(key, numbered(1, 64)...))
	s.do(func(b *store.Batch) error { return b.Add(goldenSlot, &reply) })
	s.do(func(b *store.Batch) error { return b.SetStatus(store.ID{Slot: goldenSlot, Floor: 65}, goldenChange) })

	files := s.files()
	s.pack(time.Time{})
	for suffix, got := range map[string][]byte{
		".idx":    []byte(files[goldenSlot.String()+".idx"]),
		".dat":    []byte(files[goldenSlot.String()+".dat"]),
		".events": bytes.Join(s.log, nil),
		".list":   Must(disk.ReadFile(s.fs, packList)),
		".pack":   []byte(s.below("packs")["/data/packs/0000000000000000.pack"]),
	} {
		if *update {
			must(t, os.WriteFile("testdata/v1"+suffix, got, 0o644))
		}
		if !bytes.Equal(got, golden(t, suffix)) {
			t.Errorf("the bytes differ from testdata/v1%s:\n%.2000s", suffix, hex.Dump(got))
		}
	}
}

func TestEveryKindOfEventHasItsGoldenBytes(t *testing.T) {
	s, _ := simulated(t)
	s.do(everyKind)
	if *update {
		must(t, os.WriteFile("testdata/v1.kinds", s.log[0], 0o644))
	}
	if !bytes.Equal(s.log[0], golden(t, ".kinds")) {
		t.Errorf("the bytes differ from testdata/v1.kinds:\n%s", hex.Dump(s.log[0]))
	}
}

func withGoldenFiles(t *testing.T) *site {
	s, fsys := simulated(t)
	must(t, disk.MkdirAll(fsys, filepath.Dir(s.path(goldenSlot, ""))))
	for _, suffix := range []string{".idx", ".dat"} {
		must(t, disk.WriteAtomic(fsys, s.path(goldenSlot, suffix), golden(t, suffix)))
	}
	return s
}

func TestTheGoldenFilesAreRead(t *testing.T) {
	replayed, _ := simulated(t)
	replayed.replay([][]byte{golden(t, ".events")})
	replayed.files()

	want := store.Quoted{Comment: goldenReply, Quote: store.Quote{Public: true, Text: "1"}}
	want.Floor, want.Status, want.Version, want.Moderated = 65, store.Approved, 2, true
	want.Decision = &goldenChange
	for _, s := range []*site{withGoldenFiles(t), replayed} {
		got, thread, err := s.Get(store.ID{Slot: goldenSlot, Floor: 65})
		if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(thread, goldenThread) {
			t.Errorf("got %+v in %+v, %v", got, thread, err)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	for _, suffix := range []string{".idx", ".dat"} {
		s, content := withGoldenFiles(t), golden(t, suffix)
		binary.LittleEndian.PutUint32(content[4:], 2)
		must(t, disk.WriteAtomic(s.fs, s.path(goldenSlot, suffix), content))
		if _, err := s.Count(key); err == nil || !strings.Contains(err.Error(), suffix+" has format version 2") {
			t.Errorf("%s: got %v", suffix, err)
		}
	}
}
