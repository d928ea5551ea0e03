// Package conversation puts messages in order, each with the routes that were decided for it.
// It keeps nothing of its past: the caller looks up earlier messages and deliveries, and puts them
// into the command.
package conversation

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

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
	By                                                    *journalv1.Member
	MessageID, ClientMessageID, ThreadID, ReplyToID, Text string
	Routes                                                []*journalv1.Route
}

// OpenToAll reports whether every member of the organization may read the conversation.
func OpenToAll(c *journalv1.Conversation) bool { return c.Channel != nil && !c.Channel.Private }

// MayRead reports whether a member of the organization may read the conversation. Owners and Admins are no exception.
func MayRead(c *journalv1.Conversation, userID string) bool {
	return OpenToAll(c) || slices.Contains(c.MemberIds, userID)
}

// Decide takes [Open], [SetMember], [Send], [Reply], [Retry] or [Stop], or a hand-off from the organization.
func Decide(c *journalv1.Conversation, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		if leave := command.GetLeave(); leave != nil {
			return changeMembership(c, leave), nil
		}
		return Decide(c, Open{command.GetOpen()}, now)
	case Open:
		if c.Id != "" {
			return nil, nil
		}
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_ConversationOpened{ConversationOpened: command.Conversation}}), nil
	}
	if c.Id == "" {
		return nil, ErrNotFound
	}
	switch command := command.(type) {
	case SetMember:
		return setMember(c, command)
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
	if change := event.GetChannelMembershipChanged(); change != nil {
		c = proto.CloneOf(c)
		if c.MemberIds = slices.DeleteFunc(c.MemberIds, func(id string) bool { return id == change.UserId }); change.Belongs {
			c.MemberIds = append(c.MemberIds, change.UserId)
		}
	}
	return c
}

func send(c *journalv1.Conversation, command Send) (*journalv1.Decision, error) {
	if !MayRead(c, command.By.UserId) {
		return nil, ErrNotFound
	}
	if command.By.Role < c.Channel.GetPostingRole() {
		return nil, refusal.New(refusal.ErrDenied, "your role may not post in #%s", c.Channel.Name)
	}
	return store(c, &journalv1.MessageStored{
		Id:              command.MessageID,
		Kind:            holdfastv1.MessageKind_MESSAGE_KIND_PERSON,
		AuthorId:        command.By.UserId,
		ThreadId:        command.ThreadID,
		ClientMessageId: command.ClientMessageID,
		Routes:          command.Routes,
		ReplyToId:       command.ReplyToID,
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
