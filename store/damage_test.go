package store_test

import (
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/store"
)

func flip(t *testing.T, fsys disk.FS, path string, offset int64) {
	t.Helper()
	must(t, disk.With(fsys, path, disk.Write, func(f disk.File) error {
		var b [1]byte
		_, readErr := f.ReadAt(b[:], offset)
		b[0] ^= 1 << (offset % 8)
		_, writeErr := f.WriteAt(b[:], offset)
		return errors.Join(readErr, writeErr)
	}))
}

func names(err error, path string) bool { return err != nil && strings.Contains(err.Error(), path) }

func TestAFileCutShortUnderItsMappingIsAnError(t *testing.T) {
	for _, suffix := range []string{".idx", ".dat"} {
		for _, size := range []int64{0, 100} {
			s := open(t, store.Options{})
			s.do(add(key, numbered(1, 1000)...))
			slot := s.slot(key)
			path := s.path(slot, suffix)
			must(t, os.Truncate(path, size))

			pageErr := s.ReadPage(key, store.Query{Size: 20}, new(store.Page))
			_, checkErr := s.Check(slot, math.MaxUint64)
			for _, err := range []error{pageErr, checkErr} {
				if damage, ok := errors.AsType[*disk.DamageError](err); !ok || damage.Path != path {
					t.Errorf("%s cut to %d bytes: got %v", suffix, size, err)
				}
			}
		}
	}
}

func TestCheckFindsBytesAfterTheEnd(t *testing.T) {
	for _, suffix := range []string{".idx", ".dat"} {
		s, fsys := simulated(t)
		s.do(add(key, numbered(1, 3)...))
		slot := s.slot(key)
		content := s.files()[slot.String()+suffix]
		must(t, disk.WriteAtomic(fsys, s.path(slot, suffix), []byte(content), make([]byte, 64)))
		if _, err := s.Check(slot, math.MaxUint64); !names(err, s.path(slot, suffix)) {
			t.Errorf("%s: got %v", suffix, err)
		}
	}
}

func TestCheckFindsAnyCellThatMissedAWrite(t *testing.T) {
	s, fsys := simulated(t)
	s.do(add(key, numbered(1, 64)...), add(key, store.Comment{Parent: 1}))
	slot := s.slot(key)
	path, old := s.path(slot, ".idx"), s.files()[slot.String()+".idx"]
	s.do(set(key, store.Spam, 2, 65))
	current := s.files()[slot.String()+".idx"]

	stale := 0
	for at := 0; at < len(old); at += 64 {
		if old[at:at+64] == current[at:at+64] {
			continue
		}
		stale++
		must(t, disk.WriteAtomic(fsys, path, []byte(current[:at]+old[at:at+64]+current[at+64:])))
		if _, err := open(t, store.Options{FS: fsys.Kill()}).Check(slot, math.MaxUint64); !names(err, slot.String()) {
			t.Errorf("with the old cell at %d, Check gave %v", at, err)
		}
	}
	if stale != 5 {
		t.Errorf("%d cells changed, want the header, a tally and three entries", stale)
	}
}

func TestCheckFindsAThreadAheadOfTheLog(t *testing.T) {
	s, _ := simulated(t)
	s.do(add(key))
	s.do(add(key, store.Comment{}))
	s = s.without()
	_, err := s.Check(s.slot(key), 2)
	must(t, err)
	if _, err := s.Check(s.slot(key), 1); !names(err, ".idx") {
		t.Errorf("got %v", err)
	}
}

func TestAThreadThatLostAFileIsNotStartedAgain(t *testing.T) {
	for _, suffix := range []string{".idx", ".dat"} {
		s, fsys := simulated(t)
		s.do(add(key, store.Comment{}))
		path := s.path(s.slot(key), suffix)
		must(t, fsys.Remove(path))

		s = open(t, store.Options{FS: fsys.Kill()})
		b := s.Begin()
		_, readErr := s.Count(key)
		if writeErr := s.command(b, add(key, store.Comment{})); !names(readErr, path) || !names(writeErr, path) {
			t.Errorf("without %s: got %v and %v", suffix, readErr, writeErr)
		}
		b.Discard()
	}
}

func TestACommentWithDamagedTextCanBeRemoved(t *testing.T) {
	s, _ := simulated(t)
	s.do(add(key, store.Comment{Text: "damaged"}, store.Comment{Text: "reply", Parent: 1}))
	slot := s.slot(key)
	flip(t, s.fs, s.path(slot, ".dat"), int64(strings.Index(s.files()[slot.String()+".dat"], "damaged")))
	if err := s.ReadPage(key, store.Query{Size: 20}, new(store.Page)); !names(err, ".dat") {
		t.Fatalf("got %v", err)
	}
	s.do(set(key, store.Deleted, 1))
	s.wantTexts(key, "reply")
}
