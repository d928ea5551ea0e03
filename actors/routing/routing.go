// Package routing decides which agents a message wakes, and whom it mentions. It is asked once, when
// the message is stored; neither a retry nor an edit routes anew.
package routing

import (
	"slices"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/mention"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Message is a new message, with the facts that routing needs.
type Message struct {
	ID, Text string
	// SenderID is its author or, with an AgentID, the person who connected that agent's Gateway.
	SenderID, AgentID string
	// RepliedAuthorID wrote the message that a person answers.
	RepliedAuthorID string
	// ThreadAuthorIDs has the agents that have posted in the thread that a person writes in.
	ThreadAuthorIDs []string
	// EarlierParts are those of a long message, which wakes each agent and mentions each person once.
	EarlierParts []*journalv1.MessageStored

	// The rest is needed only if [Message.NeedsNames]. Agents are those shared with the sender.
	Agents []*holdfastv1.Agent
	// People's names count too, so that "@Ada Byron" does not wake an agent called Ada.
	People map[string]*journalv1.Member
}

// Outcome is what a message leads to.
type Outcome struct {
	// Routes has at most one delivery for each agent.
	Routes    []*journalv1.Route
	Mentioned *journalv1.Mentioned
	// MentionsAgent is set if an agent names another, whether or not that wakes it here.
	MentionsAgent bool
}

// NeedsNames reports whether routing the message takes a look at the organization's people and agents.
func (m Message) NeedsNames(c *journalv1.Conversation) bool {
	return c.AgentId == "" && (mention.Possible(m.Text) || ids.IsAgent(m.RepliedAuthorID) || slices.ContainsFunc(m.ThreadAuthorIDs, ids.IsAgent))
}

// Route decides a message's outcome.
func Route(c *journalv1.Conversation, m Message) (outcome Outcome) {
	wake := func(agentID, connectorID string, reason holdfastv1.WakeReason) {
		outcome.Routes = append(outcome.Routes, &journalv1.Route{
			DeliveryId: ids.Delivery(c.Id, m.ID, agentID, connectorID), AgentId: agentID, ConnectorId: connectorID, Reason: reason, SenderId: m.SenderID,
		})
	}
	// Even if the agent is no longer shared: the delivery then fails, where the sender can see it.
	if c.AgentId != "" && m.AgentID == "" {
		wake(c.AgentId, c.ConnectorId, holdfastv1.WakeReason_WAKE_REASON_DIRECT_MESSAGE)
	}
	if !m.NeedsNames(c) {
		return outcome
	}
	found := m.mentions()
	outcome.Mentioned = m.peopleIn(c, found)
	if c.Channel == nil || c.Channel.Purpose == conversation.Announcements {
		return outcome
	}
	woken := map[string]bool{}
	for _, part := range m.EarlierParts {
		for _, route := range part.Routes {
			woken[route.AgentId] = true
		}
	}
	for _, agent := range m.Agents {
		reason := m.reason(c, found, agent)
		if reason == holdfastv1.WakeReason_WAKE_REASON_AGENT_MENTION {
			if outcome.MentionsAgent = true; c.Channel.Purpose != conversation.AgentToAgent {
				break
			}
		}
		if reason != holdfastv1.WakeReason_WAKE_REASON_UNSPECIFIED && !woken[agent.Id] {
			wake(agent.Id, agent.ConnectorId, reason)
		}
	}
	return outcome
}

func (m Message) mentions() mention.Mentions {
	if !mention.Possible(m.Text) {
		return mention.Mentions{}
	}
	names := make(map[string]string, len(m.Agents)+len(m.People))
	for _, agent := range m.Agents {
		names[agent.Id] = agent.Name
	}
	for id, person := range m.People {
		names[id] = person.Name
	}
	return mention.NewIndex(names).Find(m.Text)
}

func (m Message) peopleIn(c *journalv1.Conversation, found mention.Mentions) *journalv1.Mentioned {
	mentioned := &journalv1.Mentioned{All: found.All || found.Humans || found.Everyone && m.AgentID == ""}
	for _, id := range found.IDs {
		if conversation.MayRead(c, m.People[id]) {
			mentioned.UserIds = append(mentioned.UserIds, id)
		}
	}
	for _, part := range m.EarlierParts {
		earlier := part.Mentioned
		mentioned.All = mentioned.All && !earlier.GetAll()
		mentioned.UserIds = slices.DeleteFunc(mentioned.UserIds, func(id string) bool { return earlier.GetAll() || slices.Contains(earlier.GetUserIds(), id) })
	}
	if !mentioned.All && len(mentioned.UserIds) == 0 {
		return nil
	}
	return mentioned
}

// reason gives why a message in a channel wakes an agent, if it does.
func (m Message) reason(c *journalv1.Conversation, found mention.Mentions, agent *holdfastv1.Agent) holdfastv1.WakeReason {
	// Whoever runs an agent sees what wakes it. If they may not read here, the sender must have meant it.
	insider := conversation.MayRead(c, m.People[agent.OwnerId])
	namesake := func(id string) bool {
		return m.People[id] != nil && input.Fold(m.People[id].Name) == input.Fold(agent.Name)
	}
	named := slices.Contains(found.IDs, agent.Id) && (insider || !slices.ContainsFunc(found.IDs, namesake))
	switch {
	case m.AgentID != "" && named && agent.Id != m.AgentID:
		return holdfastv1.WakeReason_WAKE_REASON_AGENT_MENTION
	case m.AgentID != "":
	case named:
		return holdfastv1.WakeReason_WAKE_REASON_MENTION
	case insider && (found.Agents || found.Everyone):
		return holdfastv1.WakeReason_WAKE_REASON_GROUP_MENTION
	case agent.Id == m.RepliedAuthorID:
		return holdfastv1.WakeReason_WAKE_REASON_REPLY
	case slices.Contains(m.ThreadAuthorIDs, agent.Id):
		return holdfastv1.WakeReason_WAKE_REASON_THREAD
	}
	return holdfastv1.WakeReason_WAKE_REASON_UNSPECIFIED
}
