package projections

import (
	"context"
	"errors"
)

// expiryBatch is how many messages are deleted before the journal is followed again.
const expiryBatch = 500

// ExpiredFiles lists some of the files of an organization's messages from before a time.
func (m *Model) ExpiredFiles(organizationID string, beforeMs int64) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT id FROM files WHERE organization_id = ? AND created_ms < ? LIMIT ?", organizationID, beforeMs, expiryBatch)
	})
}

// ForgetFiles drops expired files that have been erased.
func (m *Model) ForgetFiles(ctx context.Context, fileIDs []string) error {
	return m.maintain(ctx, func(p *projector) error {
		return p.exec("DELETE FROM files WHERE id IN (SELECT value FROM json_each(?))", jsonList(fileIDs))
	})
}

// Expire deletes an organization's messages from before a time. Their keys must already be erased, so
// that a rebuild leaves them out too.
func (m *Model) Expire(ctx context.Context, organizationID string, beforeMs int64) error {
	conversationIDs, err := read(m, func(conn *connection) ([]string, error) {
		return conn.texts(`SELECT id FROM conversations c WHERE organization_id = ?
			AND (SELECT created_ms FROM messages WHERE conversation_id = c.id ORDER BY sequence LIMIT 1) < ?`, organizationID, beforeMs)
	})
	for err == nil && len(conversationIDs) > 0 {
		err = m.maintain(ctx, func(p *projector) error {
			oldest, err := loadMessages(p.db, `created_ms < ? AND sequence IN (
				SELECT sequence FROM messages WHERE conversation_id = ? ORDER BY sequence LIMIT ?)`, beforeMs, conversationIDs[0], expiryBatch)
			if err == nil && len(oldest) == 0 {
				conversationIDs = conversationIDs[1:]
			}
			return errors.Join(err, p.forget(oldest))
		})
	}
	return err
}

func (p *projector) forget(messages []*Message) error {
	for _, m := range messages {
		delete(p.messages, m.Stored.Id)
		if err := errors.Join(
			p.setMentions(m, false),
			p.exec("DELETE FROM deliveries WHERE message_sequence = ?", int64(m.Sequence)),
			p.exec("DELETE FROM messages WHERE sequence = ?", int64(m.Sequence)),
		); err != nil {
			return err
		}
	}
	for _, m := range messages {
		if err := p.index(m, false); err != nil {
			return err
		}
	}
	return nil
}

// Trimming runs a job that takes records out of the journal, at a time when no rebuild is reading them.
func (m *Model) Trimming(job func() error) error {
	m.files.RLock()
	defer m.files.RUnlock()
	return job()
}
