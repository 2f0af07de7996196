package writer

import (
	"log/slog"
	"time"

	"commentd/internal/settings"
)

// expiry is when the writer last let go of what is not to be kept.
type expiry struct {
	settings *settings.Current
	at       time.Time
	day      int // of the year
}

// expire drops old addresses, and the queue's copies of them and of erased texts, even while nobody writes.
func (w *Writer) expire(now time.Time) {
	e := &w.expiry
	if now.Sub(e.at) < w.opts.CheckpointEvery || w.fault != nil {
		return
	}
	if e.at = now; e.day != now.UTC().YearDay() {
		e.day = now.UTC().YearDay()
		w.queue.EndSegment()
	}
	if c := &w.checkpoints; c.running == nil && c.queued == 0 { // otherwise the next checkpoint trims
		w.trim(c.position)
	}
	site, err := e.settings.Get()
	if err == nil {
		err = w.addresses.Expire(now.AddDate(0, 0, -site.AddressDays))
	}
	if err != nil {
		slog.Warn("old addresses were kept", "error", err)
	}
}
