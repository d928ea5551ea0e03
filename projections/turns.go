package projections

import (
	"slices"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// A timeline keeps its start and its latest steps, so that an endless turn does not grow for ever.
const (
	timelineEntriesMax  = 200
	timelineEntriesKept = 20
)

func (p *projector) move(message *Message, d *Delivery) {
	if len(message.moved) == 0 {
		p.moved = append(p.moved, message)
	}
	if !slices.Contains(message.moved, d) {
		message.moved = append(message.moved, d)
	}
}

// delivery gives a delivery and its message, or nothing once that has expired.
func (p *projector) delivery(id string) (*Message, *Delivery, error) {
	_, messageID := ids.SplitDelivery(id)
	message, err := p.message(messageID)
	d := message.Delivery(id)
	if message != nil && d == nil {
		return nil, nil, missing(id)
	}
	return message, d, err
}

func (p *projector) queued(route *journalv1.Route) error {
	message, d, err := p.delivery(route.DeliveryId)
	if d != nil {
		p.move(message, d)
	}
	return err
}

func (p *projector) retry(route *journalv1.Route, atMs int64) error {
	_, messageID := ids.SplitDelivery(route.DeliveryId)
	message, err := p.message(messageID)
	if message != nil {
		message.route(route, p.sequence, atMs)
		p.touch(message)
	}
	return err
}

func (p *projector) step(step *journalv1.Step, atMs int64) error {
	message, d, err := p.delivery(step.DeliveryId)
	if d == nil || !delivery.Apply(d.Delivery, step) {
		return err
	}
	d.note(step, atMs)
	p.touch(message)
	p.move(message, d)
	// A lane's own steps in one record are pushed as one, so that nothing flickers. The agent's are each shown.
	if step.Kind == delivery.Acknowledged || step.Kind == delivery.Worked {
		return p.pushChips()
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
