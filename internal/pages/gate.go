package pages

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"

	"commentd/internal/errcode"
)

// ErrBusy reports a read that waited too long for its turn at the disk.
var ErrBusy = errcode.New(errcode.Unavailable, "busy", "too many reads are waiting for the disk")

// urgency is a read's line at the gate.
type urgency int

const (
	hot     urgency = iota // the first page of a thread that is in the cache, for which a crowd may be waiting
	opening                // any other first page
	ordinary
)

func urgencyOf(page int) urgency {
	if page == 1 {
		return opening
	}
	return ordinary
}

// gate admits a few reads at a time, the most urgent first. A page fault blocks its thread without
// telling the scheduler, so unlimited cold reads would stall the cached ones too.
type gate struct {
	patience time.Duration
	passed   atomic.Uint64

	mu    sync.Mutex
	free  int
	lines [ordinary + 1]list.List // of waiter
}

type waiter struct {
	since    time.Time
	admitted chan struct{} // closed on admission
}

// pass runs read when its turn comes, or returns ErrBusy.
func (g *gate) pass(u urgency, read func() error) error {
	if !g.enter(u) {
		return ErrBusy
	}
	defer g.leave()
	g.passed.Add(1)
	return read()
}

func (g *gate) enter(u urgency) bool {
	g.mu.Lock()
	line := &g.lines[u]
	if admitted := g.free > 0; admitted || (u != hot && g.isStale(line)) {
		g.free = max(g.free-1, 0)
		g.mu.Unlock()
		return admitted
	}
	w := waiter{time.Now(), make(chan struct{})}
	place := line.PushBack(w)
	g.mu.Unlock()

	select {
	case <-w.admitted:
		return true
	case <-time.After(g.patience):
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-w.admitted:
		return true
	default:
		line.Remove(place)
		return false
	}
}

// isStale reports whether a line moves so slowly that a newcomer is better refused at once.
func (g *gate) isStale(line *list.List) bool {
	return line.Len() > 0 && time.Since(line.Front().Value.(waiter).since) > g.patience/4
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for u := range g.lines {
		if next := g.lines[u].Front(); next != nil {
			close(g.lines[u].Remove(next).(waiter).admitted)
			return
		}
	}
	g.free++
}

func (g *gate) waiting() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.lines[hot].Len() + g.lines[opening].Len() + g.lines[ordinary].Len()
}

// ColdReads returns how many reads have been through the gate.
func (r *Reader) ColdReads() uint64 { return r.gate.passed.Load() }
