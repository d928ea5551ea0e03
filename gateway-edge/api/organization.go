package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) CreateOrganization(ctx context.Context, r *v1.CreateOrganizationRequest) (*v1.CreateOrganizationResponse, error) {
	return h.s.CreateOrganization(ctx, callerOf(ctx).person, r)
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

func (h handlers) GetOrganization(ctx context.Context, r *v1.GetOrganizationRequest) (*v1.GetOrganizationResponse, error) {
	return h.s.GetOrganization(ctx, callerOf(ctx).member, r)
}

func (h handlers) UpdateOrganization(ctx context.Context, r *v1.UpdateOrganizationRequest) (*v1.UpdateOrganizationResponse, error) {
	return h.s.UpdateOrganization(ctx, callerOf(ctx).member, r)
}

func (h handlers) SetRetention(ctx context.Context, r *v1.SetRetentionRequest) (*v1.SetRetentionResponse, error) {
	return h.s.SetRetention(ctx, callerOf(ctx).member, r)
}

func (h handlers) ArchiveOrganization(ctx context.Context, r *v1.ArchiveOrganizationRequest) (*v1.ArchiveOrganizationResponse, error) {
	return h.s.ArchiveOrganization(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListInvites(ctx context.Context, r *v1.ListInvitesRequest) (*v1.ListInvitesResponse, error) {
	return h.s.ListInvites(ctx, callerOf(ctx).member, r)
}

func (h handlers) RevokeInvite(ctx context.Context, r *v1.RevokeInviteRequest) (*v1.RevokeInviteResponse, error) {
	return h.s.RevokeInvite(ctx, callerOf(ctx).member, r)
}

func (h handlers) ResolveNames(ctx context.Context, r *v1.ResolveNamesRequest) (*v1.ResolveNamesResponse, error) {
	return h.s.ResolveNames(ctx, callerOf(ctx).member, r)
}

func (h handlers) CreatePasswordReset(ctx context.Context, r *v1.CreatePasswordResetRequest) (*v1.CreatePasswordResetResponse, error) {
	return h.s.CreatePasswordReset(ctx, callerOf(ctx).member, r)
}
