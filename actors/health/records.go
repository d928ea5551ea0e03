package health

import (
	"time"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Event gives the journal's event for a fact about health.
func Event(fact *journalv1.HealthEvent) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_Health{Health: fact}}
}

// Owe gives the journal's hand-off for one about health.
func Owe(to string, owed *journalv1.HealthHandoff) *journalv1.Handoff {
	return &journalv1.Handoff{To: to, Body: &journalv1.Handoff_Health{Health: owed}}
}

// Earliest gives the first of some deadlines, where the zero time means never.
func Earliest(deadlines ...time.Time) (first time.Time) {
	for _, deadline := range deadlines {
		if first.IsZero() || !deadline.IsZero() && deadline.Before(first) {
			first = deadline
		}
	}
	return first
}

// Latest gives the last of some times.
func Latest(times ...time.Time) (last time.Time) {
	for _, at := range times {
		if at.After(last) {
			last = at
		}
	}
	return last
}

// Due reports whether a deadline has come.
func Due(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
