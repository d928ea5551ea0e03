package service

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/installation"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var (
	errNotSetUp   = refusal.New(refusal.ErrNotNow, "this Holdfast has no Owner yet; run `holdfast setup` first")
	errSetupToken = refusal.New(refusal.ErrUnauthenticated, "the setup token is wrong; use the link that the server printed when it started")
)

func (s *Service) installation(ctx context.Context) (*journalv1.Installation, error) {
	return runtime.View[*journalv1.Installation](ctx, s.runtime, ids.InstallationAddress)
}

// FirstOwner gives an Owner of the first organization: the one who set it up, if they still are one.
func (s *Service) FirstOwner(ctx context.Context) (Member, error) {
	i, err := s.installation(ctx)
	if i.GetOwnerId() == "" {
		return Member{}, cmp.Or(err, errNotSetUp)
	}
	o, err := s.organization(ctx, i.OrganizationId)
	if err != nil {
		return Member{}, err
	}
	ownerID := i.OwnerId
	if o.Members[ownerID].GetRole() != holdfastv1.Role_ROLE_OWNER {
		ownerID = organization.OwnerOtherThan(o, ownerID).GetUserId()
	}
	return s.Member(ctx, ownerID, i.OrganizationId)
}

// NeedsSetup reports whether the first Owner is still to be created.
func (s *Service) NeedsSetup(ctx context.Context) (bool, error) {
	i, err := s.installation(ctx)
	return i.GetOwnerId() == "", err
}

// GetServer says what an app must know before anyone is signed in.
func (s *Service) GetServer(ctx context.Context, _ *holdfastv1.GetServerRequest) (*holdfastv1.GetServerResponse, error) {
	needed, err := s.NeedsSetup(ctx)
	return &holdfastv1.GetServerResponse{NeedsSetup: needed, PublicUrl: s.config.PublicURL, SsoName: s.config.SSOName, FileBytesMax: s.config.FileBytesMax}, err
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
	response, err := s.SetUp(ctx, request)
	if err == nil {
		email, _ := input.Email(request.Email) // It has just been accepted.
		s.passwords.trust(email, from)
	}
	return response, err
}

// SetUp creates the first Owner and their organization, and signs them in.
func (s *Service) SetUp(ctx context.Context, request *holdfastv1.SetupRequest) (*holdfastv1.SetupResponse, error) {
	response := &holdfastv1.SetupResponse{UserId: newID(ids.User), OrganizationId: newID(ids.Organization)}
	organizationName, organizationErr := input.Name("the organization's name", request.GetOrganizationName())
	created, token, err := s.newAccount(ctx, response.UserId, request)
	if err := errors.Join(err, organizationErr); err != nil {
		return nil, err
	}
	response.Token = token
	_, err = s.runtime.Ask(ctx, runtime.Request{
		To:            ids.InstallationAddress,
		Command:       installation.SetUp{OwnerID: response.UserId, OrganizationID: response.OrganizationId, OrganizationName: organizationName, Account: created},
		AwaitHandoffs: true,
	})
	if err == nil { // The organization in turn owes its first channels.
		_, err = s.runtime.Ask(ctx, runtime.Request{To: ids.OrganizationAddress(response.OrganizationId), AwaitHandoffs: true})
	}
	return response, err
}
