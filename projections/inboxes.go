package projections

import (
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// UnreadMax is where unread and mention counts stop.
	UnreadMax = 100
	// unreadScanMax bounds the search for unread messages among one's own, removed and expired ones.
	unreadScanMax = 1000
)

// Standing is where one person stands in one conversation.
type Standing struct {
	ReadSequence      uint64
	Level             holdfastv1.NotificationLevel // As they chose it, if they did.
	Unread, Mentioned int32
	// The conversation's newest message, if it has one.
	LastSequence uint64
	LastMs       int64
}

// Standing counts nothing from before a member joined, nor from before keptFromMs.
func (m *Model) Standing(conversationID string, member *journalv1.Member, keptFromMs int64) (Standing, error) {
	return read(m, func(conn *connection) (s Standing, err error) {
		if _, err := conn.one("SELECT read_sequence, level FROM inboxes WHERE conversation_id = ? AND user_id = ?",
			[]any{conversationID, member.UserId}, &s.ReadSequence, &s.Level); err != nil {
			return s, err
		}
		_, err = conn.one(`SELECT sequence, created_ms FROM messages
			WHERE sequence = (SELECT max(sequence) FROM messages WHERE conversation_id = ?) AND created_ms >= ?`,
			[]any{conversationID, keptFromMs}, &s.LastSequence, &s.LastMs)
		if err != nil || s.LastSequence <= s.ReadSequence || s.LastMs < member.JoinedMs {
			return s, err
		}
		_, err = conn.one(`SELECT
			(SELECT count(*) FROM (SELECT 1 FROM (
				SELECT counts, author_id, created_ms FROM messages WHERE conversation_id = ?1 AND sequence > ?2 ORDER BY sequence DESC LIMIT ?6
			) WHERE counts AND author_id != ?3 AND created_ms >= ?4 LIMIT ?5)),
			(SELECT count(*) FROM (SELECT DISTINCT sequence FROM mentions CROSS JOIN messages ON sequence = message_sequence
				WHERE mentions.conversation_id = ?1 AND user_id IN ('', ?3) AND message_sequence > ?2 AND author_id != ?3 AND created_ms >= ?4 LIMIT ?5))`,
			[]any{conversationID, int64(s.ReadSequence), member.UserId, max(keptFromMs, member.JoinedMs), UnreadMax, unreadScanMax}, &s.Unread, &s.Mentioned)
		return s, err
	})
}

func (p *projector) changeInbox(organizationID, userID string, entry *journalv1.InboxEntry) error {
	if levels, ok := p.levels.Get(entry.ConversationId); ok {
		levels[userID] = entry.Level
	}
	if err := p.exec("INSERT OR REPLACE INTO inboxes VALUES (?, ?, ?, ?)", entry.ConversationId, userID, int64(entry.ReadSequence), int64(entry.Level)); err != nil {
		return err
	}
	o, err := p.organization(organizationID)
	if o.GetMembers()[userID] != nil {
		p.pushChange(organizationID, []string{userID}, holdfastv1.ChangeKind_CHANGE_KIND_CONVERSATION, entry.ConversationId)
	}
	return err
}

type levelsByUser = map[string]holdfastv1.NotificationLevel

// chosenLevels gives the notification levels that people have chosen for a conversation.
func (p *projector) chosenLevels(conversationID string) (levelsByUser, error) {
	levels, ok := p.levels.Get(conversationID)
	if ok {
		return levels, nil
	}
	var (
		userID string
		level  holdfastv1.NotificationLevel
	)
	levels = levelsByUser{}
	err := p.db.each("SELECT user_id, level FROM inboxes WHERE conversation_id = ? AND level != 0", []any{conversationID},
		func() error { levels[userID] = level; return nil }, &userID, &level)
	if err == nil {
		p.levels.Add(conversationID, levels)
	}
	return levels, err
}

// setMentions adds a message's mentions, or takes them out.
func (p *projector) setMentions(message *Message, add bool) error {
	mentioned := message.Stored.Mentioned
	if mentioned == nil {
		return nil
	}
	userIDs, query := mentioned.UserIds, "DELETE FROM mentions WHERE conversation_id = ?1 AND user_id IN (SELECT value FROM json_each(?2)) AND message_sequence = ?3"
	if mentioned.All {
		userIDs = []string{""}
	}
	if add {
		query = "INSERT INTO mentions SELECT ?1, value, ?3 FROM json_each(?2)"
	}
	return p.exec(query, message.ConversationID, jsonList(userIDs), int64(message.Sequence))
}
