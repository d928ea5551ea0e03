package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type step struct {
	at      time.Duration
	command any
}

// play decides a command and then ticks, as the runtime does, and names what happened.
func play(t *testing.T, s *journalv1.Schedule, scene work.Scene, do step) (*journalv1.Schedule, string) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Add(do.at)
	var happened []string
	for command := do.command; ; command = nil {
		last := command == nil
		if last {
			command = Tick{Scene: scene}
		}
		decided, err := Decide(s, command, now)
		if err != nil {
			t.Fatal(err)
		} else if decided == nil && last {
			break
		}
		for _, event := range decided.GetEvents() {
			event.AtMs = now.UnixMilli()
			s = Evolve(s, event)
			switch e := event.GetAutomation(); {
			case e.GetErrandsStarted() != nil:
				happened = append(happened, "attempt "+s.Work.Errands[0].ClientMessageId)
			case e.GetScheduleRan() != nil:
				happened = append(happened, fmt.Sprint(e.GetScheduleRan().Count, " ", strings.TrimPrefix(e.GetScheduleRan().Reason.String(), "RUN_REASON_")))
			}
		}
	}
	if deadline := Deadline(s); !deadline.IsZero() {
		happened = append(happened, "wake in "+deadline.Sub(now).String())
	}
	return s, strings.Join(happened, ", ")
}

func TestRuns(t *testing.T) {
	scene := work.Scene{
		Organization: &journalv1.Organization{Members: map[string]*journalv1.Member{"mina": {UserId: "mina", Role: v1.Role_ROLE_OWNER}}},
		Conversation: conversation.BuiltIn("org", "", conversation.General),
	}
	by := work.Caller{Scene: scene, UserID: "mina"}
	const hour, minute = time.Hour, time.Minute
	due, failure := step{at: hour}, &journalv1.ErrandFailed{Number: 1}
	sent := step{hour, &journalv1.ErrandEnded{Number: 1, MessageId: "m"}}
	for name, tc := range map[string]struct {
		given []step
		when  step
		then  string
	}{
		"waits for its time":                   {nil, step{at: hour - time.Millisecond}, "wake in 1ms"},
		"runs on time":                         {nil, due, "attempt schedule-s-1, wake in 15s"},
		"runs five minutes late":               {nil, step{at: hour + 5*minute}, "attempt schedule-s-1, wake in 15s"},
		"misses a run that is later":           {nil, step{at: hour + 5*minute + time.Second}, "1 LATE, wake in 54m59s"},
		"runs only the newest of several":      {nil, step{at: 4*hour + minute}, "3 LATE, attempt schedule-s-1, wake in 15s"},
		"passes over ten years in one step":    {nil, step{at: 87_600*hour + 30*minute}, "87600 LATE, wake in 30m0s"},
		"stays on its grid":                    {[]step{due}, step{hour + 10*time.Second, sent.command}, "1 UNSPECIFIED, wake in 59m50s"},
		"ignores a repeated report":            {[]step{due, sent}, sent, "wake in 1h0m0s"},
		"numbers its runs":                     {[]step{due, sent}, step{at: 2 * hour}, "attempt schedule-s-2, wake in 15s"},
		"repeats an attempt that is not heard": {[]step{due}, step{at: hour + 15*time.Second}, "attempt schedule-s-1, wake in 15s"},
		"waits two minutes after a failure":    {[]step{due}, step{hour, failure}, "wake in 2m0s"},
		"gives up after the third":             {[]step{due, {hour, failure}, {hour + 2*minute, failure}}, step{hour + 4*minute, failure}, "1 DELIVERY_FAILED, wake in 56m0s"},
		"has no deadline while paused":         {nil, step{0, Pause{by}}, ""},
		"resumes after what it passed over":    {[]step{{0, Pause{by}}}, step{2*hour + minute, Resume{By: by}}, "2 PAUSED, wake in 59m0s"},
		"owes nothing once deleted":            {[]step{due}, step{hour, Delete{by}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			create := Create{By: by, Work: &journalv1.Work{Id: "s", CreatorId: "mina"}, Timing: Timing{IntervalMinutes: 60}, Room: Room{Max: 1}}
			s := &journalv1.Schedule{}
			for _, given := range append([]step{{0, create}}, tc.given...) {
				s, _ = play(t, s, scene, given)
			}
			if _, got := play(t, s, scene, tc.when); got != tc.then {
				t.Errorf("got %q, want %q", got, tc.then)
			}
		})
	}
}
