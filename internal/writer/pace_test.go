package writer

import (
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"commentd/internal/process/yield"
	. "commentd/internal/testutil/testbed"
)

func TestTheLineIsAsLongAsTheDiskCanTakeInAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p pace
		for _, batch := range []struct {
			commands int
			took     time.Duration
			line     int
		}{{1000, 500 * time.Millisecond, 499}, {100, 5 * time.Second, shortestLine}, {1000, 100 * time.Millisecond, 2499}} {
			p.noteBatch(batch.commands, time.Now().Add(-batch.took))
			if !p.admits(batch.line-1) || p.admits(batch.line) {
				t.Errorf("after %+v the line holds %d", batch, p.line.Load())
			}
		}
		if p.noteBatch(1, time.Now().Add(-time.Minute)); !p.admits(4000) {
			t.Error("one slow command shortened the line")
		}
	})
}

func TestOnlyARunOfSlowSyncsCountsAsAStall(t *testing.T) {
	var w Writer
	for i, step := range []struct{ took, stalled time.Duration }{
		{time.Second, 0}, {time.Second, 0}, {slowSync / 2, 0},
		{slowSync, 0}, {slowSync, 0}, {slowSync, slowSync}, {slowSync, 2 * slowSync},
		{slowSync / 2, 2 * slowSync}, {time.Second, 2 * slowSync},
	} {
		if w.pace.noteSync(step.took); w.Stalled() != step.stalled {
			t.Errorf("step %d: stalled for %s, want %s", i, w.Stalled(), step.stalled)
		}
	}
}

func TestGatheringLastsWhilePostsKeepComing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const posters = 20
	w := &Writer{posts: make(chan *request, posters), others: make(chan *request, 1), yielder: Must(yield.New())}
	defer func() { OK(w.yielder.Close()) }()
	// Each poster's request reaches the machine only when the one before has been read.
	gathered := func() int {
		var all sync.WaitGroup
		in, first, err := os.Pipe()
		OK(err)
		for range posters {
			mine := in
			var next *os.File
			in, next, err = os.Pipe()
			OK(err)
			all.Go(func() {
				Must(io.ReadAll(mine))
				w.posts <- new(request)
				OK(errors.Join(mine.Close(), next.Close()))
			})
		}
		time.Sleep(time.Millisecond) // for them to wait
		OK(errors.Join(first.Close(), in.Close()))
		w.gather()
		n := len(w.posts)
		all.Wait()
		for range posters {
			<-w.posts
		}
		return n
	}
	// A busy machine may use up the time limit, and the scheduler takes a goroutine out of turn now and then.
	Eventually(t, "all posts are gathered, three times in a row", func() bool { return min(gathered(), gathered(), gathered()) == posters })
	w.others <- new(request)
	Eventually(t, "none is while a moderator waits", func() bool { return gathered() == 0 })
}
