package spam

import (
	"hash/maphash"
	"sync"
	"time"

	"commentd/internal/text/fold"
)

const (
	// PastedThreads is how many threads a text must reach within an hour to count as pasted.
	PastedThreads = 3

	// longText is in bytes of letters: 16 Chinese characters, or about ten English words. Strangers do write
	// shorter texts alike.
	longText = 48
	window   = uint32(time.Hour / time.Second)

	trailSets = 1 << 15 // 4 MB, for 131,072 texts
	trailWays = 4
)

// Repeats remembers where long texts were lately posted. The zero value is ready, and safe for concurrent use.
type Repeats struct {
	once sync.Once
	seed maphash.Seed
	mu   sync.Mutex
	sets *[trailSets][trailWays]trail
}

// trail is the latest threads that one text was posted to, the newest first.
type trail struct {
	text      uint64
	sightings [PastedThreads]sighting
}

type sighting struct{ thread, expires uint32 }

// Pasted notes a post, and reports whether its text is long and has been in PastedThreads threads within an hour.
// Case, spacing and punctuation do not make a text different.
func (r *Repeats) Pasted(text fold.Text, thread string, now time.Time) bool {
	if len(text.Source) < longText {
		return false
	}
	letters := text.AppendLetters(make([]byte, 0, 512))
	if len(letters) < longText {
		return false
	}
	r.once.Do(func() { r.seed, r.sets = maphash.MakeSeed(), new([trailSets][trailWays]trail) })
	hash, second := maphash.Bytes(r.seed, letters), uint32(now.Unix())
	seen := sighting{uint32(maphash.String(r.seed, thread)), second + window}

	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.trailOf(hash, second)
	t.note(seen)
	return t.threads(second) == PastedThreads
}

// trailOf finds a text's trail, or starts one in place of the oldest of those that have spread least.
func (r *Repeats) trailOf(text uint64, now uint32) *trail {
	set := &r.sets[text%trailSets]
	weakest := &set[0]
	for i := range set {
		t := &set[i]
		if t.text == text {
			return t
		}
		if more := t.threads(now) - weakest.threads(now); more < 0 || more == 0 && t.sightings[0].expires < weakest.sightings[0].expires {
			weakest = t
		}
	}
	*weakest = trail{text: text}
	return weakest
}

// note puts a sighting first, in place of the same thread's or else the oldest.
func (t *trail) note(s sighting) {
	replaced := 0
	for replaced < PastedThreads-1 && t.sightings[replaced].thread != s.thread {
		replaced++
	}
	copy(t.sightings[1:], t.sightings[:replaced])
	t.sightings[0] = s
}

func (t *trail) threads(now uint32) (count int) {
	for _, s := range t.sightings {
		if s.expires > now {
			count++
		}
	}
	return count
}
