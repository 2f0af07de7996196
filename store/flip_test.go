//go:build !race

// These flip each byte of a thread's files in turn. They have one goroutine, so the race detector would only slow them.

package store_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"commentd/internal/storage/disk"
	"commentd/store"
)

func TestEveryFlippedByteIsFoundAndNeverServed(t *testing.T) {
	s := open(t, store.Options{OpenThreads: 1})
	s.do(add(key, numbered(1, 65)...), add(key, store.Comment{Parent: 2, Text: "reply"}), add("other"))
	s.do(set(key, store.Spam, 3, 64))
	q := store.Query{Size: 3, Below: 67} // reads the tally, entries on both sides of its table, and a quotation
	slot, want := s.slot(key), s.page(key, q)

	for _, suffix := range []string{".idx", ".dat"} {
		path := s.path(slot, suffix)
		info, err := os.Stat(path)
		must(t, err)
		for offset := range info.Size() {
			verify := func(state string) {
				if _, err := s.Check(slot, math.MaxUint64); !names(err, path) {
					t.Fatalf("byte %d of %s, thread %s: Check gave %v", offset, suffix, state, err)
				}
				var got store.Page
				if err := s.ReadPage(key, q, &got); !names(err, path) && !reflect.DeepEqual(got, want) {
					t.Fatalf("byte %d of %s, thread %s: got %+v, %v", offset, suffix, state, got, err)
				}
			}
			s.page(key, q)
			flip(t, s.fs, path, offset)
			verify("open")
			if offset < 128 { // what opening a thread reads
				s.wantTexts("other")
				verify("closed")
			}
			flip(t, s.fs, path, offset)
		}
	}
}

func TestAFlippedByteInAnIndexLosesNothing(t *testing.T) {
	s := eventful(t)
	want := s.files()
	for offset := range len(want[goldenSlot.String()+".idx"]) {
		if offset >= 4 && offset < 8 {
			continue // the version
		}
		flip(t, s.fs, s.path(goldenSlot, ".idx"), int64(offset))
		if losses := s.repair(goldenSlot); losses != "" || !maps.Equal(s.files(), want) {
			t.Fatalf("byte %d: the files are not as they were; lost %q", offset, losses)
		}
	}
}

func TestAFlippedByteInADataFileLosesOnlyWhatIsListed(t *testing.T) {
	s := eventful(t)
	files, want, path := s.files(), s.comments(goldenSlot), s.path(goldenSlot, ".dat")
	for offset := 8; offset < len(files[goldenSlot.String()+".dat"]); offset++ {
		s.put(goldenSlot, files)
		flip(t, s.fs, path, int64(offset))
		damaged, err := disk.ReadFile(s.fs, path)
		must(t, err)
		losses := s.repair(goldenSlot)
		wantHonest(t, fmt.Sprint("byte ", offset), s.comments(goldenSlot), want, losses)
		if kept, _ := disk.ReadFile(s.fs, aside+"/"+goldenSlot.String()+".dat"); string(kept) != string(damaged) || !strings.Contains(losses, path) {
			t.Fatalf("byte %d: the damaged file is not kept and named; lost:\n%s", offset, losses)
		}
	}
}
