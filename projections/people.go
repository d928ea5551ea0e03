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

// Conversations lists a person's conversations in order of id, starting after one.
func (m *Model) Conversations(organizationID, userID, after string, limit int) ([]*journalv1.Conversation, error) {
	return read(m, func(conn *connection) (list []*journalv1.Conversation, err error) {
		var c *journalv1.Conversation
		err = conn.each("SELECT state FROM conversations WHERE organization_id = ? AND user_id = ? AND id > ? ORDER BY id LIMIT ?",
			[]any{organizationID, userID, after, limit}, func() error { list = append(list, c); return nil }, decode(&c))
		return list, err
	})
}

func (p *projector) conversation(id string) (*journalv1.Conversation, error) {
	c, ok := p.conversations.Get(id)
	if ok {
		return c, nil
	}
	if ok, err := p.db.one("SELECT state FROM conversations WHERE id = ?", []any{id}, decode(&c)); err != nil {
		return nil, err
	} else if !ok {
		return nil, missing(id)
	}
	p.conversations.Add(id, c)
	return c, nil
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

type membership struct{ organizationID, userID string }

func (p *projector) setMember(m membership, belongs bool) error {
	p.members.Add(m, belongs)
	if belongs {
		return p.exec("INSERT OR IGNORE INTO members VALUES (?, ?)", m.userID, m.organizationID)
	}
	return p.exec("DELETE FROM members WHERE user_id = ? AND organization_id = ?", m.userID, m.organizationID)
}

func (p *projector) isMember(m membership) (belongs bool, err error) {
	belongs, known := p.members.Get(m)
	if !known {
		if _, err = p.db.one("SELECT TRUE FROM members WHERE user_id = ? AND organization_id = ?", []any{m.userID, m.organizationID}, &belongs); err == nil {
			p.members.Add(m, belongs)
		}
	}
	return belongs, err
}
