package conversation

import (
	"slices"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// RetriesMax is how often one message may be retried for one agent.
const RetriesMax = 100

// Intervention is a person acting on a delivery.
type Intervention struct {
	By       *journalv1.Member
	Message  *Message // The one delivered.
	Delivery *journalv1.Delivery
	// Siblings are all deliveries of that message, this one included.
	Siblings []*journalv1.Delivery
}

// permitted counts whoever connected an agent as the author of what it writes.
func (i Intervention) permitted() error {
	if i.By.UserId != i.Delivery.Route.SenderId && i.By.Role < holdfastv1.Role_ROLE_ADMIN {
		return refusal.New(refusal.ErrDenied, "only the message's author, an Owner or an Admin may do this")
	}
	return nil
}

// Retry puts a new delivery, at the end of the lane, in the place of a failed or unanswered one.
type Retry struct {
	Intervention
	RetryID string
}

// Stop ends a delivery that is queued or running. It goes through the conversation so that it cannot
// reach the lane before the delivery does.
type Stop struct{ Intervention }

func retry(c *journalv1.Conversation, command Retry) (*journalv1.Decision, error) {
	old := command.Delivery
	// The lane may not yet have marked the old delivery when a second tap arrives.
	repeated := slices.ContainsFunc(command.Siblings, func(d *journalv1.Delivery) bool { return d.Route.DeliveryId == command.RetryID })
	attempts := 0
	for _, d := range command.Siblings {
		if d.Route.AgentId == old.Route.AgentId {
			attempts++
		}
	}
	switch err := command.permitted(); {
	case err != nil:
		return nil, err
	case repeated, old.SupersededBy != "":
		return nil, nil
	case command.Message.Life.GetRemoved():
		return nil, ErrRemoved
	case c.Settings.GetArchived():
		return nil, ErrArchived
	case delivery.Answered(command.Siblings, old.Route.AgentId):
		return nil, refusal.New(refusal.ErrNotNow, "the agent has already answered this message")
	case attempts > RetriesMax:
		return nil, refusal.New(refusal.ErrNotNow, "this message has been retried %d times; send it anew", RetriesMax)
	}
	route := &journalv1.Route{
		DeliveryId:  command.RetryID,
		AgentId:     old.Route.AgentId,
		ConnectorId: old.Route.ConnectorId,
		SenderId:    old.Route.SenderId,
		CreatedMs:   old.Route.CreatedMs,
		ReportTo:    old.Route.ReportTo,
		Reason:      holdfastv1.WakeReason_WAKE_REASON_RETRY,
	}
	requested := &journalv1.RetryRequested{Route: route, UserId: command.By.UserId}
	retried := decision.Of(&journalv1.Event{Body: &journalv1.Event_RetryRequested{RetryRequested: requested}})
	retried.Handoffs = []*journalv1.Handoff{
		report(c, old.Route, &journalv1.Step{Kind: delivery.Superseded, UserId: command.By.UserId, RetryId: command.RetryID}),
		queue(c, route),
	}
	return retried, nil
}

func stop(c *journalv1.Conversation, command Stop) (*journalv1.Decision, error) {
	if err := command.permitted(); err != nil || !delivery.Open(command.Delivery) {
		return nil, err
	}
	stopped := &journalv1.Step{Kind: delivery.Stopped, UserId: command.By.UserId}
	return &journalv1.Decision{Handoffs: []*journalv1.Handoff{report(c, command.Delivery.Route, stopped)}}, nil
}
