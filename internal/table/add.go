package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/pebble/v2"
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
	if err == nil {
		err = batch.Commit(pebble.NoSync)
	}
	t.dirty.Store(true)
	if err = errors.Join(err, batch.Close()); err != nil {
		return fmt.Errorf("write the table in %s: %w", t.dir, err)
	}
	return nil
}
