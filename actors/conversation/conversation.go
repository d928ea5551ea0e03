// Package conversation puts messages in order, each with the routes that were decided for it.
// It keeps no message: the caller looks up earlier messages and deliveries, and puts them into the command.
package conversation

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Short names for the purposes of channels.
const (
	General       = holdfastv1.ChannelPurpose_CHANNEL_PURPOSE_GENERAL
	Announcements = holdfastv1.ChannelPurpose_CHANNEL_PURPOSE_ANNOUNCEMENTS
	Automations   = holdfastv1.ChannelPurpose_CHANNEL_PURPOSE_AUTOMATIONS
	AgentToAgent  = holdfastv1.ChannelPurpose_CHANNEL_PURPOSE_AGENT_TO_AGENT
)

var (
	// ErrNotFound is for a conversation that does not exist and for one that the caller may not read.
	ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such conversation")
	// ErrArchived refuses to add to an archived conversation.
	ErrArchived = refusal.New(refusal.ErrNotNow, "this conversation is archived")
)

// Open creates the conversation, unless it exists.
type Open struct{ Conversation *journalv1.Conversation }

// Decide takes one of this package's commands, or a hand-off from the organization.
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
	case Send:
		return send(c, command, now)
	case Say:
		return say(c, command, now)
	case Note:
		return note(c, command.Kind, now), nil
	case SetMember:
		return setMember(c, command)
	case Change:
		return change(c, command)
	case Edit:
		return edit(c, command)
	case Remove:
		return remove(c, command)
	case React:
		return react(c, command)
	case Retry:
		return retry(c, command)
	case Stop:
		return stop(c, command)
	}
	return decision.Unknown(command)
}

// Evolve applies one event. It never changes a state in place, so a state can serve as its own view.
func Evolve(c *journalv1.Conversation, event *journalv1.Event) *journalv1.Conversation {
	switch body := event.Body.(type) {
	case *journalv1.Event_ConversationOpened:
		return body.ConversationOpened
	case *journalv1.Event_ConversationChanged:
		c = proto.CloneOf(c)
		c.Settings = body.ConversationChanged
	case *journalv1.Event_ChannelMembershipChanged:
		c = withMembership(c, body.ChannelMembershipChanged)
	case *journalv1.Event_MessageStored:
		c = afterMessage(c, body.MessageStored, event.AtMs)
	case *journalv1.Event_WakeWithheld:
		c = proto.CloneOf(c)
		countWakes(c, 0, event.AtMs)
	}
	return c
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
