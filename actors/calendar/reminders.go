package calendar

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// lateMax is how long after its start an occurrence still gets a reminder.
	lateMax = 15 * time.Minute
	// occurrencesAtOnce keeps an outage from ending in a burst. The nearest are reminded of.
	occurrencesAtOnce = 3
)

// Tick sends the reminders that are due.
type Tick struct{ work.Scene }

// Deadline gives when it next needs a tick.
func Deadline(e *journalv1.CalendarEvent) time.Time {
	return work.Earlier(work.Deadline(e.Work), nextReminder(e))
}

func nextReminder(e *journalv1.CalendarEvent) (next time.Time) {
	if !work.Exists(e.Work) || e.Cancelled {
		return next
	}
	times, through := TimesOf(e.Plan.Details), work.Time(e.RemindedThroughMs)
	for _, minutes := range e.Plan.Details.ReminderMinutes {
		if start := times.After(work.Before(through, -minutes)); !start.IsZero() {
			next = work.Earlier(next, work.Before(start, minutes))
		}
	}
	return next
}

func remind(o *work.Outcome, e *journalv1.CalendarEvent, t Tick, now time.Time) {
	if !work.Exists(e.Work) || e.Cancelled || len(e.Plan.Details.ReminderMinutes) == 0 {
		return
	}
	times, reminders := TimesOf(e.Plan.Details), e.Plan.Details.ReminderMinutes
	// Whoever sets an event shortly before its start means its reminder for now.
	imminent := times.At(times.From(work.Time(e.Plan.TimedMs)))
	sent := 0
	for start := times.At(times.From(now.Add(-lateMax))); !start.IsZero() && sent < occurrencesAtOnce; start = times.After(start) {
		closest := slices.IndexFunc(reminders, func(minutes int32) bool { return !work.Before(start, minutes).After(now) })
		if closest < 0 {
			break
		}
		minutes := reminders[closest]
		fresh := work.Before(start, minutes).UnixMilli() > e.RemindedThroughMs || start.Equal(imminent)
		if fresh && !IsCancelled(e, start) && !work.Reminded(e.Work, start, minutes) {
			send(o, e, t, start, minutes)
			sent++
		}
	}
	if next := nextReminder(e); !next.IsZero() && !next.After(now) {
		o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_RemindersPassed{RemindersPassed: &journalv1.RemindersPassed{}}})
	}
}

func send(o *work.Outcome, e *journalv1.CalendarEvent, t Tick, start time.Time, minutes int32) {
	if o.Remind(start, minutes); t.Organization.Settings.GetArchived() {
		return
	}
	tell(o, e, work.Caller{Scene: t.Scene}, holdfastv1.NotificationKind_NOTIFICATION_KIND_EVENT_REMINDER, start, attending(e))
	for _, id := range e.Plan.Details.AgentIds {
		o.Post(e.Work, &journalv1.Errand{
			Kind: journalv1.ErrandKind_ERRAND_KIND_EVENT_REMINDER, SenderId: e.Plan.InviterIds[id], RecipientId: id,
			AboutMs: start.UnixMilli(), ExpiresMs: start.Add(lateMax).UnixMilli(),
			ClientMessageId: fmt.Sprintf("event-%s-r%d-%d-%s", e.Work.Id, start.UnixMilli(), minutes, id),
		})
	}
}

// Wanted reports whether an errand still fits the event as it now is.
func Wanted(e *journalv1.CalendarEvent, errand *journalv1.Errand) bool {
	times, start := TimesOf(e.Plan.Details), work.Time(errand.AboutMs)
	return e.Plan.InviterIds[errand.RecipientId] != "" && !IsCancelled(e, start) && (start.IsZero() || times.At(times.From(start)).Equal(start))
}

// Invitation gives the message that tells an agent of an event.
func Invitation(e *journalv1.CalendarEvent, wording *journalv1.Wording) string {
	d := e.Plan.Details
	first := TimesOf(d).Occurrence(0)
	lines := []string{"Starts: " + recurrence.Say(first.Start, d.TimeZone), "Ends: " + recurrence.Say(first.End, d.TimeZone)}
	if d.AllDay {
		lines = []string{fmt.Sprintf("All day: %s to %s (%s)", first.StartLocal, first.EndLocal, d.TimeZone)}
	}
	for _, field := range [][2]string{{"Repeats", recurrence.Describe(d.Repeat)}, {"Location", wording.Location}, {"Link", wording.MeetingLink}} {
		if field[1] != "" {
			lines = append(lines, field[0]+": "+field[1])
		}
	}
	return fmt.Sprintf("You are invited to the event %s.\n\n%s\n\n- %s", e.Work.Id, work.Quote(wording.Title, wording.Text), strings.Join(lines, "\n- "))
}

// Reminder gives the message that reminds an agent. It holds nothing that anyone wrote.
func Reminder(e *journalv1.CalendarEvent, start, now time.Time) string {
	when := "starts now"
	if left := start.Sub(now).Round(time.Minute); left > 0 {
		when = "starts in " + span(left)
	} else if left < 0 {
		when = "started " + span(-left) + " ago"
	}
	return fmt.Sprintf("Reminder: the event %s %s, on %s.", e.Work.Id, when, recurrence.Say(start, e.Plan.Details.TimeZone))
}

func span(d time.Duration) string {
	var parts []string
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", day}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if n := d / unit.length; n == 1 {
			parts = append(parts, "1 "+unit.name)
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", int64(n), unit.name))
		}
		d %= unit.length
	}
	return strings.Join(parts, " ")
}
