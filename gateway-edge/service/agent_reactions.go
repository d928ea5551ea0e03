package service

import (
	"cmp"
	"context"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// React stores a message.react frame. Giving a reaction answers its delivery.
func (g *Gateway) React(ctx context.Context, frame *wire.Frame, done Done) {
	conversationID, messageID := ids.SplitDelivery(frame.EventID)
	emoji, beyondAnswer, err := g.checkReaction(ctx, frame)
	if err != nil {
		done("", reasonFor(err))
		return
	}
	g.s.runtime.Submit(ctx, runtime.Request{
		To:       ids.ConversationAddress(g.OrganizationID, conversationID),
		UniqueID: messageID,
		LookUp: func(ctx context.Context) (any, error) {
			message, err := g.s.carrying(ctx, frame.EventID)
			if err != nil {
				return nil, err
			}
			d := message.Delivery(frame.EventID).Delivery
			if d.State == delivery.Responded {
				err = beyondAnswer
			}
			return conversation.React{Answers: d, Message: &message.Message, Emoji: emoji, Given: !frame.Remove}, err
		},
	}, done.about(messageID))
}

// checkReaction also gives what refuses the reaction if its delivery turns out to be answered.
func (g *Gateway) checkReaction(ctx context.Context, frame *wire.Frame) (emoji string, beyondAnswer, err error) {
	t, turnErr := g.turn(ctx, frame.EventID)
	o, gateway, err := g.facts(ctx)
	emoji, emojiErr := input.Emoji(frame.Emoji)
	switch err := cmp.Or(turnErr, err); {
	case err != nil:
		return "", nil, err
	case frame.AgentID != "" && ids.AgentOf(g.ConnectorID, frame.AgentID) != t.route.AgentId, !holds(o, gateway, t.route):
		return "", nil, ErrDeliveryUnknown
	case t.expired(o):
		return "", nil, refused(wire.RefusalSourceExpired)
	case emojiErr != nil:
		return "", nil, refused(wire.RefusalInvalidEmoji)
	case !t.first(delivery.Reacted) && !g.s.floods.allow(g.ConnectorID+t.conversationID):
		return "", nil, refused(wire.RefusalRateLimited) // Not the first, since each turn may always end.
	}
	c, err := g.s.conversation(ctx, g.OrganizationID, t.conversationID)
	if err != nil {
		return "", nil, err
	}
	return emoji, mayAddTo(t, o, gateway, c), nil
}
