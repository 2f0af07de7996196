package writer

import (
	"time"

	"commentd/store"
)

// Restore is store.Batch.Restore, as one command. It waits as long as that takes.
func (w *Writer) Restore(contents store.Contents) error {
	return w.submit(w.others, &request{time: time.Now(), grows: true, decide: func(t *turn) error {
		*t.rules = rules{}
		return t.Restore(contents)
	}}, 0)
}
