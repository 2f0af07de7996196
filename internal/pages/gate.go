package pages

import (
	"container/list"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// ErrBusy reports a read that waited too long for its turn at the disk.
var ErrBusy = errors.New("too many reads are waiting for the disk")

// gate admits a few reads at a time, urgent ones first. A page fault blocks its thread without
// telling the scheduler, so unlimited cold reads would stall the cached ones too.
type gate struct {
	patience time.Duration
	passed   atomic.Uint64 // reads that have ended

	mu            sync.Mutex
	free          int
	urgent, other list.List // of chan struct{}, closed on admission
}

// pass runs read when its turn comes, or returns ErrBusy.
func (g *gate) pass(urgent bool, read func() error) error {
	if !g.enter(urgent) {
		return ErrBusy
	}
	defer g.leave()
	return read()
}

func (g *gate) enter(urgent bool) bool {
	g.mu.Lock()
	if g.free > 0 {
		g.free--
		g.mu.Unlock()
		return true
	}
	line, admitted := &g.other, make(chan struct{})
	if urgent {
		line = &g.urgent
	}
	place := line.PushBack(admitted)
	g.mu.Unlock()

	select {
	case <-admitted:
		return true
	case <-time.After(g.patience):
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-admitted:
		return true
	default:
		line.Remove(place)
		return false
	}
}

func (g *gate) leave() {
	g.passed.Add(1)
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, line := range [...]*list.List{&g.urgent, &g.other} {
		if next := line.Front(); next != nil {
			close(line.Remove(next).(chan struct{}))
			return
		}
	}
	g.free++
}

func (g *gate) waiting() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.urgent.Len() + g.other.Len()
}

// ColdReads returns how many reads have been through the gate.
func (r *Reader) ColdReads() uint64 { return r.gate.passed.Load() }
