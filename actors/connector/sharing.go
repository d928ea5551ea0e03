package connector

import (
	"slices"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	scopeSelf         = holdfastv1.ShareScope_SHARE_SCOPE_SELF
	scopeProject      = holdfastv1.ShareScope_SHARE_SCOPE_PROJECT
	scopeOrganization = holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION
)

// ErrNoAgent is for an agent that does not exist, and for one that is not shared with the caller.
var ErrNoAgent = refusal.New(refusal.ErrNotFound, "there is no such agent")

// Share says who may talk to one of a Gateway's agents.
type Share struct {
	By         *journalv1.Member
	AgentID    string
	Scope      holdfastv1.ShareScope
	ProjectIDs []string
}

// ScopeOf gives who may talk to an agent.
func ScopeOf(c *journalv1.Connector, agentID string) holdfastv1.ShareScope {
	return max(c.Sharing[agentID].GetScope(), scopeSelf)
}

// Reaches reports whether someone may now wake one of the Gateway's agents. m is nil if they are no member.
func Reaches(c *journalv1.Connector, agentID string, m *journalv1.Member) bool {
	return m != nil && c.Agents[agentID] != nil && sharedWith(c, agentID, m)
}

// Concerns reports whether a member manages a Gateway, or has any of its agents shared with them.
func Concerns(c *journalv1.Connector, m *journalv1.Member) bool {
	for agentID := range c.Sharing {
		if Reaches(c, agentID, m) {
			return true
		}
	}
	return Manages(c, m)
}

// SharedWithProject reports whether all members of a project may talk to an agent.
func SharedWithProject(c *journalv1.Connector, agentID, projectID string) bool {
	return ScopeOf(c, agentID) == scopeOrganization || slices.Contains(c.Sharing[agentID].GetProjectIds(), projectID)
}

func sharedWith(c *journalv1.Connector, agentID string, m *journalv1.Member) bool {
	return c.OwnerId == m.UserId || ScopeOf(c, agentID) == scopeOrganization ||
		slices.ContainsFunc(m.ProjectIds, func(projectID string) bool { return SharedWithProject(c, agentID, projectID) })
}

// ChangesAgents reports whether an event may change the list of agents that someone can talk to.
func ChangesAgents(event *journalv1.Event) bool {
	switch event.Body.(type) {
	case *journalv1.Event_AgentsAnnounced, *journalv1.Event_AgentShared, *journalv1.Event_ConnectorRevoked,
		*journalv1.Event_ConnectorHandedOver, *journalv1.Event_ConnectorRenamed:
		return true
	}
	return false
}

func share(c *journalv1.Connector, command Share) (*journalv1.Decision, error) {
	old, projectIDs := c.Sharing[command.AgentID].GetProjectIds(), slices.Compact(slices.Sorted(slices.Values(command.ProjectIDs)))
	widens := command.Scope > ScopeOf(c, command.AgentID) ||
		slices.ContainsFunc(projectIDs, func(id string) bool { return !SharedWithProject(c, command.AgentID, id) })
	switch {
	case command.Scope < scopeSelf || command.Scope > scopeOrganization:
		return nil, refusal.New(refusal.ErrInvalid, "the scope must be SHARE_SCOPE_SELF, SHARE_SCOPE_PROJECT or SHARE_SCOPE_ORGANIZATION")
	case (command.Scope == scopeProject) != (len(projectIDs) > 0):
		return nil, refusal.New(refusal.ErrInvalid, "give projectIds with SHARE_SCOPE_PROJECT, and with no other scope")
	case c.Revoked, !sharedWith(c, command.AgentID, command.By) && (len(old) == 0 || !Manages(c, command.By)):
		// An agent that is away for now counts, and so, for those who see all projects, does one of any project.
		return nil, ErrNoAgent
	case !Manages(c, command.By) || widens && c.OwnerId != command.By.UserId:
		// An agent acts on its owner's machine, so nobody else may open it up.
		return nil, refusal.New(refusal.ErrDenied, "only the person who connected this agent's Gateway may share it")
	case slices.ContainsFunc(projectIDs, func(id string) bool { return !slices.Contains(old, id) && !slices.Contains(command.By.ProjectIds, id) }):
		return nil, refusal.New(refusal.ErrNotFound, "projectIds names a project that you are not in")
	case command.Scope == ScopeOf(c, command.AgentID) && slices.Equal(old, projectIDs):
		return nil, nil
	}
	shared := &journalv1.AgentShared{AgentId: command.AgentID, Scope: command.Scope, ProjectIds: projectIDs}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_AgentShared{AgentShared: shared}}), nil
}
