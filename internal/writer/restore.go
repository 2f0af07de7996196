package writer

import (
	"time"

	"commentd/store"
)

// Restore is the command for store.Batch.Restore.
type Restore struct {
	Time     time.Time
	Contents store.Contents
}

// Restore waits as long as it takes.
func (w *Writer) Restore(r *Restore) error { return failure(run(w, inBulk, r.Time, r)) }

func (r *Restore) decide(t *turn) (nothing, error) {
	*t.rules = rules{}
	if t.version >= datesSince {
		for _, entry := range r.Contents.Audit { // later ids must sort after these, even if they are ahead
			t.tick = max(t.tick, entry.Time.UnixMicro())
		}
	}
	return nothing{}, t.Restore(r.Contents)
}
