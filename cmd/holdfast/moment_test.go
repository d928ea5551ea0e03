package main

import (
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"
)

func testZone(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func TestParseMoment(t *testing.T) {
	now := time.Date(2027, 3, 31, 12, 0, 0, 0, testZone(t, "Europe/Berlin")) // A Wednesday, three days into summer time.
	for typed, want := range map[string]string{
		" 2027-03-14 ":             "2027-03-14 00:00 +01",
		"2027/3/4 9:30":            "2027-03-04 09:30 +01",
		"２０２７年３月４日":                "2027-03-04 00:00 +01",
		"2027-03-30T10:00:00.000Z": "2027-03-30 12:00 +02",
		"2027-03-30 10:00 -0500":   "2027-03-30 17:00 +02",
		"2026-10-25 2:30+01:00":    "2026-10-25 02:30 +01",
		"14 MAR 9:30":              "2027-03-14 09:30 +01",
		"Sept. 2nd, 2026, 3 PM":    "2026-09-02 15:00 +02",
		"1st of August":            "2026-08-01 00:00 +02",
		"14-Mar-2027":              "2027-03-14 00:00 +01",
		"29 feb":                   "2024-02-29 00:00 +01",
		"february":                 "2027-02-01 00:00 +01",
		"2026-12":                  "2026-12-01 00:00 +01",
		"2026":                     "2026-01-01 00:00 +01",
		"3.4.2026":                 "2026-04-03 00:00 +02",
		"13/01/2027":               "2027-01-13 00:00 +01",
		"01/13/2027":               "2027-01-13 00:00 +01",
		"2/2/2027":                 "2027-02-02 00:00 +01",
		"Today":                    "2027-03-31 00:00 +02",
		"yesterday at 12am":        "2027-03-30 00:00 +02",
		"11:15":                    "2027-03-31 11:15 +02",
		"9am":                      "2027-03-31 09:00 +02",
		"sat 8:00":                 "2027-03-27 08:00 +01",
		"last wednesday":           "2027-03-24 00:00 +01",
		"1 week ago":               "2027-03-24 12:00 +01",
		"36h":                      "2027-03-30 00:00 +02",
		"1 month ago":              "2027-02-28 12:00 +01",
		"03/04/2027":               "error: could be 3 April or 4 March; write 2027-04-03 or 2027-03-04",
		"3/4/27":                   "error: more than one order",
		"3m":                       "error: minutes or months",
		"wednesday":                "error: today or a week ago",
		"2026-10-25 2:30":          "error: occurs twice, since the clocks are put back; add +02:00 for the first or +01:00",
		"2027-03-28 2:30":          "error: put forward",
		"2027-02-30":               "error: no such day",
		"31 feb 2027":              "error: write it like",
		"25:00":                    "error: no such time of day",
		"9:00 CST":                 "error: write it like",
		"30":                       "error: write it like",
		"":                         "error: write it like",
	} {
		t.Run(typed, func(t *testing.T) {
			at, err := parseMoment(typed, now)
			wantResult(t, want, at.In(now.Location()).Format("2006-01-02 15:04 -07"), err)
		})
	}
}

func TestADayMeansItsFirstMoment(t *testing.T) {
	// In these, the clocks change at midnight.
	for zone, date := range map[string]string{"America/Santiago": "2024-09-08", "America/Havana": "2024-11-03", "Asia/Beirut": "2024-03-31"} {
		at, err := parseMoment(date, time.Unix(0, 0).In(testZone(t, zone)))
		if err != nil || at.Format(time.DateOnly) != date || at.Add(-time.Second).Format(time.DateOnly) == date {
			t.Errorf("%s in %s: %v, error %v", date, zone, at, err)
		}
	}
}

func TestAPrintedTimeIsReadBack(t *testing.T) {
	zone := testZone(t, "Australia/Lord_Howe")
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(1e9, 2e9).Draw(t, "seconds"), 0).In(zone)
		layout := rapid.SampledFrom([]string{time.RFC3339, time.DateTime, "Jan 2, 2006 3:04:05 PM", "02.01.2006 15:04:05"}).Draw(t, "layout")
		got, err := parseMoment(at.Format(layout), at)
		_, before := at.Add(-time.Hour).Zone()
		_, after := at.Add(time.Hour).Zone()
		if refusedRightly := err != nil && before > after; !refusedRightly && !got.Equal(at) {
			t.Errorf("%s gave %v, error %v", at.Format(layout), got, err)
		}
	})
}
