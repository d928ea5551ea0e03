package connector

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// ErrNoAgent is for an agent that does not exist, and for one that is not shared with the caller.
var ErrNoAgent = refusal.New(refusal.ErrNotFound, "there is no such agent")

// What people do to a Gateway.
type (
	// Rename changes its name.
	Rename struct {
		By   *journalv1.Member
		Name string
	}
	// Revoke ends it for good.
	Revoke struct{ By *journalv1.Member }
	// Share says who may talk to one of its agents.
	Share struct {
		By      *journalv1.Member
		AgentID string
		Scope   holdfastv1.ShareScope
	}
)

// Manages reports whether a member may see and change a Gateway.
func Manages(c *journalv1.Connector, m *journalv1.Member) bool {
	return c.OwnerId != "" && !c.Revoked && (c.OwnerId == m.UserId || m.Role >= holdfastv1.Role_ROLE_ADMIN)
}

// ScopeOf gives who may talk to an agent.
func ScopeOf(c *journalv1.Connector, agentID string) holdfastv1.ShareScope {
	return max(c.Scopes[agentID], holdfastv1.ShareScope_SHARE_SCOPE_SELF)
}

// Reaches reports whether a member of the Gateway's organization may now wake one of its agents.
func Reaches(c *journalv1.Connector, agentID, userID string) bool {
	return c.Agents[agentID] != nil && sharedWith(c, agentID, userID)
}

func sharedWith(c *journalv1.Connector, agentID, userID string) bool {
	return c.OwnerId == userID || ScopeOf(c, agentID) == holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION
}

func rename(c *journalv1.Connector, command Rename) (*journalv1.Decision, error) {
	if !Manages(c, command.By) {
		return nil, ErrNotFound
	}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_ConnectorRenamed{ConnectorRenamed: &journalv1.ConnectorRenamed{Name: command.Name}}}), nil
}

func (r Rules) revoke(c *journalv1.Connector, command Revoke, now time.Time) (*journalv1.Decision, error) {
	if !Manages(c, command.By) {
		return nil, ErrNotFound
	}
	revoked := &journalv1.Event{Body: &journalv1.Event_ConnectorRevoked{ConnectorRevoked: &journalv1.ConnectorRevoked{ById: command.By.UserId}}}
	return decision.Of(append(r.closeSocket(c, true, now), revoked)...), nil
}

func share(c *journalv1.Connector, command Share) (*journalv1.Decision, error) {
	widens := command.Scope > ScopeOf(c, command.AgentID)
	switch {
	case command.Scope != holdfastv1.ShareScope_SHARE_SCOPE_SELF && command.Scope != holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION:
		return nil, refusal.New(refusal.ErrInvalid, "the scope must be SHARE_SCOPE_SELF or SHARE_SCOPE_ORGANIZATION")
	case !sharedWith(c, command.AgentID, command.By.UserId): // An agent that is away for now counts too.
		return nil, ErrNoAgent
	case !Manages(c, command.By) || widens && c.OwnerId != command.By.UserId:
		// An agent acts on its owner's machine, so nobody else may open it up.
		return nil, refusal.New(refusal.ErrDenied, "only the person who connected this agent's Gateway may share it")
	case command.Scope == ScopeOf(c, command.AgentID):
		return nil, nil
	}
	shared := &journalv1.AgentShared{AgentId: command.AgentID, Scope: command.Scope}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_AgentShared{AgentShared: shared}}), nil
}
