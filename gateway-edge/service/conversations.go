package service

import (
	"context"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// OpenDirect gives a person's direct conversation with an agent, and creates it the first time.
func (s *Service) OpenDirect(ctx context.Context, by Member, request *holdfastv1.OpenDirectRequest) (*holdfastv1.OpenDirectResponse, error) {
	agent, err := s.agent(ctx, by, request.AgentId)
	if err != nil {
		return nil, err
	}
	if gateway, err := s.connector(ctx, by.OrganizationID, agent.ConnectorId); err != nil {
		return nil, err
	} else if !connector.Reaches(gateway, agent.Id, by.UserId) {
		return nil, connector.ErrNoAgent
	}
	c := &journalv1.Conversation{
		OrganizationId: by.OrganizationID, Id: ids.DirectOf(by.UserId, agent.Id),
		UserId: by.UserId, AgentId: agent.Id, ConnectorId: agent.ConnectorId,
	}
	_, err = s.runtime.Ask(ctx, runtime.Request{To: ids.ConversationAddress(by.OrganizationID, c.Id), Command: conversation.Open{Conversation: c}})
	return &holdfastv1.OpenDirectResponse{Conversation: publicConversation(c)}, err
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
	return &holdfastv1.Conversation{Id: c.Id, AgentId: c.AgentId}
}

// readable gives a conversation that the person may now read.
func (s *Service) readable(ctx context.Context, by Member, id string) (*journalv1.Conversation, error) {
	if id == "" {
		return nil, refusal.New(refusal.ErrInvalid, "conversationId is missing")
	}
	if !ids.Valid(ids.Direct, id) {
		return nil, conversation.ErrNotFound
	}
	c, err := runtime.View[*journalv1.Conversation](ctx, s.runtime, ids.ConversationAddress(by.OrganizationID, id))
	if err == nil && !slices.Contains(conversation.Readers(c), by.UserId) {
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
