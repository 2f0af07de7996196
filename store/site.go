package store

import (
	"cmp"
	"time"

	"commentd/internal/wire"
)

// What belongs to the whole site: named values, aliases and the audit trail.

// Value is something that the site keeps by name, such as its settings. One with no text does not exist.
type Value struct{ Name, Text string }

// AuditEntry records a change that the staff made. No two have the same Time.
type AuditEntry struct {
	Time                                  time.Time
	Actor, Action, Target, Reason, Detail string
}

// SetValue stores a value, or removes it.
func (b *Batch) SetValue(v Value) error {
	return b.emitState(ValueSet, valueKey(v.Name), []byte(v.Text))
}

// Value returns the text of a value, or "".
func (b *Batch) Value(name string) (string, error) {
	text, err := b.getState(valueKey(name))
	return string(text), err
}

// Value returns the text of a value, or "".
func (s *Store) Value(name string) (string, error) {
	text, err := s.state.Get(valueKey(name))
	return string(text), err
}

// Resolve returns the key of the thread that has this alias, or else the key itself.
func (b *Batch) Resolve(key string) (string, error) {
	target, err := b.getState(aliasKey(key))
	return cmp.Or(string(target), key), err
}

// Resolve returns the key of the thread that has this alias, or else the key itself.
func (s *Store) Resolve(key string) (string, error) {
	target, err := s.state.Get(aliasKey(key))
	return cmp.Or(string(target), key), err
}

// Revision rises after any value or alias has changed. What was read after a call holds while it
// returns the same.
func (s *Store) Revision() uint64 { return s.revision.Load() }

// Audit adds to the audit trail.
func (b *Batch) Audit(a AuditEntry) error {
	return b.emitState(Audited, auditKey(a.Time.UnixMicro()), appendStrings(nil, a.Actor, a.Action, a.Target, a.Reason, a.Detail))
}

func (a *AuditEntry) decode(key, value []byte) error {
	if len(key) != len(auditKey(0)) {
		return wire.ErrMalformed
	}
	r := wire.NewReader(string(value))
	a.Time = time.UnixMicro(int64(be.Uint64(key[1:]))).UTC()
	a.Actor, a.Action, a.Target, a.Reason, a.Detail = r.Text(), r.Text(), r.Text(), r.Text(), r.Text()
	return r.Err()
}
