package lane_test

import (
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/lane"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

func TestATimeoutWhileTheServerStoodStillIsNotTheAgents(t *testing.T) {
	due, link := time.Unix(1000, 0), &journalv1.Link{Connection: 1}
	working := &journalv1.Delivery{Route: &journalv1.Route{}, State: delivery.Working, Connection: 1, DueMs: due.UnixMilli()}
	for awake, excused := range map[time.Duration]bool{-time.Second: false, time.Second: true} {
		decision, err := lane.DefaultTimings().Decide(&journalv1.Lane{Link: link, Queue: []*journalv1.Delivery{working}},
			lane.Tick{Link: link, AwakeSince: due.Add(awake)}, due.Add(time.Second))
		if step := decision.Events[0].GetStep(); err != nil || step.FailureReason != delivery.ReplyTimeout || step.Ended.WhileAway != excused {
			t.Errorf("awake from %s after the deadline: %v, error %v", awake, step, err)
		}
	}
}
