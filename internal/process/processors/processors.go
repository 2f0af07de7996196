// Package processors gives Go spare processors while the disk holds some up.
//
// A page fault keeps its processor from every other goroutine, and a sync does until the runtime notices.
// Spare ones keep cached pages flowing meanwhile, but on one core they cost a seventh of the peak rate,
// which is more than the syncs of a quick disk do.
package processors

import (
	"context"
	"os"
	"runtime"
	"syscall"
	"time"

	"commentd/internal/process/sleep"
)

const (
	lookEvery = 100 * time.Millisecond
	keepFor   = 2 * time.Second
	// forFaults is one for each read that the gate admits.
	forFaults = 4
)

// usage is how much the process has waited for the disk by some time.
type usage struct {
	at      time.Time
	faults  int64
	stalled time.Duration
}

// demand remembers until when spare processors are wanted.
type demand struct {
	last                usage
	faulting, syncBound time.Time
}

// processors returns how many to have beside so many cores.
func (d *demand) processors(cores int, now usage) int {
	if now.faults-d.last.faults > 1 {
		d.faulting = now.at.Add(keepFor)
	}
	if now.stalled-d.last.stalled > now.at.Sub(d.last.at)/10 {
		d.syncBound = now.at.Add(keepFor)
	}
	switch d.last = now; {
	case now.at.Before(d.faulting):
		return cores + forFaults
	case now.at.Before(d.syncBound):
		return max(cores, 2)
	}
	return cores
}

// Adjust follows the need until ctx ends, unless GOMAXPROCS is set. stalled returns the time spent in slow syncs so far.
func Adjust(ctx context.Context, stalled func() time.Duration) {
	if os.Getenv("GOMAXPROCS") != "" {
		return
	}
	measure := func() usage {
		var used syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // fails only for a wrong argument
		return usage{time.Now(), used.Majflt, stalled()}
	}
	cores, d := runtime.GOMAXPROCS(0), demand{last: measure()}
	for sleep.For(ctx, lookEvery) {
		runtime.GOMAXPROCS(d.processors(cores, measure()))
	}
}
