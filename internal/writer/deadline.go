package writer

import (
	"sync/atomic"
	"time"
)

// deadlines lets the commands that arrive at about one time share a timer.
type deadlines struct{ latest atomic.Pointer[deadline] }

type deadline struct {
	made   time.Time
	passed chan struct{}
}

// after returns a channel that is closed after the length, or up to a tenth later. The length must always be the same.
func (ds *deadlines) after(length time.Duration) <-chan struct{} {
	d := ds.latest.Load()
	if d == nil || time.Since(d.made) > length/10 {
		made := &deadline{time.Now(), make(chan struct{})}
		time.AfterFunc(length+length/10, func() { close(made.passed) })
		ds.latest.Store(made)
		return made.passed
	}
	return d.passed
}
