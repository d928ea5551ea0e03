package api

import (
	"context"

	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// operator serves whoever can open the socket in the data folder.
type operator struct {
	s         *service.Service
	publicURL string
}

func (o operator) CreateFirstOwner(ctx context.Context, r *v1.CreateFirstOwnerRequest) (*v1.CreateFirstOwnerResponse, error) {
	setup, err := o.s.SetUp(ctx, r.Setup)
	return &v1.CreateFirstOwnerResponse{Setup: setup, ServerUrl: o.publicURL}, err
}

func (o operator) AddGateway(ctx context.Context, r *v1.AddGatewayRequest) (*v1.AddGatewayResponse, error) {
	owner, err := o.s.FirstOwner(ctx)
	if err != nil {
		return nil, err
	}
	code, err := o.s.CreateSetupCode(ctx, owner, &v1.CreateSetupCodeRequest{Name: r.Name, ConnectorId: r.ConnectorId})
	return &v1.AddGatewayResponse{SetupCode: code}, err
}

func (o operator) ListOrganizations(ctx context.Context, r *v1.ListOrganizationsRequest) (*v1.ListOrganizationsResponse, error) {
	return o.s.ListOrganizations(ctx, r)
}

func (o operator) SuspendOrganization(ctx context.Context, r *v1.SuspendOrganizationRequest) (*v1.SuspendOrganizationResponse, error) {
	return o.s.SuspendOrganization(ctx, r)
}

func (o operator) IssuePasswordReset(ctx context.Context, r *v1.IssuePasswordResetRequest) (*v1.IssuePasswordResetResponse, error) {
	return o.s.IssuePasswordReset(ctx, r)
}
