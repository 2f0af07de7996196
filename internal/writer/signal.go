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

// await reports whether the signal came before late was closed, or had come already.
func (s *signal) await(late <-chan struct{}) bool {
	if s.channel.Load() == nil {
		made := make(chan struct{})
		s.channel.CompareAndSwap(nil, &made)
	}
	given := s.channel.Load()
	if given == happened {
		return true
	}
	select {
	case <-*given:
		return true
	case <-late:
		return false
	}
}
