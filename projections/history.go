package projections

import (
	"cmp"
	"math"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// pageBytesMax ends a page of long messages early.
const pageBytesMax = 8 << 20

// Message gives a message of any conversation, or nil.
func (m *Model) Message(id string) (*Message, error) {
	if m.ids.lacks(idKey(id)) {
		return nil, nil
	}
	return read(m, func(conn *connection) (*Message, error) {
		message, err := loadMessage(conn, id)
		if message == nil {
			return nil, err
		}
		return message, findWhatIsAhead(conn, message)
	})
}

// Page is a stretch of one conversation, as it stood at one position of the journal.
type Page struct {
	Messages []*Message // Oldest first.
	HasOlder bool
	Position uint64
}

// History gives a conversation's newest messages before a sequence, which is 0 for the very newest.
func (m *Model) History(conversationID string, before uint64, limit int) (*Page, error) {
	return read(m, func(conn *connection) (*Page, error) {
		page := &Page{}
		return page, conn.consistently(func() error { return page.load(conn, conversationID, cmp.Or(before, math.MaxInt64), limit) })
	})
}

func (p *Page) load(conn *connection, conversationID string, before uint64, limit int) (err error) {
	if _, err := conn.one("SELECT position FROM progress", nil, &p.Position); err != nil {
		return err
	}
	var sequence, oldest, size, total int64
	count := 0
	if err := conn.each("SELECT sequence, octet_length(text) FROM messages WHERE conversation_id = ? AND sequence < ? ORDER BY sequence DESC LIMIT ?",
		[]any{conversationID, int64(before), limit + 1}, func() error {
			if p.HasOlder = count == limit || total >= pageBytesMax; !p.HasOlder {
				oldest, count, total = sequence, count+1, total+size
			}
			return nil
		}, &sequence, &size); err != nil || count == 0 {
		return err
	}
	if p.Messages, err = loadMessages(conn, "conversation_id = ? AND sequence >= ? AND sequence < ?", conversationID, oldest, int64(before)); err != nil {
		return err
	}
	return findWhatIsAhead(conn, p.Messages...)
}

// sequenceOf gives a message's sequence, or 0.
func sequenceOf(conn *connection, id string) (sequence int64, err error) {
	_, err = conn.one("SELECT sequence FROM messages WHERE id_key = ? AND id = ?", []any{idKey(id), id}, &sequence)
	return sequence, err
}

func loadMessage(conn *connection, id string) (*Message, error) {
	list, err := loadMessages(conn, "id_key = ? AND id = ?", idKey(id), id)
	if len(list) == 0 {
		return nil, err
	}
	return list[0], err
}

// loadMessages gives the messages that match, with their deliveries, oldest first.
func loadMessages(conn *connection, where string, args ...any) (list []*Message, err error) {
	var (
		row            Message
		queuedSequence uint64
		timeline       *journalv1.Timeline
	)
	err = conn.each(`SELECT sequence, conversation_id, created_ms, stored, iif(ordinal > 0, '', text), ifnull(queued_sequence, 0), timeline
		FROM messages LEFT JOIN deliveries ON message_sequence = sequence WHERE `+where+" ORDER BY sequence, ordinal", args, func() error {
		if len(list) == 0 || list[len(list)-1].Sequence != row.Sequence {
			message := row
			message.written = true
			list = append(list, &message)
		}
		if message := list[len(list)-1]; queuedSequence != 0 {
			message.Deliveries = append(message.Deliveries, &Delivery{Timeline: timeline, queuedSequence: queuedSequence})
		}
		return nil
	}, &row.Sequence, &row.ConversationID, &row.CreatedMs, decode(&row.Stored), &row.Text, &queuedSequence, decode(&timeline))
	return list, err
}

// findWhatIsAhead names, for each queued delivery, the message whose turn now holds its lane.
func findWhatIsAhead(conn *connection, messages ...*Message) error {
	for _, message := range messages {
		for ordinal, d := range message.Deliveries {
			if d.Delivery.State != delivery.Pending {
				continue
			}
			if _, err := conn.one(`SELECT id FROM messages WHERE sequence != ?1 AND sequence = (
				SELECT message_sequence FROM deliveries
				WHERE open_in_lane = (SELECT open_in_lane FROM deliveries WHERE message_sequence = ?1 AND ordinal = ?2)
				ORDER BY queued_sequence, ordinal LIMIT 1)`, []any{int64(message.Sequence), ordinal}, &d.waitingBehind); err != nil {
				return err
			}
		}
	}
	return nil
}
