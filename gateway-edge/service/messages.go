package service

import (
	"cmp"
	"context"
	"errors"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var errMessage = refusal.New(refusal.ErrNotFound, "there is no such message")

// find looks up something that stays once it is stored. Only a miss waits for the read model.
func find[T any](ctx context.Context, s *Service, lookUp func() (*T, error)) (*T, error) {
	if found, err := lookUp(); found != nil || err != nil {
		return found, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	return lookUp()
}

// catchUp returns once reads show all that was acknowledged in a conversation, and what its lanes made of it.
func (s *Service) catchUp(ctx context.Context, c *journalv1.Conversation) error {
	if _, err := s.runtime.Ask(ctx, runtime.Request{To: addressOf(c), AwaitHandoffs: true}); err != nil {
		return err
	}
	return s.model.Sync(ctx)
}

// current gives a message as it now stands, or nil.
func (s *Service) current(ctx context.Context, messageID string) (*projections.Message, error) {
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	return s.model.Message(messageID)
}

// kept gives a message that has not expired, or nil. It may lack the last second's changes.
func (s *Service) kept(ctx context.Context, id string, keptFromMs int64) (*projections.Message, error) {
	message, err := find(ctx, s, func() (*projections.Message, error) { return s.model.Message(id) })
	if message == nil || message.CreatedMs < keptFromMs {
		return nil, err
	}
	return message, err
}

// messageOf gives a message of this conversation. field names it in the error.
func (s *Service) messageOf(ctx context.Context, by Member, c *journalv1.Conversation, field, id string) (*projections.Message, error) {
	message, err := s.kept(ctx, id, by.keptFromMs())
	if message == nil || message.ConversationID != c.Id {
		return nil, cmp.Or(err, refusal.New(refusal.ErrNotFound, "%s names no message of this conversation", field))
	}
	return message, err
}

// readableMessage gives a message that the person may now read, as it now stands.
func (s *Service) readableMessage(ctx context.Context, by Member, id string) (*projections.Message, error) {
	message, err := s.kept(ctx, id, by.keptFromMs())
	if message == nil {
		return nil, cmp.Or(err, errMessage)
	}
	c, err := s.readable(ctx, by, message.ConversationID)
	if errors.Is(err, conversation.ErrNotFound) {
		return nil, errMessage
	} else if err != nil {
		return nil, err
	}
	if err := s.catchUp(ctx, c); err != nil {
		return nil, err
	}
	return s.messageOf(ctx, by, c, "messageId", id)
}

// actOn sends the command that build makes for a message as it now stands. Such requests take turns.
// It gives the message afterwards, with what its lanes made of the command.
func (s *Service) actOn(ctx context.Context, by Member, c *journalv1.Conversation, messageID string,
	build func(*projections.Message) (any, error),
) (*projections.Message, *holdfastv1.Position, error) {
	if err := s.catchUp(ctx, c); err != nil {
		return nil, nil, err
	}
	var found *projections.Message
	if _, err := s.runtime.Ask(ctx, runtime.Request{
		To:            addressOf(c),
		UniqueID:      messageID,
		AwaitHandoffs: true,
		LookUp: func(ctx context.Context) (_ any, err error) {
			if found, err = s.messageOf(ctx, by, c, "messageId", messageID); err != nil {
				return nil, err
			}
			return build(found)
		},
		Stored: func(runtime.Result) { s.forgetTexts(found) },
	}); err != nil {
		return nil, nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, nil, err
	}
	position := s.position(s.model.Position())
	message, err := s.messageOf(ctx, by, c, "messageId", messageID)
	return message, position, err
}
