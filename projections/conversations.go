package projections

import (
	"database/sql"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/input"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const everyMember = ""

// Conversations lists those that a member may read, in order of id, starting after one. A limit of -1 is none.
func (m *Model) Conversations(organizationID, userID, after string, limit int) ([]*journalv1.Conversation, error) {
	return read(m, func(conn *connection) (list []*journalv1.Conversation, err error) {
		var c *journalv1.Conversation
		err = conn.each(`SELECT state FROM readers r CROSS JOIN conversations ON id = conversation_id
			WHERE r.organization_id = ? AND user_id IN (?, ?) AND conversation_id > ? ORDER BY conversation_id LIMIT ?`,
			[]any{organizationID, everyMember, userID, after, limit}, func() error { list = append(list, c); return nil }, decode(&c))
		return list, err
	})
}

// HasChannel reports whether an organization has a channel of this name, in any spelling.
func (m *Model) HasChannel(organizationID, name string) (bool, error) {
	return read(m, func(conn *connection) (found bool, err error) {
		return conn.one("SELECT TRUE FROM conversations WHERE organization_id = ? AND folded_name = ?", []any{organizationID, input.Fold(name)}, &found)
	})
}

// ThreadAgents lists the agents that have posted in a thread, below its first message.
func (m *Model) ThreadAgents(threadID string) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT agent_id FROM thread_agents WHERE thread_id = ?", threadID)
	})
}

func (p *projector) openConversation(c *journalv1.Conversation) error {
	readers := c.MemberIds
	if conversation.OpenToAll(c) {
		readers = []string{everyMember}
	}
	for _, userID := range readers {
		if err := p.setReader(c, userID, true); err != nil {
			return err
		}
	}
	return p.writeConversation(c)
}

func (p *projector) changeChannelMembership(id string, event *journalv1.Event) error {
	c, err := p.conversation(id)
	if err != nil {
		return err
	}
	change := event.GetChannelMembershipChanged()
	if err := p.setReader(c, change.UserId, change.Belongs); err != nil {
		return err
	}
	return p.writeConversation(conversation.Evolve(c, event))
}

func (p *projector) setReader(c *journalv1.Conversation, userID string, reads bool) error {
	if reads {
		return p.exec("INSERT OR IGNORE INTO readers VALUES (?, ?, ?)", c.OrganizationId, userID, c.Id)
	}
	return p.exec("DELETE FROM readers WHERE organization_id = ? AND user_id = ? AND conversation_id = ?", c.OrganizationId, userID, c.Id)
}

func (p *projector) writeConversation(c *journalv1.Conversation) error {
	p.conversations.Add(c.Id, c)
	name := sql.NullString{String: input.Fold(c.Channel.GetName()), Valid: c.Channel != nil}
	return p.exec("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?)", c.Id, c.OrganizationId, name, encode(c))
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
