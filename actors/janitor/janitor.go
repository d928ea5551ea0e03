// Package janitor remembers what an organization must still erase, until that is done. The caller
// carries out each sweep that is started and reports back; any chore may be carried out twice.
package janitor

import (
	"slices"
	"sort"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	// UploadLifetime is how long an upload can be put into a message.
	UploadLifetime = 23 * time.Hour
	// uploadMargin keeps the erasure of an unused upload well apart from the last send that could use it.
	uploadMargin = 30 * time.Minute
	// WordingMargin is far above the time from storing a wording to the command that names it.
	WordingMargin = 10 * time.Minute

	sweepChoresMax = 200
	sweepPatience  = 5 * time.Minute
)

// Tick starts a sweep if one is due.
type Tick struct{}

// Owe gives the hand-off with which another actor has something erased.
func Owe(organizationID string, chore *journalv1.Chore) *journalv1.Handoff {
	return &journalv1.Handoff{To: ids.JanitorAddress(organizationID), Body: &journalv1.Handoff_Chore{Chore: chore}}
}

// Decide takes a *journalv1.Chore, alone or as a hand-off, a [Tick] or a *journalv1.ChoresDone.
func Decide(j *journalv1.Janitor, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		return Decide(j, command.GetChore(), now)
	case *journalv1.Chore:
		chore := proto.CloneOf(command)
		chore.Number, chore.DueMs = j.LastNumber+1, now.UnixMilli()
		if chore.UploadId != "" {
			chore.DueMs = now.Add(UploadLifetime + uploadMargin).UnixMilli()
		} else if chore.RewordedWorkId != "" {
			chore.DueMs = now.Add(WordingMargin).UnixMilli()
		}
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_ChoreAdded{ChoreAdded: chore}}), nil
	case Tick:
		if deadline := Deadline(j); deadline.IsZero() || now.Before(deadline) {
			return nil, nil
		}
		due := slices.Clone(j.Chores[:min(dueBy(j, now.UnixMilli()), sweepChoresMax)])
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_SweepStarted{SweepStarted: &journalv1.SweepStarted{Chores: due}}}), nil
	case *journalv1.ChoresDone:
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_ChoresDone{ChoresDone: command}}), nil
	}
	return decision.Unknown(command)
}

// dueBy counts the chores that are due by then.
func dueBy(j *journalv1.Janitor, ms int64) int {
	return sort.Search(len(j.Chores), func(i int) bool { return j.Chores[i].DueMs > ms })
}

// Deadline gives when the next sweep is due.
func Deadline(j *journalv1.Janitor) time.Time {
	if len(j.Chores) == 0 {
		return time.Time{}
	}
	return time.UnixMilli(max(j.Chores[0].DueMs, j.RetryMs))
}

// Evolve applies one event.
func Evolve(j *journalv1.Janitor, event *journalv1.Event) *journalv1.Janitor {
	switch body := event.Body.(type) {
	case *journalv1.Event_ChoreAdded:
		j.Chores, j.LastNumber = slices.Insert(j.Chores, dueBy(j, body.ChoreAdded.DueMs), body.ChoreAdded), body.ChoreAdded.Number
	case *journalv1.Event_SweepStarted:
		j.RetryMs = event.AtMs + sweepPatience.Milliseconds()
	case *journalv1.Event_ChoresDone:
		j.RetryMs = 0
		j.Chores = slices.DeleteFunc(j.Chores, func(c *journalv1.Chore) bool { return slices.Contains(body.ChoresDone.Numbers, c.Number) })
	}
	return j
}
