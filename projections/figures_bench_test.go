package projections

import (
	"fmt"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/health"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// BenchmarkCountingATurn has 1,000 agents and a flush every 6,000 turns, as the whole benchmark does.
func BenchmarkCountingATurn(b *testing.B) {
	f, nowMs := fill(b, 0), time.Now().UnixMilli()
	steps := make([]*journalv1.Step, 1000)
	for i := range steps {
		steps[i] = &journalv1.Step{Kind: delivery.Replied, Ended: &journalv1.TurnEnd{AgentId: fmt.Sprint("agent", i), AskedMs: nowMs - 150}}
	}
	for turn := 1; b.Loop(); turn++ {
		f.check(f.projector.countTurn("org", steps[turn%len(steps)], nowMs+int64(turn%97)))
		if turn%6000 == 0 {
			f.check(f.projector.flush(f.applied))
		}
	}
}

// BenchmarkAgentFigures reads thirty days of one agent, of whose turns one in a hundred failed.
func BenchmarkAgentFigures(b *testing.B) {
	for _, turns := range []int64{1000, 1_000_000} {
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			f, now := fill(b, 0), time.Now()
			for i := range turns {
				atMs := now.UnixMilli() - i*health.FiguresHoursMax*hourMs/turns
				step := &journalv1.Step{DeliveryId: fmt.Sprint(i), Kind: delivery.Replied, Ended: &journalv1.TurnEnd{AgentId: "agent", AskedMs: atMs - i%60_000}}
				if i%100 == 0 {
					step.Kind, step.FailureReason = delivery.GaveUp, delivery.ReplyTimeout
				}
				f.check(f.projector.countTurn("org", step, atMs))
			}
			f.check(f.projector.flush(f.applied))
			for b.Loop() {
				_, err := f.AgentFigures("agent", now.UnixMilli()/hourMs-health.FiguresHoursMax, now)
				f.check(err)
			}
		})
	}
}
