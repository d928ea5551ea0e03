package service

import (
	"cmp"
	"context"
	"errors"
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

var errEmailTaken = refusal.New(refusal.ErrUnauthenticated, "this e-mail address has an account; give that account's password")

// CreateInvite gives a single-use invitation.
func (s *Service) CreateInvite(ctx context.Context, by Member, request *holdfastv1.CreateInviteRequest) (*holdfastv1.CreateInviteResponse, error) {
	code, hash := newToken(invitePrefix, by.OrganizationID)
	result, err := s.runtime.Ask(ctx, runtime.Request{
		To:      ids.OrganizationAddress(by.OrganizationID),
		Command: organization.Invite{ByID: by.UserId, Role: cmp.Or(request.Role, holdfastv1.Role_ROLE_MEMBER), Hash: hash},
	})
	if err != nil {
		return nil, err
	}
	created := result.Events[0].GetInviteCreated()
	return &holdfastv1.CreateInviteResponse{
		Id: organization.InviteID(created), Code: code, Link: s.config.PublicURL + "/join?code=" + code, ExpiresAt: projections.Timestamp(created.ExpiresMs),
	}, nil
}

// ListInvites lists the invitations that can still be used.
func (s *Service) ListInvites(ctx context.Context, by Member, request *holdfastv1.ListInvitesRequest) (*holdfastv1.ListInvitesResponse, error) {
	if err := organization.MayManage(by.Organization, by.UserId); err != nil {
		return nil, err
	}
	var all []*holdfastv1.Invite
	for _, i := range by.Organization.Invites {
		if organization.Stands(by.Organization, i, time.Now()) {
			all = append(all, &holdfastv1.Invite{Id: organization.InviteID(i), Role: i.Role, InviterId: i.InviterId, ExpiresAt: projections.Timestamp(i.ExpiresMs)})
		}
	}
	invites, next, err := pageOf(ctx, s, request, (*holdfastv1.Invite).GetId, all)
	return &holdfastv1.ListInvitesResponse{Invites: invites, NextPageToken: next}, err
}

// RevokeInvite ends an unused invitation.
func (s *Service) RevokeInvite(ctx context.Context, by Member, request *holdfastv1.RevokeInviteRequest) (*holdfastv1.RevokeInviteResponse, error) {
	return &holdfastv1.RevokeInviteResponse{}, s.askOrganization(ctx, by.OrganizationID, organization.RevokeInvite{ByID: by.UserId, ID: request.Id})
}

// invitation is one that could be used a moment ago.
type invitation struct {
	organizationID string
	hash           []byte
}

func (s *Service) checkInvite(ctx context.Context, from, code string) (i invitation, err error) {
	i.organizationID, i.hash = readCode(invitePrefix, code)
	return i, s.guesses.guess("invite "+from, func() error {
		if !ids.Valid(ids.Organization, i.organizationID) {
			return organization.ErrInvite
		}
		o, err := s.organization(ctx, i.organizationID)
		if err == nil {
			_, err = organization.Usable(o, i.hash, time.Now())
		}
		return err
	})
}

// AcceptInvite joins an organization and signs in. from is the caller's network address.
func (s *Service) AcceptInvite(ctx context.Context, from string, request *holdfastv1.AcceptInviteRequest) (*holdfastv1.AcceptInviteResponse, error) {
	// First, so that only someone who is invited can learn whether an address has an account.
	i, err := s.checkInvite(ctx, from, request.Code)
	if err != nil {
		return nil, err
	}
	if existing, err := s.userByEmail(ctx, request.Email); err != nil {
		return nil, err
	} else if existing != "" {
		return s.acceptWithPassword(ctx, from, i, request)
	}
	userID := newID(ids.User)
	created, token, err := s.newAccount(ctx, userID, request)
	if err == nil {
		err = s.joinAsNew(ctx, i, userID, created)
	}
	if err != nil {
		return nil, err
	}
	s.passwords.trust(created.Profile.Email, from)
	return &holdfastv1.AcceptInviteResponse{Token: token, UserId: userID, OrganizationId: i.organizationID}, nil
}

func (s *Service) acceptWithPassword(ctx context.Context, from string, i invitation, request *holdfastv1.AcceptInviteRequest) (*holdfastv1.AcceptInviteResponse, error) {
	userID, profile, err := s.provePassword(ctx, from, request.Email, request.Password)
	if errors.Is(err, account.ErrPassword) {
		return nil, errEmailTaken
	} else if err != nil {
		return nil, err
	}
	if err := s.join(ctx, i, userID, func(a *journalv1.Account) bool { return account.HasPassword(a, profile.PasswordHash) }); err != nil {
		return nil, err
	}
	token, err := s.signIn(ctx, userID, profile)
	return &holdfastv1.AcceptInviteResponse{Token: token, UserId: userID, OrganizationId: i.organizationID}, err
}

// AcceptInviteAs joins an organization with the account that the caller is signed in to.
func (s *Service) AcceptInviteAs(ctx context.Context, from string, by Person, code string) (*holdfastv1.AcceptInviteResponse, error) {
	i, err := s.checkInvite(ctx, from, code)
	if err == nil {
		err = s.join(ctx, i, by.UserID, func(a *journalv1.Account) bool { return account.HasToken(a, by.TokenID) })
	}
	return &holdfastv1.AcceptInviteResponse{UserId: by.UserID, OrganizationId: i.organizationID}, err
}

// join spends an invitation on an account, unless a reset or a deletion has just undone the caller's proof.
func (s *Service) join(ctx context.Context, i invitation, userID string, proven func(*journalv1.Account) bool) error {
	a, err := s.account(ctx, userID)
	if err != nil {
		return err
	}
	return s.spend(ctx, i, a.Profile.GetEmail(), func(ctx context.Context) (any, error) {
		a, err := s.account(ctx, userID)
		if err != nil || !proven(a) {
			return nil, cmp.Or(err, account.ErrToken)
		}
		return organization.Join{Hash: i.hash, UserID: userID, Name: a.Profile.Name}, nil
	})
}

func (s *Service) joinAsNew(ctx context.Context, i invitation, userID string, created *journalv1.NewAccount) error {
	return s.spend(ctx, i, created.Profile.Email, func(context.Context) (any, error) {
		if holder, err := s.model.UserByEmail(created.Profile.Email); err != nil || holder != "" {
			return nil, cmp.Or(err, errEmailTaken)
		}
		return organization.Join{Hash: i.hash, UserID: userID, Name: created.Profile.Name, Account: created}, nil
	})
}

func (s *Service) spend(ctx context.Context, i invitation, email string, lookUp func(context.Context) (any, error)) error {
	_, err := s.runtime.Ask(ctx, runtime.Request{
		To: ids.OrganizationAddress(i.organizationID), UniqueID: turnOfAccount(email), AwaitHandoffs: true, LookUp: lookUp,
	})
	return err
}
