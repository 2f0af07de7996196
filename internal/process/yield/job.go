package yield

import (
	"sync"
	"time"
)

const (
	// The bounds of a job's work between two pauses. What is over longestStint is not paid for: it is mostly a wait for the disk.
	shortestStint = 2 * time.Millisecond
	longestStint  = 10 * time.Millisecond
	// unusedTurn is the longest that ToNetwork takes if nobody wants the processor.
	unusedTurn = 100 * time.Microsecond
)

// Job is long work of one goroutine. Together, jobs leave half of a processor to requests, for as long as any is waiting.
// Go's scheduler alone would leave them a twentieth.
type Job struct {
	resumed time.Time
	stint   time.Duration // how long it may work from then
}

// Begin starts a job, which needs no end.
func Begin() *Job { return &Job{time.Now(), shortestStint} }

// Pause is to be called between steps of a few milliseconds at most. If the job's stint is over, it waits
// until the connections have had as long, or leave a turn unused.
func (j *Job) Pause() {
	now := time.Now()
	worked := now.Sub(j.resumed)
	if worked < j.stint {
		return
	}
	deadline := jobs.book(now, worked)
	if y, err := New(); err == nil { // a want of descriptors is no reason to fail the job
		y.whileWanted(deadline)
		_ = y.Close() // nothing was stored
	}
	j.resume(time.Now(), deadline)
}

// resume makes up for a pause that slow requests have drawn out, or they could starve the job in turn.
func (j *Job) resume(now, deadline time.Time) {
	j.resumed, j.stint = now, min(max(now.Sub(deadline), shortestStint), longestStint)
}

func (y *Yielder) whileWanted(deadline time.Time) {
	for turn := time.Now(); y.ToNetwork(deadline); turn = time.Now() {
		if time.Since(turn) <= unusedTurn {
			jobs.clear() // there is time to spare, so no job owes any
			return
		}
	}
}

// ledger books twice the length of each stint: once for its job, and once for the connections.
type ledger struct {
	mu          sync.Mutex
	bookedUntil time.Time
}

// jobs is one for all, which would otherwise fill each other's pauses.
var jobs ledger

// book returns when the job that has just ended a stint may go on.
func (l *ledger) book(now time.Time, stint time.Duration) time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	stint = min(stint, longestStint)
	if begun := now.Add(-stint); l.bookedUntil.Before(begun) {
		l.bookedUntil = begun
	}
	l.bookedUntil = l.bookedUntil.Add(2 * stint)
	return l.bookedUntil
}

func (l *ledger) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.bookedUntil = time.Time{}
}
