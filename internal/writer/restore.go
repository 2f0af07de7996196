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
	return nothing{}, t.Restore(r.Contents)
}
