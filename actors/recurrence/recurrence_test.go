package recurrence

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/teambition/rrule-go"
	"pgregory.net/rapid"

	"github.com/holdfast-chat/holdfast/actors/refusal"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "6")
	_ = flag.Set("rapid.checks", "500")
	os.Exit(m.Run())
}

func ruleOf(start, zone string, repeat *v1.Repeat) (Rule, error) {
	moment, err := Read("the start", start, zone)
	if err != nil {
		return Rule{}, err
	}
	return New(moment, repeat)
}

func TestRealTransitions(t *testing.T) {
	for name, tc := range map[string]struct{ zone, start, want string }{
		"Berlin skips 02:30":            {"Europe/Berlin", "2026-03-28T02:30", "28 02:30 +01:00, 29 03:30 +02:00, 30 02:30 +02:00"},
		"Berlin has 02:30 twice":        {"Europe/Berlin", "2026-10-24T02:30", "24 02:30 +02:00, 25 02:30 +02:00, 26 02:30 +01:00"},
		"New York skips 02:30":          {"America/New_York", "2026-03-07T02:30", "07 02:30 -05:00, 08 03:30 -04:00, 09 02:30 -04:00"},
		"New York has 01:30 twice":      {"America/New_York", "2026-10-31T01:30", "31 01:30 -04:00, 01 01:30 -04:00, 02 01:30 -05:00"},
		"Sydney skips 02:30":            {"Australia/Sydney", "2026-10-03T02:30", "03 02:30 +10:00, 04 03:30 +11:00, 05 02:30 +11:00"},
		"Sydney has 02:30 twice":        {"Australia/Sydney", "2026-04-04T02:30", "04 02:30 +11:00, 05 02:30 +11:00, 06 02:30 +10:00"},
		"Lord Howe skips half an hour":  {"Australia/Lord_Howe", "2026-10-03T02:15", "03 02:15 +10:30, 04 02:45 +11:00, 05 02:15 +11:00"},
		"Lord Howe repeats half":        {"Australia/Lord_Howe", "2026-04-04T01:45", "04 01:45 +11:00, 05 01:45 +11:00, 06 01:45 +10:30"},
		"Santiago skips midnight":       {"America/Santiago", "2024-09-07T00:00", "07 00:00 -04:00, 08 01:00 -03:00, 09 00:00 -03:00"},
		"Caracas moved by half an hour": {"America/Caracas", "2016-04-30T02:45", "30 02:45 -04:30, 01 03:15 -04:00, 02 02:45 -04:00"},
		"Samoa skipped a day":           {"Pacific/Apia", "2011-12-29T09:00", "29 09:00 -10:00, 31 09:00 +14:00, 01 09:00 +14:00"},
		"a start in the gap":            {"Europe/Berlin", "2026-03-29T02:30", "29 03:30 +02:00, 30 02:30 +02:00, 31 02:30 +02:00"},
	} {
		t.Run(name, func(t *testing.T) {
			rule, err := ruleOf(tc.start, tc.zone, &v1.Repeat{Frequency: Daily})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, at := range rule.Next(rule.At(0), 3) {
				got = append(got, at.In(rule.start.Zone).Format("02 15:04 -07:00"))
			}
			if got := strings.Join(got, ", "); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

var testZones = []string{"UTC", "Europe/Berlin", "America/New_York", "America/St_Johns", "America/Santiago", "Australia/Lord_Howe", "Pacific/Chatham", "Asia/Kathmandu", "Africa/Casablanca"}

func drawRule(t *rapid.T) (Rule, *v1.Repeat) {
	wall := time.Date(2020, 1, rapid.IntRange(1, 4000).Draw(t, "day"), 0, 15*rapid.IntRange(0, 95).Draw(t, "quarter"), 0, 0, time.UTC)
	repeat := &v1.Repeat{Frequency: rapid.SampledFrom([]v1.Frequency{Daily, Weekly, Monthly}).Draw(t, "frequency"), Every: rapid.Int32Range(1, 13).Draw(t, "every")}
	if repeat.Frequency == Monthly && rapid.Bool().Draw(t, "at the end") {
		wall = wall.AddDate(0, 0, rapid.IntRange(29, 31).Draw(t, "late day")-wall.Day())
	}
	if repeat.Frequency == Weekly {
		repeat.Weekdays = rapid.SliceOfN(rapid.SampledFrom([]v1.Weekday{1, 2, 3, 4, 5, 6, 7}), 0, 7).Draw(t, "weekdays")
	}
	if rapid.Bool().Draw(t, "counted") {
		repeat.Count = rapid.Int32Range(1, 100).Draw(t, "count")
	} else {
		repeat.Until = wall.AddDate(0, 0, rapid.IntRange(100, 800).Draw(t, "days")).Format(time.DateOnly)
	}
	rule, err := ruleOf(wall.Format(LocalLayout), rapid.SampledFrom(testZones).Draw(t, "zone"), repeat)
	if err != nil {
		t.Fatal(err)
	}
	return rule, repeat
}

// The library lays out the clock times, in UTC where none is skipped or repeated.
func TestClockTimesAgreeWithAnotherLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule, repeat := drawRule(t)
		option := rrule.ROption{
			Freq:    map[v1.Frequency]rrule.Frequency{Daily: rrule.DAILY, Weekly: rrule.WEEKLY, Monthly: rrule.MONTHLY}[repeat.Frequency],
			Dtstart: rule.start.Wall, Interval: int(repeat.Every), Count: int(repeat.Count), Wkst: rrule.MO,
		}
		for _, d := range repeat.Weekdays {
			option.Byweekday = append(option.Byweekday, []rrule.Weekday{rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA, rrule.SU}[d-1])
		}
		if repeat.Frequency == Monthly { // The earlier of the start's day and the month's last.
			option.Bymonthday, option.Bysetpos = []int{rule.start.Wall.Day(), -1}, []int{1}
		}
		if last, err := time.Parse(time.DateOnly, repeat.Until); err == nil {
			option.Until = last.Add(day - time.Second)
		}
		other, err := rrule.NewRRule(option)
		if err != nil {
			t.Fatal(err)
		}
		var got []time.Time
		for i := 0; !rule.WallAt(i).IsZero(); i++ {
			got = append(got, rule.WallAt(i))
		}
		if diff := cmp.Diff(other.All(), got); diff != "" {
			t.Errorf("(-library +ours):\n%s", diff)
		}
	})
}

func TestAnotherLibraryReadsOurRRuleAsWeDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule, _ := drawRule(t)
		if hour := rule.start.Wall.Hour(); hour < 5 || hour == 23 || rule.start.ZoneName() == "America/Santiago" {
			return // The library leaves skipped and repeated times to chance, and doubles a day before a skipped midnight.
		}
		option, err := rrule.StrToROption(rule.RRule(false))
		if err != nil {
			t.Fatal(err)
		}
		option.Dtstart = rule.At(0).In(rule.start.Zone)
		other, err := rrule.NewRRule(*option)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(other.All(), rule.Next(rule.At(0), 1000)); diff != "" {
			t.Errorf("%s (-library +ours):\n%s", rule.RRule(false), diff)
		}
	})
}

