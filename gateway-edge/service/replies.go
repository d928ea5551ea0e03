package service

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

var (
	errFlooding  = errors.New("the agent is sending too fast")
	errRouteGone = errors.New("the route no longer holds")
)

// Reply stores a message.outbound frame. It calls done once, with the message's id or else the reason
// for refusing it; done must not block.
func (g *Gateway) Reply(ctx context.Context, frame *wire.Frame, done func(messageID, refused string)) {
	if refused := checkReply(frame); refused != "" {
		done("", refused)
		return
	}
	t, err := g.turn(ctx, frame.EventID)
	if err != nil {
		done("", refusalOf(err))
		return
	}
	if !strings.EqualFold(strings.TrimSpace(frame.ChannelID), t.conversationID) {
		done("", wire.RefusalChannelUnavailable)
		return
	}
	reply := conversation.Reply{MessageID: ids.AgentMessage(g.ConnectorID, frame.OutboundID), Route: t.route, ThreadID: t.threadID}
	if frame.Notice != "" {
		reply.Cause = delivery.CauseOf(frame.Cause)
	} else {
		reply.Text, reply.Progress, reply.Part, reply.Parts = frame.Text(), frame.Progress, frame.Part, frame.Parts
		if frame.ReplyID != "" {
			reply.FirstPartID = ids.AgentMessage(g.ConnectorID, frame.ReplyID)
		}
	}
	// Each turn may always end. People set the pace of turns, so only what an agent adds is limited.
	wasClosed := t.closed.Load()
	paid := reply.Closes() && !t.closed.Swap(true)
	g.s.runtime.Submit(ctx, runtime.Request{
		To:       ids.ConversationAddress(g.OrganizationID, t.conversationID),
		UniqueID: reply.MessageID,
		LookUp: func(ctx context.Context) (any, error) {
			earlier, err := g.s.model.Message(reply.MessageID)
			if earlier != nil {
				reply.Earlier, reply.EarlierText = earlier.Stored, earlier.Text
			} else if err == nil && wasClosed {
				err = g.checkRoute(ctx, t)
			}
			if paid = paid || reply.ChangesNothing() || g.s.floods.allow(g.ConnectorID+t.conversationID); !paid {
				err = errFlooding
			}
			return reply, err
		},
	}, func(_ runtime.Result, err error) {
		if err != nil {
			done("", refusalOf(err))
		} else {
			done(reply.MessageID, "")
		}
	})
}

// checkRoute refuses more messages for an answered turn whose sender can no longer wake the agent.
func (g *Gateway) checkRoute(ctx context.Context, t *turn) error {
	o, organizationErr := g.s.organization(ctx, g.OrganizationID)
	c, connectorErr := g.record(ctx)
	if err := cmp.Or(organizationErr, connectorErr); err != nil || holds(o, c, t.route) {
		return err
	}
	return errRouteGone
}

func checkReply(frame *wire.Frame) (refused string) {
	inParts := frame.Part != 0 || frame.Parts != 0
	switch {
	case utf8.RuneCountInString(frame.OutboundID) > wire.OutboundIDCharactersMax:
		return wire.RefusalInvalidReply
	case frame.Notice == wire.NoticeTurnFailed:
		return ""
	case frame.Notice != "":
		return wire.RefusalInvalidReply
	case len(frame.Attachments) > 0 && frame.Attachments.Kind() != 'n' && string(frame.Attachments) != "[]":
		return wire.RefusalInvalidAttachments // No file can be uploaded. The plugin then sends the text alone.
	case strings.TrimSpace(frame.Text()) == "", utf8.RuneCountInString(frame.Text()) > wire.PartCharactersMax:
		return wire.RefusalInvalidReply
	case inParts && (frame.Part < 1 || frame.Part > frame.Parts || frame.Parts > wire.PartsMax):
		return wire.RefusalInvalidReply
	}
	return ""
}

func refusalOf(err error) string {
	switch {
	case errors.Is(err, ErrDeliveryUnknown):
		return wire.RefusalDeliveryUnknown
	case errors.Is(err, conversation.ErrIdentityConflict):
		return wire.RefusalIdentityConflict
	case errors.Is(err, errRouteGone):
		return wire.RefusalChannelUnavailable
	case errors.Is(err, errFlooding):
		return wire.RefusalRateLimited
	}
	return wire.RefusalBusy
}

// Stored gives the id of the message that this connector stored under an outbound id, or nothing. It
// waits for a send of that id that is under way.
func (g *Gateway) Stored(ctx context.Context, outboundID string) (messageID string, err error) {
	messageID = ids.AgentMessage(g.ConnectorID, outboundID)
	if err := g.s.runtime.Settle(ctx, messageID); err != nil {
		return "", err
	}
	if message, err := g.s.model.Message(messageID); message == nil {
		return "", err
	}
	return messageID, nil
}
