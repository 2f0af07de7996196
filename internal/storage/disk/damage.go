package disk

import (
	"errors"
	"fmt"
)

// DamageError reports stored bytes that are not what was written.
type DamageError struct {
	Path   string
	Offset int64
	Reason string
}

// Damage returns a DamageError.
func Damage(path string, offset int64, format string, args ...any) error {
	return &DamageError{Path: path, Offset: offset, Reason: fmt.Sprintf(format, args...)}
}

// IsDamage reports whether err is, or wraps, a DamageError.
func IsDamage(err error) bool {
	_, damaged := errors.AsType[*DamageError](err)
	return damaged
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged at offset %d: %s", e.Path, e.Offset, e.Reason)
}
