// Package conversation puts messages in order and decides, once, which agents each of them wakes.
// It keeps nothing of its past: the caller looks up earlier messages and deliveries, and puts them
// into the command.
package conversation

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// ErrNotFound is for a conversation that does not exist and for one that the caller may not read.
var ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such conversation")

// Open creates the conversation, unless it exists.
type Open struct{ Conversation *journalv1.Conversation }

// Send stores a person's new message.
type Send struct {
	MessageID, AuthorID, ClientMessageID, ThreadID, Text string
}

// Readers gives the people who may read the conversation. Owners and Admins are no exception.
func Readers(c *journalv1.Conversation) []string {
	if c.GetUserId() == "" {
		return nil
	}
	return []string{c.UserId}
}

// Decide takes [Open], [Send], [Reply], [Retry] or [Stop].
func Decide(c *journalv1.Conversation, command any, _ time.Time) (*journalv1.Decision, error) {
	if open, ok := command.(Open); ok {
		if c.Id != "" {
			return nil, nil
		}
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_ConversationOpened{ConversationOpened: open.Conversation}}), nil
	}
	if c.Id == "" {
		return nil, ErrNotFound
	}
	switch command := command.(type) {
	case Send:
		return send(c, command)
	case Reply:
		return reply(c, command)
	case Retry:
		return retry(c, command)
	case Stop:
		return stop(c, command)
	}
	return decision.Unknown(command)
}

// Evolve applies one event. It never changes a state in place, so a state can serve as its own view.
func Evolve(c *journalv1.Conversation, event *journalv1.Event) *journalv1.Conversation {
	if opened := event.GetConversationOpened(); opened != nil {
		return opened
	}
	return c
}

// Routes gives the deliveries that a person's message leads to.
func Routes(c *journalv1.Conversation, messageID string) []*journalv1.Route {
	return []*journalv1.Route{{
		DeliveryId:  ids.Delivery(c.Id, messageID, c.AgentId, c.ConnectorId),
		AgentId:     c.AgentId,
		ConnectorId: c.ConnectorId,
		SenderId:    c.UserId,
		Reason:      holdfastv1.WakeReason_WAKE_REASON_DIRECT_MESSAGE,
	}}
}

func send(c *journalv1.Conversation, command Send) (*journalv1.Decision, error) {
	if command.AuthorID != c.UserId {
		return nil, ErrNotFound
	}
	return store(c, &journalv1.MessageStored{
		Id:              command.MessageID,
		Kind:            holdfastv1.MessageKind_MESSAGE_KIND_PERSON,
		AuthorId:        command.AuthorID,
		ThreadId:        command.ThreadID,
		ClientMessageId: command.ClientMessageID,
		Routes:          Routes(c, command.MessageID),
	}, command.Text), nil
}

// store is the one way in which a message comes to be: its text, its event and what its lanes are owed.
func store(c *journalv1.Conversation, message *journalv1.MessageStored, text string) *journalv1.Decision {
	stored := decision.Of(&journalv1.Event{Body: &journalv1.Event_MessageStored{MessageStored: message}})
	stored.Texts = []*journalv1.Text{{MessageId: message.Id, Text: text}}
	for _, route := range message.Routes {
		stored.Handoffs = append(stored.Handoffs, queue(c, route))
	}
	return stored
}

func queue(c *journalv1.Conversation, route *journalv1.Route) *journalv1.Handoff {
	return &journalv1.Handoff{
		To:   ids.LaneAddress(c.OrganizationId, route.ConnectorId, c.Id),
		Body: &journalv1.Handoff_Queue{Queue: route},
	}
}

func report(c *journalv1.Conversation, route *journalv1.Route, step *journalv1.Step) *journalv1.Handoff {
	step.DeliveryId = route.DeliveryId
	return &journalv1.Handoff{
		To:   ids.LaneAddress(c.OrganizationId, route.ConnectorId, c.Id),
		Body: &journalv1.Handoff_Report{Report: step},
	}
}
