// Package recurrence gives the times of schedules, events and tasks: once, at a fixed step, or on local
// clock time. Any occurrence is computed from its number, so an old rule costs no more than a new one.
package recurrence

import (
	"slices"
	"sort"
	"time"

	"github.com/holdfast-chat/holdfast/actors/refusal"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Short names for the frequencies.
const (
	Daily   = holdfastv1.Frequency_FREQUENCY_DAILY
	Weekly  = holdfastv1.Frequency_FREQUENCY_WEEKLY
	Monthly = holdfastv1.Frequency_FREQUENCY_MONTHLY
)

const (
	everyMax = 99
	countMax = 1000
)

// Rule is a list of times, numbered from 0. The zero rule has none.
type Rule struct {
	start Moment
	step  time.Duration
	// Repeat is in the one form in which it is stored, or nil.
	Repeat   *holdfastv1.Repeat
	weekdays []holdfastv1.Weekday
	until    time.Time // The end of the last day, on the wall.
}

// Fixed gives the times first + k × step, or only the first for a step of 0.
func Fixed(first time.Time, step time.Duration) Rule {
	return Rule{start: Moment{Instant: first}, step: step}
}

// New gives the times of something that repeats on its start's clock time or, without a repeat, happens once.
func New(start Moment, repeat *holdfastv1.Repeat) (Rule, error) {
	if repeat.GetFrequency() == 0 && repeat.GetEvery() == 0 && len(repeat.GetWeekdays()) == 0 && repeat.GetUntil() == "" && repeat.GetCount() == 0 {
		return Rule{start: start}, nil
	}
	if err := check(start, repeat); err != nil {
		return Rule{}, err
	}
	r := Rule{start: start, weekdays: slices.Compact(slices.Sorted(slices.Values(repeat.Weekdays))), until: time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC)}
	r.Repeat = &holdfastv1.Repeat{Frequency: repeat.Frequency, Every: max(repeat.Every, 1), Weekdays: r.weekdays, Count: repeat.Count}
	if len(r.weekdays) == 0 {
		r.weekdays = []holdfastv1.Weekday{weekdayOf(start.Wall)}
	}
	if repeat.Until != "" {
		last, err := Read("the repeat's last day", repeat.Until, start.ZoneName())
		if err != nil || !last.Day {
			return Rule{}, refusal.New(refusal.ErrInvalid, "the repeat's last day must be of the form 2030-03-31, and before the year %d", lastYear+1)
		}
		r.Repeat.Until, r.until = last.String(), last.Wall.Add(day)
	}
	if r.At(0).IsZero() {
		return Rule{}, refusal.New(refusal.ErrInvalid, "the repeat ends before its first time")
	}
	return r, nil
}

func check(start Moment, repeat *holdfastv1.Repeat) error {
	unknown := func(d holdfastv1.Weekday) bool {
		return d < holdfastv1.Weekday_WEEKDAY_MONDAY || d > holdfastv1.Weekday_WEEKDAY_SUNDAY
	}
	switch {
	case start.Zone == nil:
		return refusal.New(refusal.ErrInvalid, "a repeat follows a local clock, so it needs a time zone")
	case repeat.Frequency < Daily || repeat.Frequency > Monthly:
		return refusal.New(refusal.ErrInvalid, "a repeat is daily, weekly or monthly")
	case repeat.Every < 0 || repeat.Every > everyMax:
		return refusal.New(refusal.ErrInvalid, "the repeat's every must be from 1 to %d", everyMax)
	case len(repeat.Weekdays) > 0 && repeat.Frequency != Weekly:
		return refusal.New(refusal.ErrInvalid, "only a weekly repeat has weekdays")
	case slices.ContainsFunc(repeat.Weekdays, unknown):
		return refusal.New(refusal.ErrInvalid, "the repeat's weekdays must be from Monday to Sunday")
	case repeat.Count < 0 || repeat.Count > countMax:
		return refusal.New(refusal.ErrInvalid, "the repeat's count must be from 1 to %d", countMax)
	case repeat.Count != 0 && repeat.Until != "":
		return refusal.New(refusal.ErrInvalid, "a repeat ends either on a day or after a count")
	}
	return nil
}

func weekdayOf(wall time.Time) holdfastv1.Weekday {
	return holdfastv1.Weekday((wall.Weekday()+6)%7 + 1)
}

// WallAt gives what the clocks are meant to show at an occurrence, or the zero time if there is no such one.
func (r Rule) WallAt(number int) time.Time {
	start := r.start.Wall
	switch {
	case r.Repeat == nil && number == 0:
		return start
	case r.Repeat == nil, r.Repeat.Count != 0 && number >= int(r.Repeat.Count):
		return time.Time{}
	}
	var wall time.Time
	switch every := int(r.Repeat.Every); r.Repeat.Frequency {
	case Weekly:
		passed, _ := slices.BinarySearch(r.weekdays, weekdayOf(start))
		week, within := (passed+number)/len(r.weekdays), (passed+number)%len(r.weekdays)
		wall = start.AddDate(0, 0, 7*every*week+int(r.weekdays[within]-weekdayOf(start)))
	case Monthly:
		first := start.AddDate(0, every*number, 1-start.Day())
		wall = first.AddDate(0, 0, min(start.Day(), first.AddDate(0, 1, -1).Day())-1)
	default:
		wall = start.AddDate(0, 0, every*number)
	}
	if !wall.Before(r.until) {
		return time.Time{}
	}
	return wall
}

// At gives an occurrence, or the zero time if there is no such one.
func (r Rule) At(number int) time.Time {
	if r.Repeat == nil {
		if number > 0 && r.step == 0 {
			return time.Time{}
		}
		return r.start.Instant.Add(time.Duration(number) * r.step)
	}
	switch wall := r.WallAt(number); {
	case wall.IsZero():
		return wall
	case wall.Equal(r.start.Wall):
		return r.start.Instant // It may be the second of a repeated hour.
	default:
		return Resolve(wall, r.start.Zone)
	}
}

// Through counts the occurrences up to and including a time. That is also the number of the first one after it.
func (r Rule) Through(t time.Time) int {
	later := func(number int) bool { at := r.At(number); return at.IsZero() || at.After(t) }
	bound := 1
	for !later(bound) {
		bound *= 2
	}
	return sort.Search(bound, later)
}

// From gives the number of the first occurrence at or after a time.
func (r Rule) From(t time.Time) int { return r.Through(t.Add(-time.Nanosecond)) }

// After gives the first occurrence strictly after a time, or the zero time.
func (r Rule) After(t time.Time) time.Time { return r.At(r.Through(t)) }

// Next gives up to limit occurrences at or after a time.
func (r Rule) Next(from time.Time, limit int) (times []time.Time) {
	for at := r.At(r.From(from)); !at.IsZero() && len(times) < limit; at = r.After(at) {
		times = append(times, at)
	}
	return times
}

// Last gives the final occurrence of a rule that has no fixed step.
func (r Rule) Last() time.Time {
	return r.At(max(r.Through(time.Date(lastYear+2, 1, 1, 0, 0, 0, 0, time.UTC))-1, 0))
}
