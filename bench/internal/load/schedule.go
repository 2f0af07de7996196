// Package load sends requests on a schedule, or as fast as they are answered, and measures the replies. It knows
// nothing of comments.
package load

import (
	"math"
	"time"
)

// Stream is one kind of traffic.
type Stream struct {
	Name string
	// Connections is the most that an open loop uses. With all of them busy, it falls behind its schedule.
	Connections int
	// Send does one piece of work, and may name it for a line of its own in the results. Many goroutines call it.
	// An error that is neither ErrRefused nor a Failure ends the run.
	Send func(*Conn) (action string, err error)
}

// Load is what a stream does during one phase.
type Load struct {
	Stream *Stream
	// Rate makes an open loop: so many requests are due each second, whatever has become of the earlier ones.
	Rate float64
	// From, if set, is the rate at first. It grows exponentially, and reaches Rate as the phase ends.
	From float64
	// Clients makes a closed loop instead: each sends a request as soon as its last has been answered.
	Clients int
}

// Phase is a stretch of time. A stream has at most one load in it.
type Phase struct {
	Name   string
	Length time.Duration
	Loads  []Load
}

// growth is the exponent by which the rate grows in a second.
func (l Load) growth(length time.Duration) float64 {
	if l.From == 0 {
		return 0
	}
	return math.Log(l.Rate/l.From) / length.Seconds()
}

// dueBy returns how many requests are due in the first seconds of a phase.
func (l Load) dueBy(seconds float64, length time.Duration) float64 {
	if g := l.growth(length); g != 0 {
		return l.From * math.Expm1(g*seconds) / g
	}
	return l.Rate * seconds
}

// dueAt is the inverse of dueBy: the time within a phase of request n, from 0.
func (l Load) dueAt(n int, length time.Duration) time.Duration {
	seconds := float64(n) / l.Rate
	if g := l.growth(length); g != 0 {
		seconds = math.Log1p(float64(n)*g/l.From) / g
	}
	return time.Duration(seconds * float64(time.Second))
}

func (l Load) scheduled(length time.Duration) int {
	return int(math.Ceil(l.dueBy(length.Seconds(), length) - 1e-6))
}
