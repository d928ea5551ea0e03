package socket

import (
	"context"
	"errors"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// dispatch hands a frame to its owner. Frames of unknown types are ignored. An error closes the socket.
func (s *session) dispatch(frame *wire.Frame) error {
	switch frame.Type {
	case wire.TypeNegotiate:
		return errOutOfOrder
	case wire.TypeAnnounce:
		return s.announce(frame)
	case wire.TypePing:
		if s.gateway.Ping(s.ctx, frame) {
			s.send(&wire.Frame{Type: wire.TypePong})
		}
	case wire.TypeUsage:
		if err := s.admit(); err != nil {
			return err
		}
		s.gateway.Usage(s.ctx, frame, s.answered)
	case wire.TypeAck:
		return s.signal(frame, delivery.Acknowledged)
	case wire.TypeRejected:
		return s.signal(frame, delivery.GaveUp)
	case wire.TypeTurnSilent:
		return s.signal(frame, delivery.StayedSilent)
	case wire.TypeStatus:
		if frame.State == wire.StateWorking {
			return s.signal(frame, delivery.Worked)
		}
	case wire.TypeOutbound:
		return s.store(frame, s.gateway.Reply, wire.Frame{Type: wire.TypeOutboundReceipt, OutboundID: frame.OutboundID})
	case wire.TypePost:
		return s.store(frame, s.gateway.Post, wire.Frame{Type: wire.TypePostReceipt, PostID: frame.PostID, ChannelID: frame.ChannelID})
	case wire.TypeReact:
		return s.store(frame, s.gateway.React, wire.Frame{Type: wire.TypeReactResult, OutboundID: frame.OutboundID})
	case wire.TypeOutboundStatus:
		s.status(frame)
	case wire.TypeHistoryRead:
		s.beside(frame, s.gateway.History)
	case wire.TypeWorkRequest:
		s.beside(frame, func(ctx context.Context, frame *wire.Frame) (*wire.Frame, string) {
			return s.gateway.Work(ctx, frame), ""
		})
	}
	return nil
}

// refuseMalformed answers a frame of which only the type and the ids could be read.
func (s *session) refuseMalformed(frame *wire.Frame) error {
	switch frame.Type {
	case wire.TypeOutbound:
		s.refuse(frame, wire.RefusalInvalidReply)
	case wire.TypePost:
		s.refuse(frame, wire.RefusalInvalidPost)
	case wire.TypeReact, wire.TypeHistoryRead, wire.TypeWorkRequest:
		s.refuse(frame, wire.RefusalInvalidRequest)
	case wire.TypeUsage: // It has no refusal, and zeros would pass for figures.
	default:
		return s.dispatch(frame) // The others are refused for what they lack, or need nothing more.
	}
	return nil
}

// refuse answers a request with its family's refusal. One without an id cannot be answered.
func (s *session) refuse(request *wire.Frame, reason string) {
	s.gateway.Refused(reason)
	refusal := &wire.Frame{Type: wire.TypeOutboundRejected, OutboundID: request.OutboundID, Reason: reason}
	switch request.Type {
	case wire.TypePost:
		refusal = &wire.Frame{Type: wire.TypePostRefused, PostID: request.PostID, Reason: reason}
	case wire.TypeReact:
		refusal.Type = wire.TypeReactRejected
	case wire.TypeHistoryRead:
		refusal.Type = wire.TypeHistoryRejected
	case wire.TypeWorkRequest:
		refusal.Type = wire.TypeWorkRejected
	}
	if answerable(refusal.OutboundID + refusal.PostID) {
		s.send(refusal)
	}
}

// answerable keeps a huge id out of the queue of answers, which is bounded by count.
func answerable(id string) bool { return id != "" && len(id) <= 4*wire.OutboundIDCharactersMax }

// announce is finished before the next frame is read, since requests follow the list at once.
func (s *session) announce(frame *wire.Frame) error {
	if frame.Agents == nil {
		return errAgentList
	}
	switch err := s.gateway.Announce(s.ctx, frame.Agents); {
	case errors.Is(err, service.ErrTooManyAgents):
		return errAgentList
	case err != nil:
		return errUnavailable
	}
	return nil
}

// admit waits for room among the frames that are with the actors.
func (s *session) admit() error {
	select {
	case s.unanswered <- struct{}{}:
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

func (s *session) answered() { <-s.unanswered }

func (s *session) signal(frame *wire.Frame, kind holdfastv1.StepKind) error {
	if err := s.admit(); err != nil {
		return err
	}
	s.gateway.Signal(s.ctx, frame.EventID, kind, func(err error) {
		s.answered()
		if err != nil {
			// A signal has no refusal. On a new socket the delivery is offered, and so answered, again.
			s.end(errUnavailable)
		}
	})
	return nil
}

// store passes on a frame that stores something, and answers it with the receipt or a refusal.
func (s *session) store(frame *wire.Frame, handle func(context.Context, *wire.Frame, service.Done), receipt wire.Frame) error {
	if !answerable(receipt.OutboundID + receipt.PostID) {
		return nil
	}
	if err := s.admit(); err != nil {
		return err
	}
	handle(s.ctx, frame, func(messageID, refused string) {
		s.answered()
		if receipt.MessageID = messageID; refused != "" {
			s.refuse(frame, refused)
		} else {
			s.send(&receipt)
		}
	})
	return nil
}

// beside answers a tool's request beside the frames of running turns. An answer can be large, so only a few are held at once.
func (s *session) beside(frame *wire.Frame, answer func(context.Context, *wire.Frame) (result *wire.Frame, refused string)) {
	if !answerable(frame.OutboundID) {
		return
	}
	select {
	case s.reading <- struct{}{}:
	default:
		s.refuse(frame, wire.RefusalHistoryBusy)
		return
	}
	s.readers.Go(func() {
		result, refused := answer(s.ctx, frame)
		if refused != "" {
			<-s.reading
			s.refuse(frame, refused)
		} else {
			s.enqueue(outgoing{frame: result, taken: func() { <-s.reading }})
		}
	})
}

func (s *session) status(frame *wire.Frame) {
	if !answerable(frame.OutboundID) {
		return
	}
	messageID, err := s.gateway.Stored(s.ctx, frame.OutboundID)
	if err != nil {
		return // The protocol has no word for "cannot tell" but silence.
	}
	result := &wire.Frame{Type: wire.TypeOutboundStatusResult, OutboundID: frame.OutboundID, Status: wire.StatusSent, MessageID: messageID}
	if messageID == "" {
		result.Status = wire.StatusNotSent
	}
	s.send(result)
}
