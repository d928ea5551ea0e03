// Package calendar is one event: its times in its own zone, who is invited and what they answered, and
// its reminders. People get notifications. An agent gets messages from whoever invited it.
package calendar

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	declined     = holdfastv1.EventResponse_EVENT_RESPONSE_NO
	cancelledMax = 1000
)

var (
	// ErrNotFound is for an event that does not exist, and for one that the caller may not see.
	ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such event")
	// ErrNotOwn refuses to change someone else's event.
	ErrNotOwn    = refusal.New(refusal.ErrDenied, "only its organizer or, in a channel or project, an Owner or an Admin may change an event")
	errCancelled = refusal.New(refusal.ErrNotNow, "this event is cancelled")
)

// What people do to an event. Details come from [Split], and the caller has checked that the person may
// talk to each agent that they newly invite.
type (
	// Create makes it, unless it exists.
	Create struct {
		By      work.Caller
		Work    *journalv1.Work
		Details *holdfastv1.EventDetails
	}
	// Change replaces its details.
	Change struct {
		By work.Caller
		work.Revision
		Details *holdfastv1.EventDetails
	}
	// Respond answers an invitation.
	Respond struct {
		By       work.Caller
		Response holdfastv1.EventResponse
	}
	// Cancel calls off the occurrence with a start or, without one, all.
	Cancel struct {
		By    work.Caller
		Start time.Time
	}
	// Delete ends it.
	Delete struct{ By work.Caller }
)

// People lists its organizer and the people invited.
func People(e *journalv1.CalendarEvent) []string {
	return append([]string{e.Work.CreatorId}, e.Plan.Details.UserIds...)
}

// TakesPart reports whether someone organizes it or is invited.
func TakesPart(e *journalv1.CalendarEvent, userID string) bool {
	return userID == e.Work.GetCreatorId() || slices.Contains(e.Plan.GetDetails().GetUserIds(), userID)
}

// Sees reports whether someone may see it.
func Sees(e *journalv1.CalendarEvent, scene work.Scene, userID string) bool {
	return scene.Admits(e.Work, userID, TakesPart(e, userID))
}

// MayChange checks that the caller may change it. An agent may change only its person's own.
func MayChange(e *journalv1.CalendarEvent, by work.Caller) error {
	switch {
	case !Sees(e, by.Scene, by.UserID):
		return ErrNotFound
	case !by.Oversees(e.Work, by.UserID), by.AgentID != "" && by.UserID != e.Work.CreatorId:
		return ErrNotOwn
	}
	return nil
}

// IsCancelled reports whether the occurrence with a start is.
func IsCancelled(e *journalv1.CalendarEvent, start time.Time) bool {
	return e.Cancelled || slices.Contains(e.CancelledMs, start.UnixMilli())
}

// Decide takes one of this package's commands, or the report of an errand.
func Decide(e *journalv1.CalendarEvent, command any, now time.Time) (_ *journalv1.Decision, err error) {
	var o work.Outcome
	switch command := command.(type) {
	case Create:
		if e.Work == nil {
			created := &journalv1.CalendarEvent{Work: command.Work}
			o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_EventCreated{EventCreated: created}})
			err = plan(&o, created, command.By, command.Details, now)
		}
	case Change:
		err = change(&o, e, command, now)
	case Respond:
		err = respond(&o, e, command)
	case Cancel:
		err = cancel(&o, e, command, now)
	case Delete:
		if err = MayChange(e, command.By); err == nil {
			o.Delete(e.Work, command.By.UserID)
		}
	case Tick:
		remind(&o, e, command, now)
		o.StartErrands(e.Work, now)
	case *journalv1.ErrandEnded, *journalv1.ErrandFailed:
		o.Report(e.Work, command)
	default:
		return decision.Unknown(command)
	}
	if err != nil {
		return nil, err
	}
	return o.Decision(), nil
}

func change(o *work.Outcome, e *journalv1.CalendarEvent, command Change, now time.Time) error {
	switch err := MayChange(e, command.By); {
	case err != nil:
		return err
	case e.Cancelled:
		return errCancelled
	case command.From != e.Work.Revision:
		return work.ErrStale
	case command.WordingSequence == e.Work.WordingSequence && proto.Equal(command.Details, e.Plan.Details):
		return nil
	}
	o.Revise(command.By.UserID, command.WordingSequence)
	return plan(o, e, command.By, command.Details, now)
}

