// Package ratelimit keeps token buckets for any number of keys in a fixed amount of memory.
//
// Only a key that has spent something in the last minute needs remembering. When there are too many of those, the
// ones that have used least of their allowance are forgotten. Keys never share a bucket, so a flood can neither
// spend an innocent key's allowance nor push out a key that is at its limit.
package ratelimit

import (
	"hash/maphash"
	"net/netip"
	"time"
)

const (
	setBits = 15                 // 7.6 MB, for 229,376 keys
	spread  = 0x9e3779b97f4a7c15 // an odd multiplier that mixes low bits into high ones
)

// Bucket is a key and its limit. The burst is a minute's allowance, and a changed limit applies at once.
type Bucket struct {
	Key       uint64
	PerMinute int // 0 is no limit
}

// Limiter holds the buckets. It is safe for concurrent use.
type Limiter struct {
	seed  maphash.Seed
	epoch time.Time
	sets  *[1 << setBits]set
}

// New returns a limiter in which every key has its whole allowance.
func New() *Limiter {
	return &Limiter{seed: maphash.MakeSeed(), epoch: time.Now(), sets: new([1 << setBits]set)}
}

// Key returns the key of a name. Each kind has keys of its own, and nobody outside can predict them.
func (l *Limiter) Key(kind byte, name string) uint64 {
	return maphash.String(l.seed, name) + uint64(kind)*spread
}

// AddressKey returns the key of an IPv4 address, or of the /64 that an IPv6 subscriber is given.
func (l *Limiter) AddressKey(kind byte, a netip.Addr) uint64 {
	address := a.As16()
	if a.Unmap().Is6() {
		clear(address[8:])
	}
	return maphash.Comparable(l.seed, address) + uint64(kind)*spread
}

// Take spends one from every bucket and returns 0, or spends nothing and returns the wait until all have one.
func (l *Limiter) Take(now time.Time, buckets ...Bucket) (wait time.Duration) {
	at := l.clock(now)
	if len(buckets) > 1 {
		// Look first, so that a refused key never holds, even briefly, what it shares with others.
		for _, b := range buckets {
			wait = max(wait, l.apply(look, at, b))
		}
		if wait > 0 {
			return wait
		}
	}
	for i, b := range buckets {
		if wait = l.apply(spend, at, b); wait > 0 {
			l.Refund(now, buckets[:i]...)
			return wait
		}
	}
	return 0
}

// Refund gives back what Take spent. No bucket ends with more than its allowance.
func (l *Limiter) Refund(now time.Time, buckets ...Bucket) {
	at := l.clock(now)
	for _, b := range buckets {
		l.apply(refund, at, b)
	}
}

func (l *Limiter) clock(now time.Time) int64 { return now.Sub(l.epoch).Microseconds() }

func (l *Limiter) apply(do action, at int64, b Bucket) time.Duration {
	if b.PerMinute <= 0 {
		return 0
	}
	s := &l.sets[b.Key*spread>>(64-setBits)]
	s.Lock()
	wait := s.apply(do, at, b)
	s.Unlock()
	return wait
}
