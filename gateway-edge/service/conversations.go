package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/inbox"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func addressOf(c *journalv1.Conversation) string {
	return ids.ConversationAddress(c.OrganizationId, c.Id)
}

// OpenDirect gives a person's direct conversation with an agent or a person, and creates it the first time.
func (s *Service) OpenDirect(ctx context.Context, by Member, request *holdfastv1.OpenDirectRequest) (_ *holdfastv1.OpenDirectResponse, err error) {
	var c *journalv1.Conversation
	switch {
	case (request.AgentId == "") == (request.UserId == ""):
		return nil, refusal.New(refusal.ErrInvalid, "give either agentId or userId")
	case request.AgentId != "":
		if c, err = s.withAgent(ctx, by, request.AgentId, ids.DirectOf(by.UserId, request.AgentId)); err != nil {
			return nil, err
		}
	case by.Organization.Members[request.UserId] == nil:
		return nil, organization.ErrNoMember
	default:
		c = &journalv1.Conversation{
			OrganizationId: by.OrganizationID, Id: ids.DirectBetween(by.OrganizationID, by.UserId, request.UserId),
			MemberIds: slices.Compact(slices.Sorted(slices.Values([]string{by.UserId, request.UserId}))),
		}
	}
	shown, err := s.open(ctx, by, c)
	return &holdfastv1.OpenDirectResponse{Conversation: shown}, err
}

// CreateSession starts one more conversation with an agent.
func (s *Service) CreateSession(ctx context.Context, by Member, request *holdfastv1.CreateSessionRequest) (*holdfastv1.CreateSessionResponse, error) {
	c, agentErr := s.withAgent(ctx, by, request.AgentId, newID(ids.Direct))
	title, titleErr := checkTitle(request.Title)
	if err := cmp.Or(agentErr, titleErr, conversation.CheckProject(request.ProjectId, by.Member)); err != nil {
		return nil, err
	}
	c.Settings = &journalv1.ConversationSettings{Name: title, ProjectId: request.ProjectId}
	shown, err := s.open(ctx, by, c)
	return &holdfastv1.CreateSessionResponse{Conversation: shown}, err
}

func checkTitle(title string) (string, error) { return input.Name("the session's title", title) }

// withAgent gives a conversation that a member could open with an agent.
func (s *Service) withAgent(ctx context.Context, by Member, agentID, id string) (*journalv1.Conversation, error) {
	agent, err := s.agent(ctx, by, agentID)
	if err != nil {
		return nil, err
	}
	if gateway, err := s.connector(ctx, by.OrganizationID, agent.ConnectorId); err != nil {
		return nil, err
	} else if !connector.Reaches(gateway, agent.Id, by.Member) {
		return nil, connector.ErrNoAgent
	}
	return &journalv1.Conversation{OrganizationId: by.OrganizationID, Id: id, MemberIds: []string{by.UserId}, AgentId: agent.Id, ConnectorId: agent.ConnectorId}, nil
}

// open creates a direct conversation, unless it exists.
func (s *Service) open(ctx context.Context, by Member, c *journalv1.Conversation) (*holdfastv1.Conversation, error) {
	existing, err := s.conversation(ctx, by.OrganizationID, c.Id)
	if existing.GetId() != "" {
		err = s.model.Sync(ctx) // For its counts.
	} else if err = cmp.Or(err, by.active()); err == nil {
		_, err = s.runtime.Ask(ctx, runtime.Request{To: addressOf(c), Command: conversation.Open{Conversation: c}})
	}
	if err != nil {
		return nil, err
	}
	return s.show(by, c)
}

// GetConversation describes one conversation, with the caller's counts.
func (s *Service) GetConversation(ctx context.Context, by Member, request *holdfastv1.GetConversationRequest) (*holdfastv1.GetConversationResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	shown, err := s.show(by, c)
	return &holdfastv1.GetConversationResponse{Conversation: shown}, err
}

