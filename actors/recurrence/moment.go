package recurrence

import (
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // A server may have no zone database of its own.

	"golang.org/x/text/unicode/norm"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
)

// LocalLayout is how a local time is written. A day is written as [time.DateOnly].
const LocalLayout = "2006-01-02T15:04"

const (
	day = 24 * time.Hour

	firstYear, lastYear = 1971, 2999
	// quotedMax is how much of a bad value an error repeats.
	quotedMax = 64
)

var (
	zones    sync.Map // By name. Only names that the database has get in.
	zoneName = regexp.MustCompile(`^[A-Za-z][\w+-]*(/[\w+-]+)*$`)
	zoneWord = regexp.MustCompile(`[a-z]+`)
)

// Zone gives the zone with an IANA name, or nil for no name.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil //nolint:forcetypeassert // Nothing else is stored.
	}
	if name = strings.TrimSpace(name); name == "" {
		return nil, nil
	}
	joined := strings.ReplaceAll(name, " ", "_")
	titled := zoneWord.ReplaceAllStringFunc(strings.ToLower(joined), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
	for _, spelling := range []string{joined, titled, strings.ToUpper(joined)} {
		// These two mean wherever the server happens to stand.
		if !zoneName.MatchString(spelling) || spelling == "Local" || spelling == "localtime" {
			continue
		}
		if zone, err := time.LoadLocation(spelling); err == nil {
			zones.Store(spelling, zone)
			return zone, nil
		}
	}
	return nil, refusal.New(refusal.ErrInvalid, "%q is no time zone; give an IANA name such as Europe/Berlin", input.Cut(name, quotedMax))
}

// Wall gives what a zone's clocks show at an instant, as a time in UTC.
func Wall(instant time.Time, zone *time.Location) time.Time {
	return instant.UTC().Add(offset(instant, zone))
}

func offset(instant time.Time, zone *time.Location) time.Duration {
	_, seconds := instant.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// Resolve gives when a zone's clocks first show a time. One that they skip moves forward by the gap.
// [time.Date] promises neither.
func Resolve(wall time.Time, zone *time.Location) time.Time {
	before := wall.Add(-offset(wall.Add(-day), zone))
	if after := wall.Add(-offset(wall.Add(day), zone)); !Wall(before, zone).Equal(wall) && Wall(after, zone).Equal(wall) {
		return after
	}
	return before
}

// Moment is a time as someone gave it.
type Moment struct {
	Instant time.Time
	// Wall is what the clocks show then in Zone. Only an instant can lack a zone.
	Wall time.Time
	Zone *time.Location
	// Day is set if it was given as a day, and Exact if it was given as an instant.
	Day, Exact bool
}

// Read takes a local time, a day or an RFC 3339 instant. field names it in an error.
func Read(field, text, zoneName string) (m Moment, err error) {
	if m.Zone, err = Zone(zoneName); err != nil {
		return m, err
	}
	text = strings.ToUpper(strings.Join(strings.Fields(norm.NFKC.String(text)), "T"))
	for _, layout := range []string{LocalLayout, time.DateOnly, time.RFC3339, LocalLayout + "Z07:00", LocalLayout + ":00"} {
		parsed, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		m.Day, m.Exact = layout == time.DateOnly, strings.Contains(layout, "Z")
		switch {
		case parsed.Year() < firstYear || parsed.Year() > lastYear:
			return m, refusal.New(refusal.ErrInvalid, "%s must be in the years %d to %d", field, firstYear, lastYear)
		case m.Exact:
			if m.Instant = parsed.UTC().Truncate(time.Millisecond); m.Zone != nil {
				m.Wall = Wall(m.Instant, m.Zone)
			}
		case m.Zone == nil:
			return m, refusal.New(refusal.ErrInvalid, "%s is a local time, so it needs a time zone", field)
		default:
			m.Wall, m.Instant = parsed, Resolve(parsed, m.Zone)
		}
		return m, nil
	}
	return m, refusal.New(refusal.ErrInvalid, "%s is %q; write a date and time that exist, such as 2030-03-31T09:00", field, input.Cut(text, quotedMax))
}

// String gives the one spelling in which a moment is stored.
func (m Moment) String() string {
	switch {
	case m.Exact:
		return m.Instant.Format(time.RFC3339Nano)
	case m.Day:
		return m.Wall.Format(time.DateOnly)
	}
	return m.Wall.Format(LocalLayout)
}

// ZoneName gives the one spelling of its zone, or nothing.
func (m Moment) ZoneName() string {
	if m.Zone == nil {
		return ""
	}
	return m.Zone.String()
}

// At gives the moment at which its zone's clocks show another time.
func (m Moment) At(wall time.Time) Moment {
	return Moment{Instant: Resolve(wall, m.Zone), Wall: wall, Zone: m.Zone}
}

// EndOfDay gives a day's last minute, and any other moment as it is.
func (m Moment) EndOfDay() Moment {
	if !m.Day {
		return m
	}
	return m.At(m.Wall.Add(day - time.Minute))
}
