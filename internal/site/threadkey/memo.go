package threadkey

import (
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// Memo remembers recent keys, because a burst is the same few spellings over and over. Each
// key has one place in it, which the latest to ask takes over. It is safe for concurrent use.
type Memo struct {
	Tracking Tracking
	recent   [1024]atomic.Pointer[spelling]
}

type spelling struct{ given, canonical string }

// Canonical is Tracking.Canonical. It keeps no reference to key.
func (m *Memo) Canonical(key []byte) (string, error) {
	place := &m.recent[xxhash.Sum64(key)%uint64(len(m.recent))]
	if s := place.Load(); s != nil && s.given == string(key) {
		return s.canonical, nil
	}
	given := string(key)
	canonical, err := m.Tracking.Canonical(given)
	if err == nil {
		place.Store(&spelling{given, canonical})
	}
	return canonical, err
}
