package projections

import (
	"slices"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/input"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// readerIDs gives the keys under which a member's conversations are listed.
func readerIDs(member *journalv1.Member) string {
	return jsonList(append([]string{"", member.UserId}, member.ProjectIds...))
}

// Conversations lists those that a member may read, in order of id, starting after one. A limit of -1 is none.
func (m *Model) Conversations(organizationID string, member *journalv1.Member, after string, limit int) ([]*journalv1.Conversation, error) {
	return read(m, func(conn *connection) (list []*journalv1.Conversation, err error) {
		var c *journalv1.Conversation
		err = conn.each(`SELECT state FROM conversations WHERE id IN (SELECT conversation_id FROM readers
			WHERE organization_id = ? AND reader_id IN (SELECT value FROM json_each(?)) AND conversation_id > ? ORDER BY 1 LIMIT ?) ORDER BY id`,
			[]any{organizationID, readerIDs(member), after, limit}, func() error { list = append(list, c); return nil }, decode(&c))
		return list, err
	})
}

func channelKey(projectID, name string) string { return projectID + " " + input.Fold(name) }

// ChannelCalled gives the id of the channel that has this name, in any spelling, in a project or in none.
func (m *Model) ChannelCalled(organizationID, projectID, name string) (string, error) {
	return read(m, func(conn *connection) (id string, err error) {
		_, err = conn.one("SELECT id FROM conversations WHERE organization_id = ? AND channel_key = ?", []any{organizationID, channelKey(projectID, name)}, &id)
		return id, err
	})
}

// changeConversation takes an event that changes the conversation itself.
func (p *projector) changeConversation(id string, event *journalv1.Event) (err error) {
	old := &journalv1.Conversation{}
	if event.GetConversationOpened() == nil {
		if old, err = p.conversation(id); err != nil {
			return err
		}
	}
	c := conversation.Evolve(old, event)
	if err := p.writeConversation(old, c); err != nil {
		return err
	}
	return p.pushChangeTo(c.OrganizationId, holdfastv1.ChangeKind_CHANGE_KIND_CONVERSATION, id, func(m *journalv1.Member) bool {
		return conversation.MayRead(old, m) || conversation.MayRead(c, m)
	})
}

func (p *projector) writeConversation(old, c *journalv1.Conversation) error {
	readers := c.MemberIds
	if conversation.IsOpen(c) {
		readers = []string{c.Settings.ProjectId}
	}
	for _, id := range old.GetMemberIds() {
		if slices.Contains(readers, id) {
			continue
		}
		if err := p.exec("DELETE FROM readers WHERE organization_id = ? AND reader_id = ? AND conversation_id = ?", c.OrganizationId, id, c.Id); err != nil {
			return err
		}
	}
	if err := p.exec("INSERT OR IGNORE INTO readers SELECT ?, value, ? FROM json_each(?)", c.OrganizationId, c.Id, jsonList(readers)); err != nil {
		return err
	}
	p.conversations.Add(c.Id, c)
	var key any
	if c.Channel != nil && len(readers) > 0 { // One that nobody is left in gives up its name.
		key = channelKey(c.Settings.ProjectId, c.Settings.Name)
	}
	return p.exec("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?)", c.Id, c.OrganizationId, key, encode(c))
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
