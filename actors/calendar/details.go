package calendar

import (
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	day = 24 * time.Hour

	peopleMax   = 500
	agentsMax   = 10
	locationMax = 500
	linkMax     = 2000
	lengthMax   = 366 * day
)

// Split checks what someone has set, and gives it in its stored form: the words apart from the rest.
func Split(typed *holdfastv1.EventDetails, organizerID string) (*holdfastv1.EventDetails, *journalv1.Wording, error) {
	title, titleErr := work.Title("the title", typed.GetTitle())
	text, textErr := work.Notes("the description", typed.GetDescription(), work.NotesMax)
	location, locationErr := work.Line("the location", typed.GetLocation(), locationMax)
	link, linkErr := checkLink(typed.GetMeetingLink())
	reminders, remindersErr := work.Reminders(typed.GetReminderMinutes())
	times, timesErr := readTimes(typed)
	if err := cmp.Or(titleErr, textErr, locationErr, linkErr, remindersErr, timesErr); err != nil {
		return nil, nil, err
	}
	d := &holdfastv1.EventDetails{
		AllDay: typed.AllDay, TimeZone: times.zone.String(), Repeat: times.Repeat, ReminderMinutes: reminders,
		UserIds:  slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(typed.UserIds))), func(id string) bool { return id == organizerID }),
		AgentIds: slices.Compact(slices.Sorted(slices.Values(typed.AgentIds))),
	}
	d.Start, d.End = times.spell(times.start)
	switch {
	case len(d.UserIds) > peopleMax:
		return nil, nil, refusal.New(refusal.ErrInvalid, "%d people are invited; the most is %d", len(d.UserIds), peopleMax)
	case len(d.AgentIds) > agentsMax:
		return nil, nil, refusal.New(refusal.ErrInvalid, "%d agents are invited; the most is %d", len(d.AgentIds), agentsMax)
	}
	return d, &journalv1.Wording{Title: title, Text: text, Location: location, MeetingLink: link}, nil
}

// Join undoes [Split].
func Join(e *journalv1.CalendarEvent, wording *journalv1.Wording) *holdfastv1.EventDetails {
	d := proto.CloneOf(e.Plan.Details)
	d.Title, d.Description, d.Location, d.MeetingLink = wording.GetTitle(), wording.GetText(), wording.GetLocation(), wording.GetMeetingLink()
	return d
}

func checkLink(link string) (string, error) {
	link, err := work.Line("the meeting link", link, linkMax)
	if link == "" || err != nil {
		return "", err
	}
	if parsed, err := url.Parse(link); err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || strings.Contains(link, " ") {
		return "", refusal.New(refusal.ErrInvalid, "the meeting link must be a URL that begins with https:// or http://")
	}
	return link, nil
}

// Times is when an event takes place.
type Times struct {
	recurrence.Rule
	zone   *time.Location
	allDay bool
	start  time.Time     // On the wall.
	length time.Duration // On the wall too, so that a day's event ends at midnight however long the day is.
}

func readTimes(d *holdfastv1.EventDetails) (Times, error) {
	if strings.TrimSpace(d.GetStart()) == "" || strings.TrimSpace(d.GetTimeZone()) == "" {
		return Times{}, refusal.New(refusal.ErrInvalid, "an event needs a start and a time zone")
	}
	start, startErr := recurrence.Read("the start", d.Start, d.TimeZone)
	end, endErr := recurrence.Read("the end", cmp.Or(strings.TrimSpace(d.End), d.Start), d.TimeZone)
	if err := cmp.Or(startErr, endErr); err != nil {
		return Times{}, err
	}
	t := Times{zone: start.Zone, allDay: d.AllDay, start: start.Wall.Truncate(time.Minute)}
	if t.length = end.Wall.Truncate(time.Minute).Sub(t.start); d.AllDay {
		t.length += day
	} else if strings.TrimSpace(d.End) == "" {
		t.length = time.Hour
	}
	switch {
	case start.Day != d.AllDay || end.Day != d.AllDay:
		return t, refusal.New(refusal.ErrInvalid, "an all-day event starts and ends on days, and any other at times of day")
	case t.length <= 0:
		return t, refusal.New(refusal.ErrInvalid, "the end must be after the start")
	case t.length > lengthMax:
		return t, refusal.New(refusal.ErrInvalid, "an event lasts at most 366 days")
	}
	var err error
	t.Rule, err = recurrence.New(start.At(t.start), d.Repeat)
	return t, err
}

// TimesOf gives a stored event's times.
func TimesOf(d *holdfastv1.EventDetails) Times {
	t, _ := readTimes(d) // They were checked before they were stored.
	return t
}

func (t Times) spell(wall time.Time) (start, end string) {
	if t.allDay {
		return wall.Format(time.DateOnly), wall.Add(t.length - day).Format(time.DateOnly)
	}
	return wall.Format(recurrence.LocalLayout), wall.Add(t.length).Format(recurrence.LocalLayout)
}

// Occurrence is one time that an event takes place.
type Occurrence struct {
	Start, End           time.Time
	StartLocal, EndLocal string
}

// Occurrence gives the one with a number, which must exist.
func (t Times) Occurrence(number int) Occurrence {
	o := Occurrence{Start: t.At(number)}
	wall := t.WallAt(number)
	if !t.allDay {
		wall = recurrence.Wall(o.Start, t.zone) // A start that daylight saving moves takes its end along.
	}
	o.End = recurrence.Resolve(wall.Add(t.length), t.zone)
	o.StartLocal, o.EndLocal = t.spell(wall)
	return o
}

// Between gives the occurrences that overlap a range and start no earlier than a time, earliest first.
func (t Times) Between(from, to, startingFrom time.Time) iter.Seq[Occurrence] {
	return func(yield func(Occurrence) bool) {
		number := max(t.From(from.Add(-t.length-day)), t.From(startingFrom))
		for at := t.At(number); !at.IsZero() && at.Before(to); at = t.At(number) {
			if o := t.Occurrence(number); o.End.After(from) && !yield(o) {
				return
			}
			number = t.Through(at)
		}
	}
}

// Span gives a range outside which it has no occurrence.
func (t Times) Span() (from, to time.Time) { return t.At(0), t.Last().Add(t.length + day) }

func sameTimes(a, b *holdfastv1.EventDetails) bool {
	return sameStarts(a, b) && a.End == b.End
}

func sameStarts(a, b *holdfastv1.EventDetails) bool {
	return a.Start == b.Start && a.TimeZone == b.TimeZone && proto.Equal(a.Repeat, b.Repeat)
}

// EndFor gives the end that keeps an event's length when its start moves, or nothing if that start has another form.
func EndFor(d *holdfastv1.EventDetails, start string) (end string) {
	if moved, err := recurrence.Read("", start, d.TimeZone); err == nil && moved.Day == d.AllDay {
		_, end = TimesOf(d).spell(moved.Wall)
	}
	return end
}
