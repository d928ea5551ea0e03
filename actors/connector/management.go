package connector

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// What people do to a Gateway.
type (
	// Rename changes its name.
	Rename struct {
		By   *journalv1.Member
		Name string
	}
	// Revoke ends it for good.
	Revoke struct{ By *journalv1.Member }
)

// Manages reports whether a member may see and change a Gateway.
func Manages(c *journalv1.Connector, m *journalv1.Member) bool {
	return c.OwnerId != "" && !c.Revoked && (c.OwnerId == m.UserId || m.Role >= holdfastv1.Role_ROLE_ADMIN)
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
