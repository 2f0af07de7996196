package mq_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"commentd/internal/testutil/simdisk"
	"commentd/mq"
)

func TestReplayStartsAnywhereAcrossSegmentsAndRestarts(t *testing.T) {
	q, opts, fsys := filled(t, 0)
	for _, count := range []int{1, 4, 0, 2, 9, 1, 1, 3} {
		must(t, appendBatch(q, count))
		must(t, q.Close())
		q = open(t, opts)
	}
	if names, _ := fsys.List(dir); !slices.Contains(names, "00000000000000000008.seg") {
		t.Fatalf("no segment starts with record 8: %v", names)
	}
	for first := uint64(1); first <= 22; first++ {
		wantReplay(t, q, first, 21)
	}
	must(t, q.Check())
}

func TestRecordsMayBeEmptyOrLargerThanASegment(t *testing.T) {
	q, opts, _ := filled(t, 0)
	want := [][]byte{{}, slices.Repeat([]byte("large"), 10_000), {}}
	must(t, q.Append(want))
	got, err := replay(open(t, opts), 0)
	must(t, err)
	if !slices.EqualFunc(got, want, func(r mq.Record, data []byte) bool { return slices.Equal(r.Data, data) }) {
		t.Errorf("the %d records that came back differ from the 3 appended", len(got))
	}
}

func TestReplayStopsAtTheVisitorsError(t *testing.T) {
	q, _, _ := filled(t, 3)
	visits := 0
	if err := q.Replay(0, func(mq.Record) error { visits++; return errInjected }); !errors.Is(err, errInjected) || visits != 1 {
		t.Errorf("got %v after %d visits", err, visits)
	}
}

func TestABatchCostsOneWriteAndOneSyncOfItsSegment(t *testing.T) {
	q, _, fsys := filled(t, 0)
	var ops []simdisk.Op
	fsys.SetHook(func(op simdisk.Op) error { ops = append(ops, op); return nil })
	must(t, appendBatch(q, 100))
	want := []simdisk.Op{
		{Kind: simdisk.Write, Path: firstSegment},
		{Kind: simdisk.Sync, Path: firstSegment},
		{Kind: simdisk.Write, Path: syncedFile},
	}
	if !slices.Equal(ops, want) {
		t.Errorf("got %v, want %v", ops, want)
	}
}

func TestAFailedAppendLeavesNothingBehind(t *testing.T) {
	for name, tc := range map[string]struct {
		before uint64
		hook   simdisk.Hook
	}{
		"write":                   {1, failing(".seg", simdisk.Write)},
		"sync":                    {1, failing(".seg", simdisk.Sync)},
		"header of a new segment": {3, failing(".tmp", simdisk.Write)},
		"name of a new segment":   {3, failing(dir, simdisk.Sync)},
		"opening a new segment":   {3, failing(".seg", simdisk.Create)},
	} {
		t.Run(name, func(t *testing.T) {
			q, opts, fsys := filled(t, int(tc.before))
			fsys.SetHook(tc.hook)
			if err := q.Append([][]byte{make([]byte, 2000)}); !errors.Is(err, errInjected) {
				t.Fatalf("got %v", err)
			}
			wantReplay(t, q, 1, tc.before)

			fsys.SetHook(nil)
			must(t, appendBatch(q, 2))
			wantReplay(t, q, 1, tc.before+2)
			for seed := range uint64(20) {
				opts.FS = fsys.PowerCut(rand.New(rand.NewPCG(seed, 0)))
				wantReplay(t, open(t, opts), 1, tc.before+2)
			}
		})
	}
}

func TestNothingIsAcknowledgedUntilRepairSucceeds(t *testing.T) {
	q, opts, fsys := filled(t, 1)
	fsys.SetHook(failing(".seg", simdisk.Sync))
	if appendBatch(q, 5) == nil {
		t.Fatal("a batch was acknowledged without a sync")
	}
	fsys.SetHook(failing(".seg", simdisk.Truncate))
	if appendBatch(q, 1) == nil || q.Repair() == nil {
		t.Fatal("the queue went on with the failed frame still in it")
	}
	fsys.SetHook(nil)
	must(t, q.Repair())
	wantReplay(t, open(t, opts), 1, 1)
}

func TestAFailureToPublishDoesNotUndoADurableBatch(t *testing.T) {
	q, opts, fsys := filled(t, 0)
	fsys.SetHook(failing(syncedFile, simdisk.Write))
	must(t, appendBatch(q, 2))
	if err := q.Repair(); !errors.Is(err, errInjected) {
		t.Fatalf("Repair gave %v, want the failure to publish", err)
	}
	fsys.SetHook(nil)
	must(t, q.Repair())
	wantTake(t, consumer(t, "view", opts), 10, 1, 2)
}
