package projections

import (
	"github.com/holdfast-chat/holdfast/actors/organization"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// OrganizationsOf lists the organizations that a person belongs to.
func (m *Model) OrganizationsOf(userID string) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT organization_id FROM members WHERE user_id = ? ORDER BY 1", userID)
	})
}

// Organizations lists the ids of all organizations in order, starting after one.
func (m *Model) Organizations(after string, limit int) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT id FROM organizations WHERE id > ? ORDER BY id LIMIT ?", after, limit)
	})
}

// organization gives an organization's state, which is empty before its first record.
func (p *projector) organization(id string) (*journalv1.Organization, error) {
	if o := p.changedOrganizations[id]; o != nil {
		return o, nil
	}
	o, cached := p.organizations.Get(id)
	if cached {
		return o, nil
	}
	o = &journalv1.Organization{}
	if _, err := p.db.one("SELECT state FROM organizations WHERE id = ?", []any{id}, decode(&o)); err != nil {
		return nil, err
	}
	p.organizations.Add(id, o)
	return o, nil
}

func (p *projector) changeOrganization(id string, events []*journalv1.Event) error {
	o, err := p.organization(id)
	if err != nil || len(events) == 0 {
		return err
	}
	p.changedOrganizations[id] = o
	onlyInvites := true
	for _, event := range events {
		onlyInvites = onlyInvites && (event.GetInviteCreated() != nil || event.GetInviteRevoked() != nil)
		organization.Evolve(o, event)
		if joined := event.GetMemberJoined(); joined != nil {
			err = p.addMember(id, joined.UserId)
		} else if removed := event.GetMemberRemoved(); removed != nil {
			err = p.exec("DELETE FROM members WHERE user_id = ? AND organization_id = ?", removed.UserId, id)
		}
		if err != nil {
			return err
		}
	}
	return p.pushChangeTo(id, holdfastv1.ChangeKind_CHANGE_KIND_ORGANIZATION, "", func(m *journalv1.Member) bool {
		return !onlyInvites || organization.MayManage(o, m.UserId) == nil
	})
}

func (p *projector) restoreOrganization(id string, o *journalv1.Organization) error {
	p.organizations.Add(id, o)
	p.changedOrganizations[id] = o
	for userID := range o.Members {
		if err := p.addMember(id, userID); err != nil {
			return err
		}
	}
	return nil
}

func (p *projector) addMember(organizationID, userID string) error {
	return p.exec("INSERT OR IGNORE INTO members VALUES (?, ?)", userID, organizationID)
}

func (p *projector) writeOrganizations() error {
	for id, o := range p.changedOrganizations {
		if err := p.exec("INSERT OR REPLACE INTO organizations VALUES (?, ?)", id, encode(o)); err != nil {
			return err
		}
	}
	clear(p.changedOrganizations)
	return nil
}
