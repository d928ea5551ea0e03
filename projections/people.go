package projections

import (
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// UserByEmail gives the id of the account with this address, or nothing.
func (m *Model) UserByEmail(email string) (string, error) {
	return read(m, func(conn *connection) (id string, err error) {
		_, err = conn.one("SELECT id FROM accounts WHERE email = ?", []any{email}, &id)
		return id, err
	})
}

// OrganizationsOf lists the organizations that a person belongs to.
func (m *Model) OrganizationsOf(userID string) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT organization_id FROM members WHERE user_id = ? ORDER BY 1", userID)
	})
}

// claimEmails takes an address from the moment that its account is owed, so that nobody else can have it meanwhile.
func (p *projector) claimEmails(handoffs []*journalv1.Handoff) error {
	for _, handoff := range handoffs {
		if account := handoff.GetCreateAccount(); account != nil {
			_, userID := ids.SplitAddress(handoff.To)
			if err := p.exec("INSERT OR IGNORE INTO accounts VALUES (?, ?)", account.Profile.Email, userID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *projector) setMember(organizationID, userID string, belongs bool) error {
	p.members.Remove(organizationID)
	if belongs {
		return p.exec("INSERT OR IGNORE INTO members VALUES (?, ?)", userID, organizationID)
	}
	return p.exec("DELETE FROM members WHERE user_id = ? AND organization_id = ?", userID, organizationID)
}

// membersOf gives the ids of an organization's members, sorted.
func (p *projector) membersOf(organizationID string) (userIDs []string, err error) {
	userIDs, known := p.members.Get(organizationID)
	if !known {
		if userIDs, err = p.db.texts("SELECT user_id FROM members WHERE organization_id = ? ORDER BY 1", organizationID); err == nil {
			p.members.Add(organizationID, userIDs)
		}
	}
	return userIDs, err
}
