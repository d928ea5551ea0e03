package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) Setup(ctx context.Context, r *v1.SetupRequest) (*v1.SetupResponse, error) {
	return h.s.SetUpWithToken(ctx, callerOf(ctx).peer, r)
}

func (h handlers) SignIn(ctx context.Context, r *v1.SignInRequest) (*v1.SignInResponse, error) {
	return h.s.SignIn(ctx, callerOf(ctx).peer, r)
}

func (h handlers) AcceptInvite(ctx context.Context, r *v1.AcceptInviteRequest) (*v1.AcceptInviteResponse, error) {
	return h.s.AcceptInvite(ctx, callerOf(ctx).peer, r)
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

func (h handlers) GetSelf(ctx context.Context, r *v1.GetSelfRequest) (*v1.GetSelfResponse, error) {
	return h.s.GetSelf(ctx, callerOf(ctx).person, r)
}
