package service

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Person is whoever holds a valid token.
type Person struct{ UserID, TokenID string }

// Authenticate says whose token this is.
func (s *Service) Authenticate(ctx context.Context, token string) (Person, error) {
	rest, _ := strings.CutPrefix(token, personTokenPrefix+".")
	userID, _, _ := strings.Cut(rest, ".")
	if !ids.Valid(ids.User, userID) {
		return Person{}, account.ErrToken
	}
	a, err := s.account(ctx, userID)
	if err != nil {
		return Person{}, err
	}
	stored := account.TokenWith(a, hashOf(token))
	if stored == nil {
		return Person{}, account.ErrToken
	}
	return Person{userID, stored.Id}, nil
}

func newPersonToken(userID, name string) (string, *journalv1.Token) {
	token, hash := newToken(personTokenPrefix, userID)
	return token, &journalv1.Token{Id: newID(ids.Token), Hash: hash, Name: name, CreatedMs: time.Now().UnixMilli()}
}

type applicant interface {
	GetEmail() string
	GetName() string
	GetPassword() string
}

// newAccount checks what a new person typed, and gives their account and its first token.
func (s *Service) newAccount(ctx context.Context, userID string, typed applicant) (created *journalv1.NewAccount, token string, err error) {
	email, emailErr := input.Email(typed.GetEmail())
	name, nameErr := input.Name("the name", typed.GetName())
	hash, passwordErr := s.hashNewPassword(ctx, typed.GetPassword())
	created = &journalv1.NewAccount{Profile: &journalv1.Profile{Email: email, Name: name, PasswordHash: hash}}
	token, created.Token = newPersonToken(userID, "")
	return created, token, errors.Join(emailErr, nameErr, passwordErr)
}

func (s *Service) hashNewPassword(ctx context.Context, typed string) (hash string, err error) {
	password, err := input.Password(typed)
	if err == nil {
		err = inSlot(ctx, s.hashing, func() error { hash = hashPassword(password); return nil })
	}
	return hash, err
}

// checkPassword gives a person's profile if this is their password. A user id of nobody takes as long.
func (s *Service) checkPassword(ctx context.Context, guesser, userID, typed string) (*journalv1.Profile, error) {
	var profile *journalv1.Profile
	if userID != "" {
		a, err := s.account(ctx, userID)
		if err != nil {
			return nil, err
		}
		profile = a.Profile
	}
	return profile, inSlot(ctx, s.hashing, func() error {
		// Counted while holding a slot, so that guesses made at once cannot all pass before one has failed.
		return s.guesses.guess("password "+guesser, func() error {
			if password, err := input.Password(typed); err != nil || !passwordMatches(profile.GetPasswordHash(), password) {
				return account.ErrPassword
			}
			return nil
		})
	})
}

func (s *Service) userByEmail(ctx context.Context, typed string) (string, error) {
	email, err := input.Email(typed)
	if err != nil {
		return "", err
	}
	if err := s.model.Sync(ctx); err != nil {
		return "", err
	}
	return s.model.UserByEmail(email)
}

// changeAccount returns once any token that the command ended is of no more use anywhere.
func (s *Service) changeAccount(ctx context.Context, userID string, command any) error {
	ctx = context.WithoutCancel(ctx) // A caller who hangs up must not leave a revoked token's sockets open.
	result, err := s.runtime.Ask(ctx, runtime.Request{To: ids.AccountAddress(userID), Command: command})
	for _, event := range result.Events {
		if event.GetTokensRevoked() != nil {
			s.config.TokensRevoked(ctx, userID)
		}
	}
	return err
}

func (s *Service) signIn(ctx context.Context, userID string, checked *journalv1.Profile) (string, error) {
	token, stored := newPersonToken(userID, "")
	return token, s.changeAccount(ctx, userID, account.SignIn{CheckedHash: checked.PasswordHash, Token: stored})
}

// SignIn trades an e-mail address and a password for a token. from is the caller's network address.
func (s *Service) SignIn(ctx context.Context, from string, request *holdfastv1.SignInRequest) (*holdfastv1.SignInResponse, error) {
	userID, err := s.userByEmail(ctx, request.Email)
	if err != nil {
		return nil, err
	}
	profile, err := s.checkPassword(ctx, from, userID, request.Password)
	if err != nil {
		return nil, err
	}
	token, err := s.signIn(ctx, userID, profile)
	return &holdfastv1.SignInResponse{Token: token, UserId: userID}, err
}

