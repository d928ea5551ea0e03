package service

import (
	"context"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/inbox"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// MarkRead moves the caller's read mark in a conversation forward.
func (s *Service) MarkRead(ctx context.Context, by Member, request *holdfastv1.MarkReadRequest) (*holdfastv1.MarkReadResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	mark := inbox.MarkRead{ConversationID: c.Id}
	if request.MessageId != "" {
		message, err := s.messageOf(ctx, by, c, "messageId", request.MessageId)
		if err != nil {
			return nil, err
		}
		mark.Sequence = message.Sequence
	} else {
		if err := s.model.Sync(ctx); err != nil {
			return nil, err
		}
		standing, err := s.model.Standing(c.Id, by.Member, 0)
		if err != nil {
			return nil, err
		}
		mark.Sequence = standing.LastSequence
	}
	return &holdfastv1.MarkReadResponse{}, s.changeInbox(ctx, by, mark)
}

// SetNotificationLevel chooses which of a conversation's messages the caller is notified of.
func (s *Service) SetNotificationLevel(ctx context.Context, by Member, request *holdfastv1.SetNotificationLevelRequest) (*holdfastv1.SetNotificationLevelResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err == nil {
		err = s.changeInbox(ctx, by, inbox.SetLevel{ConversationID: c.Id, Level: request.Level})
	}
	return &holdfastv1.SetNotificationLevelResponse{}, err
}

func (s *Service) changeInbox(ctx context.Context, by Member, command any) error {
	_, err := s.runtime.Ask(ctx, runtime.Request{To: ids.InboxAddress(by.OrganizationID, by.UserId), Command: command})
	return err
}
