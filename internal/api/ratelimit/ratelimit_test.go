package ratelimit_test

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"commentd/internal/api/ratelimit"
	. "commentd/internal/testutil/testbed"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func bucket(key uint64, perMinute int) ratelimit.Bucket {
	return ratelimit.Bucket{Key: key, PerMinute: perMinute}
}

// allowed counts how many of 200 tries pass.
func allowed(l *ratelimit.Limiter, now time.Time, buckets ...ratelimit.Bucket) (n int) {
	for range 200 {
		if l.Take(now, buckets...) == 0 {
			n++
		}
	}
	return n
}

func TestABurstThenASteadyRate(t *testing.T) {
	l, b := ratelimit.New(), bucket(0, 6)
	Equal(t, "burst", allowed(l, noon, b), 6)
	Equal(t, "wait", l.Take(noon.Add(time.Second), b), 9*time.Second)
	Equal(t, "after the wait", allowed(l, noon.Add(10*time.Second), b), 1)
	Equal(t, "a late caller", allowed(l, noon, b), 0)
	Equal(t, "time earns once", allowed(l, noon.Add(10*time.Second), b), 0)
	Equal(t, "after a year", allowed(l, noon.AddDate(1, 0, 0), b), 6)
	Equal(t, "clock set back", allowed(l, noon, b), 0)
	Equal(t, "a minute after that", allowed(l, noon.Add(time.Minute), b), 6)
	Equal(t, "no limit", allowed(l, noon, bucket(0, 0)), 200)
}

func TestARefusalSpendsNothing(t *testing.T) {
	l, address, reader := ratelimit.New(), bucket(1, 10), bucket(2, 3)
	Equal(t, "the reader", allowed(l, noon, address, reader), 3)
	Equal(t, "a neighbour", allowed(l, noon, address, bucket(3, 100)), 7)
	Equal(t, "the longest wait", l.Take(noon, address, reader), 20*time.Second)
}

func TestRefundsStopAtTheAllowance(t *testing.T) {
	l, b := ratelimit.New(), bucket(1, 3)
	allowed(l, noon, b)
	l.Refund(noon, b)
	Equal(t, "one back", allowed(l, noon, b), 1)
	for range 10 {
		l.Refund(noon, b)
	}
	Equal(t, "all back", allowed(l, noon, b), 3)
}

func TestAChangedLimitAppliesAtOnce(t *testing.T) {
	l := ratelimit.New()
	allowed(l, noon, bucket(1, 5))
	Equal(t, "raised", allowed(l, noon, bucket(1, 100)), 95)
	Equal(t, "lowered", l.Take(noon, bucket(1, 2)), 30*time.Second)
}

func TestAFloodResetsNobodyAndRefusesNobody(t *testing.T) {
	l, random := ratelimit.New(), Seeded(1)
	for key := range uint64(1000) {
		allowed(l, noon, bucket(key, 5))
	}
	later := noon.Add(time.Second)
	for range 600_000 {
		if wait := l.Take(later, bucket(random.Uint64(), 1)); wait != 0 {
			t.Fatalf("a new key must wait %v", wait)
		}
	}
	for key := range uint64(1000) {
		if l.Take(later, bucket(key, 5)) == 0 {
			t.Fatalf("key %d was reset", key)
		}
	}
	Equal(t, "a newcomer is still limited", allowed(l, later, bucket(5000, 5)), 5)
}

func TestRacersShareOneAllowance(t *testing.T) {
	l := ratelimit.New()
	var total atomic.Int64
	var racers sync.WaitGroup
	for i := range uint64(8) {
		racers.Go(func() { total.Add(int64(allowed(l, noon, bucket(10+i, 150), bucket(1, 500)))) })
	}
	racers.Wait()
	Equal(t, "allowed", total.Load(), 500)
}

func TestKeys(t *testing.T) {
	l := ratelimit.New()
	key := func(a string) uint64 { return l.AddressKey('a', netip.MustParseAddr(a)) }
	Equal(t, "one /64", key("2001:db8::1") == key("2001:db8::ffff:2"), true)
	Equal(t, "two /64s", key("2001:db8::1") == key("2001:db8:0:1::1"), false)
	Equal(t, "mapped", key("::ffff:192.0.2.1") == key("192.0.2.1"), true)
	Equal(t, "mapped neighbours", key("::ffff:192.0.2.1") == key("::ffff:192.0.2.2"), false)
	Equal(t, "kinds", l.Key('a', "x") == l.Key('b', "x"), false)
	Equal(t, "seeds", l.Key('a', "x") == ratelimit.New().Key('a', "x"), false)
}

func TestTakeDoesNotAllocate(t *testing.T) {
	l, address := ratelimit.New(), netip.MustParseAddr("2001:db8::1")
	Equal(t, "allocations", testing.AllocsPerRun(100, func() {
		l.Take(noon, bucket(l.AddressKey('a', address), 50), bucket(l.Key('i', "reader"), 50))
	}), 0)
}

func BenchmarkTake(b *testing.B) {
	l, now := ratelimit.New(), time.Now()
	for key := uint64(0); b.Loop(); key++ {
		l.Take(now, bucket(key%1000, 1<<30))
	}
}
