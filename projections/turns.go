package projections

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// A timeline keeps its start and its latest steps, so that an endless turn does not grow for ever.
const (
	timelineEntriesMax  = 200
	timelineEntriesKept = 20
)

func missing(id string) error { return fmt.Errorf("%w: %s is missing", errUnreadable, id) }

func (p *projector) storeMessage(entry *streams.Entry, textIndex int, conversationID string, event *journalv1.Event) error {
	id := event.GetMessageStored().Id
	if textIndex >= len(entry.Texts) || entry.Texts[textIndex].MessageId != id {
		return fmt.Errorf("%w: the text of %s is missing", streams.ErrDamaged, id)
	}
	message := NewMessage(conversationID, event, entry.Texts[textIndex].Text, entry.TextSequence(textIndex))
	p.messages[id] = message
	p.ids.add(idKey(id))
	p.changedBytes += len(message.Text)
	p.touch(message)
	if stored := message.Stored; stored.ThreadId != "" && stored.DeliveryId != "" {
		if err := p.exec("INSERT OR IGNORE INTO thread_agents VALUES (?, ?)", stored.ThreadId, stored.AuthorId); err != nil {
			return err
		}
	}
	return p.pushMessage(message, entry.Sequence)
}

func (p *projector) touch(message *Message) {
	if !message.changed {
		message.changed = true
		p.changed = append(p.changed, message)
	}
}

func (p *projector) move(message *Message, d *Delivery) {
	if len(message.moved) == 0 {
		p.moved = append(p.moved, message)
	}
	if !slices.Contains(message.moved, d) {
		message.moved = append(message.moved, d)
	}
}

// delivered gives the message that a delivery carries.
func (p *projector) delivered(deliveryID string) (*Message, error) {
	_, id := ids.SplitDelivery(deliveryID)
	if message := p.messages[id]; message != nil {
		return message, nil
	}
	message, err := loadMessage(p.db, id)
	if message == nil {
		return nil, cmp.Or(err, missing(id))
	}
	message.Text = ""
	p.messages[id] = message
	return message, nil
}

func (p *projector) delivery(id string) (*Message, *Delivery, error) {
	message, err := p.delivered(id)
	if d := message.Delivery(id); d != nil {
		return message, d, nil
	}
	return nil, nil, cmp.Or(err, missing(id))
}

func (p *projector) queued(route *journalv1.Route) error {
	message, d, err := p.delivery(route.DeliveryId)
	if err == nil {
		p.move(message, d)
	}
	return err
}

func (p *projector) retry(route *journalv1.Route, sequence uint64, atMs int64) error {
	message, err := p.delivered(route.DeliveryId)
	if err == nil {
		message.route(route, sequence, atMs)
		p.touch(message)
	}
	return err
}

func (p *projector) step(step *journalv1.Step, atMs int64, sequence uint64) error {
	message, d, err := p.delivery(step.DeliveryId)
	if err != nil {
		return err
	}
	if !delivery.Apply(d.Delivery, step) {
		return nil
	}
	d.note(step, atMs)
	p.touch(message)
	p.move(message, d)
	// A lane's own steps in one record are pushed as one, so that nothing flickers. The agent's are each shown.
	if step.Kind == delivery.Acknowledged || step.Kind == delivery.Worked {
		return p.pushChips(sequence)
	}
	return nil
}

// note adds a step to the delivery's story.
func (d *Delivery) note(step *journalv1.Step, atMs int64) {
	d.changed = true
	switch last := d.Entries[len(d.Entries)-1]; {
	case step.Kind == delivery.Queued:
		d.Entries[0].MessageId = step.MessageId
		return
	case step.Kind == last.Kind && (step.Kind == delivery.Worked || step.Kind == delivery.Progressed):
		last.AtMs, last.MessageId = atMs, step.MessageId
		last.Repeats++
		return
	case len(d.Entries) == timelineEntriesMax:
		d.Entries = slices.Delete(d.Entries, timelineEntriesKept, timelineEntriesKept+1)
	}
	d.Entries = append(d.Entries, &journalv1.TimelineEntry{
		AtMs: atMs, Kind: step.Kind, Offer: step.Offer, MessageId: step.MessageId, UserId: step.UserId,
		FailureReason: step.FailureReason, FailureCause: step.FailureCause,
	})
}

// promote turns a progress message, with all its parts, into a reply.
func (p *projector) promote(conversationID string, promoted *journalv1.ReplyPromoted, sequence uint64) error {
	if err := p.writeMessages(); err != nil {
		return err
	}
	last, err := sequenceOf(p.db, promoted.MessageId)
	if err != nil {
		return err
	}
	first, err := sequenceOf(p.db, promoted.FirstPartId) // There may be none.
	if err != nil {
		return err
	}
	parts, err := loadMessages(p.db, "conversation_id = ?1 AND sequence BETWEEN ?2 AND ?3 AND (sequence = ?3 OR instr(stored, ?4))",
		conversationID, min(cmp.Or(first, last), last), last, []byte(promoted.FirstPartId))
	if err != nil {
		return err
	}
	for _, part := range parts {
		stored := part.Stored
		if stored.Id != promoted.MessageId && (promoted.FirstPartId == "" || stored.FirstPartId != promoted.FirstPartId) {
			continue
		}
		stored.Kind = holdfastv1.MessageKind_MESSAGE_KIND_REPLY
		if err := p.exec("UPDATE messages SET stored = ? WHERE sequence = ?", encode(stored), int64(part.Sequence)); err != nil {
			return err
		}
		if err := p.pushMessage(part, sequence); err != nil {
			return err
		}
	}
	return nil
}

// writeMessages moves the changed messages into the open transaction.
func (p *projector) writeMessages() error {
	for _, message := range p.changed {
		if err := p.writeMessage(message); err != nil {
			return err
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

func (p *projector) writeMessage(message *Message) error {
	sequence := int64(message.Sequence)
	if !message.written {
		if err := p.exec("INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)",
			sequence, message.Stored.Id, idKey(message.Stored.Id), message.ConversationID, message.CreatedMs, encode(message.Stored), message.Text); err != nil {
			return err
		}
	}
	message.written, message.changed, message.Text = true, false, ""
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
		if err := p.exec("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?)", sequence, ordinal, int64(d.queuedSequence), lane, encode(d.Timeline)); err != nil {
			return err
		}
	}
	return nil
}
