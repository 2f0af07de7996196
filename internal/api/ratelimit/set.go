package ratelimit

import (
	"math"
	"slices"
	"sync"
	"time"
)

const (
	ways = 7 // with the lock, a set's keys are 64 bytes

	// Times are in microseconds. One request costs a minute's worth of debt, and each microsecond pays off
	// PerMinute of it, so the arithmetic is exact.
	minute = int64(time.Minute / time.Microsecond)
	cost   = minute
)

type action int

const (
	look action = iota
	spend
	refund
)

// set holds the accounts of the few keys that hash to it.
type set struct {
	sync.Mutex
	keys     [ways]uint64
	accounts [ways]account
}

// account is what a key has spent and not yet earned back.
type account struct {
	at        int64
	debt      int64
	perMinute int32
	refused   bool // since it was last free of debt
}

func (s *set) apply(do action, at int64, b Bucket) time.Duration {
	way := slices.Index(s.keys[:], b.Key)
	if way < 0 {
		if do != spend {
			return 0
		}
		way = s.leastMissed(at)
		s.keys[way], s.accounts[way] = b.Key, account{}
	}
	a := &s.accounts[way]
	a.settle(at)
	rate := int64(min(b.PerMinute, math.MaxInt32))
	a.perMinute, a.debt = int32(rate), min(a.debt, rate*cost)

	if do == refund {
		a.debt = max(a.debt-cost, 0)
		return 0
	}
	if over := a.debt + cost - rate*cost; over > 0 {
		a.refused = true
		return time.Duration((over+rate-1)/rate) * time.Microsecond
	}
	if do == spend {
		a.debt += cost
	}
	return 0
}

// leastMissed returns the account to forget: the one that has used least of its allowance, sparing refused ones.
func (s *set) leastMissed(at int64) (way int) {
	least := math.Inf(1)
	for i := range s.accounts {
		a := &s.accounts[i]
		if a.settle(at); a.debt == 0 {
			return i
		}
		used := float64(a.debt) / float64(int64(a.perMinute)*cost)
		if a.refused {
			used++
		}
		if used < least {
			way, least = i, used
		}
	}
	return way
}

// settle pays off what the time since the last visit has earned.
func (a *account) settle(at int64) {
	elapsed := at - a.at
	if elapsed > 0 {
		a.debt = max(a.debt-min(elapsed, minute)*int64(a.perMinute), 0)
	}
	// Callers' times arrive slightly out of order, and must not earn twice. A long way back, the clock was reset.
	if elapsed > 0 || elapsed < -minute || a.debt == 0 {
		a.at = at
	}
	if a.debt == 0 {
		a.refused = false
	}
}