// plan sets the details, and tells those for whom they are news.
func plan(o *work.Outcome, e *journalv1.CalendarEvent, by work.Caller, d *holdfastv1.EventDetails, now time.Time) error {
	if err := organization.Active(by.Organization); err != nil {
		return err
	}
	old := cmp.Or(e.Plan.GetDetails(), &holdfastv1.EventDetails{})
	invited := slices.DeleteFunc(slices.Clone(d.UserIds), func(id string) bool { return slices.Contains(old.UserIds, id) })
	for _, id := range invited {
		if by.Member(id) == nil {
			return organization.ErrNoMember
		} else if !by.Admits(e.Work, id, true) {
			return refusal.New(refusal.ErrNotNow, "%s is not in the event's channel or project", by.Member(id).Name)
		}
	}
	planned := &journalv1.EventPlan{Details: d, InviterIds: map[string]string{}, TimedMs: e.Plan.GetTimedMs()}
	if !sameStarts(old, d) || !slices.Equal(old.ReminderMinutes, d.ReminderMinutes) {
		planned.TimedMs = now.UnixMilli()
	}
	for _, id := range d.AgentIds {
		planned.InviterIds[id] = cmp.Or(e.Plan.GetInviterIds()[id], by.UserID)
	}
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_EventPlanned{EventPlanned: planned}})

	next := nextOrLast(TimesOf(d), now)
	tell(o, e, by, holdfastv1.NotificationKind_NOTIFICATION_KIND_EVENT_INVITATION, next, invited)
	if e.Plan != nil && !sameTimes(old, d) {
		staying := slices.DeleteFunc(People(e), func(id string) bool { return id != e.Work.CreatorId && !slices.Contains(d.UserIds, id) })
		tell(o, e, by, holdfastv1.NotificationKind_NOTIFICATION_KIND_EVENT_MOVED, next, staying)
	}
	for _, id := range d.AgentIds {
		if !slices.Contains(old.AgentIds, id) {
			o.Post(e.Work, &journalv1.Errand{
				Kind: journalv1.ErrandKind_ERRAND_KIND_EVENT_INVITATION, SenderId: by.UserID, RecipientId: id,
				ClientMessageId: fmt.Sprintf("event-%s-invitation-%d-%s", e.Work.Id, e.Work.LastErrandNumber, id),
			})
		}
	}
	return nil
}

func nextOrLast(t Times, now time.Time) time.Time {
	if next := t.At(t.From(now)); !next.IsZero() {
		return next
	}
	return t.Last()
}

// tell notifies those who still see it, except the caller.
func tell(o *work.Outcome, e *journalv1.CalendarEvent, by work.Caller, kind holdfastv1.NotificationKind, about time.Time, userIDs []string) {
	userIDs = slices.DeleteFunc(userIDs, func(id string) bool { return id == by.UserID || !by.Admits(e.Work, id, true) })
	o.Notify(e.Work, kind, about, cmp.Or(by.AgentID, by.UserID), userIDs...)
}

func attending(e *journalv1.CalendarEvent) []string {
	return slices.DeleteFunc(People(e), func(id string) bool { return e.Responses[id] == declined })
}

func respond(o *work.Outcome, e *journalv1.CalendarEvent, command Respond) error {
	switch by := command.By; {
	case !Sees(e, by.Scene, by.UserID):
		return ErrNotFound
	case command.Response < holdfastv1.EventResponse_EVENT_RESPONSE_GOING || command.Response > declined:
		return refusal.New(refusal.ErrInvalid, "the response must be going, maybe or no")
	case !TakesPart(e, by.UserID):
		return refusal.New(refusal.ErrDenied, "only those who are invited answer an event")
	case e.Cancelled:
		return errCancelled
	case e.Responses[by.UserID] != command.Response:
		answered := &journalv1.EventAnswered{UserId: by.UserID, Response: command.Response}
		o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_EventAnswered{EventAnswered: answered}})
	}
	return nil
}

func cancel(o *work.Outcome, e *journalv1.CalendarEvent, command Cancel, now time.Time) error {
	start := command.Start
	if err := MayChange(e, command.By); err != nil || IsCancelled(e, start) {
		return err
	}
	times, about := TimesOf(e.Plan.Details), start
	switch {
	case start.IsZero():
		about = nextOrLast(times, now)
	case !times.At(times.From(start)).Equal(start):
		return refusal.New(refusal.ErrInvalid, "no occurrence of this event starts then")
	case times.Repeat == nil:
		start = time.Time{}
	case len(e.CancelledMs) >= cancelledMax:
		return refusal.New(refusal.ErrNotNow, "%d occurrences are already cancelled; end this event and create a new one", cancelledMax)
	}
	o.Revise(command.By.UserID, e.Work.WordingSequence) // Other calendars take an export only if its revision is higher.
	cancelled := &journalv1.EventCancelled{ById: command.By.UserID, OccurrenceMs: work.Ms(start)}
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_EventCancelled{EventCancelled: cancelled}})
	tell(o, e, command.By, holdfastv1.NotificationKind_NOTIFICATION_KIND_EVENT_CANCELLED, about, attending(e))
	return nil
}

// Evolve applies one event.
func Evolve(e *journalv1.CalendarEvent, event *journalv1.Event) *journalv1.CalendarEvent {
	switch body := event.GetAutomation().GetBody().(type) {
	case *journalv1.AutomationEvent_EventCreated:
		return proto.CloneOf(body.EventCreated)
	case *journalv1.AutomationEvent_EventPlanned:
		e.Plan, e.RemindedThroughMs = body.EventPlanned, max(e.RemindedThroughMs, body.EventPlanned.TimedMs)
		maps.DeleteFunc(e.Responses, func(id string, _ holdfastv1.EventResponse) bool { return !TakesPart(e, id) })
		times := TimesOf(e.Plan.Details)
		e.CancelledMs = slices.DeleteFunc(e.CancelledMs, func(ms int64) bool { return work.Ms(times.At(times.From(work.Time(ms)))) != ms })
	case *journalv1.AutomationEvent_EventAnswered:
		if e.Responses == nil {
			e.Responses = map[string]holdfastv1.EventResponse{}
		}
		e.Responses[body.EventAnswered.UserId] = body.EventAnswered.Response
	case *journalv1.AutomationEvent_EventCancelled:
		if ms := body.EventCancelled.OccurrenceMs; ms != 0 {
			e.CancelledMs = append(e.CancelledMs, ms)
		} else {
			e.Cancelled = true
		}
	case *journalv1.AutomationEvent_RemindersPassed:
		e.RemindedThroughMs = event.AtMs
	default:
		work.Evolve(e.Work, event)
	}
	return e
}
