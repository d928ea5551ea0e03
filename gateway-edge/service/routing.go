package service

import (
	"context"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/routing"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// typed is a message that a person has typed.
type typed interface {
	GetText() string
	GetThreadId() string
	GetReplyToMessageId() string
}

// PreviewMessage says which agents a message would now wake.
func (s *Service) PreviewMessage(ctx context.Context, by Member, request *holdfastv1.PreviewMessageRequest) (*holdfastv1.PreviewMessageResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	if by.active() != nil || conversation.MayPost(c, by.Member) != nil {
		return &holdfastv1.PreviewMessageResponse{}, nil //nolint:nilerr // What cannot be sent wakes nobody.
	}
	draft, err := s.compose(ctx, by, c, "", request, true)
	response := &holdfastv1.PreviewMessageResponse{}
	for _, route := range draft.Routes {
		response.Wakes = append(response.Wakes, &holdfastv1.Wake{AgentId: route.AgentId, Reason: route.Reason})
	}
	return response, err
}

// compose checks what a person has typed, and routes it.
func (s *Service) compose(ctx context.Context, by Member, c *journalv1.Conversation, messageID string, typed typed, mayBeBlank bool) (draft conversation.Draft, err error) {
	draft.MessageID = messageID
	if draft.Text, err = input.Text(typed.GetText(), mayBeBlank); err != nil {
		return draft, err
	}
	message := routing.Message{ID: messageID, SenderID: by.UserId, Text: draft.Text}
	if typed.GetReplyToMessageId() != "" {
		replied, err := s.messageOf(ctx, by, c, "replyToMessageId", typed.GetReplyToMessageId())
		if err != nil {
			return draft, err
		}
		message.RepliedAuthorID = replied.Stored.AuthorId
	}
	if typed.GetThreadId() != "" {
		if draft.ThreadID, message.ThreadAuthorIDs, err = s.thread(ctx, by, c, typed.GetThreadId()); err != nil {
			return draft, err
		}
	}
	outcome, err := s.route(ctx, by.Organization, c, message)
	draft.Routes, draft.Mentioned = outcome.Routes, outcome.Mentioned
	return draft, err
}

// route looks up the names that a message needs, and routes it. People's and agents' messages both pass here.
func (s *Service) route(ctx context.Context, o *journalv1.Organization, c *journalv1.Conversation, message routing.Message) (_ routing.Outcome, err error) {
	if sender := o.Members[message.SenderID]; sender != nil && message.NeedsNames(c) {
		if err = s.awaitAgents(ctx); err == nil {
			message.People = o.Members
			message.Agents, err = s.model.Agents(c.OrganizationId, sender, "", -1)
		}
	}
	return routing.Route(c, message), err
}

// thread gives the thread that a message is in or would start and, in a channel, who has posted in it.
func (s *Service) thread(ctx context.Context, by Member, c *journalv1.Conversation, messageID string) (threadID string, authorIDs []string, err error) {
	if threadID, err = s.threadOf(ctx, by, c, messageID); err != nil || c.Channel == nil {
		return threadID, nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return "", nil, err
	}
	authorIDs, err = s.model.ThreadAuthors(threadID, by.keptFromMs())
	return threadID, authorIDs, err
}
