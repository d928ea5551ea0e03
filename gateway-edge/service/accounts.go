package service

import (
	"context"
	"crypto/subtle"
	"errors"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/installation"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var (
	errToken        = refusal.New(refusal.ErrUnauthenticated, "the token is missing or not valid; sign in again")
	errSignIn       = refusal.New(refusal.ErrUnauthenticated, "the e-mail address or the password is wrong")
	errSetupToken   = refusal.New(refusal.ErrUnauthenticated, "the setup token is wrong; use the link that the server printed when it started")
	errOrganization = refusal.New(refusal.ErrNotFound, "there is no such organization")
)

// Member is a signed-in person acting in one of their organizations.
type Member struct {
	*journalv1.Member
	OrganizationID string
}

// Authenticate gives the id of the person whose token this is.
func (s *Service) Authenticate(ctx context.Context, token string) (userID string, err error) {
	rest, _ := strings.CutPrefix(token, personTokenPrefix+".")
	userID, _, _ = strings.Cut(rest, ".")
	if !ids.Valid(ids.User, userID) {
		return "", errToken
	}
	a, err := s.account(ctx, userID)
	if err == nil && !account.Accepts(a, hashOf(token)) {
		err = errToken
	}
	return userID, err
}

// Member checks that a person now belongs to an organization.
func (s *Service) Member(ctx context.Context, userID, organizationID string) (Member, error) {
	if organizationID == "" {
		return Member{}, refusal.New(refusal.ErrInvalid, "organizationId is missing")
	}
	if !ids.Valid(ids.Organization, organizationID) {
		return Member{}, errOrganization
	}
	o, err := s.organization(ctx, organizationID)
	if err != nil {
		return Member{}, err
	}
	if o.Members[userID] == nil {
		return Member{}, errOrganization
	}
	return Member{o.Members[userID], organizationID}, nil
}

// FirstOwner gives the person who set this Holdfast up, in the organization that they made.
func (s *Service) FirstOwner(ctx context.Context) (Member, error) {
	i, err := runtime.View[*journalv1.Installation](ctx, s.runtime, ids.InstallationAddress)
	if err != nil {
		return Member{}, err
	}
	if i.OwnerId == "" {
		return Member{}, ErrNotSetUp
	}
	return s.Member(ctx, i.OwnerId, i.OrganizationId)
}

// ErrNotSetUp means that there is no Owner yet.
var ErrNotSetUp = refusal.New(refusal.ErrNotNow, "this Holdfast has no Owner yet; run `holdfast setup` first")

// NeedsSetup reports whether the first Owner is still to be created.
func (s *Service) NeedsSetup(ctx context.Context) (bool, error) {
	i, err := runtime.View[*journalv1.Installation](ctx, s.runtime, ids.InstallationAddress)
	return i.GetOwnerId() == "", err
}

// SetUpWithToken is [Service.SetUp] for a caller at a network address, who needs the setup token.
func (s *Service) SetUpWithToken(ctx context.Context, from string, request *holdfastv1.SetupRequest) (*holdfastv1.SetupResponse, error) {
	if needed, err := s.NeedsSetup(ctx); err != nil {
		return nil, err
	} else if !needed {
		return nil, installation.ErrSetUp
	}
	if err := s.guesses.guess("setup "+from, func() error {
		if subtle.ConstantTimeCompare(hashOf(strings.TrimSpace(request.SetupToken)), hashOf(s.config.SetupToken)) != 1 {
			return errSetupToken
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return s.SetUp(ctx, request)
}

// SetUp creates the first Owner and their organization, and signs them in.
func (s *Service) SetUp(ctx context.Context, request *holdfastv1.SetupRequest) (*holdfastv1.SetupResponse, error) {
	email, emailErr := input.Email(request.GetEmail())
	name, nameErr := input.Name("the name", request.GetName())
	organizationName, organizationErr := input.Name("the organization's name", request.GetOrganizationName())
	password, passwordErr := input.Password(request.GetPassword())
	if err := errors.Join(emailErr, nameErr, organizationErr, passwordErr); err != nil {
		return nil, err
	}
	response := &holdfastv1.SetupResponse{UserId: newID(ids.User), OrganizationId: newID(ids.Organization)}
	created := &journalv1.NewAccount{
		Profile: &journalv1.Profile{Email: email, Name: name, PasswordHash: hashPassword(password)},
		Token:   &journalv1.Token{},
	}
	response.Token, created.Token.Hash = newToken(personTokenPrefix, response.UserId)
	_, err := s.runtime.Ask(ctx, runtime.Request{
		To:            ids.InstallationAddress,
		Command:       installation.SetUp{OwnerID: response.UserId, OrganizationID: response.OrganizationId, OrganizationName: organizationName, Account: created},
		AwaitHandoffs: true,
	})
	return response, err
}

// SignIn trades an e-mail address and a password for a token. from is the caller's network address.
func (s *Service) SignIn(ctx context.Context, from string, request *holdfastv1.SignInRequest) (*holdfastv1.SignInResponse, error) {
	email, err := input.Email(request.Email)
	if err != nil {
		return nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	userID, err := s.model.UserByEmail(email)
	var a *journalv1.Account
	if err == nil && userID != "" {
		a, err = s.account(ctx, userID)
	}
	if err != nil {
		return nil, err
	}
	if err := s.checkPassword(ctx, from, a.GetProfile().GetPasswordHash(), request.Password); err != nil {
		return nil, err
	}
	token, hash := newToken(personTokenPrefix, userID)
	_, err = s.runtime.Ask(ctx, runtime.Request{To: ids.AccountAddress(userID), Command: account.SignIn{Token: &journalv1.Token{Hash: hash}}})
	return &holdfastv1.SignInResponse{Token: token, UserId: userID}, err
}

func (s *Service) checkPassword(ctx context.Context, from, stored, given string) error {
	select {
	case s.hashing <- struct{}{}:
		defer func() { <-s.hashing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Counted while holding a slot, so that guesses made at once cannot all pass before one has failed.
	return s.guesses.guess("password "+from, func() error {
		if password, err := input.Password(given); err != nil || !passwordMatches(stored, password) {
			return errSignIn
		}
		return nil
	})
}

// Self describes a signed-in person.
func (s *Service) Self(ctx context.Context, userID string) (*holdfastv1.GetSelfResponse, error) {
	a, err := s.account(ctx, userID)
	if err != nil {
		return nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	organizationIDs, err := s.model.OrganizationsOf(userID)
	if err != nil {
		return nil, err
	}
	self := &holdfastv1.GetSelfResponse{UserId: userID, Email: a.Profile.Email, Name: a.Profile.Name}
	for _, id := range organizationIDs {
		o, err := s.organization(ctx, id)
		if err != nil {
			return nil, err
		}
		self.Memberships = append(self.Memberships, &holdfastv1.Membership{OrganizationId: id, OrganizationName: o.Name, Role: o.Members[userID].GetRole()})
	}
	return self, nil
}
