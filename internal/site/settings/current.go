package settings

import (
	"sync/atomic"

	"commentd/store"
)

// Current reads a store's settings, from any goroutine, and parses them only when they have changed.
type Current struct {
	Store *store.Store
	known atomic.Pointer[revised]
}

type revised struct {
	*Settings
	text     string
	revision uint64
}

// Get shows every change that has been answered.
func (c *Current) Get() (*Settings, error) {
	known, now := c.known.Load(), revised{revision: c.Store.Revision()}
	if known != nil && known.revision == now.revision {
		return known.Settings, nil
	}
	var err error
	if now.text, err = c.Store.Value(Name); err != nil {
		return nil, err
	}
	if known != nil && known.text == now.text {
		now.Settings = known.Settings
	} else if now.Settings, err = Parse(now.text); err != nil {
		return nil, err
	}
	c.known.Store(new(now))
	return now.Settings, nil
}
