package projections

import (
	"github.com/holdfast-chat/holdfast/actors/delivery"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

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

// Parts gives all parts of a long message that are in one conversation, oldest first.
func (m *Model) Parts(conversationID, firstPartID string) ([]*Message, error) {
	return read(m, func(conn *connection) ([]*Message, error) {
		return loadMessages(conn, "first_part_id = ? AND +conversation_id = ?", firstPartID, conversationID)
	})
}

// StoredParts is [Model.Parts] without their texts and all that has become of them.
func (m *Model) StoredParts(conversationID, firstPartID string) ([]*journalv1.MessageStored, error) {
	return read(m, func(conn *connection) (list []*journalv1.MessageStored, err error) {
		var stored *journalv1.MessageStored
		err = conn.each("SELECT stored FROM messages WHERE first_part_id = ? AND +conversation_id = ?", []any{firstPartID, conversationID},
			func() error { list = append(list, stored); return nil }, decode(&stored))
		return list, err
	})
}

// ThreadAuthors lists who has posted in a thread since a time, in its first message too.
func (m *Model) ThreadAuthors(threadID string, sinceMs int64) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT DISTINCT author_id FROM messages WHERE (thread_id = ?1 OR id_key = ?2 AND id = ?1) AND created_ms >= ?3", threadID, idKey(threadID), sinceMs)
	})
}

// MessageWithFile gives the id of the message that holds or held a file, or nothing.
func (m *Model) MessageWithFile(fileID string) (string, error) {
	return read(m, func(conn *connection) (id string, err error) {
		_, err = conn.one("SELECT message_id FROM files WHERE id = ?", []any{fileID}, &id)
		return id, err
	})
}

// loadListed gives the messages that have these sequences, as a read shows them, oldest first.
func loadListed(conn *connection, sequences []int64) ([]*Message, error) {
	list, err := loadMessages(conn, "sequence IN (SELECT value FROM json_each(?))", jsonList(sequences))
	if err != nil {
		return nil, err
	}
	return list, findWhatIsAhead(conn, list...)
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
	err = conn.each(`SELECT sequence, conversation_id, created_ms, stored, life, iif(ordinal > 0, '', text), ifnull(queued_sequence, 0), timeline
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
	}, &row.Sequence, &row.ConversationID, &row.CreatedMs, decode(&row.Stored), decode(&row.Life), &row.Text, &queuedSequence, decode(&timeline))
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
