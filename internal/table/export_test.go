package table

import "time"

// SetPatience shortens the waits for a stall and for a silent disk.
func (t *Table) SetPatience(patience time.Duration) {
	t.health.update(func() { t.health.stallPatience, t.health.silentPatience = patience, patience })
}
