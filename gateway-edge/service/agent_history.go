package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// pastTextMax is how many characters of each message a history gives, which keeps a page within a model's reach.
	pastTextMax = 4000
	// pastBytesMax ends a page early, so that it fits a frame even if JSON makes six bytes of each.
	pastBytesMax = wire.FrameBytesMax / 8
)

// leadUpMax is how many messages an agent gets of a channel that its owner may not read.
const leadUpMax = 50

// History answers a channel_history.read frame, or gives the reason for refusing it.
func (g *Gateway) History(ctx context.Context, frame *wire.Frame) (result *wire.Frame, reason string) {
	result, err := g.history(ctx, frame)
	if r, ok := errors.AsType[refused](err); ok {
		return nil, string(r)
	}
	switch {
	case err == nil:
		return result, ""
	case errors.Is(err, refusal.ErrInvalid):
		return nil, wire.RefusalInvalidRequest
	case errors.Is(err, refusal.ErrNotFound):
		return nil, wire.RefusalUnavailable
	}
	return nil, wire.RefusalHistoryBusy
}

func (g *Gateway) history(ctx context.Context, frame *wire.Frame) (*wire.Frame, error) {
	before, err := sequenceIn(strings.TrimSpace(frame.Before))
	if err != nil || frame.Limit < 0 || frame.Limit > wire.HistoryLimitMax || frame.AgentID == "" {
		return nil, refused(wire.RefusalInvalidRequest)
	}
	if !g.s.floods.allow("history " + g.ConnectorID) {
		return nil, refused(wire.RefusalRateLimited)
	}
	o, gateway, factsErr := g.facts(ctx)
	c, err := g.s.conversation(ctx, g.OrganizationID, conversationIn(frame.ChannelID))
	if err := cmp.Or(factsErr, err, g.s.model.Sync(ctx)); err != nil {
		return nil, err
	}
	end, err := g.historyEnd(ctx, o, gateway, c, frame)
	if err != nil {
		return nil, err
	}
	window := projections.Window{ConversationID: c.Id, Before: before, Limit: cmp.Or(frame.Limit, wire.HistoryLimitDefault), KeptFromMs: organization.KeptFrom(o, time.Now())}
	if end != 0 {
		leadUp, err := g.s.model.History(projections.Window{ConversationID: c.Id, Before: end, Limit: leadUpMax})
		if err != nil || len(leadUp.Messages) == 0 {
			return nil, cmp.Or(err, ErrDeliveryUnknown)
		}
		window.From, window.Before = leadUp.Messages[0].Sequence, min(cmp.Or(before, end), end)
	}
	page, err := g.readHistory(ctx, window, frame.Query)
	if err != nil {
		return nil, err
	}
	fitToFrame(page)
	result := &wire.Frame{
		Type: wire.TypeHistoryResult, OutboundID: frame.OutboundID, Query: strings.TrimSpace(frame.Query), HasMore: &page.HasOlder, Before: olderToken(page),
		Conversation: &wire.Conversation{Name: c.Settings.GetName(), Kind: "channel"},
	}
	if c.Channel == nil {
		result.Conversation.Kind = "dm"
	}
	result.Messages, err = g.pastMessages(ctx, o, page)
	return result, err
}

// historyEnd checks that an agent may read a conversation, and gives the sequence at which it must
// stop, or 0. Whoever runs an agent sees what it reads, so one whose owner is not in a channel gets
// only what led up to the message that woke it, and nothing once that is removed.
func (g *Gateway) historyEnd(ctx context.Context, o *journalv1.Organization, gateway *journalv1.Connector, c *journalv1.Conversation, frame *wire.Frame) (uint64, error) {
	agentID := ids.AgentOf(g.ConnectorID, frame.AgentID)
	switch {
	case !isIn(o, gateway, c, agentID):
		return 0, conversation.ErrNotFound
	case c.Settings.GetHistoryClosedToAgents():
		return 0, refused(wire.RefusalTurnedOff)
	case c.Channel == nil || conversation.MayRead(c, o.Members[gateway.OwnerId]):
		return 0, nil
	}
	message, err := g.s.carrying(ctx, frame.EventID)
	if err != nil || message.ConversationID != c.Id || message.Life.GetRemoved() || message.Delivery(frame.EventID).Delivery.Route.AgentId != agentID {
		return 0, cmp.Or(err, ErrDeliveryUnknown)
	}
	return message.Sequence + 1, nil
}

func (g *Gateway) readHistory(ctx context.Context, w projections.Window, typedQuery string) (*projections.Page, error) {
	if strings.TrimSpace(typedQuery) == "" {
		return g.s.model.History(w)
	}
	query, err := parseQuery(typedQuery)
	if err != nil {
		return nil, err
	}
	return g.s.model.Search(ctx, projections.Search{
		Query: query, OrganizationID: g.OrganizationID, ConversationIDs: []string{w.ConversationID}, SinceMs: w.KeptFromMs, From: w.From, Before: w.Before, Limit: w.Limit,
	})
}

// fitToFrame leaves the oldest messages of a large page for the next one.
func fitToFrame(page *projections.Page) {
	size := 0
	for i, m := range slices.Backward(page.Messages) {
		size += len(input.Cut(m.Text, pastTextMax))
		for _, file := range m.Life.GetFiles() {
			size += len(file.Name)
		}
		if size > pastBytesMax {
			page.Messages, page.HasOlder = page.Messages[i+1:], true
			return
		}
	}
}

func (g *Gateway) pastMessages(ctx context.Context, o *journalv1.Organization, page *projections.Page) (_ []wire.PastMessage, err error) {
	list := []wire.PastMessage{}
	for _, m := range page.Messages {
		if m.Life.GetRemoved() {
			continue
		}
		past := wire.PastMessage{ID: m.Stored.Id, Time: wire.Time(m.CreatedMs), SenderKind: "agent", Text: input.Cut(m.Text, pastTextMax), ThreadID: m.Stored.ThreadId}
		if past.Sender, err = g.s.nameOf(ctx, g.OrganizationID, o, m.Stored.AuthorId); err != nil {
			return nil, err
		}
		switch past.Trimmed = len(past.Text) < len(m.Text); m.Stored.Kind {
		case holdfastv1.MessageKind_MESSAGE_KIND_PERSON:
			past.SenderKind = "person"
		case holdfastv1.MessageKind_MESSAGE_KIND_SYSTEM:
			past.Sender, past.SenderKind = "Holdfast", "system"
		default:
		}
		for _, file := range m.Life.GetFiles() {
			past.Attachments = append(past.Attachments, file.Name)
		}
		list = append(list, past)
	}
	return list, nil
}
