package netrange

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// An address is a proxy once it has forwarded for proxyReaders different ones within proxyMemory.
	proxyReaders = 3
	proxyMemory  = 24 * time.Hour
	// Requests are counted over this period and the one before.
	countPeriod = 5 * time.Minute
	// Proxies are the site's own if they carry one request in busyOneIn. An office's proxy carries far fewer.
	busyOneIn = 20

	maxForwarders = 4096
	// evictionSample is how many forwarders are compared to find one to forget.
	evictionSample = 8
)

// Forwarders finds the proxies that are not trusted, from the requests that they claim to forward. Any client can make
// that claim, so what it finds is evidence for a person to weigh, and never gives a reader another address.
// The zero value is ready, and may be used from several goroutines.
type Forwarders struct {
	requests atomic.Int64 // of all kinds, in this period

	mu              sync.Mutex
	byAddress       map[netip.Addr]*forwarder
	period          time.Time // when this one began
	earlierRequests int64
}

type forwarder struct {
	readers                   [proxyReaders]sighting // the latest different ones, newest first
	requests, earlierRequests int64
}

type sighting struct {
	reader netip.Addr
	at     time.Time
}

// evidence is the time since which it has forwarded for enough readers, or zero if it never has.
func (f *forwarder) evidence() time.Time { return f.readers[proxyReaders-1].at }

func (f *forwarder) isProxy(now time.Time) bool { return now.Sub(f.evidence()) < proxyMemory }

// Note counts a request. It takes no lock, and does not ask the time, for one that claims nothing.
func (fs *Forwarders) Note(from Origin, now func() time.Time) {
	if from.Claimed.IsValid() {
		fs.noteClaim(from, now())
	}
	fs.requests.Add(1)
}

func (fs *Forwarders) noteClaim(from Origin, now time.Time) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.advance(now)
	f := fs.byAddress[from.Client]
	if f == nil {
		fs.makeRoom()
		f = new(forwarder)
		fs.byAddress[from.Client] = f
	}
	replaced := slices.IndexFunc(f.readers[:], func(s sighting) bool { return s.reader == from.Claimed })
	if replaced < 0 {
		replaced = proxyReaders - 1
	}
	copy(f.readers[1:], f.readers[:replaced])
	f.readers[0] = sighting{from.Claimed, now}
	f.requests++
}

// makeRoom forgets a forwarder with little evidence, so that a flood of single claims does not push out the proxies.
func (fs *Forwarders) makeRoom() {
	if fs.byAddress == nil {
		fs.byAddress = map[netip.Addr]*forwarder{}
	} else if len(fs.byAddress) >= maxForwarders {
		var sample []netip.Addr
		for address := range fs.byAddress {
			if sample = append(sample, address); len(sample) == evictionSample {
				break
			}
		}
		delete(fs.byAddress, slices.MinFunc(sample, func(a, b netip.Addr) int { return fs.byAddress[a].evidence().Compare(fs.byAddress[b].evidence()) }))
	}
}

// advance begins a new period if it is due.
func (fs *Forwarders) advance(now time.Time) {
	age := now.Sub(fs.period)
	if age < countPeriod {
		return
	}
	var kept int64 // 1 if the period that ends is the one before the new one
	if age < 2*countPeriod {
		kept, fs.period = 1, fs.period.Add(countPeriod)
	} else {
		fs.period = now
	}
	fs.earlierRequests = kept * fs.requests.Swap(0)
	maps.DeleteFunc(fs.byAddress, func(_ netip.Addr, f *forwarder) bool {
		f.earlierRequests, f.requests = kept*f.requests, 0
		return now.Sub(f.readers[0].at) >= proxyMemory
	})
}

// Busy returns the proxies of the last five to ten minutes, busiest first, if together they carry a notable share of the requests.
func (fs *Forwarders) Busy(now time.Time) []netip.Addr {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.advance(now)
	counts, carried := map[netip.Addr]int64{}, int64(0)
	for address, f := range fs.byAddress {
		if count := f.requests + f.earlierRequests; count > 0 && f.isProxy(now) {
			counts[address], carried = count, carried+count
		}
	}
	if carried*busyOneIn < fs.requests.Load()+fs.earlierRequests {
		return nil
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b netip.Addr) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), a.Compare(b)) })
}

// Within returns a proxy in a range, however little it carries.
func (fs *Forwarders) Within(within netip.Prefix, now time.Time) (proxy netip.Addr, found bool) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for address, f := range fs.byAddress {
		if within.Contains(address) && f.isProxy(now) {
			return address, true
		}
	}
	return proxy, false
}
