package store_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"commentd/internal/disk"
	"commentd/store"
)

// scattered posts to some threads, and returns all the ids in no order.
func scattered(s *site, threads int) (ids []store.ID) {
	for i := range threads {
		key := fmt.Sprint("story/", i)
		long := store.Comment{Text: strings.Repeat(key, 1000), Parent: 2}
		s.do(add(key, numbered(1, 8)...), add(key, long, store.Comment{Text: "reply", Parent: 3}), set(key, store.Spam, 3))
		for floor := range uint32(10) {
			ids = append(ids, store.ID{Slot: s.slot(key), Floor: floor + 1})
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids
}

func TestReadEachGivesWhatGetGivesWhetherThreadsAreOpenOrNot(t *testing.T) {
	for _, limit := range []int{1, 4, 100} {
		s := open(t, store.Options{OpenThreads: limit})
		ids := scattered(s, 10)
		var comments []store.Quoted
		var threads []store.Thread
		for _, id := range ids {
			c, thread, err := s.Get(id)
			must(t, err)
			c.Decision = nil
			comments, threads = append(comments, c), append(threads, thread)
		}
		n := 0
		must(t, s.ReadEach(ids, func(id store.ID, c *store.Quoted, thread *store.Thread) {
			if id != ids[n] || !reflect.DeepEqual(*c, comments[n]) || !reflect.DeepEqual(*thread, threads[n]) {
				t.Errorf("limit %d, comment %d: got %s, %+v in %+v", limit, n, id, c, thread)
			}
			n++
		}, func(err error) error { return err }))
		if n != len(ids) || s.OpenThreads() != min(limit, 10) {
			t.Errorf("limit %d: %d of %d were visited, and %d threads are open", limit, n, len(ids), s.OpenThreads())
		}
	}
}

func TestReadEachLetsItsCallerSkipOrStopAtWhatCannotBeRead(t *testing.T) {
	s := open(t, store.Options{})
	ids := scattered(s, 5)
	must(t, s.ReadEach(ids, func(store.ID, *store.Quoted, *store.Thread) {}, func(err error) error { return err }))
	must(t, os.Truncate(s.path(s.slot("story/0"), ".idx"), 0))
	must(t, os.Truncate(s.path(s.slot("story/1"), ".dat"), 0))
	ids = append(ids, store.ID{Slot: s.slot("story/2"), Floor: 1 << 31}, store.ID{Slot: 7, Floor: 1})

	var visited, damaged, missing int
	count := func(store.ID, *store.Quoted, *store.Thread) { visited++ }
	must(t, s.ReadEach(ids, count, func(err error) error {
		if disk.IsDamage(err) {
			damaged++
		} else if errors.Is(err, store.ErrNotFound) {
			missing++
		}
		return nil
	}))
	if visited != 30 || damaged != 20 || missing != 2 {
		t.Errorf("%d were visited, %d damaged and %d missing", visited, damaged, missing)
	}

	visited = 0
	err := s.ReadEach(append([]store.ID{{Slot: 7, Floor: 1}}, ids...), count, func(err error) error { return err })
	if !errors.Is(err, store.ErrNotFound) || visited != 0 {
		t.Errorf("got %v after %d visits", err, visited)
	}
}
