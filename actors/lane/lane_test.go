package lane_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/lane"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// run drives a lane as the runtime does: each command, and then ticks until nothing happens.
type run struct {
	timings lane.Timings
	state   *journalv1.Lane
	now     time.Time
	link    *journalv1.Link
	sockets uint64
	ids     []string
	steps   []*journalv1.Step
}

func newRun(timings lane.Timings) *run {
	r := &run{timings: timings, state: &journalv1.Lane{}, now: time.Unix(1_000_000, 0)}
	r.connect()
	return r
}

func (r *run) decide(command any) bool {
	before := proto.Clone(r.state)
	decision, err := r.timings.Decide(r.state, command, r.now)
	if err != nil || !proto.Equal(before, r.state) {
		panic(fmt.Sprint("deciding failed or changed the state: ", err))
	}
	for _, event := range decision.GetEvents() {
		event.AtMs = r.now.UnixMilli()
		r.state = lane.Evolve(r.state, event)
		if step := event.GetStep(); step != nil {
			r.steps = append(r.steps, step)
		}
	}
	return len(decision.GetEvents()) > 0
}

func (r *run) tick() {
	for ticks := 0; r.decide(lane.Tick{Link: r.link, Holds: func(*journalv1.Route) bool { return true }}); ticks++ {
		if ticks > 1000 {
			panic("the lane never comes to rest")
		}
	}
}

func (r *run) queue() {
	r.ids = append(r.ids, ids.Delivery("dm", ids.Derive(ids.Message, fmt.Sprint(len(r.ids))), "ada", "con"))
	r.decide(&journalv1.Handoff{Body: &journalv1.Handoff_Queue{Queue: &journalv1.Route{DeliveryId: r.ids[len(r.ids)-1], AgentId: "ada"}}})
	r.tick()
}

func (r *run) report(i int, kind holdfastv1.StepKind) {
	r.decide(&journalv1.Step{DeliveryId: r.ids[i], Kind: kind})
	r.tick()
}

func (r *run) connect() {
	r.sockets++
	r.link = &journalv1.Link{Connection: r.sockets}
	r.tick()
}

func (r *run) disconnect() {
	r.link = &journalv1.Link{GraceUntilMs: r.now.Add(120 * time.Second).UnixMilli()}
	r.tick()
}

// wait ticks only when the lane asks for it.
func (r *run) wait(d time.Duration) {
	until := r.now.Add(d)
	for due := lane.Deadline(r.state); !due.IsZero() && !due.After(until); due = lane.Deadline(r.state) {
		if !due.After(r.now) {
			panic("a tick left a deadline in the past")
		}
		r.now = due
		r.tick()
	}
	r.now = until
}

// The default timings are covered on both sides of each boundary by the scenario scripts.
func TestTimingsAreSettings(t *testing.T) {
	offered := func(r *run) { r.queue() }
	received := func(r *run) { r.queue(); r.report(0, delivery.Acknowledged) }
	for name, tc := range map[string]struct {
		given func(*run)
		when  time.Duration
		then  string
	}{
		"waits for an ack":            {offered, 2999 * time.Millisecond, ""},
		"offers again":                {offered, 3 * time.Second, "OFFERED"},
		"waits after the last offer":  {offered, 5999 * time.Millisecond, "OFFERED"},
		"fails after the last offer":  {offered, 6 * time.Second, "OFFERED FAILED"},
		"waits for progress":          {received, 9999 * time.Millisecond, ""},
		"fails without any progress":  {received, 10 * time.Second, "FAILED"},
		"an empty lane does nothing ": {func(*run) {}, time.Hour, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(lane.Timings{AckTimeout: 3 * time.Second, OffersMax: 2, ReplyTimeout: 10 * time.Second})
			tc.given(r)
			r.steps = nil
			r.wait(tc.when)
			if got := r.story(); got != tc.then {
				t.Errorf("steps %q, want %q", got, tc.then)
			}
		})
	}
}

func TestWhateverHappensALaneKeepsOrderAndEveryDeliveryEnds(t *testing.T) {
	reports := []holdfastv1.StepKind{
		delivery.Acknowledged, delivery.Worked, delivery.Progressed, delivery.Replied, delivery.StayedSilent, delivery.GaveUp, delivery.Stopped,
	}
	rapid.Check(t, func(t *rapid.T) {
		r := newRun(lane.DefaultTimings())
		r.queue()
		t.Repeat(map[string]func(*rapid.T){
			"queue":      func(*rapid.T) { r.queue() },
			"connect":    func(*rapid.T) { r.connect() },
			"disconnect": func(*rapid.T) { r.disconnect() },
			"wait":       func(t *rapid.T) { r.wait(time.Duration(rapid.IntRange(1, 130).Draw(t, "seconds")) * time.Second) },
			"report": func(t *rapid.T) {
				r.report(rapid.IntRange(0, len(r.ids)-1).Draw(t, "delivery"), rapid.SampledFrom(reports).Draw(t, "kind"))
			},
			"": func(t *rapid.T) {
				away := r.link.Connection == 0 && r.now.UnixMilli() >= r.link.GraceUntilMs
				for i, d := range r.state.Queue {
					if i > 0 && delivery.InFlight(d) || i == 0 && r.link.Connection != 0 && (!delivery.InFlight(d) || d.Connection != r.sockets) {
						t.Fatalf("delivery %d of the queue is %v", i, d)
					}
					if away && !d.Offline || r.link.Connection != 0 && d.Offline {
						t.Fatalf("with the link %v, delivery %d is %v", r.link, i, d)
					}
				}
			},
		})
		r.connect()
		r.wait(24 * time.Hour)
		if len(r.state.Queue) > 0 {
			t.Fatalf("%v never ended", r.state.Queue)
		}
		latest := 0
		for _, step := range r.steps {
			if i := slices.Index(r.ids, step.DeliveryId); step.Kind == delivery.Offered || step.Kind == delivery.OfferedOnReconnect {
				if i < latest {
					t.Fatalf("delivery %d was offered after %d", i, latest)
				}
				latest = i
			}
		}
	})
}

func TestARetryThatArrivesJustAfterTheReplyIsWithdrawn(t *testing.T) {
	r := newRun(lane.DefaultTimings())
	r.queue()
	r.report(0, delivery.Replied)
	r.decide(&journalv1.Handoff{Body: &journalv1.Handoff_Queue{Queue: &journalv1.Route{DeliveryId: ids.Retry(r.ids[0], "epoch"), AgentId: "ada"}}})
	r.tick()
	if last := r.steps[len(r.steps)-1]; last.Kind != delivery.Withdrawn || len(r.state.Queue) > 0 {
		t.Errorf("the last step is %v, and the queue is %v", last, r.state.Queue)
	}
}
