package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/session"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) Setup(ctx context.Context, r *v1.SetupRequest) (*v1.SetupResponse, error) {
	return h.s.SetUpWithToken(ctx, callerOf(ctx).peer, r)
}

func (h handlers) SignIn(ctx context.Context, r *v1.SignInRequest) (*v1.SignInResponse, error) {
	c := callerOf(ctx)
	return h.s.SignIn(ctx, c.peer, h.signOn.Unlinked(c.header), r)
}

func (h handlers) AcceptInvite(ctx context.Context, r *v1.AcceptInviteRequest) (*v1.AcceptInviteResponse, error) {
	c := callerOf(ctx)
	token := httpx.Bearer(c.header)
	if token == "" || r.Email != "" || r.Password != "" {
		return h.s.AcceptInvite(ctx, c.peer, r)
	}
	person, err := h.s.Authenticate(ctx, token)
	if err != nil {
		return nil, err
	}
	return h.s.AcceptInviteAs(ctx, c.peer, person, r.Code)
}

func (h handlers) SignOut(ctx context.Context, r *v1.SignOutRequest) (*v1.SignOutResponse, error) {
	response, err := h.s.SignOut(ctx, callerOf(ctx).person, r)
	return response, endSession(ctx, err)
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

func (h handlers) GetServer(ctx context.Context, r *v1.GetServerRequest) (*v1.GetServerResponse, error) {
	return h.s.GetServer(ctx, r)
}

func (h handlers) UpdateProfile(ctx context.Context, r *v1.UpdateProfileRequest) (*v1.UpdateProfileResponse, error) {
	return h.s.UpdateProfile(ctx, callerOf(ctx).person, r)
}

func (h handlers) ResetPassword(ctx context.Context, r *v1.ResetPasswordRequest) (*v1.ResetPasswordResponse, error) {
	return h.s.ResetPassword(ctx, callerOf(ctx).peer, r)
}

func (h handlers) DeleteAccount(ctx context.Context, r *v1.DeleteAccountRequest) (*v1.DeleteAccountResponse, error) {
	response, err := h.s.DeleteAccount(ctx, callerOf(ctx).person, r)
	return response, endSession(ctx, err)
}

// endSession clears a browser's cookie, unless the call that was to end its token has failed.
func endSession(ctx context.Context, err error) error {
	if call, ok := connect.CallInfoForHandlerContext(ctx); ok && err == nil {
		session.End(ctx, call.ResponseHeader())
	}
	return err
}
