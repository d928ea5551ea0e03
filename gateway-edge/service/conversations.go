package service

import (
	"context"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// OpenDirect gives a person's direct conversation with an agent or a person, and creates it the first time.
func (s *Service) OpenDirect(ctx context.Context, by Member, request *holdfastv1.OpenDirectRequest) (*holdfastv1.OpenDirectResponse, error) {
	c := &journalv1.Conversation{OrganizationId: by.OrganizationID, MemberIds: []string{by.UserId}}
	switch {
	case (request.AgentId == "") == (request.UserId == ""):
		return nil, refusal.New(refusal.ErrInvalid, "give either agentId or userId")
	case request.UserId != "":
		if err := s.checkColleague(ctx, by, request.UserId); err != nil {
			return nil, err
		}
		c.Id, c.MemberIds = ids.DirectBetween(by.OrganizationID, by.UserId, request.UserId), slices.Compact(slices.Sorted(slices.Values([]string{by.UserId, request.UserId})))
	default:
		agent, err := s.agent(ctx, by, request.AgentId)
		if err != nil {
			return nil, err
		}
		if gateway, err := s.connector(ctx, by.OrganizationID, agent.ConnectorId); err != nil {
			return nil, err
		} else if !connector.Reaches(gateway, agent.Id, by.UserId) {
			return nil, connector.ErrNoAgent
		}
		c.Id, c.AgentId, c.ConnectorId = ids.DirectOf(by.UserId, agent.Id), agent.Id, agent.ConnectorId
	}
	_, err := s.runtime.Ask(ctx, runtime.Request{To: ids.ConversationAddress(by.OrganizationID, c.Id), Command: conversation.Open{Conversation: c}})
	return &holdfastv1.OpenDirectResponse{Conversation: publicConversation(c)}, err
}

func (s *Service) checkColleague(ctx context.Context, by Member, userID string) error {
	o, err := s.organization(ctx, by.OrganizationID)
	if err == nil && o.Members[userID] == nil {
		err = organization.ErrNoMember
	}
	return err
}

// ListConversations lists the conversations that a person may read.
func (s *Service) ListConversations(ctx context.Context, by Member, request *holdfastv1.ListConversationsRequest) (*holdfastv1.ListConversationsResponse, error) {
	list, next, err := page(ctx, s, request, (*journalv1.Conversation).GetId, func(after string, limit int) ([]*journalv1.Conversation, error) {
		return s.model.Conversations(by.OrganizationID, by.UserId, after, limit)
	})
	response := &holdfastv1.ListConversationsResponse{NextPageToken: next}
	for _, c := range list {
		response.Conversations = append(response.Conversations, publicConversation(c))
	}
	return response, err
}

func publicConversation(c *journalv1.Conversation) *holdfastv1.Conversation {
	return &holdfastv1.Conversation{
		Id: c.Id, AgentId: c.AgentId, MemberIds: c.MemberIds,
		Name: c.Channel.GetName(), Private: c.Channel.GetPrivate(), PostingRole: c.Channel.GetPostingRole(),
	}
}

// readable gives a conversation that the person may now read.
func (s *Service) readable(ctx context.Context, by Member, id string) (*journalv1.Conversation, error) {
	if id == "" {
		return nil, refusal.New(refusal.ErrInvalid, "conversationId is missing")
	}
	if !ids.Valid(ids.Direct, id) && !ids.Valid(ids.Channel, id) {
		return nil, conversation.ErrNotFound
	}
	c, err := runtime.View[*journalv1.Conversation](ctx, s.runtime, ids.ConversationAddress(by.OrganizationID, id))
	if err == nil && !conversation.MayRead(c, by.UserId) {
		err = conversation.ErrNotFound
	}
	return c, err
}

// find looks up something that does not change once it is stored. Only a miss waits for the read model.
func find[T any](ctx context.Context, s *Service, lookUp func() (*T, error)) (*T, error) {
	if found, err := lookUp(); found != nil || err != nil {
		return found, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	return lookUp()
}
