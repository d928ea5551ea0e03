package api

import (
	"context"

	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// handlers passes each public method, with its caller, to the service.
type handlers struct{ s *service.Service }

func (h handlers) GetSelf(ctx context.Context, r *v1.GetSelfRequest) (*v1.GetSelfResponse, error) {
	return h.s.GetSelf(ctx, callerOf(ctx).person, r)
}

func (h handlers) SignOut(ctx context.Context, r *v1.SignOutRequest) (*v1.SignOutResponse, error) {
	return h.s.SignOut(ctx, callerOf(ctx).person, r)
}

func (h handlers) ChangePassword(ctx context.Context, r *v1.ChangePasswordRequest) (*v1.ChangePasswordResponse, error) {
	return h.s.ChangePassword(ctx, callerOf(ctx).person, r)
}

func (h handlers) CreateToken(ctx context.Context, r *v1.CreateTokenRequest) (*v1.CreateTokenResponse, error) {
	return h.s.CreateToken(ctx, callerOf(ctx).person, r)
}

func (h handlers) ListTokens(ctx context.Context, r *v1.ListTokensRequest) (*v1.ListTokensResponse, error) {
	return h.s.ListTokens(ctx, callerOf(ctx).person, r)
}

func (h handlers) RevokeToken(ctx context.Context, r *v1.RevokeTokenRequest) (*v1.RevokeTokenResponse, error) {
	return h.s.RevokeToken(ctx, callerOf(ctx).person, r)
}

func (h handlers) CreateOrganization(ctx context.Context, r *v1.CreateOrganizationRequest) (*v1.CreateOrganizationResponse, error) {
	return h.s.CreateOrganization(ctx, callerOf(ctx).person, r)
}

func (h handlers) AcceptInvite(ctx context.Context, r *v1.AcceptInviteRequest) (*v1.AcceptInviteResponse, error) {
	return h.s.AcceptInvite(ctx, callerOf(ctx).peer, r)
}

func (h handlers) CreateInvite(ctx context.Context, r *v1.CreateInviteRequest) (*v1.CreateInviteResponse, error) {
	return h.s.CreateInvite(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListMembers(ctx context.Context, r *v1.ListMembersRequest) (*v1.ListMembersResponse, error) {
	return h.s.ListMembers(ctx, callerOf(ctx).member, r)
}

func (h handlers) SetRole(ctx context.Context, r *v1.SetRoleRequest) (*v1.SetRoleResponse, error) {
	return h.s.SetRole(ctx, callerOf(ctx).member, r)
}

func (h handlers) RemoveMember(ctx context.Context, r *v1.RemoveMemberRequest) (*v1.RemoveMemberResponse, error) {
	return h.s.RemoveMember(ctx, callerOf(ctx).member, r)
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

func (h handlers) Setup(ctx context.Context, r *v1.SetupRequest) (*v1.SetupResponse, error) {
	return h.s.SetUpWithToken(ctx, callerOf(ctx).peer, r)
}

func (h handlers) SignIn(ctx context.Context, r *v1.SignInRequest) (*v1.SignInResponse, error) {
	return h.s.SignIn(ctx, callerOf(ctx).peer, r)
}

func (h handlers) CreateSetupCode(ctx context.Context, r *v1.CreateSetupCodeRequest) (*v1.CreateSetupCodeResponse, error) {
	return h.s.CreateSetupCode(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListConnectors(ctx context.Context, r *v1.ListConnectorsRequest) (*v1.ListConnectorsResponse, error) {
	return h.s.ListConnectors(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListAgents(ctx context.Context, r *v1.ListAgentsRequest) (*v1.ListAgentsResponse, error) {
	return h.s.ListAgents(ctx, callerOf(ctx).member, r)
}

func (h handlers) OpenDirect(ctx context.Context, r *v1.OpenDirectRequest) (*v1.OpenDirectResponse, error) {
	return h.s.OpenDirect(ctx, callerOf(ctx).member, r)
}

func (h handlers) CreateChannel(ctx context.Context, r *v1.CreateChannelRequest) (*v1.CreateChannelResponse, error) {
	return h.s.CreateChannel(ctx, callerOf(ctx).member, r)
}

func (h handlers) AddChannelMember(ctx context.Context, r *v1.AddChannelMemberRequest) (*v1.AddChannelMemberResponse, error) {
	return h.s.AddChannelMember(ctx, callerOf(ctx).member, r)
}

func (h handlers) RemoveChannelMember(ctx context.Context, r *v1.RemoveChannelMemberRequest) (*v1.RemoveChannelMemberResponse, error) {
	return h.s.RemoveChannelMember(ctx, callerOf(ctx).member, r)
}

func (h handlers) PreviewMessage(ctx context.Context, r *v1.PreviewMessageRequest) (*v1.PreviewMessageResponse, error) {
	return h.s.PreviewMessage(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListConversations(ctx context.Context, r *v1.ListConversationsRequest) (*v1.ListConversationsResponse, error) {
	return h.s.ListConversations(ctx, callerOf(ctx).member, r)
}

func (h handlers) SendMessage(ctx context.Context, r *v1.SendMessageRequest) (*v1.SendMessageResponse, error) {
	return h.s.Send(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListMessages(ctx context.Context, r *v1.ListMessagesRequest) (*v1.ListMessagesResponse, error) {
	return h.s.ListMessages(ctx, callerOf(ctx).member, r)
}

func (h handlers) TraceMessage(ctx context.Context, r *v1.TraceMessageRequest) (*v1.TraceMessageResponse, error) {
	return h.s.Trace(ctx, callerOf(ctx).member, r)
}

func (h handlers) RetryDelivery(ctx context.Context, r *v1.RetryDeliveryRequest) (*v1.RetryDeliveryResponse, error) {
	return h.s.Retry(ctx, callerOf(ctx).member, r)
}

func (h handlers) StopDelivery(ctx context.Context, r *v1.StopDeliveryRequest) (*v1.StopDeliveryResponse, error) {
	return h.s.Stop(ctx, callerOf(ctx).member, r)
}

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
