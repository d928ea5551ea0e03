package service

import (
	"cmp"
	"context"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/routing"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// draft is a message that a person has typed.
type draft interface {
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
	send, err := s.compose(ctx, by, c, "", request)
	response := &holdfastv1.PreviewMessageResponse{}
	for _, route := range send.Routes {
		response.Wakes = append(response.Wakes, &holdfastv1.Wake{AgentId: route.AgentId, Reason: route.Reason})
	}
	return response, err
}

// compose checks a draft, and looks up what is needed to route it.
func (s *Service) compose(ctx context.Context, by Member, c *journalv1.Conversation, messageID string, typed draft) (send conversation.Send, err error) {
	send = conversation.Send{By: by.Member, MessageID: messageID, ReplyToID: typed.GetReplyToMessageId()}
	if send.Text, err = input.Text(typed.GetText()); err != nil {
		return send, err
	}
	message := routing.Message{ID: messageID, SenderID: by.UserId, Text: send.Text}
	if send.ReplyToID != "" {
		replied, err := s.messageOf(ctx, c, "replyToMessageId", send.ReplyToID)
		if err != nil {
			return send, err
		}
		message.RepliedAuthorID = replied.AuthorId
	}
	if typed.GetThreadId() != "" {
		if send.ThreadID, message.ThreadAuthorIDs, err = s.thread(ctx, c, typed.GetThreadId()); err != nil {
			return send, err
		}
	}
	if message.MayWakeInChannel(c) {
		o, err := s.organization(ctx, by.OrganizationID)
		if err = cmp.Or(err, s.model.Sync(ctx)); err != nil {
			return send, err
		}
		message.People = o.Members
		if message.Agents, err = s.model.Agents(by.OrganizationID, by.UserId, "", -1); err != nil {
			return send, err
		}
	}
	send.Routes = routing.Routes(c, message)
	return send, nil
}

// thread gives the first message of the thread that a message is in or would start and, in a
// channel, that message's author and the agents that have posted below it.
func (s *Service) thread(ctx context.Context, c *journalv1.Conversation, messageID string) (threadID string, authorIDs []string, err error) {
	first, err := s.messageOf(ctx, c, "threadId", messageID)
	if first.GetThreadId() != "" {
		first, err = s.messageOf(ctx, c, "threadId", first.ThreadId)
	}
	if err != nil || c.Channel == nil {
		return first.GetId(), nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return "", nil, err
	}
	authorIDs, err = s.model.ThreadAgents(first.Id)
	return first.Id, append(authorIDs, first.AuthorId), err
}

// messageOf gives a message of this conversation. field names it in the error.
func (s *Service) messageOf(ctx context.Context, c *journalv1.Conversation, field, id string) (*journalv1.MessageStored, error) {
	message, err := find(ctx, s, func() (*projections.Message, error) { return s.model.Message(id) })
	if message == nil || message.ConversationID != c.Id {
		return nil, cmp.Or(err, refusal.New(refusal.ErrNotFound, "%s names no message of this conversation", field))
	}
	return message.Stored, err
}
