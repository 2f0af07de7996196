// Package sleep waits for a time, or until a context ends.
package sleep

import (
	"context"
	"time"
)

// For reports whether ctx lasted that long.
func For(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}
