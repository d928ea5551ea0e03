package projections

import (
	"math"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// pageBytesMax ends a page of long messages early.
const pageBytesMax = 8 << 20

// Message gives a message of any conversation, or nil.
func (m *Model) Message(id string) (*Message, error) {
	return read(m, func(s *statements) (*Message, error) {
		message, err := loadMessage(s, id)
		if message == nil {
			return nil, err
		}
		return message, findWhatIsAhead(s, message)
	})
}

// History gives a conversation's newest messages before a sequence (0 for the very newest), oldest
// first, and whether there are older ones.
func (m *Model) History(conversationID string, before uint64, limit int) (page []*Message, more bool, err error) {
	if before == 0 {
		before = math.MaxInt64
	}
	page, err = read(m, func(s *statements) ([]*Message, error) {
		var sequences []int64
		var sequence, size, total int64
		err := s.each("SELECT sequence, octet_length(text) FROM messages WHERE conversation_id = ? AND sequence < ? ORDER BY sequence DESC LIMIT ?",
			[]any{conversationID, int64(before), limit + 1}, func() error {
				if more = len(sequences) == limit || total >= pageBytesMax; !more {
					sequences, total = append(sequences, sequence), total+size
				}
				return nil
			}, &sequence, &size)
		if len(sequences) == 0 {
			return nil, err
		}
		list, err := loadMessages(s, "conversation_id = ? AND sequence BETWEEN ? AND ?", conversationID, slices.Min(sequences), slices.Max(sequences))
		if err != nil {
			return nil, err
		}
		return list, findWhatIsAhead(s, list...)
	})
	return page, more, err
}

func loadMessage(s *statements, id string) (*Message, error) {
	// Most look-ups are for a new id, and asking for one column makes that miss far cheaper.
	var sequence int64
	if found, err := s.one("SELECT sequence FROM messages WHERE id = ?", []any{id}, &sequence); !found {
		return nil, err
	}
	list, err := loadMessages(s, "sequence = ?", sequence)
	if len(list) == 0 {
		return nil, err
	}
	return list[0], err
}

// loadMessages gives the messages that match, with their deliveries, oldest first.
func loadMessages(s *statements, where string, args ...any) (list []*Message, err error) {
	var (
		row            Message
		queuedSequence uint64
		timeline       *journalv1.Timeline
	)
	err = s.each(`SELECT sequence, conversation_id, created_ms, stored, iif(ordinal > 0, '', text), ifnull(queued_sequence, 0), timeline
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
func findWhatIsAhead(s *statements, messages ...*Message) error {
	for _, message := range messages {
		for ordinal, d := range message.Deliveries {
			if d.Delivery.State != delivery.Pending {
				continue
			}
			d.Delivery.WaitingBehind = ""
			if _, err := s.one(`SELECT id FROM messages WHERE sequence != ?1 AND sequence = (
				SELECT message_sequence FROM deliveries
				WHERE open_in_lane = (SELECT open_in_lane FROM deliveries WHERE message_sequence = ?1 AND ordinal = ?2)
				ORDER BY queued_sequence LIMIT 1)`, []any{int64(message.Sequence), ordinal}, &d.Delivery.WaitingBehind); err != nil {
				return err
			}
		}
	}
	return nil
}
