// Package refusal holds the errors with which rules say no. Their messages are written for people.
package refusal

import (
	"errors"
	"fmt"
)

// The kinds of refusal, to match with [errors.Is].
var (
	ErrInvalid         = errors.New("invalid")
	ErrUnauthenticated = errors.New("unauthenticated")
	ErrDenied          = errors.New("denied")
	// ErrNotFound is also what a caller gets for a thing that they may not know of.
	ErrNotFound = errors.New("not found")
	ErrExpired  = errors.New("expired")
	// ErrNotNow means that the request does not fit the present state.
	ErrNotNow = errors.New("not now")
	// ErrLimit means that a limit is reached, and that the request may succeed later.
	ErrLimit = errors.New("limit reached")
)

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// New gives a refusal of one of this package's kinds.
func New(kind error, format string, args ...any) error {
	return refusal{kind, fmt.Sprintf(format, args...)}
}
