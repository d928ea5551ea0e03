package service

import (
	"cmp"
	"context"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// CreateChannel creates a channel under a name that no other has.
func (s *Service) CreateChannel(ctx context.Context, by Member, request *holdfastv1.CreateChannelRequest) (*holdfastv1.CreateChannelResponse, error) {
	name, err := input.ChannelName(request.Name)
	if err != nil {
		return nil, err
	}
	channel := &journalv1.Channel{Name: name, Private: request.Private, CreatorId: by.UserId, PostingRole: cmp.Or(request.PostingRole, holdfastv1.Role_ROLE_MEMBER)}
	if channel.PostingRole < holdfastv1.Role_ROLE_MEMBER || channel.PostingRole > by.Role {
		return nil, refusal.New(refusal.ErrInvalid, "postingRole must be a role no higher than your own")
	}
	c := &journalv1.Conversation{OrganizationId: by.OrganizationID, Id: newID(ids.Channel), Channel: channel}
	if channel.Private {
		c.MemberIds = []string{by.UserId}
	}
	if err := s.model.Sync(ctx); err != nil { // For the channels that came with the organization.
		return nil, err
	}
	_, err = s.runtime.Ask(ctx, runtime.Request{
		To:       ids.ConversationAddress(by.OrganizationID, c.Id),
		UniqueID: by.OrganizationID + " #" + input.Fold(name),
		LookUp: func(context.Context) (any, error) {
			taken, err := s.model.HasChannel(by.OrganizationID, name)
			if taken {
				err = refusal.New(refusal.ErrNotNow, "there is already a channel called #%s", name)
			}
			return conversation.Open{Conversation: c}, err
		},
	})
	return &holdfastv1.CreateChannelResponse{Conversation: publicConversation(c)}, err
}

// AddChannelMember lets a colleague read a private channel, with all its history.
func (s *Service) AddChannelMember(ctx context.Context, by Member, request *holdfastv1.AddChannelMemberRequest) (*holdfastv1.AddChannelMemberResponse, error) {
	return &holdfastv1.AddChannelMemberResponse{}, s.setChannelMember(ctx, by, request.ConversationId, request.UserId, true)
}

// RemoveChannelMember takes someone out of a private channel. Once it returns, nothing more of it is pushed to them.
func (s *Service) RemoveChannelMember(ctx context.Context, by Member, request *holdfastv1.RemoveChannelMemberRequest) (*holdfastv1.RemoveChannelMemberResponse, error) {
	return &holdfastv1.RemoveChannelMemberResponse{}, s.setChannelMember(ctx, by, request.ConversationId, request.UserId, false)
}

func (s *Service) setChannelMember(ctx context.Context, by Member, conversationID, userID string, belongs bool) error {
	c, err := s.readable(ctx, by, conversationID)
	if err != nil {
		return err
	}
	command := conversation.SetMember{By: by.Member, UserID: userID, Belongs: belongs}
	if _, err := s.grant(ctx, by, userID, ids.ConversationAddress(by.OrganizationID, c.Id), command); err != nil {
		return err
	}
	return s.model.Sync(ctx)
}
