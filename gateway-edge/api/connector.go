package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) CreateSetupCode(ctx context.Context, r *v1.CreateSetupCodeRequest) (*v1.CreateSetupCodeResponse, error) {
	return h.s.CreateSetupCode(ctx, callerOf(ctx).member, r)
}

func (h handlers) RenameConnector(ctx context.Context, r *v1.RenameConnectorRequest) (*v1.RenameConnectorResponse, error) {
	return h.s.RenameConnector(ctx, callerOf(ctx).member, r)
}

func (h handlers) RevokeConnector(ctx context.Context, r *v1.RevokeConnectorRequest) (*v1.RevokeConnectorResponse, error) {
	return h.s.RevokeConnector(ctx, callerOf(ctx).member, r)
}

func (h handlers) ShareAgent(ctx context.Context, r *v1.ShareAgentRequest) (*v1.ShareAgentResponse, error) {
	return h.s.ShareAgent(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListConnectors(ctx context.Context, r *v1.ListConnectorsRequest) (*v1.ListConnectorsResponse, error) {
	return h.s.ListConnectors(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListAgents(ctx context.Context, r *v1.ListAgentsRequest) (*v1.ListAgentsResponse, error) {
	return h.s.ListAgents(ctx, callerOf(ctx).member, r)
}
