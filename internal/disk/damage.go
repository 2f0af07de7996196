package disk

import "fmt"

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

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged at offset %d: %s", e.Path, e.Offset, e.Reason)
}
