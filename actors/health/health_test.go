package health_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/holdfast-chat/holdfast/actors/health"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var epoch = time.Unix(1_000_000, 0)

// run drives a health actor as the service and the runtime do.
type run struct {
	rules      health.Rules
	state      *journalv1.Health
	now, heard time.Time
	events     int
	incidents  []*holdfastv1.Incident // As each last stood.
	told       []*journalv1.Outage
}

func newRun() *run {
	return &run{rules: health.Rules{Timings: health.DefaultTimings(), Started: epoch}, state: &journalv1.Health{}, now: epoch}
}

func (r *run) decide(command any) bool {
	before := proto.Clone(r.state)
	decision, err := r.rules.Decide(r.state, command, r.now)
	if err != nil || !proto.Equal(before, r.state) {
		panic(fmt.Sprint("deciding failed or changed the state: ", err))
	}
	for _, event := range decision.GetEvents() {
		event.AtMs = r.now.UnixMilli()
		r.state = health.Evolve(r.state, event)
		r.events++
		if incident := event.GetHealth().GetIncidentChanged(); incident != nil {
			r.incidents = append(slices.DeleteFunc(r.incidents, func(i *holdfastv1.Incident) bool { return i.Id == incident.Id }), incident)
		}
	}
	for _, owed := range decision.GetHandoffs() {
		r.told = append(r.told, owed.GetHealth().GetOutage())
	}
	return len(decision.GetEvents()) > 0
}

func (r *run) tick() {
	r.decide(health.Tick{Heard: r.heard})
	if r.decide(health.Tick{Heard: r.heard}) {
		panic("a second tick found more to do")
	}
}

func (r *run) ping() {
	if before := r.heard; r.rules.Counts(before, r.now) {
		r.heard = r.now
		r.decide(health.Signal{Tick: health.Tick{Heard: before}, OrganizationID: "org", ConnectorID: "con", Versions: &holdfastv1.Versions{Plugin: "1.40.0"}})
		r.tick()
	}
}

// wait ticks only when the actor asks for it.
func (r *run) wait(d time.Duration) {
	until := r.now.Add(d)
	for due := r.rules.Deadline(r.state, r.heard); health.Due(due, until); due = r.rules.Deadline(r.state, r.heard) {
		r.now = health.Latest(r.now, due)
		if r.tick(); health.Due(r.rules.Deadline(r.state, r.heard), r.now) {
			panic("a tick left a deadline in the past")
		}
	}
	r.now = until
}

func describe(incident *holdfastv1.Incident) string {
	text := fmt.Sprint("incident from ", incident.StartedAt.AsTime().Sub(epoch))
	if incident.ClosedAt != nil {
		text += fmt.Sprint(" to ", incident.ClosedAt.AsTime().Sub(epoch))
	}
	return text
}

// These scripts have what no running server can be made to do: time that passes with no tick.
//
//	ping | wait DURATION | overlook DURATION | tick
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		r := newRun()
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			first := d.Cmd
			for _, argument := range d.CmdArgs {
				first += " " + argument.String()
			}
			for line := range strings.Lines(first + "\n" + d.Input) {
				verb, argument, _ := strings.Cut(strings.TrimSpace(line), " ")
				duration, err := time.ParseDuration(cmp.Or(argument, "0s"))
				act := map[string]func(){"ping": r.ping, "tick": r.tick, "wait": func() { r.wait(duration) }, "overlook": func() { r.now = r.now.Add(duration) }}[verb]
				if err != nil || act == nil {
					t.Fatalf("cannot read %q", line)
				}
				act()
			}
			lines := []string{fmt.Sprintf("%s: %s, recovering=%t", r.now.Sub(epoch), health.State(r.state), health.Recovering(r.state))}
			for _, incident := range r.incidents {
				lines = append(lines, describe(incident))
			}
			for _, outage := range r.told {
				lines = append(lines, fmt.Sprintf("the watch is told: %s, recovering=%t", describe(outage.Incident), outage.Recovering))
			}
			r.told = nil
			return strings.Join(lines, "\n")
		})
	})
}

