package yield

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"time"

	. "commentd/internal/testutil/testbed"
)

func overdue() *Job { return &Job{time.Now().Add(-longestStint), shortestStint} }

func TestJobsPayForEachOthersStints(t *testing.T) {
	const ms = time.Millisecond
	var l ledger
	start := time.Now()
	for _, step := range []struct {
		what               string
		now, stint, resume time.Duration
	}{
		{"a job alone pauses for as long as it worked", 2 * ms, 2 * ms, 4 * ms},
		{"another that worked in that pause makes it up", 5 * ms, 3 * ms, 10 * ms},
		{"a quiet time earns no credit", 101 * ms, ms, 102 * ms},
		{"a wait for the disk costs little", time.Minute, time.Second, time.Minute + longestStint},
	} {
		Equal(t, step.what, l.book(start.Add(step.now), step.stint).Sub(start), step.resume)
	}
}

func TestAPauseLastsWhileAConnectionUsesItsTurns(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const requests = 10
	in, out, err := os.Pipe()
	OK(err)
	t.Cleanup(func() { OK(out.Close()); OK(in.Close()) })

	// The scheduler may take a goroutine out of turn, which ends a pause early.
	Eventually(t, "one pause spans all requests", func() bool {
		var served atomic.Int32
		done := make(chan struct{})
		go func() {
			defer close(done)
			for ; served.Load() < requests; served.Add(1) {
				useATurn()
				go func() { Must(out.Write([]byte{0})) }() // once this one waits
				Must(in.Read(make([]byte, 1)))
			}
		}()
		jobs.bookedUntil = time.Now().Add(time.Hour) // so it is an unused turn that ends the pause
		overdue().Pause()
		defer func() { <-done }()
		return served.Load() == requests
	})
	Equal(t, "what is owed after an unused turn", jobs.bookedUntil, time.Time{})
}

func useATurn() {
	for begun := time.Now(); time.Since(begun) < 2*unusedTurn; {
		continue
	}
}

func TestAPauseEndsThoughEveryTurnIsUsed(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var over atomic.Bool
	defer over.Store(true)
	go func() {
		for ; !over.Load(); runtime.Gosched() {
			useATurn()
		}
	}()
	Eventually(t, "a pause runs into its deadline", func() bool {
		jobs.clear()
		job, begun := overdue(), time.Now()
		job.Pause()
		return !jobs.bookedUntil.IsZero() && job.resumed.Sub(begun) >= longestStint
	})
}

func TestAJobDoesNotPauseWithinItsStint(t *testing.T) {
	before := Job{time.Now(), time.Hour}
	job := before
	job.Pause()
	Equal(t, "the job", job, before)
}

func TestALateEndOfAPauseLengthensTheNextStint(t *testing.T) {
	deadline := time.Now()
	for late, want := range map[time.Duration]time.Duration{
		-time.Second: shortestStint, 0: shortestStint, 5 * time.Millisecond: 5 * time.Millisecond, time.Second: longestStint,
	} {
		var job Job
		job.resume(deadline.Add(late), deadline)
		Equal(t, "the stint after "+late.String(), job.stint, want)
	}
}

func TestAPauseKeepsNoDescriptor(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // which would close them too
	before := len(Must(os.ReadDir("/dev/fd")))
	overdue().Pause()
	Equal(t, "open descriptors", len(Must(os.ReadDir("/dev/fd"))), before)
}
