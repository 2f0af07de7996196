package table

import "github.com/cockroachdb/pebble/v2"

// Check reads every key and value.
func (t *Table) Check() error {
	return t.Scan(nil, nil, false, func(_, _ []byte) bool { return true })
}

// Damaged reports whether an error says that a table's files are not as they were written.
func Damaged(err error) bool { return pebble.IsCorruptionError(err) }
