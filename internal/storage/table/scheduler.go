package table

import (
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// A table is stalled past the limits at which Pebble would by default make writes wait.
const (
	stallMemTableBytes = 2 * memTableBytes
	stallSublevels     = 12
)

// scheduler is a table's one goroutine. It notices stalls, and starts compactions: one at a time, after a
// pause if the last has failed, and never once damage has been found.
type scheduler struct {
	health  *health
	db      pebble.DBForCompaction
	wake    chan struct{}
	stopped chan struct{}
	running atomic.Bool // a compaction
}

func newScheduler(h *health) *scheduler {
	return &scheduler{health: h, wake: make(chan struct{}, 1), stopped: make(chan struct{})}
}

// signal makes the goroutine look at the table again. It may be called under any lock.
func (s *scheduler) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *scheduler) run(db *pebble.DB) {
	defer close(s.stopped)
	for {
		m := db.Metrics()
		s.health.setStalled(m.MemTable.Size > stallMemTableBytes || m.Levels[0].Sublevels >= stallSublevels)
		select {
		case <-s.health.closing:
			return
		case <-s.wake:
		case <-s.compact():
		}
	}
}

// compact starts the compaction that Pebble wants, if any. If it is too early, the result says when it no longer is.
func (s *scheduler) compact() <-chan time.Time {
	if s.running.Load() {
		return nil
	}
	s.health.mu.Lock()
	damaged, pause := s.health.damage != nil, time.Until(s.health.compaction.next)
	s.health.mu.Unlock()
	if damaged {
		return nil
	} else if pause > 0 {
		return time.After(pause)
	}
	if s.running.Store(true); !s.db.Schedule(s) {
		s.running.Store(false)
	}
	return nil
}

// The rest implements pebble.CompactionScheduler and pebble.CompactionGrantHandle.

func (s *scheduler) Register(_ int, db pebble.DBForCompaction) { s.db = db }

// TrySchedule leaves every compaction to the goroutine.
func (s *scheduler) TrySchedule() (bool, pebble.CompactionGrantHandle) {
	s.signal()
	return false, nil
}

func (s *scheduler) Done() {
	s.running.Store(false)
	s.signal()
}

func (*scheduler) Unregister()                                       {}
func (*scheduler) UpdateGetAllowedWithoutPermission()                {}
func (*scheduler) Started()                                          {}
func (*scheduler) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*scheduler) CumulativeStats(pebble.CompactionGrantHandleStats) {}
