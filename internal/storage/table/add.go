package table

import (
	"bytes"
	"slices"
)

// Add is Put for keys that say all by being there. It sorts them, which lets each be inserted beside the last.
func (t *Table) Add(keys [][]byte) (err error) {
	if len(keys) == 0 {
		return nil
	}
	slices.SortFunc(keys, bytes.Compare)
	batch := t.db.NewBatch()
	for i := 0; i < len(keys) && err == nil; i++ {
		err = batch.Set(keys[i], nil, nil)
	}
	return t.commit(batch, err)
}
