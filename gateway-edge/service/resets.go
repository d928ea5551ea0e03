package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var (
	errResetNotOwner = refusal.New(refusal.ErrDenied, "only an Owner may do this")
	// A token alone must not be enough to replace the password behind it.
	errResetOwn       = refusal.New(refusal.ErrDenied, "you cannot reset your own password; change it, or ask another Owner or whoever runs this server")
	errResetElsewhere = refusal.New(refusal.ErrNotNow, "this member is also in another organization, so only whoever runs this server can reset their password")
	errResetLapsed    = refusal.New(refusal.ErrNotNow, "whoever made this reset link may no longer reset this password; ask whoever runs this server for a new one")
)

// IssuePasswordReset gives a reset link for any account. It is for the operator.
func (s *Service) IssuePasswordReset(ctx context.Context, request *holdfastv1.IssuePasswordResetRequest) (*holdfastv1.IssuePasswordResetResponse, error) {
	userID, err := s.userByEmail(ctx, request.Email)
	if err != nil {
		return nil, err
	} else if userID == "" {
		return nil, refusal.New(refusal.ErrNotFound, "no account has this e-mail address")
	}
	reset, err := s.issueReset(ctx, userID, account.IssueReset{})
	return &holdfastv1.IssuePasswordResetResponse{Reset_: reset}, err
}

// CreatePasswordReset gives an Owner a reset link for a member who is in no other organization.
func (s *Service) CreatePasswordReset(ctx context.Context, by Member, request *holdfastv1.CreatePasswordResetRequest) (*holdfastv1.CreatePasswordResetResponse, error) {
	if err := s.mayReset(ctx, by.OrganizationID, by.UserId, request.UserId); err != nil {
		return nil, err
	}
	reset, err := s.issueReset(ctx, request.UserId, account.IssueReset{OrganizationID: by.OrganizationID, ByID: by.UserId})
	return &holdfastv1.CreatePasswordResetResponse{Reset_: reset}, err
}

// mayReset checks that an account opens nothing beyond what the one who resets it governs.
func (s *Service) mayReset(ctx context.Context, organizationID, byID, userID string) error {
	o, err := s.organization(ctx, organizationID)
	switch {
	case err != nil:
		return err
	case o.Members[byID].GetRole() != holdfastv1.Role_ROLE_OWNER:
		return errResetNotOwner
	case o.Members[userID] == nil:
		return organization.ErrNoMember
	case byID == userID:
		return errResetOwn
	}
	joined, err := s.organizationsOf(ctx, userID)
	if err == nil && !slices.Equal(joined, []string{organizationID}) {
		return errResetElsewhere
	}
	return err
}

func (s *Service) issueReset(ctx context.Context, userID string, command account.IssueReset) (*holdfastv1.PasswordReset, error) {
	var code string
	code, command.Hash = newToken(resetPrefix, userID)
	result, err := s.runtime.Ask(ctx, runtime.Request{To: ids.AccountAddress(userID), Command: command})
	if err != nil {
		return nil, err
	}
	expiresAt := projections.Timestamp(result.Events[0].GetPasswordResetIssued().ExpiresMs)
	return &holdfastv1.PasswordReset{Code: code, Link: s.config.PublicURL + "/reset?code=" + code, ExpiresAt: expiresAt}, nil
}

// ResetPassword spends a reset link, ends every token and signs in. from is the caller's network address.
func (s *Service) ResetPassword(ctx context.Context, from string, request *holdfastv1.ResetPasswordRequest) (*holdfastv1.ResetPasswordResponse, error) {
	userID, hash := readCode(resetPrefix, request.Code)
	var a *journalv1.Account
	if err := s.guesses.guess("reset "+from, func() (err error) {
		if !ids.Valid(ids.User, userID) {
			return account.ErrReset
		}
		if a, err = s.account(ctx, userID); err == nil {
			_, err = account.UsableReset(a, hash, time.Now())
		}
		return err
	}); err != nil {
		return nil, err
	}
	newHash, err := s.hashNewPassword(ctx, request.NewPassword)
	if err != nil {
		return nil, err
	}
	token, stored := newPersonToken(userID, "")
	if err := s.changeAccountInTurn(ctx, userID, a.Profile, func(ctx context.Context) (any, error) {
		return account.ResetPassword{Hash: hash, NewHash: newHash, Token: stored}, s.resetStands(ctx, userID, a.OpenReset)
	}); err != nil {
		return nil, err
	}
	s.passwords.trust(a.Profile.Email, from)
	return &holdfastv1.ResetPasswordResponse{Token: token, UserId: userID}, nil
}

// resetStands checks that whoever made a link could still make it.
func (s *Service) resetStands(ctx context.Context, userID string, reset *journalv1.PasswordReset) error {
	if reset.ById == "" {
		return nil
	}
	err := s.mayReset(ctx, reset.OrganizationId, reset.ById, userID)
	if errors.Is(err, errResetNotOwner) || errors.Is(err, organization.ErrNoMember) || errors.Is(err, errResetElsewhere) {
		return errResetLapsed
	}
	return err
}
