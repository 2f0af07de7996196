package yield_test

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"commentd/internal/process/yield"
	. "commentd/internal/testutil/testbed"
)

func newYielder(t *testing.T) *yield.Yielder {
	y := Must(yield.New())
	t.Cleanup(func() { OK(y.Close()) })
	return y
}

func TestReadersWithSomethingToReadGoFirst(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const readers, rounds = 20, 50
	var served atomic.Int32
	var pipes []*os.File
	for range readers {
		in, out, err := os.Pipe()
		OK(err)
		t.Cleanup(func() { OK(out.Close()) })
		pipes = append(pipes, out)
		go func() {
			for n, _ := in.Read(make([]byte, 1)); n > 0; n, _ = in.Read(make([]byte, 1)) {
				served.Add(1)
			}
			OK(in.Close())
		}()
	}
	y, complete := newYielder(t), 0
	for range rounds {
		served.Store(0)
		for _, pipe := range pipes {
			Must(pipe.Write([]byte{0}))
		}
		if y.ToNetwork(time.Now().Add(time.Minute)) && served.Load() == readers {
			complete++
		}
		Eventually(t, "all have read", func() bool { return served.Load() == readers })
	}
	// Now and then the scheduler takes a goroutine out of turn. With runtime.Gosched alone, hardly a round is complete.
	if complete < rounds/5 {
		t.Errorf("all readers went first in %d of %d rounds", complete, rounds)
	}
}

func TestADeadlineEndsOneWaitOnly(t *testing.T) {
	y := newYielder(t)
	Equal(t, "past the deadline", y.ToNetwork(time.Now()), false)
	for range 1000 {
		if !y.ToNetwork(time.Now().Add(time.Minute)) {
			t.Fatal("a later wait ran into its deadline")
		}
	}
}
