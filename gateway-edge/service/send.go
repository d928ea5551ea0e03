package service

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/lane"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Send stores a person's message and wakes its agents. A repeated client message id gives the stored message.
func (s *Service) Send(ctx context.Context, by Member, request *holdfastv1.SendMessageRequest) (*holdfastv1.SendMessageResponse, error) {
	return s.send(ctx, by, request, origin{})
}

// origin is what sets an automation's message apart from one that is sent by hand. No agent is told of it.
type origin struct {
	automatic bool
	reportTo  string
}

func (s *Service) send(ctx context.Context, by Member, request *holdfastv1.SendMessageRequest, from origin) (*holdfastv1.SendMessageResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	clientID := request.ClientMessageId
	if err := input.Within("clientMessageId", clientID, input.ClientIDMax); err != nil {
		return nil, err
	}
	if clientID == "" {
		clientID = rand.Text()
	}
	draft, err := s.compose(ctx, by, c, ids.PersonMessage(c.Id, by.UserId, clientID), request, len(request.FileIds) > 0)
	if err == nil && !from.automatic {
		draft.Owes, err = s.finishedBy(ctx, by.OrganizationID, by.UserId, draft.Text)
	}
	if err != nil {
		return nil, err
	}
	for _, route := range draft.Routes {
		route.ReportTo = from.reportTo
	}
	send := conversation.Send{Draft: draft, By: by.Member, ClientMessageID: clientID, ReplyToID: request.ReplyToMessageId, Automatic: from.automatic}
	// Kept until we know that the message is new: a repeat must get its answer whatever has changed since.
	refused := cmp.Or(by.active(), s.roomInLanes(ctx, c, send.Routes))

	var (
		message  *projections.Message
		position uint64
	)
	defer s.release(send.MessageID, request.FileIds)
	_, err = s.runtime.Ask(ctx, runtime.Request{
		To:       addressOf(c),
		UniqueID: send.MessageID,
		LookUp: func(ctx context.Context) (_ any, err error) {
			position = s.model.Position()
			if message, err = s.model.Message(send.MessageID); message != nil || err != nil {
				return nil, err
			}
			if err = s.reserve(send.MessageID, request.FileIds); err == nil {
				send.Files, err = s.attachments(ctx, c, by.UserId, request.FileIds, filesMax)
			}
			return send, cmp.Or(refused, err)
		},
		Stored: func(result runtime.Result) {
			if message == nil {
				message, position = projections.NewMessage(c.Id, result.Events[0], send.Text, send.Files, result.TextSequence(send.MessageID)), result.Sequence
				s.expectTurns(message)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	if message.CreatedMs < by.keptFromMs() {
		return nil, refusal.New(refusal.ErrExpired, "this clientMessageId names a message that has expired")
	}
	return &holdfastv1.SendMessageResponse{Message: message.Public(), Position: s.position(position)}, nil
}

func (s *Service) roomInLanes(ctx context.Context, c *journalv1.Conversation, routes []*journalv1.Route) error {
	for _, route := range routes {
		waiting, err := runtime.View[int](ctx, s.runtime, ids.LaneAddress(c.OrganizationId, route.ConnectorId, c.Id))
		if err != nil {
			return err
		}
		if waiting >= lane.QueueMax {
			return refusal.New(refusal.ErrLimit, "%d messages are already waiting for this agent here; try again once it has caught up", waiting)
		}
	}
	return nil
}
