package service

import (
	"context"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/projections"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Trace gives a message's whole story.
func (s *Service) Trace(ctx context.Context, by Member, request *holdfastv1.TraceMessageRequest) (*holdfastv1.TraceMessageResponse, error) {
	message, err := s.readableMessage(ctx, by, strings.ToLower(strings.TrimSpace(request.MessageId)))
	if err != nil {
		return nil, err
	}
	o, response := by.Organization, &holdfastv1.TraceMessageResponse{Message: message.Public()}
	if response.AuthorName, err = s.nameOf(ctx, by.OrganizationID, o, message.Stored.AuthorId); err != nil {
		return nil, err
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
