package service

import (
	"cmp"
	"context"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/routing"
	"github.com/holdfast-chat/holdfast/projections"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// EditMessage changes the text of one of the caller's messages.
func (s *Service) EditMessage(ctx context.Context, by Member, request *holdfastv1.EditMessageRequest) (*holdfastv1.EditMessageResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err := cmp.Or(err, by.active()); err != nil {
		return nil, err
	}
	edited, position, err := s.actOn(ctx, by, c, request.MessageId, func(m *projections.Message) (any, error) {
		text, err := input.Text(request.Text, len(m.Stored.FileIds) > 0)
		if err != nil {
			return nil, err
		}
		outcome, err := s.route(ctx, by.Organization, c, routing.Message{SenderID: by.UserId, Text: text}) // Only for whom it mentions.
		return conversation.Edit{By: by.Member, Message: &m.Message, Text: text, Mentioned: outcome.Mentioned}, err
	})
	if err != nil {
		return nil, err
	}
	return &holdfastv1.EditMessageResponse{Message: edited.Public(), Position: position}, nil
}

// RemoveMessage takes a message out. Once it returns, its text and files are served nowhere.
func (s *Service) RemoveMessage(ctx context.Context, by Member, request *holdfastv1.RemoveMessageRequest) (*holdfastv1.RemoveMessageResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	_, _, err = s.actOn(ctx, by, c, request.MessageId, func(m *projections.Message) (_ any, err error) {
		parts := []*projections.Message{m}
		if m.Stored.FirstPartId != "" {
			parts, err = s.model.Parts(c.Id, m.Stored.FirstPartId)
		}
		remove := conversation.Remove{By: by.Member}
		for _, part := range parts {
			remove.Parts, remove.Deliveries = append(remove.Parts, &part.Message), append(remove.Deliveries, part.States()...)
		}
		return remove, err
	})
	return &holdfastv1.RemoveMessageResponse{}, err
}

// SetReaction gives the caller's reaction to a message, or takes it back.
func (s *Service) SetReaction(ctx context.Context, by Member, request *holdfastv1.SetReactionRequest) (*holdfastv1.SetReactionResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	emoji, emojiErr := input.Emoji(request.Emoji)
	if err := cmp.Or(err, by.active(), emojiErr); err != nil {
		return nil, err
	}
	reacted, position, err := s.actOn(ctx, by, c, request.MessageId, func(m *projections.Message) (any, error) {
		return conversation.React{By: by.Member, Message: &m.Message, Emoji: emoji, Given: !request.Remove}, nil
	})
	if err != nil {
		return nil, err
	}
	return &holdfastv1.SetReactionResponse{Message: reacted.Public(), Position: position}, nil
}
