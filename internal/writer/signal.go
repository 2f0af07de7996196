package writer

import "sync/atomic"

// signal happens once. It makes a channel only for someone who waits, and of a batch's posts that is mostly just the first.
type signal struct{ channel atomic.Pointer[chan struct{}] }

// happened stands in for the channel of a signal that has been given.
var happened = new(chan struct{})

func (s *signal) give() {
	if waiting := s.channel.Swap(happened); waiting != nil {
		close(*waiting)
	}
}

// await reports whether the signal came before late was closed, or had come already. It may be called once.
func (s *signal) await(late <-chan struct{}) bool {
	if s.channel.Load() == happened {
		return true
	}
	given := make(chan struct{})
	if !s.channel.CompareAndSwap(nil, &given) {
		return true
	}
	select {
	case <-given:
		return true
	case <-late:
		return false
	}
}
