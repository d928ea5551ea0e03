package service

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var errMessage = refusal.New(refusal.ErrNotFound, "there is no such message")

// ListMessages gives a conversation's newest page, or an older one, oldest first.
func (s *Service) ListMessages(ctx context.Context, by Member, request *holdfastv1.ListMessagesRequest) (*holdfastv1.ListMessagesResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	size, err := pageSize(request)
	if err != nil {
		return nil, err
	}
	var before uint64
	if request.PageToken != "" {
		if before, err = strconv.ParseUint(request.PageToken, 10, 63); err != nil {
			return nil, refusal.New(refusal.ErrInvalid, "pageToken is not one that ListMessages gave")
		}
	}
	if err := s.catchUp(ctx, c); err != nil {
		return nil, err
	}
	page, err := s.model.History(c.Id, before, size)
	if err != nil {
		return nil, err
	}
	response := &holdfastv1.ListMessagesResponse{Position: s.position(page.Position)}
	for _, message := range page.Messages {
		response.Messages = append(response.Messages, message.Public())
	}
	if page.HasOlder {
		response.NextPageToken = strconv.FormatUint(page.Messages[0].Sequence, 10)
	}
	return response, nil
}

// catchUp returns once reads show all that was acknowledged in a conversation, and what its lanes made of it.
func (s *Service) catchUp(ctx context.Context, c *journalv1.Conversation) error {
	if _, err := s.runtime.Ask(ctx, runtime.Request{To: ids.ConversationAddress(c.OrganizationId, c.Id), AwaitHandoffs: true}); err != nil {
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

// readableMessage gives a message that the person may now read, as it now stands.
func (s *Service) readableMessage(ctx context.Context, by Member, id string) (*projections.Message, error) {
	message, err := find(ctx, s, func() (*projections.Message, error) { return s.model.Message(id) })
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
	return s.model.Message(id)
}

// Trace gives a message's whole story.
func (s *Service) Trace(ctx context.Context, by Member, request *holdfastv1.TraceMessageRequest) (*holdfastv1.TraceMessageResponse, error) {
	message, err := s.readableMessage(ctx, by, strings.ToLower(strings.TrimSpace(request.MessageId)))
	if err != nil {
		return nil, err
	}
	o, err := s.organization(ctx, by.OrganizationID)
	if err != nil {
		return nil, err
	}
	response := &holdfastv1.TraceMessageResponse{Message: message.Public(), AuthorName: organization.NameOf(o, message.Stored.AuthorId)}
	if message.Stored.Kind != holdfastv1.MessageKind_MESSAGE_KIND_PERSON {
		author, err := s.model.Agent(by.OrganizationID, message.Stored.AuthorId)
		if err != nil {
			return nil, err
		}
		response.AuthorName = author.GetName()
	}
	for _, d := range message.Deliveries {
		route := d.Delivery.Route
		agent, err := s.model.Agent(by.OrganizationID, route.AgentId)
		if err != nil {
			return nil, err
		}
		trace := &holdfastv1.DeliveryTrace{
			Delivery: d.Public(), WakeReason: route.Reason,
			AgentName: agent.GetName(), ConnectorId: route.ConnectorId, ConnectorName: agent.GetConnectorName(),
		}
		for _, entry := range d.Entries {
			trace.Steps = append(trace.Steps, &holdfastv1.TraceStep{
				Kind: entry.Kind, At: projections.Timestamp(entry.AtMs), Offer: entry.Offer, MessageId: entry.MessageId, Repeats: entry.Repeats,
				Description: delivery.Describe(entry, organization.NameOf(o, entry.UserId)),
			})
		}
		response.Deliveries = append(response.Deliveries, trace)
	}
	return response, nil
}
