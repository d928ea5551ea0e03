package main

import (
	"context"
	"fmt"
	"slices"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type retryCommand struct{ messageFlags }

func (c *retryCommand) Run(ctx context.Context, console *console) error {
	return c.forEachUnanswered(ctx, "retry", func(s *session, conversationID string, d *holdfastv1.DeliveryTrace) error {
		// Running the command twice must not give the agent two turns.
		if d.GetWakeReason() == holdfastv1.WakeReason_WAKE_REASON_RETRY && isOpen(d.GetDelivery()) {
			return console.print("A retry for %s is already under way. To start over, stop it first.", d.GetAgentName())
		}
		if _, err := persist(ctx, s.Chat.RetryDelivery, &holdfastv1.RetryDeliveryRequest{
			OrganizationId: s.OrganizationID, ConversationId: conversationID, DeliveryId: d.GetDelivery().GetId(),
		}); err != nil {
			return err
		}
		return console.print("Queued again for %s. Follow it with `holdfast trace %s`.", d.GetAgentName(), c.MessageID)
	})
}

type stopCommand struct{ messageFlags }

func (c *stopCommand) Run(ctx context.Context, console *console) error {
	return c.forEachUnanswered(ctx, "stop", func(s *session, conversationID string, d *holdfastv1.DeliveryTrace) error {
		stopped, err := persist(ctx, s.Chat.StopDelivery, &holdfastv1.StopDeliveryRequest{
			OrganizationId: s.OrganizationID, ConversationId: conversationID, DeliveryId: d.GetDelivery().GetId(),
		})
		if err != nil {
			return err
		}
		if state := stopped.GetDelivery().GetState(); state != holdfastv1.DeliveryState_DELIVERY_STATE_CANCELLED {
			return console.print("%s's turn had already ended: %s.", d.GetAgentName(), enumWord(state))
		}
		return console.print("Stopped %s's turn.", d.GetAgentName())
	})
}

// forEachUnanswered acts on the delivery of each agent that has not answered the message.
func (f messageFlags) forEachUnanswered(
	ctx context.Context, verb string, act func(s *session, conversationID string, d *holdfastv1.DeliveryTrace) error,
) error {
	return f.withTrace(ctx, func(s *session, trace *holdfastv1.TraceMessageResponse) error {
		var deliveries []*holdfastv1.Delivery
		for _, d := range trace.GetDeliveries() {
			deliveries = append(deliveries, d.GetDelivery())
		}
		unanswered := slices.DeleteFunc(standingDeliveries(deliveries), isAnswered)
		switch {
		case trace.GetMessage().GetRemoved():
			return fmt.Errorf("there is nothing to %s: this message has been removed", verb)
		case len(deliveries) == 0:
			return fmt.Errorf("there is nothing to %s: this message woke no agent", verb)
		case len(unanswered) == 0:
			return fmt.Errorf("there is nothing to %s: this message has been answered", verb)
		}
		for _, d := range trace.GetDeliveries() {
			if slices.Contains(unanswered, d.GetDelivery()) {
				if err := act(s, trace.GetMessage().GetConversationId(), d); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
