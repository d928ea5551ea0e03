// Package routing decides which agents a person's message wakes. It is asked once, when the message
// is stored; a retry never routes anew.
package routing

import (
	"slices"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/mention"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Message is a person's message, with the facts that routing needs.
type Message struct {
	ID, SenderID, Text string
	// RepliedAuthorID wrote the message that it answers.
	RepliedAuthorID string
	// ThreadAuthorIDs has the agents that have posted in its thread.
	ThreadAuthorIDs []string

	// The rest is needed only if [Message.MayWakeInChannel]. Agents are those shared with the sender.
	Agents []*holdfastv1.Agent
	// People's names count too, so that "@Ada Byron" does not wake an agent called Ada.
	People map[string]*journalv1.Member
}

// MayWakeInChannel reports whether routing the message takes a look at the organization's agents.
func (m Message) MayWakeInChannel(c *journalv1.Conversation) bool {
	return c.Channel != nil && !c.Channel.Announcements &&
		(strings.ContainsAny(m.Text, "@＠﹫") || m.RepliedAuthorID != "" || len(m.ThreadAuthorIDs) > 0)
}

// Routes gives the deliveries that a message leads to, at most one for each agent.
func Routes(c *journalv1.Conversation, m Message) (routes []*journalv1.Route) {
	wake := func(agentID, connectorID string, reason holdfastv1.WakeReason) {
		routes = append(routes, &journalv1.Route{
			DeliveryId: ids.Delivery(c.Id, m.ID, agentID, connectorID), AgentId: agentID, ConnectorId: connectorID, Reason: reason, SenderId: m.SenderID,
		})
	}
	// Even if the agent is no longer shared: the delivery then fails, where the sender can see it.
	if c.AgentId != "" {
		wake(c.AgentId, c.ConnectorId, holdfastv1.WakeReason_WAKE_REASON_DIRECT_MESSAGE)
	}
	if !m.MayWakeInChannel(c) {
		return routes
	}

	names := make(map[string]string, len(m.Agents)+len(m.People))
	for _, agent := range m.Agents {
		names[agent.Id] = agent.Name
	}
	for id, person := range m.People {
		names[id] = person.Name
	}
	found := mention.NewIndex(names).Find(m.Text)
	for _, agent := range m.Agents {
		// Whoever runs an agent sees what wakes it. If they may not read here, the sender must have meant it.
		insider := conversation.MayRead(c, agent.OwnerId)
		namesake := func(id string) bool { return m.People[id] != nil && input.Fold(names[id]) == input.Fold(agent.Name) }
		switch {
		case slices.Contains(found.IDs, agent.Id) && (insider || !slices.ContainsFunc(found.IDs, namesake)):
			wake(agent.Id, agent.ConnectorId, holdfastv1.WakeReason_WAKE_REASON_MENTION)
		case insider && (found.Agents || found.Everyone):
			wake(agent.Id, agent.ConnectorId, holdfastv1.WakeReason_WAKE_REASON_GROUP_MENTION)
		case agent.Id == m.RepliedAuthorID:
			wake(agent.Id, agent.ConnectorId, holdfastv1.WakeReason_WAKE_REASON_REPLY)
		case slices.Contains(m.ThreadAuthorIDs, agent.Id):
			wake(agent.Id, agent.ConnectorId, holdfastv1.WakeReason_WAKE_REASON_THREAD)
		}
	}
	return routes
}
