package service

import (
	"context"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Post stores a message.post frame.
func (g *Gateway) Post(ctx context.Context, frame *wire.Frame, done Done) {
	say, err := g.contentOf(frame, frame.PostID, wire.RefusalInvalidPost)
	if err != nil {
		done("", reasonFor(err))
		return
	}
	conversationID := conversationIn(frame.ChannelID)
	noting := func(messageID, reason string) {
		if reason == wire.RefusalAmbiguousAgent {
			note := runtime.Request{To: ids.ConversationAddress(g.OrganizationID, conversationID), Command: conversation.Note{Kind: journalv1.NoteKind_NOTE_KIND_AMBIGUOUS_POST}}
			g.s.runtime.Submit(ctx, note, func(runtime.Result, error) { done("", reason) }) // The next refusal tries again.
			return
		}
		done(messageID, reason)
	}
	g.say(ctx, conversationID, frame, say, false, noting, func(o *journalv1.Organization, gateway *journalv1.Connector, c *journalv1.Conversation) (string, error) {
		if err := organization.Active(o); err != nil {
			return "", err
		}
		return g.authorOfPost(o, gateway, c, frame.AgentID)
	})
}

// authorOfPost gives the agent that a post names or, if it names none, the Gateway's only one there.
func (g *Gateway) authorOfPost(o *journalv1.Organization, gateway *journalv1.Connector, c *journalv1.Conversation, localID string) (string, error) {
	named := ids.AgentOf(g.ConnectorID, localID)
	if localID != "" && gateway.Agents[named] == nil {
		return "", refused(wire.RefusalUnknownAgent)
	}
	var present []string
	for id := range gateway.Agents {
		if (localID == "" || id == named) && isIn(o, gateway, c, id) {
			present = append(present, id)
		}
	}
	switch {
	case len(present) > 0 && c.Settings.GetArchived():
		return "", conversation.ErrArchived
	case len(present) == 1:
		return present[0], nil
	case len(present) > 1:
		return "", refused(wire.RefusalAmbiguousAgent)
	case !conversation.MayRead(c, o.Members[gateway.OwnerId]):
		return "", conversation.ErrNotFound
	case c.Channel.GetPurpose() == conversation.Announcements:
		return "", conversation.ErrClosedToAgents
	}
	return "", refused(wire.RefusalNotParticipant)
}

// isIn reports whether one of a Gateway's agents takes part in a conversation. Having been woken
// there counts only on the strength of someone who may still read there and wake it.
func isIn(o *journalv1.Organization, gateway *journalv1.Connector, c *journalv1.Conversation, agentID string) bool {
	vouches := func(userID string) bool {
		return conversation.MayRead(c, o.Members[userID]) && connector.Reaches(gateway, agentID, o.Members[userID])
	}
	if c.Channel == nil {
		return c.AgentId == agentID && vouches(c.MemberIds[0])
	}
	wokenBy := c.Guests[agentID].GetSenderId()
	if wokenBy != "" && (vouches(wokenBy) || vouches(gateway.OwnerId)) {
		return true
	}
	projectID := c.Settings.ProjectId
	if c.Channel.Purpose != conversation.AgentToAgent || gateway.Agents[agentID] == nil || !connector.SharedWithProject(gateway, agentID, projectID) {
		return false
	}
	// Sharing with the whole organization does not let an outsider's agent into a project unasked.
	return slices.Contains(gateway.Sharing[agentID].GetProjectIds(), projectID) || wokenBy != "" || vouches(gateway.OwnerId)
}
