package lane

import (
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// reportEnds adds what a decision owes to the tasks whose runs it ends.
func reportEnds(lane *journalv1.Lane, decided *journalv1.Decision) *journalv1.Decision {
	for _, event := range decided.GetEvents() {
		step := event.GetStep()
		answered := delivery.Answers(step.GetKind()) || step.GetKind() == delivery.StayedSilent
		if !answered && step.GetKind() != delivery.GaveUp && (!delivery.CallsOff(step.GetKind()) || step.GetKind() == delivery.Superseded) {
			continue
		}
		if i := find(lane, step.DeliveryId); i >= 0 && lane.Queue[i].Route.ReportTo != "" {
			decided.Handoffs = append(decided.Handoffs, ReportEnd(lane.Queue[i].Route, answered))
		}
	}
	return decided
}

// ReportEnd tells the task that a route names how its turn ended. Doing so twice is harmless.
func ReportEnd(route *journalv1.Route, answered bool) *journalv1.Handoff {
	conversationID, _ := ids.SplitDelivery(route.DeliveryId)
	ended := &journalv1.AutomationHandoff_EndRun{EndRun: &journalv1.RunTurnEnded{ConversationId: conversationID, Answered: answered}}
	return work.Handoff(route.ReportTo, &journalv1.AutomationHandoff{Body: ended})
}
