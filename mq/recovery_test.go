package mq_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"commentd/internal/testutil/simdisk"
	"commentd/mq"
)

func TestATornTailIsCutOff(t *testing.T) {
	const third = segmentHeader + 2*oneFrame
	for at := third; at < third+oneFrame; at++ {
		for _, tear := range []func([]byte) []byte{flip(at), func(b []byte) []byte { return b[:at] }} {
			_, opts, fsys := filled(t, 3)
			must(t, fsys.Remove(syncedFile))
			edit(t, fsys, firstSegment, tear)

			q := open(t, opts)
			if info, _ := fsys.Stat(firstSegment); q.Last() != 2 || info.Size() != int64(third) {
				t.Fatalf("torn at %d: %d records in %d bytes are left", at, q.Last(), info.Size())
			}
			must(t, appendBatch(q, 2))
			wantReplay(t, open(t, opts), 1, 4)
		}
	}
}

func TestABadFrameBeforeAValidOneIsDamage(t *testing.T) {
	const second = segmentHeader + oneFrame
	for at := second; at < second+oneFrame; at++ {
		_, opts, fsys := filled(t, 3)
		must(t, fsys.Remove(syncedFile))
		edit(t, fsys, firstSegment, flip(at))
		_, err := mq.Open(dir, opts)
		wantDamage(t, err, firstSegment, second)
	}
}

func TestLosingWhatWasSyncedIsDamage(t *testing.T) {
	_, opts, fsys := filled(t, 2)
	edit(t, fsys, firstSegment, flip(segmentHeader+oneFrame))
	_, err := mq.Open(dir, opts)
	wantDamage(t, err, firstSegment, segmentHeader+oneFrame)

	must(t, fsys.Remove(firstSegment))
	_, err = mq.Open(dir, opts)
	wantDamage(t, err, dir, 0)
}

func TestCheckFindsDamageBeforeTheLastSegment(t *testing.T) {
	_, opts, fsys := filled(t, 9)
	must(t, fsys.Remove(dir+"/00000000000000000004.seg"))
	wantDamage(t, open(t, opts).Check(), firstSegment, int(threeFrames))

	edit(t, fsys, firstSegment, flip(segmentHeader+2*oneFrame-1))
	wantDamage(t, open(t, opts).Check(), firstSegment, segmentHeader+oneFrame)
}

func TestAFrameInsideARecordDoesNotPassForOne(t *testing.T) {
	_, _, other := filled(t, 3)
	var frames []byte
	edit(t, other, firstSegment, func(b []byte) []byte { frames = slices.Clone(b[segmentHeader:]); return b })

	q, opts, fsys := filled(t, 1)
	must(t, q.Append([][]byte{frames}))
	must(t, fsys.Remove(syncedFile))
	edit(t, fsys, firstSegment, flip(segmentHeader+oneFrame))
	wantReplay(t, open(t, opts), 1, 1)
}

func TestOpenMakesDurableAFrameThatOnlyTheKernelHeld(t *testing.T) {
	q, opts, fsys := filled(t, 1)
	fsys.SetHook(failing(".seg", simdisk.Sync))
	if appendBatch(q, 1) == nil {
		t.Fatal("a batch was acknowledged without a sync")
	}
	fsys = fsys.Kill()
	opts.FS = fsys
	wantReplay(t, open(t, opts), 1, 2)
	opts.FS = fsys.PowerCut(rand.New(rand.NewPCG(1, 0)))
	wantReplay(t, open(t, opts), 1, 2)
}

// crashPoint is the disk just before an operation, and what had been promised by then.
type crashPoint struct {
	disk                  *simdisk.FS
	trimmed, acked, tried uint64
}

func crashPoints(t *testing.T) (points []crashPoint) {
	fsys := simdisk.New()
	var now crashPoint
	fsys.SetHook(func(simdisk.Op) error {
		now.disk = fsys.Kill()
		points = append(points, now)
		return nil
	})
	q := open(t, mq.Options{FS: fsys, SegmentBytes: 1500})
	for i, count := range []int{1, 120, 30, 2, 200, 1, 60, 90, 5} {
		now.tried += uint64(count)
		must(t, appendBatch(q, count))
		now.acked = now.tried
		if i%4 == 3 {
			now.trimmed = now.acked - 10
			must(t, q.Trim(now.trimmed))
		}
	}
	return points
}

func TestAPowerCutKeepsEveryAcknowledgedBatchAndSplitsNone(t *testing.T) {
	for step, p := range crashPoints(t) {
		for seed := range uint64(8) {
			q, err := mq.Open(dir, mq.Options{FS: p.disk.PowerCut(rand.New(rand.NewPCG(seed, uint64(step))))})
			if err != nil {
				t.Fatalf("step %d, seed %d: %v", step, seed, err)
			}
			if q.Last() != p.acked && q.Last() != p.tried {
				t.Fatalf("step %d, seed %d: it ends at %d, want %d or %d", step, seed, q.Last(), p.acked, p.tried)
			}
			wantReplay(t, q, p.trimmed+1, q.Last())
			must(t, q.Check())
		}
	}
}

func TestWhatFollowsAKillSurvivesAPowerCut(t *testing.T) {
	for step, p := range crashPoints(t) {
		q := open(t, mq.Options{FS: p.disk})
		must(t, appendBatch(q, 1))
		for seed := range uint64(8) {
			after := open(t, mq.Options{FS: p.disk.PowerCut(rand.New(rand.NewPCG(seed, uint64(step))))})
			if after.Last() != q.Last() {
				t.Fatalf("step %d, seed %d: it ends at %d, want %d", step, seed, after.Last(), q.Last())
			}
		}
	}
}
