package projections

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/inbox"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

func missing(id string) error { return fmt.Errorf("%w: %s is missing", errUnreadable, id) }

// entryTexts hands out a record's texts, one to each event that has one.
type entryTexts struct {
	entry *streams.Entry
	taken int
}

func (t *entryTexts) take(messageID string) (text *journalv1.Text, sequence uint64, err error) {
	if t.taken < len(t.entry.Texts) {
		text, sequence = t.entry.Texts[t.taken], t.entry.TextSequence(t.taken)
	}
	if t.taken++; text.GetMessageId() != messageID && text.GetAbsence() == journalv1.Absence_ABSENCE_UNSPECIFIED {
		return nil, 0, fmt.Errorf("%w: the text of %s is missing", streams.ErrDamaged, messageID)
	}
	return text, sequence, nil
}

func (p *projector) storeMessage(organizationID, conversationID string, event *journalv1.Event, texts *entryTexts) error {
	stored := event.GetMessageStored()
	text, sequence, err := texts.take(stored.Id)
	if err != nil {
		return err
	}
	// Even of an expired message, since its files may not have been erased yet.
	for _, fileID := range stored.FileIds {
		if err := p.exec("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?)", fileID, organizationID, stored.Id, event.AtMs); err != nil {
			return err
		}
	}
	if text.Absence == journalv1.Absence_ABSENCE_EXPIRED {
		return nil
	}
	// An erased text stays empty until the event that erased it comes.
	message := NewMessage(conversationID, event, text.Text, text.Files, sequence)
	p.messages[stored.Id] = message
	p.ids.add(idKey(stored.Id))
	p.changedBytes += len(message.Text)
	p.touch(message)
	if err := p.setMentions(message, true); err != nil {
		return err
	}
	if err := p.pushMessage(message, false); err != nil || stored.ThreadId == "" {
		return err
	}
	return p.joinThread(message)
}

func (p *projector) touch(message *Message) {
	if !message.changed {
		message.changed = true
		p.changed = append(p.changed, message)
	}
}

// message gives a message, or nil once it has expired. One that is already written comes without its text.
func (p *projector) message(id string) (*Message, error) {
	if message := p.messages[id]; message != nil {
		return message, nil
	}
	message, err := loadMessage(p.db, id)
	if message != nil {
		message.Text = ""
		p.messages[id] = message
	}
	return message, err
}

// writeMessages moves the changed messages into the open transaction.
func (p *projector) writeMessages() error {
	if err := p.noteHours(p.changed); err != nil {
		return err
	}
	// Indexing comes after all rows, since the index writes out what it holds at some other statements.
	for _, write := range []func(*Message) error{p.writeMessage, p.writeDeliveries, p.finishWriting} {
		for _, message := range p.changed {
			if err := write(message); err != nil {
				return err
			}
		}
	}
	clear(p.changed)
	p.changed, p.changedBytes = p.changed[:0], 0
	tooMany := len(p.messages) > messagesCachedMax
	maps.DeleteFunc(p.messages, func(_ string, message *Message) bool {
		return tooMany || !slices.ContainsFunc(message.Deliveries, func(d *Delivery) bool { return delivery.Open(d.Delivery) })
	})
	return nil
}

func (p *projector) writeMessage(m *Message) error {
	if m.written {
		return nil
	}
	return p.exec("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		int64(m.Sequence), m.Stored.Id, idKey(m.Stored.Id), m.ConversationID, orNull(m.Stored.ThreadId), m.threadMs, orNull(m.Stored.FirstPartId),
		m.Stored.AuthorId, m.CreatedMs, m.counts(), encode(m.Stored), m.encodedLife(), m.Text)
}

func (p *projector) finishWriting(m *Message) (err error) {
	if !m.written {
		err = p.index(m, true)
	}
	m.written, m.changed, m.Text = true, false, ""
	return err
}

func (m *Message) counts() bool { return inbox.Counts(m.Stored) && !m.Life.GetRemoved() }

func (m *Message) encodedLife() any {
	if m.Life == nil {
		return nil
	}
	return encode(m.Life)
}

func (p *projector) writeDeliveries(message *Message) error {
	for ordinal, d := range message.Deliveries {
		if !d.changed {
			continue
		}
		d.changed = false
		var lane sql.NullString
		if lane.Valid = delivery.Open(d.Delivery); lane.Valid {
			c, err := p.conversation(message.ConversationID)
			if err != nil {
				return err
			}
			lane.String = ids.LaneAddress(c.OrganizationId, d.Delivery.Route.ConnectorId, c.Id)
		}
		if err := p.exec("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?)",
			int64(message.Sequence), ordinal, int64(d.queuedSequence), lane, encode(d.Timeline)); err != nil {
			return err
		}
	}
	return nil
}
