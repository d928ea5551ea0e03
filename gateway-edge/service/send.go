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
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	send := conversation.Send{AuthorID: by.UserId, ClientMessageID: request.ClientMessageId}
	if send.Text, err = input.Text(request.Text); err != nil {
		return nil, err
	}
	if err := input.Within("clientMessageId", send.ClientMessageID, input.ClientIDMax); err != nil {
		return nil, err
	}
	if send.ClientMessageID == "" {
		send.ClientMessageID = rand.Text()
	}
	if send.ThreadID, err = s.threadOf(ctx, c, request.ThreadId); err != nil {
		return nil, err
	}
	send.MessageID = ids.PersonMessage(c.Id, by.UserId, send.ClientMessageID)
	// Kept until we know that the message is new: a repeat must get its answer whatever the lanes hold.
	full := s.roomInLanes(ctx, c)

	var (
		message  *projections.Message
		position uint64
	)
	_, err = s.runtime.Ask(ctx, runtime.Request{
		To:       ids.ConversationAddress(by.OrganizationID, c.Id),
		UniqueID: send.MessageID,
		LookUp: func(context.Context) (_ any, err error) {
			position = s.model.Position()
			if message, err = s.model.Message(send.MessageID); message != nil || err != nil {
				return nil, err
			}
			return send, full
		},
		Stored: func(result runtime.Result) {
			if message == nil {
				message, position = projections.NewMessage(c.Id, result.Events[0], send.Text, 0), result.Sequence
				s.expectTurns(message)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	return &holdfastv1.SendMessageResponse{Message: message.Public(), Position: s.position(position)}, nil
}

// threadOf gives the first message of the thread that a message is in, or would start.
func (s *Service) threadOf(ctx context.Context, c *journalv1.Conversation, messageID string) (string, error) {
	if messageID == "" {
		return "", nil
	}
	message, err := find(ctx, s, func() (*projections.Message, error) { return s.model.Message(messageID) })
	if err != nil {
		return "", err
	}
	if message == nil || message.ConversationID != c.Id {
		return "", refusal.New(refusal.ErrNotFound, "threadId names no message of this conversation")
	}
	return cmp.Or(message.Stored.ThreadId, messageID), nil
}

func (s *Service) roomInLanes(ctx context.Context, c *journalv1.Conversation) error {
	waiting, err := runtime.View[int](ctx, s.runtime, ids.LaneAddress(c.OrganizationId, c.ConnectorId, c.Id))
	if err == nil && waiting >= lane.QueueMax {
		err = refusal.New(refusal.ErrLimit, "%d messages are already waiting for this agent here; try again once it has caught up", waiting)
	}
	return err
}
