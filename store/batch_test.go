package store_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"commentd/internal/testutil/simdisk"
	"commentd/store"
)

func TestRepliesCountUnderTheirTopLevelComment(t *testing.T) {
	s, _ := simulated(t)
	s.do(add(key, store.Comment{}, store.Comment{Parent: 1}, store.Comment{Parent: 2}, store.Comment{Parent: 3, Status: store.Pending}))
	for i, tc := range []struct {
		change  step
		replies uint32
	}{
		{add(key, numbered(5, 70)...), 2},
		{set(key, store.Approved, 4), 3},
		{set(key, store.Deleted, 2), 2},
		{set(key, store.Spam, 2, 1), 2},
		{add(key, store.Comment{Parent: 2}), 3},
		{set(key, store.Rejected, 3, 4, 71), 0},
	} {
		s.do(tc.change)
		if root, child := s.get(key, 1), s.get(key, 2); root.Replies != tc.replies || child.Replies != 0 {
			t.Errorf("step %d: floors 1 and 2 count %d and %d, want %d and 0", i, root.Replies, child.Replies, tc.replies)
		}
		s.files()
	}
}

func TestOnlyAnApprovedParentIsQuoted(t *testing.T) {
	s, _ := simulated(t)
	s.do(add(key, store.Comment{Author: store.Author{Name: "小王"}, Text: "支持"}, store.Comment{Parent: 1}, store.Comment{Text: "next"}))
	for _, status := range []store.Status{store.Pending, store.Rejected, store.Approved, store.Spam, store.Deleted} {
		s.do(set(key, status, 1))
		var want store.Quote
		if status == store.Approved {
			want = store.Quote{Public: true, Name: "小王", Text: "支持"}
		}
		listed := s.page(key, store.Query{Size: 2}).Comments
		if listed[0].Text != "next" || listed[1].Quote != want || s.get(key, 2).Quote != want {
			t.Errorf("with a parent that is %s, the page is %+v", status, listed)
		}
	}
}

func TestChangesSayWhatACacheMustDo(t *testing.T) {
	s, _ := simulated(t)
	for i, tc := range []struct {
		steps []step
		want  store.Change
	}{
		{[]step{add(key, numbered(1, 5)...)}, store.Change{Total: 5, Appended: 5}},
		{[]step{add(key, store.Comment{Status: store.Pending})}, store.Change{Total: 5}},
		{[]step{set(key, store.Spam, 6)}, store.Change{Total: 5}},
		{[]step{set(key, store.Deleted, 4, 2), add(key, store.Comment{})}, store.Change{Total: 4, From: 2}},
		{[]step{set(key, store.Approved, 6)}, store.Change{Total: 5, From: 6}},
		{
			[]step{add(key, store.Comment{Parent: 3}, store.Comment{Parent: 8})},
			store.Change{Total: 7, Appended: 2, Recounted: []store.Counts{{Floor: 3, Replies: 2}}},
		},
	} {
		tc.want.Key, tc.want.Position = key, uint64(i+1)
		if got := s.do(tc.steps...); !reflect.DeepEqual(got, []store.Change{tc.want}) {
			t.Errorf("got %+v, want %+v", got, tc.want)
		}
	}
}

func TestABatchSeesItselfAndReadersDoNot(t *testing.T) {
	s, _ := simulated(t)
	s.do(add(key, numbered(1, 1)...))
	slot, before := s.slot(key), s.files()

	b := s.Begin()
	must(t, s.command(b, add(key, store.Comment{Text: "2", Parent: 1, Origin: store.Origin{Source: "wp", ID: "17"}})))
	must(t, s.command(b, set(key, store.Spam, 2), add("new", store.Comment{})))
	c, err := b.Get(store.ID{Slot: slot, Floor: 2})
	if err != nil || c.Text != "2" || c.Quote.Text != "1" || c.Status != store.Spam || c.Version != 2 {
		t.Errorf("the batch sees %+v, %v", c, err)
	}
	if floor, err := b.FindImported(slot, "wp", "17"); floor != 2 || err != nil {
		t.Errorf("the batch finds the import at floor %d, %v", floor, err)
	}
	s.wantTexts(key, "1")
	s.wantTexts("new")
	b.Discard()
	if !maps.Equal(s.files(), before) {
		t.Error("a discarded batch changed the files")
	}
}

func TestAFailedCommandLeavesTheBatchAsItWas(t *testing.T) {
	imported := store.Comment{Parent: 1, Origin: store.Origin{Source: "wp", ID: "17"}}
	for name, failing := range map[string][]step{
		"refused after changes": {
			add(key, imported), add(key, numbered(1, 70)...), set(key, store.Spam, 2), add(twinA, store.Comment{}),
			func(*store.Batch) error { return errInjected },
		},
		"unknown parent": {add(twinA, store.Comment{Parent: 1})},
		"unknown floor":  {set(key, store.Spam, 1, 99)},
		"unknown status": {add(key, store.Comment{}, store.Comment{Status: 9})},
		"too large":      {add(key, store.Comment{}, store.Comment{Text: strings.Repeat("x", 4<<20)})},
		"empty key":      {add("")},
	} {
		t.Run(name, func(t *testing.T) {
			run := func(fail bool) []any {
				s, _ := simulated(t)
				s.do(add(key, numbered(1, 3)...))
				b := s.Begin()
				must(t, s.command(b, add(key, store.Comment{Parent: 3})))
				if fail && s.command(b, failing...) == nil {
					t.Fatal("the command succeeded")
				}
				must(t, s.command(b, add(key, store.Comment{}), add(twinB, store.Comment{})))
				floor, err := b.FindImported(s.slot(key), "wp", "17")
				must(t, err)
				changes, err := b.Apply()
				must(t, err)
				return []any{changes, floor, s.log, s.files()}
			}
			got, want := run(true), run(false)
			for i, what := range []string{"changes", "imports", "events", "files"} {
				if !reflect.DeepEqual(got[i], want[i]) {
					t.Errorf("the failed command left its mark on the %s", what)
				}
			}
		})
	}
}

