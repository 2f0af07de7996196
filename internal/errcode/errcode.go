// Package errcode lets any package declare a refusal together with the code by which clients know it.
// The codes are listed in docs/api.md.
package errcode

import "fmt"

// Kind says what sort of refusal an error is. The API chooses a status by it.
type Kind int

// The kinds of refusal.
const (
	Malformed    Kind = iota // the request cannot be understood
	Unacceptable             // it is understood, and breaks a rule
	Forbidden                // the caller may not do this
	NotFound                 // what it names does not exist
	Conflict                 // it does not fit the present state
	Unavailable              // it may work later
)

// Error is a refusal. Clients see its text and that of any error that wraps it, so neither may name a path.
type Error struct {
	Kind Kind
	Code string
	text string
}

// New declares a refusal.
func New(kind Kind, code, format string, args ...any) error {
	return &Error{kind, code, fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.text }
