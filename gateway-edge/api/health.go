package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) ListGateways(ctx context.Context, r *v1.ListGatewaysRequest) (*v1.ListGatewaysResponse, error) {
	return h.s.ListGateways(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListIncidents(ctx context.Context, r *v1.ListIncidentsRequest) (*v1.ListIncidentsResponse, error) {
	return h.s.ListIncidents(ctx, callerOf(ctx).member, r)
}

func (h handlers) AcknowledgeIncident(ctx context.Context, r *v1.AcknowledgeIncidentRequest) (*v1.AcknowledgeIncidentResponse, error) {
	return h.s.AcknowledgeIncident(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListAlerts(ctx context.Context, r *v1.ListAlertsRequest) (*v1.ListAlertsResponse, error) {
	return h.s.ListAlerts(ctx, callerOf(ctx).member, r)
}

func (h handlers) DismissAlert(ctx context.Context, r *v1.DismissAlertRequest) (*v1.DismissAlertResponse, error) {
	return h.s.DismissAlert(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListAgentHealth(ctx context.Context, r *v1.ListAgentHealthRequest) (*v1.ListAgentHealthResponse, error) {
	return h.s.ListAgentHealth(ctx, callerOf(ctx).member, r)
}

func (h handlers) GetAgentHealth(ctx context.Context, r *v1.GetAgentHealthRequest) (*v1.GetAgentHealthResponse, error) {
	return h.s.GetAgentHealth(ctx, callerOf(ctx).member, r)
}

func (h handlers) GetWebhook(ctx context.Context, r *v1.GetWebhookRequest) (*v1.GetWebhookResponse, error) {
	return h.s.GetWebhook(ctx, callerOf(ctx).member, r)
}

func (h handlers) SetWebhook(ctx context.Context, r *v1.SetWebhookRequest) (*v1.SetWebhookResponse, error) {
	return h.s.SetWebhook(ctx, callerOf(ctx).member, r)
}

func (h handlers) RemoveWebhook(ctx context.Context, r *v1.RemoveWebhookRequest) (*v1.RemoveWebhookResponse, error) {
	return h.s.RemoveWebhook(ctx, callerOf(ctx).member, r)
}

func (h handlers) TestWebhook(ctx context.Context, r *v1.TestWebhookRequest) (*v1.TestWebhookResponse, error) {
	return h.s.TestWebhook(ctx, callerOf(ctx).member, r)
}