func TestReadersSeeWholeStatesUntilAFailingApplySucceeds(t *testing.T) {
	for _, suffix := range []string{".dat", ".idx"} {
		s, fsys := simulated(t)
		s.do(add(key, numbered(1, 2)...))
		b := s.Begin()
		must(t, s.command(b, set(key, store.Spam, 1), add(key, numbered(3, 4)...)))
		fsys.SetHook(func(op simdisk.Op) error {
			if op.Kind == simdisk.Write && strings.HasSuffix(op.Path, suffix) {
				return errInjected
			}
			return nil
		})
		if _, err := b.Apply(); !errors.Is(err, errInjected) {
			t.Fatalf("got %v", err)
		}
		if suffix == ".dat" {
			s.wantTexts(key, "1", "2")
		} else {
			s.wantTexts(key, "2", "3", "4")
		}
		fsys.SetHook(nil)
		if changes, err := b.Apply(); err != nil || len(changes) != 1 || changes[0].From != 1 {
			t.Fatalf("the retry gave %+v, %v", changes, err)
		}
		s.wantTexts(key, "2", "3", "4")
		s.files()
	}
}

func TestImportsAreFoundBySourceAndThread(t *testing.T) {
	s, _ := simulated(t)
	s.do(add(key, store.Comment{}, store.Comment{Origin: store.Origin{Source: "wp", ID: "17"}}), add("other", store.Comment{}))
	b := s.Begin()
	defer b.Discard()
	for _, tc := range []struct {
		key, source, id string
		want            uint32
	}{{key, "wp", "17", 2}, {key, "wp1", "7", 0}, {key, "wp", "1", 0}, {"other", "wp", "17", 0}} {
		if floor, err := b.FindImported(s.slot(tc.key), tc.source, tc.id); floor != tc.want || err != nil {
			t.Errorf("%+v: got %d, %v", tc, floor, err)
		}
	}
}

// churn applies random commands to three threads.
func churn(s *site, rng *rand.Rand, commands int) {
	for range commands {
		key := []string{key, twinA, twinB}[rng.IntN(3)]
		s.do(add(key, numbered(1, 1+rng.Uint32N(15))...), func(b *store.Batch) error {
			reply := store.Comment{Parent: 1, Origin: store.Origin{Source: "wp", ID: textOf(rng.Uint32())}}
			return errors.Join(add(key, reply)(b), set(key, store.Status(1+rng.IntN(5)), 1+rng.Uint32N(2))(b))
		})
	}
}

func TestReplayingAgainChangesNothing(t *testing.T) {
	original, _ := simulated(t)
	churn(original, rand.New(rand.NewPCG(1, 0)), 40)
	want := original.files()

	rebuilt, _ := simulated(t)
	for _, from := range []int{0, 0, 25, 39} {
		for _, s := range []*site{original, rebuilt} {
			s.replay(original.log[from:])
			if !maps.Equal(s.files(), want) {
				t.Fatalf("replaying from command %d gave other files", from+1)
			}
		}
	}
}

func TestReplayFromTheLastSyncMendsAPowerCut(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	s, fsys := simulated(t)
	churn(s, rng, 15)
	must(t, s.Sync())
	churn(s, rng, 25)
	want := s.files()
	for cut := range 15 {
		after := open(t, store.Options{FS: fsys.PowerCut(rng)})
		after.replay(s.log[15:])
		if !maps.Equal(after.files(), want) {
			t.Fatalf("cut %d gave other files", cut)
		}
	}
}

func TestAFailedSyncAsksForAReplay(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	s, fsys := simulated(t)
	churn(s, rng, 10)
	fsys.SetHook(func(op simdisk.Op) error {
		if op.Kind == simdisk.SyncTree {
			return errInjected
		}
		return nil
	})
	if err := s.Sync(); !errors.Is(err, store.ErrWritesLost) {
		t.Fatalf("got %v, want ErrWritesLost", err)
	}
	fsys.SetHook(nil)
	s.replay(s.log)
	must(t, s.Sync())
	if !maps.Equal(open(t, store.Options{FS: fsys.PowerCut(rng)}).files(), s.files()) {
		t.Error("the replayed writes are not durable")
	}
}

func TestReplayRefusesCutEventsAndGaps(t *testing.T) {
	s, _ := simulated(t)
	for range 3 {
		s.do(add(key, store.Comment{}))
	}
	for n := 1; n < len(s.log[1]); n++ {
		if s.Replay().Add(s.log[1][:n]) == nil {
			t.Errorf("the first %d bytes of an event were accepted", n)
		}
	}
	r := s.Replay()
	must(t, r.Add(s.log[0]))
	if r.Add(s.log[2]) == nil {
		t.Error("a missing command went unnoticed")
	}
}
