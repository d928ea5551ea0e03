package service

import (
	"cmp"
	"context"
	"errors"
	"strings"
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

// AcceptInvite joins an organization and signs in. from is the caller's network address.
func (s *Service) AcceptInvite(ctx context.Context, from string, request *holdfastv1.AcceptInviteRequest) (*holdfastv1.AcceptInviteResponse, error) {
	code := strings.ToLower(strings.TrimSpace(request.Code))
	organizationID, _, _ := strings.Cut(strings.TrimPrefix(code, invitePrefix+"."), ".")
	join := organization.Join{Hash: hashOf(code)}
	// First, so that only someone who is invited can learn whether an address has an account.
	if err := s.guesses.guess("invite "+from, func() error { return s.checkInvite(ctx, organizationID, join.Hash) }); err != nil {
		return nil, err
	}
	existing, err := s.userByEmail(ctx, request.Email)
	if err != nil {
		return nil, err
	}
	response := &holdfastv1.AcceptInviteResponse{UserId: cmp.Or(existing, newID(ids.User)), OrganizationId: organizationID}
	var profile *journalv1.Profile
	if existing == "" {
		join.Account, response.Token, err = s.newAccount(ctx, response.UserId, request)
		profile = join.Account.Profile
	} else if profile, err = s.checkPassword(ctx, from, existing, request.Password); errors.Is(err, account.ErrPassword) {
		err = errEmailTaken
	}
	if err != nil {
		return nil, err
	}
	join.UserID, join.Name = response.UserId, profile.Name
	if _, err := s.runtime.Ask(ctx, runtime.Request{
		To:            ids.OrganizationAddress(organizationID),
		UniqueID:      "email " + profile.Email,
		AwaitHandoffs: true,
		LookUp: func(context.Context) (any, error) {
			holder, err := s.model.UserByEmail(profile.Email)
			if err == nil && holder != existing {
				err = errEmailTaken // Somebody was quicker.
			}
			return join, err
		},
	}); err != nil || existing == "" {
		return response, err
	}
	response.Token, err = s.signIn(ctx, existing, profile)
	return response, err
}

func (s *Service) checkInvite(ctx context.Context, organizationID string, hash []byte) error {
	if !ids.Valid(ids.Organization, organizationID) {
		return organization.ErrInvite
	}
	o, err := s.organization(ctx, organizationID)
	if err == nil {
		_, err = organization.Usable(o, hash, time.Now())
	}
	return err
}
