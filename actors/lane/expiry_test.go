package lane_test

import (
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/lane"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

func TestDeliveriesThatEndUnanswered(t *testing.T) {
	away := func(r *run) { r.link = &journalv1.Link{}; r.queue() }
	working := func(r *run) { r.queue(); r.report(0, delivery.Worked); r.queue() }
	wait := func(d time.Duration) func(*run) { return func(r *run) { r.wait(d) } }
	learn := func(tick lane.Tick) func(*run) {
		return func(r *run) {
			tick.Link, tick.Holds = r.link, func(*journalv1.Route) bool { return true }
			for acted := true; acted; {
				acted = r.decide(tick)
			}
		}
	}
	for name, tc := range map[string]struct {
		given, when func(*run)
		then        string
	}{
		"it waits for thirty days":        {away, wait(lane.WaitMax - time.Millisecond), ""},
		"and then expires":                {away, wait(lane.WaitMax), "EXPIRED"},
		"each by its own age":             {func(r *run) { away(r); r.wait(time.Second); r.queue() }, wait(lane.WaitMax - time.Second), "EXPIRED"},
		"so that the next is offered":     {func(r *run) { away(r); r.wait(time.Second); r.queue(); r.wait(lane.WaitMax - time.Second) }, (*run).connect, "CAME_BACK OFFERED"},
		"a turn that was cut off expires": {func(r *run) { working(r); r.disconnect(); r.wait(time.Hour) }, wait(lane.WaitMax), "EXPIRED EXPIRED"},
		"one that keeps working does not, and what waited behind it is not offered": {
			func(r *run) { working(r); r.now = r.now.Add(lane.WaitMax); r.report(0, delivery.Worked) },
			func(r *run) { r.report(0, delivery.Replied) }, "REPLIED EXPIRED",
		},
		"a message that is kept stays":    {working, learn(lane.Tick{KeptFromMs: 0}), ""},
		"one that has expired does not":   {working, learn(lane.Tick{KeptFromMs: 1}), "EXPIRED EXPIRED"},
		"a revoked Gateway fails all":     {working, learn(lane.Tick{Revoked: true}), "FAILED FAILED"},
		"a removal frees the lane":        {working, func(r *run) { r.report(0, delivery.Removed) }, "REMOVED OFFERED"},
		"a queued removal leaves it busy": {working, func(r *run) { r.report(1, delivery.Removed) }, "REMOVED"},
		"a reaction frees the lane":       {working, func(r *run) { r.report(0, delivery.Reacted) }, "REACTED OFFERED"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(lane.DefaultTimings())
			tc.given(r)
			r.steps = nil
			tc.when(r)
			if got := r.story(); got != tc.then {
				t.Errorf("steps %q, want %q", got, tc.then)
			}
		})
	}
}

func (r *run) story() string {
	var kinds []string
	for _, step := range r.steps {
		kinds = append(kinds, strings.TrimPrefix(step.Kind.String(), "STEP_KIND_"))
	}
	return strings.Join(kinds, " ")
}
