// Package decision has the few words in which every kind's rules give their outcome.
package decision

import (
	"fmt"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Of gives the decision that these events happen.
func Of(events ...*journalv1.Event) *journalv1.Decision {
	return &journalv1.Decision{Events: events}
}

// Unknown is the outcome for a command that was sent to the wrong kind of actor.
func Unknown(command any) (*journalv1.Decision, error) {
	return nil, fmt.Errorf("no rule takes a %T", command)
}

// Set changes a field if the command gave a value for it.
func Set[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
