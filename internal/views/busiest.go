package views

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"commentd/store"
)

// Window is a span of time that ends now. It may start up to five minutes early.
type Window int

// The windows.
const (
	Hour Window = iota
	Day
	Week
)

const (
	// MaxBusiest is the length of a ranking.
	MaxBusiest = 100
	rankEvery  = 500 * time.Millisecond
)

var windowBuckets = [...]int64{Hour: int64(time.Hour / bucketLength), Day: int64(24 * time.Hour / bucketLength), Week: int64(7 * 24 * time.Hour / bucketLength)}

// Busy is a thread in a ranking.
type Busy struct {
	Thread   string `json:"thread"`
	Title    string `json:"title"`
	URL      string `json:"url"`
	Comments int    `json:"comments"`
}

type ranking struct {
	window  Window
	channel string // empty for the site
}

// leaders never change once readers have them.
type leaders map[ranking][]Busy

// Busiest returns the threads with a title that got the most public comments, in one channel or
// in all. The caller must not change the result.
func (v *Views) Busiest(window Window, channel string) []Busy {
	return (*v.leaders.Load())[ranking{window, channel}]
}

// rank counts the threads that have changed, and publishes the rankings.
func (v *Views) rank(atOnce bool) error {
	a, now := v.busy, bucketOf(v.opts.Now())
	v.followClock(now)
	if (!a.changed && a.rankedIn == now) || (!atOnce && time.Since(a.rankedAt) < rankEvery) {
		return nil
	}
	best := leaders{}
	for slot, thread := range a.threads {
		if thread.until <= now {
			if err := skipDamage(thread.recount(v.store, slot, now)); err != nil {
				return err
			}
		}
		if len(thread.runs) == 0 {
			delete(a.threads, slot)
			a.unsaved[slot] = true
		}
		for window, count := range thread.counts {
			if thread.Comments = count; count > 0 && thread.Title != "" {
				best.offer(ranking{Window(window), ""}, thread.Busy)
				if thread.channel != "" {
					best.offer(ranking{Window(window), thread.channel}, thread.Busy)
				}
			}
		}
	}
	v.leaders.Store(&best)
	a.changed, a.rankedIn, a.rankedAt = false, now, time.Now()
	return nil
}

func (l leaders) offer(r ranking, thread Busy) {
	busier := func(x, y Busy) int { return cmp.Or(y.Comments-x.Comments, strings.Compare(x.Thread, y.Thread)) }
	if list := l[r]; len(list) < MaxBusiest || busier(thread, list[MaxBusiest-1]) < 0 {
		i, _ := slices.BinarySearchFunc(list, thread, busier)
		l[r] = slices.Insert(list[:min(len(list), MaxBusiest-1)], i, thread)
	}
}

func (t *active) recount(s *store.Store, slot store.Slot, now int64) error {
	t.runs = slices.DeleteFunc(t.runs, func(r run) bool { return r.bucket < now-windowBuckets[Week] })
	t.until, t.counts = math.MaxInt64, [len(windowBuckets)]int{}
	info, err := s.Thread(slot)
	if err != nil {
		return err
	}
	t.Busy, t.channel = Busy{Thread: info.Key, Title: info.Title, URL: info.URL}, info.Channel
	for window, length := range windowBuckets {
		var spans []run
		for _, r := range t.runs {
			if r.bucket < now-length {
				continue
			} else if isFuture(r.bucket, now) {
				t.until = min(t.until, r.bucket-futureBuckets+1)
				continue
			}
			if t.until = min(t.until, r.bucket+length+1); len(spans) > 0 && spans[len(spans)-1].last+1 == r.first {
				spans[len(spans)-1].last = r.last
			} else {
				spans = append(spans, r)
			}
		}
		for i := 0; i < len(spans) && t.Title != ""; i++ {
			count, err := s.CountBetween(slot, spans[i].first, spans[i].last)
			if t.counts[window] += count; err != nil {
				return err
			}
		}
	}
	return nil
}