// SignOut ends the caller's token.
func (s *Service) SignOut(ctx context.Context, by Person, _ *holdfastv1.SignOutRequest) (*holdfastv1.SignOutResponse, error) {
	return &holdfastv1.SignOutResponse{}, s.changeAccount(ctx, by.UserID, account.RevokeToken{ID: by.TokenID})
}

// ChangePassword also ends every token but the caller's.
func (s *Service) ChangePassword(ctx context.Context, by Person, request *holdfastv1.ChangePasswordRequest) (*holdfastv1.ChangePasswordResponse, error) {
	profile, err := s.checkPassword(ctx, by.UserID, by.UserID, request.CurrentPassword)
	if errors.Is(err, account.ErrPassword) {
		return nil, refusal.New(refusal.ErrDenied, "the current password is wrong") // Their token is still good.
	} else if err != nil {
		return nil, err
	}
	hash, err := s.hashNewPassword(ctx, request.NewPassword)
	if err == nil {
		err = s.changeAccount(ctx, by.UserID, account.ChangePassword{ByTokenID: by.TokenID, CheckedHash: profile.PasswordHash, NewHash: hash})
	}
	return &holdfastv1.ChangePasswordResponse{}, err
}

// CreateToken gives a named token for a program.
func (s *Service) CreateToken(ctx context.Context, by Person, request *holdfastv1.CreateTokenRequest) (*holdfastv1.CreateTokenResponse, error) {
	name, err := input.Name("the token's name", request.Name)
	if err != nil {
		return nil, err
	}
	token, stored := newPersonToken(by.UserID, name)
	return &holdfastv1.CreateTokenResponse{Token: token, Id: stored.Id}, s.changeAccount(ctx, by.UserID, account.CreateToken{ByTokenID: by.TokenID, Token: stored})
}

// ListTokens lists the caller's sign-ins and named tokens.
func (s *Service) ListTokens(ctx context.Context, by Person, request *holdfastv1.ListTokensRequest) (*holdfastv1.ListTokensResponse, error) {
	a, err := s.account(ctx, by.UserID)
	if err != nil {
		return nil, err
	}
	var all []*holdfastv1.TokenInfo
	for _, t := range a.Tokens {
		all = append(all, &holdfastv1.TokenInfo{Id: t.Id, Name: t.Name, CreatedAt: projections.Timestamp(t.CreatedMs), Current: t.Id == by.TokenID})
	}
	tokens, next, err := pageOf(ctx, s, request, (*holdfastv1.TokenInfo).GetId, all)
	return &holdfastv1.ListTokensResponse{Tokens: tokens, NextPageToken: next}, err
}

// RevokeToken ends one of the caller's tokens.
func (s *Service) RevokeToken(ctx context.Context, by Person, request *holdfastv1.RevokeTokenRequest) (*holdfastv1.RevokeTokenResponse, error) {
	return &holdfastv1.RevokeTokenResponse{}, s.changeAccount(ctx, by.UserID, account.RevokeToken{ID: request.Id})
}

// GetSelf describes the caller.
func (s *Service) GetSelf(ctx context.Context, by Person, _ *holdfastv1.GetSelfRequest) (*holdfastv1.GetSelfResponse, error) {
	a, err := s.account(ctx, by.UserID)
	if err != nil {
		return nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	organizationIDs, err := s.model.OrganizationsOf(by.UserID)
	if err != nil {
		return nil, err
	}
	self := &holdfastv1.GetSelfResponse{UserId: by.UserID, Email: a.Profile.Email, Name: a.Profile.Name}
	for _, id := range organizationIDs {
		o, err := s.organization(ctx, id)
		if err != nil {
			return nil, err
		}
		if m := o.Members[by.UserID]; m != nil {
			self.Memberships = append(self.Memberships, &holdfastv1.Membership{OrganizationId: id, OrganizationName: o.Settings.Name, Role: m.Role})
		}
	}
	return self, nil
}
