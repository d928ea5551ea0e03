package watch_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/watch"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// The alerts' own limits are covered on both sides of each boundary by the scenario scripts.

var epoch = time.Unix(1_000_000, 0)

// run drives a watch as the runtime does, and gives each attempt the outcome that answer gives.
type run struct {
	state    *journalv1.Watch
	now      time.Time
	answer   *watch.Called // With nil, the outcome is lost.
	attempts []time.Duration
}

var rules = watch.Rules{Timings: health.DefaultTimings(), Started: epoch}

func (r *run) decide(command any) {
	before := proto.Clone(r.state)
	decision, err := rules.Decide(r.state, command, r.now)
	if err != nil || !proto.Equal(before, r.state) {
		panic(fmt.Sprint("deciding failed or changed the state: ", err))
	}
	for _, event := range decision.Events {
		event.AtMs = r.now.UnixMilli()
		r.state = watch.Evolve(r.state, event)
		if started := event.GetHealth().GetCallStarted(); started != nil {
			if r.attempts = append(r.attempts, r.now.Sub(epoch)); r.answer != nil {
				defer r.decide(watch.Called{CallID: started.CallId, Failure: r.answer.Failure, Refused: r.answer.Refused})
			}
		}
	}
	if len(decision.Events) > 0 {
		r.decide(watch.Tick{})
	}
}

func (r *run) raise(n int) {
	r.decide(health.Owe("org", &journalv1.HealthHandoff{Body: &journalv1.HealthHandoff_Notice{Notice: &journalv1.FleetNotice{IncidentId: fmt.Sprint(n)}}}))
}

func (r *run) wait(d time.Duration) {
	until := r.now.Add(d)
	for due := rules.Deadline(r.state); health.Due(due, until); due = rules.Deadline(r.state) {
		r.now = due
		r.decide(watch.Tick{})
	}
	r.now = until
}

func withWebhook(answer *watch.Called) *run {
	r := &run{state: &journalv1.Watch{}, now: epoch, answer: answer}
	r.decide(&journalv1.Webhook{Url: "first"})
	return r
}

func TestRetries(t *testing.T) {
	const s = time.Second
	for name, tc := range map[string]struct {
		answer  *watch.Called
		wait    time.Duration
		then    []time.Duration
		waiting int
	}{
		"each goes once if it gets through":     {&watch.Called{}, time.Hour, []time.Duration{0, 0}, 0},
		"the wait doubles up to ten minutes":    {&watch.Called{Failure: "down"}, 1830 * s, []time.Duration{0, 10 * s, 30 * s, 70 * s, 150 * s, 310 * s, 630 * s, 1230 * s, 1830 * s}, 2},
		"a refusal is final at the third":       {&watch.Called{Failure: "404", Refused: true}, time.Hour, []time.Duration{0, 10 * s, 30 * s, 30 * s, 40 * s, 60 * s}, 0},
		"a lost outcome is tried after a while": {nil, 2 * time.Minute, []time.Duration{0, 60 * s, 120 * s}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := withWebhook(tc.answer)
			r.raise(1)
			r.raise(2)
			if r.wait(tc.wait); !slices.Equal(r.attempts, tc.then) || len(r.state.Calls) != tc.waiting {
				t.Errorf("attempts at %v, with %d calls left", r.attempts, len(r.state.Calls))
			}
		})
	}
}

func TestACallIsGivenUpAfterADay(t *testing.T) {
	r := withWebhook(&watch.Called{Failure: "down"})
	r.raise(1)
	if r.wait(24 * time.Hour); len(r.state.Calls) != 1 {
		t.Error("it was given up early")
	}
	if r.wait(10 * time.Minute); len(r.state.Calls) != 0 || r.state.Webhook.LastFailure != "down" {
		t.Errorf("the watch is left with %v", r.state)
	}
}

func TestWaitingCallsAreBoundedAndFollowTheWebhook(t *testing.T) {
	r := withWebhook(&watch.Called{Failure: "down"})
	for n := range 250 {
		r.raise(n)
	}
	if calls := r.state.Calls; len(calls) != 200 || calls[0].Alert.IncidentId != "0" || calls[199].Alert.IncidentId != "249" {
		t.Errorf("%d calls wait, from %v", len(calls), calls[0])
	}
	r.attempts, r.answer = nil, &watch.Called{}
	if r.decide(&journalv1.Webhook{Url: "mended"}); len(r.attempts) != 200 {
		t.Errorf("a new URL brought %d attempts", len(r.attempts))
	}
	r.attempts, r.answer = nil, nil
	r.raise(300)
	r.decide(&journalv1.Webhook{})
	r.raise(301)
	if r.wait(time.Hour); len(r.attempts) != 1 || len(r.state.Calls) != 0 {
		t.Errorf("with the webhook removed: attempts at %v, and %d calls", r.attempts, len(r.state.Calls))
	}
}
