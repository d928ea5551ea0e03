package service

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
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

// turnOfAccount is the unique id of the requests that change which organizations an account is in, and
// of those that depend on that. They take turns.
func turnOfAccount(email string) string { return "email " + email }

func (s *Service) changeAccount(ctx context.Context, userID string, command any) error {
	return s.askAccount(ctx, userID, runtime.Request{Command: command})
}

// changeAccountInTurn sends a command that depends on the account's organizations.
func (s *Service) changeAccountInTurn(ctx context.Context, userID string, profile *journalv1.Profile, lookUp func(context.Context) (any, error)) error {
	return s.askAccount(ctx, userID, runtime.Request{UniqueID: turnOfAccount(profile.Email), LookUp: lookUp, AwaitHandoffs: true})
}

// askAccount returns once any token that the command ended is of no more use anywhere.
func (s *Service) askAccount(ctx context.Context, userID string, request runtime.Request) error {
	ctx = context.WithoutCancel(ctx) // A caller who hangs up must not leave a revoked token's sockets open.
	request.To = ids.AccountAddress(userID)
	result, err := s.runtime.Ask(ctx, request)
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

// SignIn trades an e-mail address and a password for a token. from is the caller's network address, and
// unlinked is an identity that they have just proved, if any.
func (s *Service) SignIn(ctx context.Context, from string, unlinked Vouched, request *holdfastv1.SignInRequest) (*holdfastv1.SignInResponse, error) {
	userID, profile, err := s.provePassword(ctx, from, request.Email, request.Password)
	if err == nil {
		err = s.link(ctx, userID, profile, unlinked)
	}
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
