package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var errNoFuture = errors.New(`write it like "in 2 hours", 17:30, "tomorrow 9am", "friday 9:00" or "2030-03-14 9:30"`)

// A future is a time that someone has typed for something to happen.
type future struct {
	at time.Time
	// day is set if they gave no time of day.
	day bool
}

// parseFuture reads a time as [parseMoment] does, except that what leaves the day or the year open means
// the next such time instead of the last.
func parseFuture(typed string, now time.Time) (future, error) {
	f, err := readFuture(input.Fold(typed), now)
	if errors.Is(err, errNoMoment) {
		err = errNoFuture
	}
	if err != nil {
		return f, fmt.Errorf("cannot use %q as a time: %w", typed, err)
	}
	return f, nil
}

func readFuture(text string, now time.Time) (future, error) {
	if count, unit, ok := parseAmount(strings.TrimPrefix(text, "in ")); ok {
		if at, err := ago(-count, unit, now); !errors.Is(err, errNoMoment) {
			if err != nil {
				_, err = ago(count, unit, now) // Its advice repeats the count.
			}
			return future{at: at}, err
		}
	}
	dayText, clock := text, ""
	if parts := clockPattern.FindStringSubmatch(strings.TrimPrefix(text, "at ")); parts != nil {
		dayText, clock = strings.TrimSuffix(parts[1], ","), " "+parts[2]+parts[3]
	} else if text == "" {
		return future{}, errNoFuture
	}
	date, err := nextDay(dayText, now)
	if err != nil {
		return future{}, err
	}
	at, err := readMoment(date.Format(time.DateOnly)+clock, now)
	if err == nil && dayText == "" && !at.After(now) {
		at, err = readMoment(date.Add(day).Format(time.DateOnly)+clock, now)
	}
	return future{at, clock == ""}, err
}

// nextDay is [readDay] looking ahead.
func nextDay(text string, now time.Time) (time.Time, error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	name, saidNext := strings.CutPrefix(strings.TrimPrefix(text, "on "), "next ")
	if weekday, err := recurrence.Weekday(name); err == nil && len(name) >= 3 {
		ahead := (int(weekday)-int(today.Weekday())+6)%7 + 1
		if ahead == 7 && !saidNext {
			return today, fmt.Errorf("it could be today or in a week; write today or \"next %s\"", name)
		}
		return today.AddDate(0, 0, ahead), nil
	}
	date, err := readDay(text, now)
	// Only a day without a year reads differently from a later point of view.
	if later, laterErr := readDay(text, now.AddDate(1, 0, -1)); err == nil && laterErr == nil && date.Before(today) &&
		later.Day() == date.Day() && later.Month() == date.Month() {
		return later, nil
	}
	return date, err
}

// zoneFlag says on which clock typed times are read, and repeats follow.
type zoneFlag struct {
	TimeZone string `placeholder:"ZONE" help:"IANA name of the zone for times and repeats (default: this machine's)."`
}

// zone gives the zone, and its IANA name if that can be found.
func (f zoneFlag) zone() (*time.Location, string, error) {
	if f.TimeZone != "" {
		zone, err := recurrence.Zone(f.TimeZone)
		return cmp.Or(zone, time.UTC), zone.String(), err
	}
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime") // Without it, the name stays unknown.
	}
	if _, after, found := strings.Cut(name, "zoneinfo/"); found {
		name = after
	}
	if zone, _ := recurrence.Zone(strings.TrimPrefix(name, ":")); zone != nil {
		return zone, zone.String(), nil
	}
	if abbreviation, _ := time.Now().Zone(); abbreviation == "UTC" {
		return time.UTC, "UTC", nil
	}
	return time.Local, "", nil
}

var errZoneUnknown = errors.New("this machine does not say which time zone it is in; add --time-zone, such as Europe/Berlin")

// repeatFlags say how something repeats on local clock time.
type repeatFlags struct {
	Repeat string `placeholder:"DAYS" help:"Repeat at that clock time: daily, weekly, monthly, weekdays, or days such as mon,thu."`
	Until  string `placeholder:"DAY" help:"The last day of the repeat."`
	Times  int32  `placeholder:"N" help:"End the repeat after this many times."`
}

func (f repeatFlags) repeat(now time.Time, zoneName string) (*holdfastv1.Repeat, error) {
	repeat := &holdfastv1.Repeat{Frequency: recurrence.Weekly, Count: f.Times}
	switch days := input.Fold(f.Repeat); days {
	case "", "none", "never":
		if f.Until != "" || f.Times != 0 {
			return nil, errors.New("--until and --times need --repeat")
		}
		return nil, nil
	case "daily":
		repeat.Frequency = recurrence.Daily
	case "monthly":
		repeat.Frequency = recurrence.Monthly
	case "weekly":
	default:
		days = strings.NewReplacer("weekdays", "mon tue wed thu fri", "weekends", "sat sun", ",", " ", " and ", " ").Replace(days)
		for name := range strings.FieldsSeq(days) {
			weekday, err := recurrence.Weekday(name)
			if err != nil {
				return nil, fmt.Errorf("--repeat takes daily, weekly, monthly, weekdays, or days such as mon,thu: %w", err)
			}
			repeat.Weekdays = append(repeat.Weekdays, weekday)
		}
	}
	if zoneName == "" {
		return nil, errZoneUnknown
	}
	if f.Until == "" {
		return repeat, nil
	}
	last, err := parseFuture(f.Until, now)
	repeat.Until = last.at.In(now.Location()).Format(time.DateOnly)
	return repeat, err
}

// parseMinutes reads a length of time such as 90min, "2 hours", 1h30m or day.
func parseMinutes(typed string) (int32, error) {
	text := input.Fold(typed)
	if length, err := time.ParseDuration(text); err == nil && length >= 0 && length%time.Minute == 0 {
		return int32(length / time.Minute), nil
	}
	count, unit, ok := parseAmount(text)
	if !ok {
		count, unit, _ = parseAmount("1 " + text)
	}
	const hour = 60
	minutes := map[string]int{"m": 1, "min": 1, "minute": 1, "h": hour, "hr": hour, "hour": hour, "d": 24 * hour, "day": 24 * hour, "w": 168 * hour, "week": 168 * hour}[unit]
	if minutes == 0 {
		return 0, fmt.Errorf(`cannot use %q as a length of time: write it like 30min, "2 hours", 1d or 1w`, typed)
	}
	return int32(min(count*minutes, 1<<30)), nil
}

// sayMinutes gives a length of time in its largest whole unit.
func sayMinutes(minutes int32) string {
	switch {
	case minutes%(24*60) == 0:
		return counted(minutes/(24*60), "day", "days")
	case minutes%60 == 0:
		return counted(minutes/60, "hour", "hours")
	}
	return counted(minutes, "minute", "minutes")
}

// enumWords gives "creator lost access" for RUN_REASON_CREATOR_LOST_ACCESS, and nothing for a value that is not set.
func enumWords(prefix string, value fmt.Stringer) string {
	words := strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(value.String(), prefix), "_", " "))
	return strings.TrimPrefix(words, "unspecified")
}

// excerpt gives as much of a text as suits a table.
func excerpt(text string) string {
	const cellMax = 48
	line := input.OneLine(input.Cut(text, 4*cellMax))
	if cut := input.Cut(line, cellMax); cut != line {
		return cut + "…"
	}
	return line
}
