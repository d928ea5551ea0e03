package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/input"
)

const day = 24 * time.Hour

var (
	amountPattern = regexp.MustCompile(`^(\d{1,6}) ?([a-z]*)$`)
	// A time of day, with perhaps a day before it and an offset after it.
	clockPattern   = regexp.MustCompile(`^(?:(.*?)(?:t| at | ))?(\d{1,2}(?::\d\d){1,2}(?:\.\d+)?(?: ?[ap]m)?|\d{1,2} ?[ap]m) ?(z|utc|[+-]\d\d:?\d\d)?$`)
	yearFirst      = regexp.MustCompile(`^(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[日일.]?$`)
	yearLast       = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4})$`)
	withoutCentury = regexp.MustCompile(`^\d\d?[-/.]\d\d?(?:[-/.]\d\d?)?\.?$`)
	// What people put around the parts of "Sept. 2nd, 2027".
	dateTrimmings = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b|(sep)t\b|[.,-]|\bof\b`)

	errNoMoment = errors.New(`write it like 2027-03-14, "14 Mar 9:30", yesterday, monday or "3 days ago"`)
)

// parseMoment reads a time as people write it, in now's zone unless it has an offset. A day means its
// start. What could mean two times is refused.
func parseMoment(typed string, now time.Time) (time.Time, error) {
	at, err := readMoment(input.Fold(typed), now)
	if err != nil {
		return at, fmt.Errorf("cannot use %q as a time: %w", typed, err)
	}
	return at, nil
}

func readMoment(text string, now time.Time) (time.Time, error) {
	switch text {
	case "":
		return now, errNoMoment
	case "now":
		return now, nil
	}
	if count, unit, ok := parseAmount(strings.TrimSuffix(text, " ago")); ok {
		if at, err := ago(count, unit, now); !errors.Is(err, errNoMoment) {
			return at, err
		}
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		date, err := readDay(text, now)
		// Where the clocks change at midnight, the day starts with the first of two, or at the end of the gap.
		readings, afterGap := inZone(date, now.Location())
		return append(readings, afterGap)[0], err
	}
	date, err := readDay(strings.TrimSuffix(parts[1], ","), now)
	if err != nil {
		return date, err
	}
	clock, ok := parseAny(strings.ReplaceAll(parts[2], " ", ""), "15:04", "15:04:05", "3pm", "3:04pm", "3:04:05pm")
	if !ok {
		return date, errors.New("there is no such time of day")
	}
	wall := date.Add(clock.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)))
	if parts[3] != "" {
		zoned, ok := parseAny(strings.NewReplacer("z", "+0000", "utc", "+0000", ":", "").Replace(parts[3]), "-0700")
		if !ok {
			return date, errors.New("there is no such offset from UTC")
		}
		_, offset := zoned.Zone()
		return wall.Add(-time.Duration(offset) * time.Second), nil
	}
	switch readings, _ := inZone(wall, now.Location()); len(readings) {
	case 0:
		return date, errors.New("the clocks were put forward over it")
	case 1:
		return readings[0], nil
	default:
		return date, fmt.Errorf("it occurs twice, since the clocks are put back; add %s for the first or %s for the second",
			readings[0].Format("-07:00"), readings[1].Format("-07:00"))
	}
}

// parseAmount reads "3 days" or "3d". The unit has no plural ending.
func parseAmount(text string) (count int, unit string, ok bool) {
	parts := amountPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, "", false
	}
	if unit = parts[2]; len(unit) > 2 {
		unit = strings.TrimSuffix(unit, "s")
	}
	return number(parts[1]), unit, true
}

// number reads digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func ago(count int, unit string, now time.Time) (time.Time, error) {
	months := count
	switch unit {
	case "m":
		return now, fmt.Errorf("m could be minutes or months; write %dmin or %[1]dmo", count)
	case "s", "sec", "second":
		return now.Add(-time.Duration(count) * time.Second), nil
	case "min", "minute":
		return now.Add(-time.Duration(count) * time.Minute), nil
	case "h", "hr", "hour":
		return now.Add(-time.Duration(count) * time.Hour), nil
	case "d", "day":
		return now.AddDate(0, 0, -count), nil
	case "w", "week":
		return now.AddDate(0, 0, -7*count), nil
	case "y", "year":
		months *= 12
	case "mo", "month":
	default:
		return now, errNoMoment
	}
	at := now.AddDate(0, -months, 0)
	if at.Day() != now.Day() { // That month is shorter, so it is its last day.
		at = at.AddDate(0, 0, -at.Day())
	}
	return at, nil
}

// readDay gives a day as its midnight in UTC. A day without a year, like a weekday, is the last such day.
func readDay(text string, now time.Time) (time.Time, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	switch text {
	case "", "today":
		return today, nil
	case "yesterday":
		return today.Add(-day), nil
	case "tomorrow":
		return today.Add(day), nil
	}
	weekday, saidLast := strings.CutPrefix(text, "last ")
	for back := 1; back <= 7; back++ {
		date := today.AddDate(0, 0, -back)
		if name := strings.ToLower(date.Weekday().String()); len(weekday) < 3 || !strings.HasPrefix(name, weekday) {
			continue
		} else if back == 7 && !saidLast {
			return date, fmt.Errorf("it could be today or a week ago; write today or \"last %s\"", name)
		}
		return date, nil
	}
	if parts := yearFirst.FindStringSubmatch(text); parts != nil {
		return calendarDay(number(parts[1]), number(parts[2]), number(parts[3]))
	}
	if parts := yearLast.FindStringSubmatch(text); parts != nil {
		first, second, year := number(parts[1]), number(parts[3]), number(parts[4])
		dayFirst, dayFirstErr := calendarDay(year, second, first)
		monthFirst, monthFirstErr := calendarDay(year, first, second)
		switch {
		case parts[2] == "." || first == second || monthFirstErr != nil: // With dots, the day is always first.
			return dayFirst, dayFirstErr
		case dayFirstErr != nil:
			return monthFirst, nil
		}
		return today, fmt.Errorf("it could be %s or %s; write %s or %s", dayFirst.Format("2 January"), monthFirst.Format("2 January"),
			dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
	}
	if withoutCentury.MatchString(text) {
		return today, errors.New("its numbers could be in more than one order; write the year first and in full, like 2027-03-14")
	}
	return readWordedDay(strings.Join(strings.Fields(dateTrimmings.ReplaceAllString(text, "$1$2 ")), " "), today)
}

func readWordedDay(text string, today time.Time) (time.Time, error) {
	layouts := []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Jan 2006", "January 2006"}
	if date, ok := parseAny(text, append(layouts, "2006 01", "2006")...); ok {
		return date, nil
	}
	for year := today.Year(); year >= today.Year()-8; year-- { // Far enough for a 29 February.
		if date, ok := parseAny(fmt.Sprint(text, " ", year), layouts...); ok && !date.After(today) {
			return date, nil
		}
	}
	return today, errNoMoment
}

func calendarDay(year, month, dayOfMonth int) (time.Time, error) {
	date := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != dayOfMonth {
		return date, errors.New("there is no such day")
	}
	return date, nil
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// inZone gives the times, earliest first, at which the zone's clocks show wall. If they skip it, there
// are none, and afterGap is when they would have shown it.
func inZone(wall time.Time, zone *time.Location) (readings []time.Time, afterGap time.Time) {
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		_, offset := near.In(zone).Zone()
		at := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := at.Zone(); actual == offset && !slices.ContainsFunc(readings, at.Equal) {
			readings = append(readings, at)
		}
		if afterGap.IsZero() {
			afterGap = at
		}
	}
	return readings, afterGap
}
