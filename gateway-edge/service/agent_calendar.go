package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/calendar"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/work"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	attendeesMax     = 20
	eventsListedMax  = 100
	eventsListedDays = 7
)

// readEvent changes the details that the arguments give.
func (r *agentRequest) readEvent(ctx context.Context, d *holdfastv1.EventDetails) (*holdfastv1.EventDetails, error) {
	a := r.args
	if start := a.text("start"); start != "" && d.Start != "" {
		d.End = calendar.EndFor(d, start)
	}
	a.read("title", &d.Title)
	a.read("description", &d.Description)
	a.read("location", &d.Location)
	a.read("meeting_link", &d.MeetingLink)
	a.read("start", &d.Start)
	a.read("end", &d.End)
	a.read("all_day", &d.AllDay)
	a.read("timezone", &d.TimeZone)
	a.read("reminders", &d.ReminderMinutes)
	a.repeat(&d.Repeat)
	var attendees []string
	if a.read("attendees", &attendees) {
		d.UserIds, d.AgentIds = nil, nil
	}
	if len(attendees) > attendeesMax {
		a.invalid("attendees has %d entries; the most is %d", len(attendees), attendeesMax)
		return d, a.err
	}
	for _, name := range attendees {
		if id := r.someone(ctx, name); ids.IsAgent(id) {
			d.AgentIds = append(d.AgentIds, id)
		} else {
			d.UserIds = append(d.UserIds, id)
		}
	}
	return d, a.err
}

func (r *agentRequest) createEvent(ctx context.Context) error {
	request := &holdfastv1.CreateEventRequest{ClientEventId: r.clientID()}
	request.ConversationId, request.ProjectId = r.place()
	h, exists, err := events.begin(ctx, r.s, r.by, "", request.ClientEventId)
	if err == nil && !exists {
		if request.Details, err = r.readEvent(ctx, &holdfastv1.EventDetails{}); err == nil {
			err = r.mayCreate()
		}
		if err == nil {
			h, err = r.s.createEvent(ctx, r.by, h, request)
		}
	}
	if err != nil {
		return err
	}
	shown, err := r.s.showEvent(ctx, h)
	r.result.Event = r.wireEvent(ctx, shown)
	return cmp.Or(err, r.args.err)
}

func (r *agentRequest) reachesEvent(h heldEvent) bool {
	return r.reaches(h.state.Work, h.by.Scene, calendar.TakesPart(h.state, r.by.UserId))
}

// onEvent acts on the event that the arguments name.
func (r *agentRequest) onEvent(ctx context.Context, act func(id string) (*holdfastv1.CalendarEvent, error)) error {
	h, err := events.get(ctx, r.s, r.by, r.args.text("event_id"))
	if err == nil && !r.reachesEvent(h) {
		err = calendar.ErrNotFound
	}
	if err := cmp.Or(r.args.err, err); err != nil {
		return err
	}
	shown, err := act(h.id)
	if err != nil {
		return err
	}
	r.result.Event = r.wireEvent(ctx, shown)
	return r.args.err
}

func (r *agentRequest) updateEvent(ctx context.Context) error {
	return r.onEvent(ctx, func(id string) (*holdfastv1.CalendarEvent, error) {
		return r.s.updateEvent(ctx, r.by, id, func(d *holdfastv1.EventDetails) (*holdfastv1.EventDetails, error) {
			if _, err := r.readEvent(ctx, d); err != nil {
				return d, err
			}
			return d, r.mayRearrange(len(d.AgentIds) > 0, "attendees", "start", "timezone", "reminders", "repeat")
		})
	})
}

func (r *agentRequest) cancelEvent(ctx context.Context) error {
	return r.onEvent(ctx, func(id string) (*holdfastv1.CalendarEvent, error) {
		return r.s.onEvent(ctx, r.by, id, func(by work.Caller) any { return calendar.Cancel{By: by} })
	})
}

func (r *agentRequest) respond(ctx context.Context) error {
	var response holdfastv1.EventResponse
	readEnum(r.args, "response", responseWords, &response)
	r.result.Response = wordFor(responseWords, response)
	return r.onEvent(ctx, func(id string) (*holdfastv1.CalendarEvent, error) {
		return r.s.onEvent(ctx, r.by, id, func(by work.Caller) any { return calendar.Respond{By: by, Response: response} })
	})
}

// bound reads one end of a range. A day counts from its start, or with daysOn, from that of a later one.
func (r *agentRequest) bound(name string, daysOn int, otherwise time.Time) time.Time {
	typed := r.args.text(name)
	if typed == "" {
		return otherwise
	}
	moment, err := recurrence.Read(name, typed, r.args.text("timezone"))
	if r.args.fail(err); err == nil && moment.Day {
		moment = moment.At(moment.Wall.AddDate(0, 0, daysOn))
	}
	return moment.Instant
}

func (r *agentRequest) listEvents(ctx context.Context) error {
	from := r.bound("start", 0, time.Now())
	to := r.bound("end", 1, from.AddDate(0, 0, eventsListedDays))
	scope, query := r.scope()
	if query.FromMs, query.ToMs = from.UnixMilli(), to.UnixMilli(); scope == "person" {
		query.ParticipantID = r.by.UserId
	}
	if err := cmp.Or(r.args.err, checkRange(from, to)); err != nil {
		return err
	}
	list, err := events.list(ctx, r.s, r.by, query)
	if err != nil {
		return err
	}
	list = slices.DeleteFunc(list, func(h heldEvent) bool { return h.state.Cancelled || !r.reachesEvent(h) })
	found, more := firstOccurrences(list, from, to, occurrenceMark{}, eventsListedMax)
	r.result.Events, r.result.Truncated, r.result.Start, r.result.End = []wire.Event{}, more, wire.Time(query.FromMs), wire.Time(query.ToMs)
	for _, o := range found {
		shown, err := r.s.showEvent(ctx, *o.event)
		r.args.fail(err)
		one := r.wireEvent(ctx, shown)
		one.Start, one.End, one.StartLocal, one.EndLocal = wire.Time(o.Start.UnixMilli()), wire.Time(o.End.UnixMilli()), o.StartLocal, o.EndLocal
		one.Cancelled = calendar.IsCancelled(o.event.state, o.Start)
		r.result.Events = append(r.result.Events, *one)
	}
	return r.args.err
}

func (r *agentRequest) wireEvent(ctx context.Context, e *holdfastv1.CalendarEvent) *wire.Event {
	d := e.Details
	first := calendar.TimesOf(d).Occurrence(0)
	shown := &wire.Event{
		ID: e.Id, Title: d.Title, AllDay: d.AllDay, Timezone: d.TimeZone, Repeats: orNil(e.Repeats), Location: d.Location, MeetingLink: d.MeetingLink,
		StartLocal: first.StartLocal, EndLocal: first.EndLocal, Start: wire.Time(first.Start.UnixMilli()), End: wire.Time(first.End.UnixMilli()),
		Cancelled: e.Cancelled, ChannelID: e.ConversationId, ProjectID: e.ProjectId,
	}
	for _, id := range append([]string{e.OrganizerId}, d.UserIds[:min(len(d.UserIds), attendeesMax)]...) {
		shown.People = append(shown.People, wire.Named{Name: r.name(ctx, id), Response: wordFor(responseWords, e.Responses[id])})
	}
	for _, id := range d.AgentIds {
		shown.Agents = append(shown.Agents, r.name(ctx, id))
	}
	return shown
}