// The answer is found again by walking the clock, a quarter of an hour at a time.
func TestResolveAroundEveryTransition(t *testing.T) {
	const step = 15 * time.Minute
	for _, name := range testZones[1:] {
		zone, _ := Zone(name)
		for _, change := time.Date(2015, 1, 1, 0, 0, 0, 0, zone).ZoneBounds(); !change.IsZero() && change.Year() < 2030; _, change = change.ZoneBounds() {
			shown, until := Wall(change.Add(-3*time.Hour), zone), change.Add(3*time.Hour)
			for at := change.Add(-3 * time.Hour); at.Before(until); at = at.Add(step) {
				for wall := Wall(at, zone); !shown.After(wall); shown = shown.Add(step) {
					want := at
					if gap := wall.Sub(Wall(at.Add(-step), zone)) - step; shown.Before(wall) {
						want = at.Add(shown.Add(gap).Sub(wall))
					}
					if got := Resolve(shown, zone); !got.Equal(want) {
						t.Errorf("%s in %s is %s, want %s", shown.Format(LocalLayout), name, got, want.UTC())
					}
				}
			}
		}
	}
}

func TestThroughCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rule, _ := drawRule(t)
		if rapid.Bool().Draw(t, "fixed") {
			rule = Fixed(rule.At(0), time.Duration(rapid.IntRange(0, 43200).Draw(t, "minutes"))*time.Minute)
		}
		at := rule.At(0).Add(time.Duration(rapid.IntRange(-100, 20_000).Draw(t, "quarters")) * 15 * time.Minute)
		want := 0
		for !rule.At(want).IsZero() && !rule.At(want).After(at) {
			want++
		}
		if got := rule.Through(at); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}

