package service

import (
	"cmp"
	"context"
	"errors"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// CreateChannel creates a channel under a name that no other of its project has.
func (s *Service) CreateChannel(ctx context.Context, by Member, request *holdfastv1.CreateChannelRequest) (*holdfastv1.CreateChannelResponse, error) {
	name, nameErr := input.ChannelName(request.Name)
	topic, topicErr := input.Topic(request.Topic)
	role := cmp.Or(request.PostingRole, holdfastv1.Role_ROLE_MEMBER)
	if err := cmp.Or(by.active(), errors.Join(nameErr, topicErr), conversation.CheckPostingRole(role, by.Member), conversation.CheckProject(request.ProjectId, by.Member)); err != nil {
		return nil, err
	}
	c := &journalv1.Conversation{
		OrganizationId: by.OrganizationID, Id: newID(ids.Channel), Channel: &journalv1.Channel{Private: request.Private, CreatorId: by.UserId},
		Settings: &journalv1.ConversationSettings{Name: name, Topic: topic, PostingRole: role, ProjectId: request.ProjectId},
	}
	if request.Private {
		c.MemberIds = []string{by.UserId}
	}
	if err := s.askUnderName(ctx, c, name, conversation.Open{Conversation: c}); err != nil {
		return nil, err
	}
	shown, err := s.show(by, c)
	return &holdfastv1.CreateChannelResponse{Conversation: shown}, err
}

// askUnderName sends a command that gives a channel a name, unless another has it.
func (s *Service) askUnderName(ctx context.Context, c *journalv1.Conversation, name string, command any) error {
	if err := s.model.Sync(ctx); err != nil { // For the channels that came with the organization or project.
		return err
	}
	_, err := s.runtime.Ask(ctx, runtime.Request{
		To:       addressOf(c),
		UniqueID: c.OrganizationId + c.Settings.ProjectId + " #" + input.Fold(name),
		LookUp: func(context.Context) (any, error) {
			holder, err := s.model.ChannelCalled(c.OrganizationId, c.Settings.ProjectId, name)
			if holder != "" && holder != c.Id {
				err = refusal.New(refusal.ErrNotNow, "there is already a channel called #%s", name)
			}
			return command, err
		},
	})
	return err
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
	if err == nil && belongs {
		err = by.active()
	}
	if err != nil {
		return err
	}
	if _, err := s.grant(ctx, by, userID, addressOf(c), func(whom *journalv1.Member) any {
		return conversation.SetMember{By: by.Member, Whom: whom, Belongs: belongs}
	}); err != nil {
		return err
	}
	if !belongs {
		s.reviewSchedulesOf(ctx, userID)
	}
	return s.model.Sync(ctx)
}