// UpdateConversation changes the settings that the request gives.
func (s *Service) UpdateConversation(ctx context.Context, by Member, request *holdfastv1.UpdateConversationRequest) (*holdfastv1.UpdateConversationResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	name, nameErr := checked(request.Name, input.ChannelName)
	topic, topicErr := checked(request.Topic, input.Topic)
	title, titleErr := checked(request.Title, checkTitle)
	if cmp.Or(name, topic, title) != nil { // The other settings can take access away, which always works.
		err = cmp.Or(err, by.active())
	}
	if err := cmp.Or(err, errors.Join(nameErr, topicErr, titleErr)); err != nil {
		return nil, err
	}
	change := conversation.Change{
		By: by.Member, Name: name, Topic: topic, PostingRole: request.PostingRole, HistoryClosedToAgents: request.HistoryClosedToAgents,
		Title: title, ProjectID: request.ProjectId, Archived: request.Archived,
	}
	if name != nil && c.Channel != nil {
		err = s.askUnderName(ctx, c, *name, change)
	} else {
		_, err = s.runtime.Ask(ctx, runtime.Request{To: addressOf(c), Command: change})
	}
	if err != nil {
		return nil, err
	}
	changed, err := s.GetConversation(ctx, by, &holdfastv1.GetConversationRequest{ConversationId: c.Id})
	return &holdfastv1.UpdateConversationResponse{Conversation: changed.GetConversation()}, err
}

// ListConversations lists the conversations that a person may read.
func (s *Service) ListConversations(ctx context.Context, by Member, request *holdfastv1.ListConversationsRequest) (*holdfastv1.ListConversationsResponse, error) {
	list, next, err := page(ctx, s, request, (*journalv1.Conversation).GetId, func(after string, limit int) ([]*journalv1.Conversation, error) {
		return s.model.Conversations(by.OrganizationID, by.Member, after, limit)
	})
	response := &holdfastv1.ListConversationsResponse{NextPageToken: next}
	for _, c := range by.readableOf(list) {
		shown, err := s.show(by, c)
		if err != nil {
			return nil, err
		}
		response.Conversations = append(response.Conversations, shown)
	}
	return response, err
}

// readableOf drops the private channels of a project that the member is still on the way out of.
func (m Member) readableOf(listed []*journalv1.Conversation) []*journalv1.Conversation {
	return slices.DeleteFunc(listed, func(c *journalv1.Conversation) bool { return !conversation.MayRead(c, m.Member) })
}

// show gives a conversation as the API shows it to one member.
func (s *Service) show(by Member, c *journalv1.Conversation) (*holdfastv1.Conversation, error) {
	standing, err := s.model.Standing(c.Id, by.Member, by.keptFromMs())
	settings := c.Settings
	shown := &holdfastv1.Conversation{
		Id: c.Id, AgentId: c.AgentId, MemberIds: c.MemberIds,
		Name: settings.GetName(), Topic: settings.GetTopic(), PostingRole: settings.GetPostingRole(), ProjectId: settings.GetProjectId(),
		Archived: settings.GetArchived(), HistoryClosedToAgents: settings.GetHistoryClosedToAgents(),
		Private: c.Channel.GetPrivate(), Purpose: c.Channel.GetPurpose(), CreatorId: c.Channel.GetCreatorId(),
		UnreadCount: standing.Unread, MentionCount: standing.Mentioned, ReadSequence: standing.ReadSequence,
		NotificationLevel: inbox.Level(c, standing.Level), LastMessageAt: projections.Timestamp(standing.LastMs),
	}
	if c.Channel == nil {
		shown.Name, shown.Title = "", shown.Name
	}
	return shown, err
}

// readable gives a conversation that the person may now read.
func (s *Service) readable(ctx context.Context, by Member, id string) (*journalv1.Conversation, error) {
	if id == "" {
		return nil, refusal.New(refusal.ErrInvalid, "conversationId is missing")
	}
	c, err := s.conversation(ctx, by.OrganizationID, id)
	if err == nil && !conversation.MayRead(c, by.Member) {
		err = conversation.ErrNotFound
	}
	return c, err
}