func TestASteadyGatewayHasOneEvent(t *testing.T) {
	r := newRun()
	for range 24 * time.Hour / (25 * time.Second) {
		r.ping()
		r.wait(25 * time.Second)
	}
	if r.events != 1 || health.State(r.state) != health.Healthy {
		t.Errorf("a day brought %d events, and left it %s", r.events, health.State(r.state))
	}
}

// The incidents follow from the heartbeats alone, however late the ticks come.
func TestIncidentsFollowFromTheHeartbeats(t *testing.T) {
	gaps := rapid.OneOf(rapid.SampledFrom([]int64{14_999, 15_000, 25_000, 59_999, 60_000, 119_999, 120_000}), rapid.Int64Range(1, 400_000))
	rapid.Check(t, func(t *rapid.T) {
		r := newRun()
		r.ping()
		var (
			want       []string
			last, open = time.Duration(0), time.Duration(-1)
		)
		for _, ms := range rapid.SliceOfN(gaps, 1, 40).Draw(t, "gaps") {
			if gap := time.Duration(ms) * time.Millisecond; rapid.Bool().Draw(t, "ticks") {
				r.wait(gap)
			} else {
				r.now = r.now.Add(gap)
			}
			r.ping()
			now := r.now.Sub(epoch)
			switch silence := now - last; {
			case silence < 15*time.Second:
				continue
			case open < 0 && silence >= 2*time.Minute:
				open = last + 2*time.Minute
			case open >= 0 && silence < time.Minute:
				want, open = append(want, fmt.Sprint("incident from ", open, " to ", now)), -1
			}
			last = now
		}
		if open >= 0 {
			want = append(want, fmt.Sprint("incident from ", open))
		}
		var got []string
		for _, incident := range r.incidents {
			got = append(got, describe(incident))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestAnswerTimesAreWithinATenth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tookMs := rapid.SliceOfN(rapid.Int64Range(1, 30*24*3_600_000), 1, 200).Draw(t, "took")
		hours := []*journalv1.AgentHour{{}, {}, {}}
		for i, ms := range tookMs {
			health.AddAnswer(hours[i%len(hours)], 1000, 1000+ms)
		}
		slices.Sort(tookMs)
		got := health.Figures(hours, nil)
		for share, seconds := range map[float64]float64{0.5: got.AnswerSecondsMedian, 0.95: got.AnswerSecondsP95, 1: got.AnswerSecondsMax} {
			if exact := float64(tookMs[int(math.Ceil(share*float64(len(tookMs))))-1]) / 1000; math.Abs(seconds-exact) > exact/10 {
				t.Errorf("the quantile %g is %g, and should be near %g", share, seconds, exact)
			}
		}
		if int(got.Answered) != len(tookMs) {
			t.Errorf("%d of %d answers are counted", got.Answered, len(tookMs))
		}
	})
}

func TestAClockThatIsSetBackHidesNoOutage(t *testing.T) {
	r := newRun()
	r.now = epoch.Add(time.Hour)
	r.ping()
	r.now, r.heard = epoch, time.Time{} // The server starts again, with its clock put right.
	if r.wait(2 * time.Minute); len(r.incidents) != 1 || describe(r.incidents[0]) != "incident from 2m0s" {
		t.Errorf("the incidents are %v", r.incidents)
	}
}

func TestAVersionThatIsLeftOutIsKeptOnlyForTheSameKind(t *testing.T) {
	first := &holdfastv1.Versions{Kind: "holdfast-openclaw", Plugin: "0.1.0", Openclaw: "2026.9.8"}
	for kind, want := range map[string]*holdfastv1.Versions{first.Kind: first, "": {}} {
		r := newRun()
		r.decide(health.Signal{Versions: first})
		r.now = r.now.Add(25 * time.Second)
		if r.decide(health.Signal{Versions: &holdfastv1.Versions{Kind: kind}}); !proto.Equal(r.state.Versions, want) {
			t.Errorf("a connector of kind %q is taken for %v", kind, r.state.Versions)
		}
	}
}
