package service

import (
	"context"
	"errors"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/projections"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// ErrDeliveryUnknown is for a delivery that does not exist, and for one that is not the caller's.
var ErrDeliveryUnknown = refusal.New(refusal.ErrNotFound, "there is no such delivery")

// Retry queues a failed or unanswered delivery anew. Asking twice makes one retry.
func (s *Service) Retry(ctx context.Context, by Member, request *holdfastv1.RetryDeliveryRequest) (*holdfastv1.RetryDeliveryResponse, error) {
	if err := by.active(); err != nil {
		return nil, err
	}
	retryID := ids.Retry(request.DeliveryId, s.config.Epoch)
	d, err := s.intervene(ctx, by, request.ConversationId, request.DeliveryId, func(i conversation.Intervention) (any, string) {
		if i.Delivery.SupersededBy != "" {
			return conversation.Retry{Intervention: i}, i.Delivery.SupersededBy // Perhaps of an earlier epoch.
		}
		return conversation.Retry{Intervention: i, RetryID: retryID}, retryID
	})
	return &holdfastv1.RetryDeliveryResponse{Delivery: d}, err
}

// Stop ends a delivery that is queued or running.
func (s *Service) Stop(ctx context.Context, by Member, request *holdfastv1.StopDeliveryRequest) (*holdfastv1.StopDeliveryResponse, error) {
	d, err := s.intervene(ctx, by, request.ConversationId, request.DeliveryId, func(i conversation.Intervention) (any, string) {
		return conversation.Stop{Intervention: i}, request.DeliveryId
	})
	return &holdfastv1.StopDeliveryResponse{Delivery: d}, err
}

// intervene sends the command that build makes for a delivery, and then gives the delivery that build named.
func (s *Service) intervene(ctx context.Context, by Member, conversationID, deliveryID string,
	build func(conversation.Intervention) (command any, resultID string),
) (*holdfastv1.Delivery, error) {
	c, err := s.readable(ctx, by, conversationID)
	if err != nil {
		return nil, err
	}
	owner, messageID := ids.SplitDelivery(deliveryID)
	if owner != c.Id {
		return nil, ErrDeliveryUnknown
	}
	var resultID string
	message, _, err := s.actOn(ctx, by, c, messageID, func(m *projections.Message) (command any, err error) {
		d := m.Delivery(deliveryID)
		if d == nil {
			return nil, ErrDeliveryUnknown
		}
		command, resultID = build(conversation.Intervention{By: by.Member, Message: &m.Message, Delivery: d.Delivery, Siblings: m.States()})
		return command, nil
	})
	if errors.Is(err, refusal.ErrNotFound) {
		return nil, ErrDeliveryUnknown
	} else if err != nil {
		return nil, err
	}
	return message.Delivery(resultID).Public(), nil
}
