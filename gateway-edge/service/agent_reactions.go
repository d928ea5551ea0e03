package service

import (
	"cmp"
	"context"
	"errors"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// React stores a message.react frame. Giving a reaction answers its delivery.
func (g *Gateway) React(ctx context.Context, frame *wire.Frame, done Done) {
	emoji, err := g.checkReaction(ctx, frame)
	if err != nil {
		done("", reasonFor(err))
		return
	}
	conversationID, messageID := ids.SplitDelivery(frame.EventID)
	g.s.runtime.Submit(ctx, runtime.Request{
		To:       ids.ConversationAddress(g.OrganizationID, conversationID),
		UniqueID: messageID,
		LookUp: func(ctx context.Context) (any, error) {
			message, err := g.s.carrying(ctx, frame.EventID)
			if err != nil {
				return nil, err
			}
			return conversation.React{Answers: message.Delivery(frame.EventID).Delivery, Message: &message.Message, Emoji: emoji, Given: !frame.Remove}, nil
		},
	}, func(_ runtime.Result, err error) {
		switch {
		case err == nil:
			done(messageID, "")
		case errors.Is(err, refusal.ErrNotNow) && !errors.Is(err, conversation.ErrRemoved):
			done("", wire.RefusalTooManyReactions)
		default:
			done("", reasonFor(err))
		}
	})
}

func (g *Gateway) checkReaction(ctx context.Context, frame *wire.Frame) (emoji string, err error) {
	t, turnErr := g.turn(ctx, frame.EventID)
	o, gateway, err := g.facts(ctx)
	emoji, emojiErr := input.Emoji(frame.Emoji)
	switch err := cmp.Or(turnErr, err); {
	case err != nil:
		return "", err
	case frame.AgentID != "" && ids.AgentOf(g.ConnectorID, frame.AgentID) != t.route.AgentId, !holds(o, gateway, t.route):
		return "", ErrDeliveryUnknown
	case t.expired(o):
		return "", refused(wire.RefusalSourceExpired)
	case emojiErr != nil:
		return "", refused(wire.RefusalInvalidEmoji)
	case !g.s.floods.allow(g.ConnectorID + t.conversationID):
		return "", refused(wire.RefusalRateLimited)
	}
	return emoji, nil
}