func TestWhatPeopleType(t *testing.T) {
	for _, typed := range [][2]string{
		{"2030-03-01T09:00", "America/New_York"}, {" 2030-03-01 09:00 ", " america/new york"}, {"2030-03-01t9:00", "AMERICA/NEW_YORK"},
		{"２０３０-03-01T09:00:00", "America/New_York"}, {"2030-03-01T14:00Z", ""}, {"2030-03-01T15:00:00+01:00", "utc"},
	} {
		if m, err := Read("it", typed[0], typed[1]); err != nil || m.Instant.UTC().Format(time.RFC3339) != "2030-03-01T14:00:00Z" {
			t.Errorf("%q gives %v, %v", typed, m.Instant, err)
		}
	}
	for want, tc := range map[string]struct {
		start, zone string
		repeat      *v1.Repeat
	}{
		"needs a time zone":    {"2030-03-01T09:00", "", nil},
		`"Local" is no`:        {"2030-03-01T09:00", "Local", nil},
		`"../UTC" is no`:       {"2030-03-01T09:00", "../UTC", nil},
		"that exist":           {"2030-02-29", "UTC", nil},
		"in the years":         {"0001-01-01", "UTC", nil},
		"daily, weekly":        {"2030-03-01", "UTC", &v1.Repeat{Count: 3}},
		"every must be":        {"2030-03-01", "UTC", &v1.Repeat{Frequency: Daily, Every: 100}},
		"count must be":        {"2030-03-01", "UTC", &v1.Repeat{Frequency: Daily, Count: 1001}},
		"only a weekly":        {"2030-03-01", "UTC", &v1.Repeat{Frequency: Daily, Weekdays: []v1.Weekday{1}}},
		"Monday to Sunday":     {"2030-03-01", "UTC", &v1.Repeat{Frequency: Weekly, Weekdays: []v1.Weekday{8}}},
		"either on a day":      {"2030-03-01", "UTC", &v1.Repeat{Frequency: Daily, Count: 1, Until: "2031-01-01"}},
		"ends before its":      {"2030-03-01", "UTC", &v1.Repeat{Frequency: Daily, Until: "2030-02-28"}},
		"last day must be of ": {"2030-03-01", "UTC", &v1.Repeat{Frequency: Daily, Until: "soon"}},
	} {
		if _, err := ruleOf(tc.start, tc.zone, tc.repeat); !errors.Is(err, refusal.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkAfter(b *testing.B) {
	rule, _ := ruleOf("2026-01-05T09:00", "Europe/Berlin", &v1.Repeat{Frequency: Weekly, Weekdays: []v1.Weekday{1, 2, 3, 4, 5}})
	for _, days := range []int{1, 36500} {
		b.Run(fmt.Sprint(days, " days old"), func(b *testing.B) {
			for now := rule.At(0).AddDate(0, 0, days); b.Loop(); {
				rule.After(now)
			}
		})
	}
}
