package recurrence

import (
	"fmt"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// shortestMonth is how many days every month has.
const shortestMonth = 28

func weekdayName(d holdfastv1.Weekday) string { return time.Weekday(d % 7).String() }

// Weekday takes an English name, or its first two letters or more.
func Weekday(name string) (holdfastv1.Weekday, error) {
	typed := input.Fold(strings.TrimSpace(name))
	for d := holdfastv1.Weekday_WEEKDAY_MONDAY; d <= holdfastv1.Weekday_WEEKDAY_SUNDAY; d++ {
		if len(typed) >= 2 && strings.HasPrefix(strings.ToLower(weekdayName(d))+"s", typed) {
			return d, nil
		}
	}
	return 0, refusal.New(refusal.ErrInvalid, "%q is no day of the week", input.Cut(name, quotedMax))
}

// Describe gives a repeat in words, or nothing for none.
func Describe(repeat *holdfastv1.Repeat) string {
	if repeat == nil {
		return ""
	}
	unit := map[holdfastv1.Frequency]string{Daily: "day", Weekly: "week", Monthly: "month"}[repeat.Frequency]
	words := "every " + unit
	if repeat.Every > 1 {
		words = fmt.Sprintf("every %d %ss", repeat.Every, unit)
	}
	for i, d := range repeat.Weekdays {
		switch i {
		case 0:
			words += " on "
		case len(repeat.Weekdays) - 1:
			words += " and "
		default:
			words += ", "
		}
		words += weekdayName(d)
	}
	switch {
	case repeat.Until != "":
		words += " until " + repeat.Until
	case repeat.Count == 1:
		words += ", once"
	case repeat.Count > 1:
		words += fmt.Sprintf(", %d times", repeat.Count)
	}
	return words
}

// RRule gives the repeat as iCalendar writes it, for a start at the first occurrence.
func (r Rule) RRule(allDay bool) string {
	rule := fmt.Sprintf("FREQ=%s;INTERVAL=%d", strings.TrimPrefix(r.Repeat.Frequency.String(), "FREQUENCY_"), r.Repeat.Every)
	if r.Repeat.Frequency == Weekly {
		var days []string
		for _, d := range r.weekdays {
			days = append(days, strings.ToUpper(weekdayName(d)[:2]))
		}
		rule += ";WKST=MO;BYDAY=" + strings.Join(days, ",")
	}
	// Left to itself, iCalendar passes over a month that is too short.
	if r.Repeat.Frequency == Monthly && r.start.Wall.Day() > shortestMonth {
		days := []string{"28", "29", "30", "31"}[:r.start.Wall.Day()-shortestMonth+1]
		rule += ";BYMONTHDAY=" + strings.Join(days, ",") + ";BYSETPOS=-1"
	}
	switch {
	case r.Repeat.Count != 0:
		rule += fmt.Sprintf(";COUNT=%d", r.Repeat.Count)
	case r.Repeat.Until != "" && allDay:
		rule += ";UNTIL=" + r.until.Add(-day).Format("20060102")
	case r.Repeat.Until != "":
		rule += ";UNTIL=" + r.Last().UTC().Format("20060102T150405Z")
	}
	return rule
}

// Say gives an instant for an agent or a person to read, on a zone's clock or else in UTC.
func Say(instant time.Time, zoneName string) string {
	zone, _ := Zone(zoneName) // It was checked before it was stored.
	if zone == nil {
		zone = time.UTC
	}
	return instant.In(zone).Format("Monday 2006-01-02 15:04 -07:00") + " (" + zone.String() + ")"
}
