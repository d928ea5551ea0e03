package delivery

import (
	"slices"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var chips = map[holdfastv1.DeliveryState]holdfastv1.Chip{
	Responded: holdfastv1.Chip_CHIP_RESPONDED,
	Pending:   holdfastv1.Chip_CHIP_SENT,
	Sent:      holdfastv1.Chip_CHIP_SENT,
	Received:  holdfastv1.Chip_CHIP_RECEIVED,
	Working:   holdfastv1.Chip_CHIP_WORKING,
	Retrying:  holdfastv1.Chip_CHIP_RETRYING,
	Offline:   holdfastv1.Chip_CHIP_OFFLINE,
	Failed:    holdfastv1.Chip_CHIP_FAILED,
	Expired:   holdfastv1.Chip_CHIP_FAILED,
}

// Chip gives the most important state among one message's deliveries. A failure no longer counts
// once it has been retried, or once that agent has answered through another delivery.
func Chip(deliveries []*journalv1.Delivery) holdfastv1.Chip {
	chip := holdfastv1.Chip_CHIP_UNSPECIFIED
	for _, d := range deliveries {
		if d.State != Failed && d.State != Expired || d.SupersededBy == "" && !Answered(deliveries, d.Route.AgentId) {
			chip = max(chip, chips[State(d)])
		}
	}
	return chip
}

// Answered reports whether an agent has responded to any of one message's deliveries.
func Answered(deliveries []*journalv1.Delivery, agentID string) bool {
	return slices.ContainsFunc(deliveries, func(d *journalv1.Delivery) bool {
		return d.State == Responded && d.Route.AgentId == agentID
	})
}
