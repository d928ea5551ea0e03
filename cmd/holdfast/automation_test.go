package main

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

func TestTimesAhead(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	now := time.Date(2027, 3, 24, 15, 0, 0, 0, berlin) // A Wednesday, four days before the clocks go forward.
	for typed, want := range map[string]string{
		"17:30":             "2027-03-24 17:30",
		"at 9am":            "2027-03-25 09:00",
		"today 9:00":        "2027-03-24 09:00",
		" Tomorrow  9 AM":   "2027-03-25 09:00",
		"in 2 hours":        "2027-03-24 17:00",
		"90min":             "2027-03-24 16:30",
		"in 1 week":         "2027-03-31 15:00",
		"Fri at 17:00":      "2027-03-26 17:00",
		"monday":            "2027-03-29 00:00 day",
		"next wednesday":    "2027-03-31 00:00 day",
		"1 April 9:00":      "2027-04-01 09:00",
		"March 24th":        "2027-03-24 00:00 day",
		"23 Mar":            "2028-03-23 00:00 day",
		"2027-01-05":        "2027-01-05 00:00 day",
		"yesterday":         "2027-03-23 00:00 day",
		"2027-04-01T09:00Z": "2027-04-01 11:00",
		"wednesday":         "it could be today or in a week",
		"in 5m":             "write 5min or 5mo",
		"sunday 2:30":       "the clocks were put forward",
		"4/5/2027":          "it could be",
		"soon":              `write it like "in 2 hours"`,
		"":                  `write it like "in 2 hours"`,
	} {
		f, err := parseFuture(typed, now)
		got := f.at.In(berlin).Format("2006-01-02 15:04") + map[bool]string{true: " day"}[f.day]
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q gives %s, %v; want %s", typed, got, err, want)
		}
	}
}

func TestSchedulesFromTheCommandLine(t *testing.T) {
	newSite(t)
	holdfast(t, "templates", "create", "Stand-up", "What", "is new?").succeeds()
	holdfast(t, "templates", "edit", "stand-up", "Any news?").succeeds()
	weekly := []string{"schedules", "create", "--to", "#general", "--at", "tomorrow 9am", "--repeat", "Mon, thu", "--time-zone", "asia/tokyo"}
	holdfast(t, append(weekly, "--preview")...).prints(`^((Monday|Thursday) \S+ 09:00 \+09:00 \(Asia/Tokyo\)\n){5}$`)
	id := holdfast(t, append(weekly, "--template", "STAND-UP")...).line()
	holdfastReading(t, "tick\n", "schedules", "create", "--to", "#general", "--every", "2 hours").succeeds()
	holdfast(t, "templates", "delete", "stand-up").succeeds()
	holdfast(t, "schedules", "pause", strings.ToUpper(id)).succeeds()
	holdfast(t, "schedules").prints(`#general +Mina +tick +every 2 hours +\d`, `Any news\? +every week on Monday and Thursday, Asia/Tokyo +paused`)
	holdfast(t, "schedules", "resume", id).succeeds()
	holdfast(t, "schedules", "runs", id).succeeds()
	holdfast(t, "schedules", "delete", id).succeeds()
	holdfast(t, "schedules", "take-over", id).fails("no such schedule")
	holdfast(t, "schedules", "create", "--to", "#general", "--at", "tomorrow", "x").fails("needs a time of day")
	holdfast(t, "schedules", "create", "--to", "#general", "--every", "1min", "x").fails("from 5 minutes")
	holdfast(t, "schedules", "create", "--to", "#general", "x").fails("say when")
}

func TestTasksFromTheCommandLine(t *testing.T) {
	s := newSite(t)
	asked := make(chan string, 10)
	s.connect("Ada", func(_ context.Context, turn *connector.Turn) (string, error) { asked <- turn.Text; return "ok", nil })
	holdfast(t, "tasks", "create", "Send", "invoice", "--due", "2099-03-14", "--remind", "1d,30min", "--priority", "High", "--time-zone", "UTC").succeeds()
	holdfast(t, "tasks", "edit", "send invoice", "--notes", "To Acme", "--status", "in-progress").succeeds()
	holdfast(t, "tasks", "show", "Send invoice").prints("in progress, high priority", "30 minutes before, 1 day before", "\nTo Acme\n$")
	holdfast(t, "tasks", "show", "Send invoice", "--json").prints(`2099-03-14T23:59:00Z`)
	holdfast(t, "tasks", "edit", "send invoice", "--due", "none", "--for", "ada").succeeds()
	if text := <-asked; !strings.Contains(text, "> To Acme") {
		t.Errorf("the agent got %q", text)
	}
	holdfast(t, "tasks", "--for", "Ada").prints(`Send invoice +Ada +Mina +in progress`)
	holdfast(t, "tasks", "done", "send invoice").succeeds()
	holdfast(t, "tasks", "done", "send invoice").fails("no open task called")

	id := holdfast(t, "tasks", "create", "Report", "--for", "Ada", "--in", "#general", "--due", "in 2 sec", "--repeat", "daily", "--times", "3", "--time-zone", "UTC").line()
	if text := <-asked; !strings.HasPrefix(text, "Report\n\nThis is run") {
		t.Errorf("the agent got %q", text)
	}
	holdfast(t, "tasks", "runs", id).prints("starting|running|done")
	holdfast(t, "tasks", "rerun", id).fails("no missed run")
	holdfast(t, "tasks", "comment", id, "Thanks").prints("^msg_")
	holdfast(t, "tasks", "delete", id).succeeds()
	holdfast(t, "tasks", "--all").prints(`^TITLE.*\nSend invoice.*done.*\n$`)
}
