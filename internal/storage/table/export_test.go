package table

import "time"

// SetPatience shortens the wait for a silent disk.
func (t *Table) SetPatience(patience time.Duration) {
	t.health.update(func() { t.health.patience = patience })
}
