package projections

import (
	"context"
	"errors"
)

const (
	// How many messages are deleted, or pages of the index merged, before the journal is followed again.
	carefulBatch = 10
	expiryBatch  = 500
	mergePages   = 200
	// Rewriting the search index costs about as much as erasing one message in place for each so many sequences.
	sequencesPerErasure = 5000
)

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
	m.expiring <- struct{}{} // The end of one merge must not count for what another call deleted after its start.
	defer func() { <-m.expiring }()
	conversationIDs, err := read(m, func(conn *connection) ([]string, error) {
		return conn.texts(`SELECT id FROM conversations c WHERE organization_id = ?
			AND (SELECT created_ms FROM messages WHERE conversation_id = c.id ORDER BY sequence LIMIT 1) < ?`, organizationID, beforeMs)
	})
	for careful := int(m.Position() / sequencesPerErasure); err == nil && len(conversationIDs) > 0; {
		err = m.maintain(ctx, func(p *projector) error {
			batch, forget := carefulBatch, p.forget
			if careful <= 0 {
				batch, forget = expiryBatch, p.forgetInBulk
			}
			oldest, err := loadMessages(p.db, `created_ms < ? AND sequence IN (
				SELECT sequence FROM messages WHERE conversation_id = ? ORDER BY sequence LIMIT ?)`, beforeMs, conversationIDs[0], batch)
			if err == nil && len(oldest) == 0 {
				conversationIDs = conversationIDs[1:]
				return nil
			}
			careful -= len(oldest)
			return errors.Join(err, forget(oldest))
		})
	}
	for done, first := false, true; err == nil && !done; first = false {
		err = m.maintain(ctx, func(p *projector) (err error) { done, err = p.merge(first); return err })
	}
	return err
}

// forgetInBulk leaves the messages' words in the index until [projector.merge] has rewritten it.
func (p *projector) forgetInBulk(messages []*Message) error {
	const secureDelete = "INSERT INTO search (search, rank) VALUES ('secure-delete', ?)"
	return errors.Join(
		p.exec("INSERT INTO search_unmerged SELECT position FROM progress WHERE NOT EXISTS (SELECT 1 FROM search_unmerged)"),
		p.exec(secureDelete, 0), p.forget(messages), p.exec(secureDelete, 1))
}

// merge takes a step towards an index in one piece, if it needs rewriting.
func (p *projector) merge(first bool) (done bool, err error) {
	if needed, err := p.db.one("SELECT TRUE FROM search_unmerged", nil, new(bool)); !needed {
		return true, err
	}
	pages := mergePages
	if first {
		pages = -pages // Starts a merge of all pieces. The next steps go on with it, whatever is added meanwhile.
	}
	var before, after int64
	_, beforeErr := p.db.one("SELECT total_changes()", nil, &before)
	err = p.exec("INSERT INTO search (search, rank) VALUES ('merge', ?)", pages)
	_, afterErr := p.db.one("SELECT total_changes()", nil, &after)
	if err = errors.Join(beforeErr, err, afterErr); err != nil || after-before >= 2 { // FTS5's sign that it did some work.
		return false, err
	}
	return true, p.exec("DELETE FROM search_unmerged")
}

func (p *projector) forget(messages []*Message) error {
	for _, m := range messages {
		delete(p.messages, m.Stored.Id)
		if err := errors.Join(
			p.setMentions(m, false),
			p.exec("DELETE FROM thread_agents WHERE thread_id = ?", m.Stored.Id),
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

// Scrub returns once nothing that has been removed so far is left in the file's log.
func (m *Model) Scrub(ctx context.Context) error {
	var busy bool
	err := m.maintain(ctx, func(p *projector) error {
		// Pushes wait meanwhile, so a long read is not waited for.
		_, err := p.db.pool.ExecContext(context.Background(), "PRAGMA busy_timeout(250)")
		if err == nil {
			_, err = p.db.one("PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, new(int), new(int))
		}
		_, resetErr := p.db.pool.ExecContext(context.Background(), "PRAGMA "+busyTimeout)
		return errors.Join(err, resetErr)
	})
	if err == nil && busy {
		err = errors.New("a long read keeps the read model's log in use")
	}
	return err
}

// Trimming runs a job that takes records out of the journal, at a time when no rebuild is reading them.
func (m *Model) Trimming(job func() error) error {
	m.files.RLock()
	defer m.files.RUnlock()
	return job()
}
