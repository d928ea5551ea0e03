// Package ical writes events as iCalendar (RFC 5545), so that other calendars show the same occurrences.
package ical

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	ics "github.com/arran4/golang-ical"

	"github.com/holdfast-chat/holdfast/actors/calendar"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	dayLayout   = "20060102"
	localLayout = "20060102T150405"
	// yearsAhead is how far a zone's changes are spelt out, for readers that do not know it by name.
	yearsAhead = 10
)

var statuses = map[holdfastv1.EventResponse]ics.ParticipationStatus{
	holdfastv1.EventResponse_EVENT_RESPONSE_UNSPECIFIED: ics.ParticipationStatusNeedsAction,
	holdfastv1.EventResponse_EVENT_RESPONSE_GOING:       ics.ParticipationStatusAccepted,
	holdfastv1.EventResponse_EVENT_RESPONSE_MAYBE:       ics.ParticipationStatusTentative,
	holdfastv1.EventResponse_EVENT_RESPONSE_NO:          ics.ParticipationStatusDeclined,
}

// File is a calendar that is being written.
type File struct {
	name   string
	now    time.Time
	nameOf func(userID string) string
	events []*ics.VEvent
	zones  map[string]span
}

type span struct{ from, to time.Time }

// New starts a calendar.
func New(name string, now time.Time, nameOf func(userID string) string) *File {
	return &File{name: name, now: now, nameOf: nameOf, zones: map[string]span{}}
}

// Add adds an event with all its occurrences.
func (f *File) Add(e *journalv1.CalendarEvent, wording *journalv1.Wording) {
	d, v := e.Plan.Details, ics.NewEvent(e.Work.Id+"@holdfast")
	f.events = append(f.events, v)
	v.SetDtStampTime(f.now)
	v.SetSequence(int(e.Work.Revision))
	v.SetSummary(wording.Title)
	if wording.Text != "" {
		v.SetDescription(strings.Map(printable, wording.Text))
	}
	if wording.Location != "" {
		v.SetLocation(wording.Location)
	}
	if wording.MeetingLink != "" {
		v.SetURL(wording.MeetingLink)
	}
	if e.Cancelled {
		v.SetStatus(ics.ObjectStatusCancelled)
	}
	f.addTimes(v, e)
	// Members do not see each other's e-mail addresses, so people are named by id.
	v.SetProperty(ics.ComponentPropertyOrganizer, "urn:holdfast:"+e.Work.CreatorId, f.called(e.Work.CreatorId))
	for _, id := range d.UserIds {
		v.AddProperty(ics.ComponentPropertyAttendee, "urn:holdfast:"+id, f.called(id), statuses[e.Responses[id]])
	}
	for _, minutes := range d.ReminderMinutes {
		alarm := v.AddAlarm()
		alarm.SetAction(ics.ActionDisplay)
		alarm.SetDescription(wording.Title)
		alarm.SetTrigger(fmt.Sprintf("-PT%dM", minutes))
	}
}

// printable drops the control characters that the format forbids.
func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

// The library would put a backslash before these in a parameter, where the format knows no such escape.
var plainName = strings.NewReplacer(",", "", ";", "", ":", "", `"`, "", `\`, "", "'", "’")

func (f *File) called(userID string) ics.PropertyParameter {
	return ics.WithCN(plainName.Replace(f.nameOf(userID)))
}

func (f *File) addTimes(v *ics.VEvent, e *journalv1.CalendarEvent) {
	d := e.Plan.Details
	times := calendar.TimesOf(d)
	zone, _ := recurrence.Zone(d.TimeZone) // It was checked before it was stored.
	layout, form := localLayout, ics.WithTZID(d.TimeZone)
	if d.AllDay {
		layout, form = dayLayout, ics.WithValue(string(ics.ValueDataTypeDate))
	} else {
		f.cover(d.TimeZone, times.At(0))
	}
	v.SetProperty(ics.ComponentPropertyDtStart, times.WallAt(0).Format(layout), form)
	v.SetProperty(ics.ComponentPropertyDtEnd, times.Occurrence(0).End.In(zone).Format(layout), form)
	if times.Repeat != nil {
		v.AddRrule(times.RRule(d.AllDay))
	}
	for _, ms := range e.CancelledMs {
		v.AddProperty(ics.ComponentPropertyExdate, times.WallAt(times.From(time.UnixMilli(ms))).Format(layout), form)
	}
}

func (f *File) cover(zoneName string, start time.Time) {
	covered, ok := f.zones[zoneName]
	if !ok {
		covered = span{f.now, f.now}
	}
	if start.Before(covered.from) {
		covered.from = start
	} else if start.After(covered.to) {
		covered.to = start
	}
	f.zones[zoneName] = covered
}

// String gives the file.
func (f *File) String() string {
	file := ics.NewCalendarFor("Holdfast")
	file.SetXWRCalName(f.name)
	for _, name := range slices.Sorted(maps.Keys(f.zones)) {
		describeZone(file.AddTimezone(name), name, f.zones[name])
	}
	for _, v := range f.events {
		file.AddVEvent(v)
	}
	return file.Serialize(ics.WithNewLineWindows)
}

func describeZone(v *ics.VTimezone, name string, covered span) {
	zone, _ := recurrence.Zone(name)
	end := covered.to.AddDate(yearsAhead, 0, 0)
	for at := covered.from.AddDate(0, 0, -1).In(zone); at.Before(end); at = nextChange(at, end) {
		before := at.Add(-time.Second)
		_, offset := before.Zone()
		var observance ics.ComponentBase
		observance.SetProperty(ics.ComponentPropertyDtStart, at.In(time.FixedZone("", offset)).Format(localLayout))
		observance.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetfrom), before.Format("-0700"))
		observance.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetto), at.Format("-0700"))
		if at.IsDST() {
			v.Components = append(v.Components, &ics.Daylight{ComponentBase: observance})
		} else {
			v.Components = append(v.Components, &ics.Standard{ComponentBase: observance})
		}
	}
}

// nextChange gives when a zone's offset next changes, or else the end.
func nextChange(at, end time.Time) time.Time {
	_, was := at.Zone()
	for at.Before(end) {
		_, next := at.ZoneBounds()
		switch _, offset := next.Zone(); {
		case next.IsZero():
			return end
		case !next.After(at): // Past its table, Go ends a period with each year, and a leap year's a day early.
			at = at.AddDate(0, 0, 1)
		case offset != was:
			return next
		default:
			at = next
		}
	}
	return end
}
