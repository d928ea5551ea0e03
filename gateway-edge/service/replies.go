package service

import (
	"cmp"
	"context"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/lane"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/routing"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Done is told once what became of a frame: the id of its message, or else the reason for refusing it. It must not block.
type Done func(messageID, refused string)

// about passes on the outcome of a request for a message.
func (done Done) about(messageID string) func(runtime.Result, error) {
	return func(_ runtime.Result, err error) {
		if err != nil {
			done("", reasonFor(err))
		} else {
			done(messageID, "")
		}
	}
}

// Reply stores a message.outbound frame.
func (g *Gateway) Reply(ctx context.Context, frame *wire.Frame, done Done) {
	t, err := g.turn(ctx, frame.EventID)
	if err == nil && conversationIn(frame.ChannelID) != t.conversationID {
		err = conversation.ErrNotFound
	}
	say, contentErr := g.contentOf(frame, frame.OutboundID, wire.RefusalInvalidReply)
	if err := cmp.Or(contentErr, err); err != nil {
		done("", reasonFor(err))
		return
	}
	say.AgentID, say.Answers, say.ThreadID = t.route.AgentId, t.route, t.threadID
	// Each turn may always end. People set the pace of turns, so only what an agent adds is limited.
	wasClosed := t.closed.Load()
	closes := say.Closes() && !t.closed.Swap(true)
	reopening := func(messageID, reason string) {
		if closes && reason != "" {
			t.closed.Store(false) // The answer is still to come, perhaps without its files.
		}
		done(messageID, reason)
	}
	g.say(ctx, t.conversationID, frame, say, closes, reopening, func(o *journalv1.Organization, gateway *journalv1.Connector, c *journalv1.Conversation) (string, error) {
		switch {
		case t.expired(o):
			return "", refused(wire.RefusalSourceExpired)
		case wasClosed:
			return t.route.AgentId, mayAddTo(t, o, gateway, c)
		}
		return t.route.AgentId, nil
	})
}

// mayAddTo checks what an agent adds to a turn that it has answered. Nobody waits for that, so an old
// delivery must not be a way around what would refuse a post.
func mayAddTo(t *turn, o *journalv1.Organization, gateway *journalv1.Connector, c *journalv1.Conversation) error {
	switch {
	case !holds(o, gateway, t.route), !conversation.MayRead(c, o.Members[t.route.SenderId]) && !isIn(o, gateway, c, t.route.AgentId):
		return conversation.ErrNotFound
	case c.Settings.GetArchived():
		return conversation.ErrArchived
	}
	return organization.Active(o)
}

// conversationIn forgives how a model or OpenClaw has spelt a conversation's id.
func conversationIn(channelID string) string { return strings.ToLower(strings.TrimSpace(channelID)) }

// contentOf checks what a reply and a post have in common. invalid is the reason for refusing a malformed one.
func (g *Gateway) contentOf(frame *wire.Frame, id string, invalid refused) (say conversation.Say, err error) {
	say.MessageID = ids.AgentMessage(g.ConnectorID, id)
	fileIDs, filesErr := frame.FileIDs()
	inParts := frame.Part != 0 || frame.Parts != 0
	switch {
	case utf8.RuneCountInString(id) > wire.OutboundIDCharactersMax:
		return say, invalid
	case frame.Notice == wire.NoticeTurnFailed && frame.Type == wire.TypeOutbound:
		say.Cause, frame.Attachments = delivery.CauseOf(frame.Cause), nil
		return say, nil
	case filesErr != nil:
		return say, refused(wire.RefusalInvalidAttachments)
	case len(fileIDs) > wire.AttachmentsMax:
		return say, refused(wire.RefusalTooManyAttachments)
	case frame.Notice != "", len(fileIDs) == 0 && strings.TrimSpace(frame.Text()) == "", utf8.RuneCountInString(frame.Text()) > wire.PartCharactersMax,
		inParts && (frame.Part < 1 || frame.Part > frame.Parts || frame.Parts > wire.PartsMax):
		return say, invalid
	}
	say.Text, say.Progress, say.Part, say.Parts = frame.Text(), frame.Progress, frame.Part, frame.Parts
	if frame.ReplyID != "" {
		say.FirstPartID = ids.AgentMessage(g.ConnectorID, frame.ReplyID)
	}
	return say, nil
}

// authorCheck gives the agent that writes a new message, if it may.
type authorCheck func(*journalv1.Organization, *journalv1.Connector, *journalv1.Conversation) (agentID string, err error)

// say routes and stores an agent's message. A repeat gets its receipt whatever has changed since.
func (g *Gateway) say(ctx context.Context, conversationID string, frame *wire.Frame, say conversation.Say, free bool, done Done, author authorCheck) {
	o, gateway, factsErr := g.facts(ctx)
	c, err := g.s.conversation(ctx, g.OrganizationID, conversationID)
	message := routing.Message{ID: say.MessageID, Text: say.Text, SenderID: gateway.GetOwnerId()}
	if err = cmp.Or(factsErr, err); err == nil && c.Id != "" && say.Part > 1 && message.NeedsNames(c) {
		// Not in the look-up, which may run inside the actor that this waits for.
		if err = g.s.catchUp(ctx, c); err == nil {
			message.EarlierParts, err = g.s.model.StoredParts(conversationID, say.FirstPartID)
		}
	}
	if err != nil {
		done("", reasonFor(err))
		return
	}
	prepare := func(ctx context.Context) (err error) {
		if say.AgentID, err = author(o, gateway, c); err != nil {
			return err
		}
		fileIDs, _ := frame.FileIDs() // Checked with the content.
		if say.Files, err = g.s.attachments(ctx, c, cmp.Or(say.FirstPartID, say.MessageID), fileIDs, wire.AttachmentsMax); err != nil {
			return err
		}
		message.AgentID = say.AgentID
		if say.Owes, err = g.s.finishedBy(ctx, g.OrganizationID, say.AgentID, say.Text); err != nil {
			return err
		}
		// A late reply wins over a failure, but by then the lane has forgotten whom to tell.
		if say.Answers.GetReportTo() != "" && say.Closes() && say.Cause == 0 {
			say.Owes = append(say.Owes, lane.ReportEnd(say.Answers, true))
		}
		outcome, err := g.s.route(ctx, o, c, message)
		if say.Mentioned = outcome.Mentioned; organization.Active(o) == nil {
			say.Routes, say.MentionsAgent, say.WakesMax = outcome.Routes, outcome.MentionsAgent, o.Settings.AgentWakesMax
		}
		return err
	}
	g.s.runtime.Submit(ctx, runtime.Request{
		To:       ids.ConversationAddress(g.OrganizationID, conversationID),
		UniqueID: say.MessageID,
		LookUp: func(ctx context.Context) (any, error) {
			earlier, err := g.s.model.Message(say.MessageID)
			if earlier != nil {
				say.Earlier = &earlier.Message
			}
			if free = free || say.ChangesNothing() || g.s.floods.allow(g.ConnectorID+conversationID); !free {
				return nil, refused(wire.RefusalRateLimited)
			}
			if earlier == nil && err == nil {
				err = prepare(ctx)
			}
			return say, err
		},
	}, done.about(say.MessageID))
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
