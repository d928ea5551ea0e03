package service

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	turnsCachedMax     = 1 << 14
	cachedTextBytesMax = 4 << 10
)

// turn is what never changes about a delivery. Every frame of a turn needs it, mostly before the read
// model has it, so it is cached from the moment its message is stored.
type turn struct {
	route          *journalv1.Route
	conversationID string
	threadID       string
	authorID       string
	createdMs      int64
	// text serves the first offer of a new, short message without files. Any other offer reads the stored text.
	text atomic.Pointer[string]
	// closed is set once a reply has been sent to end the turn.
	closed atomic.Bool
	// signalled has a bit for each kind of step that the connector has reported.
	signalled atomic.Uint32
}

// first reports whether the connector has not reported this kind of step before.
func (t *turn) first(kind holdfastv1.StepKind) bool {
	bit := uint32(1) << kind
	return t.signalled.Or(bit)&bit == 0
}

func newTurn(message *projections.Message, d *journalv1.Delivery) *turn {
	t := &turn{route: d.Route, conversationID: message.ConversationID, threadID: message.Stored.ThreadId, authorID: message.Stored.AuthorId, createdMs: message.CreatedMs}
	t.closed.Store(d.State == delivery.Responded)
	return t
}

func (s *Service) expectTurns(message *projections.Message) {
	for _, d := range message.Deliveries {
		t := newTurn(message, d.Delivery)
		if text := message.Text; len(text) <= cachedTextBytesMax && len(message.Stored.FileIds) == 0 {
			t.text.Store(&text)
		}
		s.turns.Add(t.route.DeliveryId, t)
	}
}

// forgetTexts sees to it that a message that may have been edited or removed is offered as it now stands.
func (s *Service) forgetTexts(message *projections.Message) {
	for _, d := range message.Deliveries {
		if t, ok := s.turns.Peek(d.Delivery.Route.DeliveryId); ok {
			t.text.Store(nil)
		}
	}
}

// carrying gives the message that a delivery carries, or [ErrDeliveryUnknown].
func (s *Service) carrying(ctx context.Context, deliveryID string) (*projections.Message, error) {
	_, messageID := ids.SplitDelivery(deliveryID)
	if messageID == "" {
		return nil, ErrDeliveryUnknown
	}
	message, err := find(ctx, s, func() (*projections.Message, error) {
		message, err := s.model.Message(messageID)
		if message.Delivery(deliveryID) == nil {
			return nil, err
		}
		return message, err
	})
	if message == nil {
		return nil, cmp.Or(err, ErrDeliveryUnknown)
	}
	return message, err
}

// turn gives a delivery of this connector. Another's is as unknown as one that does not exist.
func (g *Gateway) turn(ctx context.Context, deliveryID string) (*turn, error) {
	t, ok := g.s.turns.Get(deliveryID)
	if !ok {
		message, err := g.s.carrying(ctx, deliveryID)
		if err != nil {
			return nil, err
		}
		t = newTurn(message, message.Delivery(deliveryID).Delivery)
		g.s.turns.Add(deliveryID, t)
	}
	if t.route.ConnectorId != g.ConnectorID {
		return nil, ErrDeliveryUnknown
	}
	return t, nil
}

// Signal tells a delivery's lane what the connector said of it: that it acknowledged or rejected it,
// or that the agent is working or stays silent. It calls done once, when that is stored, ignored or has failed.
func (g *Gateway) Signal(ctx context.Context, deliveryID string, kind holdfastv1.StepKind, done func(error)) {
	t, err := g.turn(ctx, deliveryID)
	if errors.Is(err, ErrDeliveryUnknown) {
		done(nil)
		return
	} else if err != nil {
		done(err)
		return
	}
	// Repeats are journaled too, so they count towards a flood. Dropping one costs nothing but freshness.
	if !t.first(kind) && !g.s.floods.allow("signals "+g.ConnectorID+t.conversationID) {
		done(nil)
		return
	}
	step := &journalv1.Step{DeliveryId: t.route.DeliveryId, Kind: kind}
	if kind == delivery.GaveUp {
		step.FailureReason = delivery.ConnectorRejected
	}
	lane := ids.LaneAddress(g.OrganizationID, g.ConnectorID, t.conversationID)
	g.s.runtime.Submit(ctx, runtime.Request{To: lane, Command: step, Essential: true}, func(result runtime.Result, err error) {
		if err != nil || kind != delivery.Worked || len(result.Events) > 0 || t.closed.Load() {
			done(err)
			return
		}
		// It is working on a turn that has ended. If a person ended it, the connector missed the news.
		g.s.effects.Go(func() {
			defer done(nil)
			_, messageID := ids.SplitDelivery(deliveryID)
			message, _ := g.s.current(g.s.ctx, messageID) // The next working signal tries again.
			if d := message.Delivery(deliveryID); d != nil && (d.Delivery.Stopped || d.Delivery.SupersededBy != "" || d.Delivery.State == delivery.Expired) {
				g.socket.Stop(deliveryID)
			}
		})
	})
}
