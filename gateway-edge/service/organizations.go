package service

import (
	"context"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// organizationsMax is how many organizations a person may be in and still create another.
const organizationsMax = 10_000

var errOrganization = refusal.New(refusal.ErrNotFound, "there is no such organization")

// Member is a signed-in person acting in one of their organizations.
type Member struct {
	*journalv1.Member
	OrganizationID string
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

// CreateOrganization creates an organization with the caller as its Owner.
func (s *Service) CreateOrganization(ctx context.Context, by Person, request *holdfastv1.CreateOrganizationRequest) (*holdfastv1.CreateOrganizationResponse, error) {
	name, err := input.Name("the organization's name", request.Name)
	if err != nil {
		return nil, err
	}
	a, err := s.account(ctx, by.UserID)
	if err != nil {
		return nil, err
	}
	if joined, err := s.model.OrganizationsOf(by.UserID); err != nil {
		return nil, err
	} else if len(joined) >= organizationsMax {
		return nil, refusal.New(refusal.ErrNotNow, "you are already in %d organizations", len(joined))
	}
	created := &holdfastv1.Organization{Id: newID(ids.Organization), Name: name}
	_, err = s.runtime.Ask(ctx, runtime.Request{To: ids.OrganizationAddress(created.Id), AwaitHandoffs: true, Command: &journalv1.NewOrganization{
		Id: created.Id, Name: name, Owner: &journalv1.Member{UserId: by.UserID, Name: a.Profile.Name, Role: holdfastv1.Role_ROLE_OWNER},
	}})
	return &holdfastv1.CreateOrganizationResponse{Organization: created}, err
}

// ListMembers lists an organization's members.
func (s *Service) ListMembers(ctx context.Context, by Member, request *holdfastv1.ListMembersRequest) (*holdfastv1.ListMembersResponse, error) {
	o, err := s.organization(ctx, by.OrganizationID)
	if err != nil {
		return nil, err
	}
	all := make([]*holdfastv1.Member, 0, len(o.Members))
	for _, m := range o.Members {
		all = append(all, &holdfastv1.Member{UserId: m.UserId, Name: m.Name, Role: m.Role})
	}
	members, next, err := pageOf(ctx, s, request, (*holdfastv1.Member).GetUserId, all)
	return &holdfastv1.ListMembersResponse{Members: members, NextPageToken: next}, err
}

// SetRole changes a member's role.
func (s *Service) SetRole(ctx context.Context, by Member, request *holdfastv1.SetRoleRequest) (*holdfastv1.SetRoleResponse, error) {
	_, err := s.runtime.Ask(ctx, runtime.Request{
		To: ids.OrganizationAddress(by.OrganizationID), Command: organization.SetRole{ByID: by.UserId, UserID: request.UserId, Role: request.Role},
	})
	return &holdfastv1.SetRoleResponse{}, err
}

// turnOf is the unique id of the requests that give a member something, or take it all away. They take
// turns, so that a removal cannot miss what is given while it runs.
func turnOf(organizationID, userID string) string { return organizationID + " " + userID }

// grant sends a command that gives something to someone who must still be a member.
func (s *Service) grant(ctx context.Context, by Member, userID, to string, command any) (runtime.Result, error) {
	return s.runtime.Ask(ctx, runtime.Request{To: to, UniqueID: turnOf(by.OrganizationID, userID), LookUp: func(ctx context.Context) (any, error) {
		return command, s.checkColleague(ctx, by, userID)
	}})
}

// RemoveMember takes a member out. Once it returns, nothing more of the organization is pushed to them.
func (s *Service) RemoveMember(ctx context.Context, by Member, request *holdfastv1.RemoveMemberRequest) (*holdfastv1.RemoveMemberResponse, error) {
	if _, err := s.runtime.Ask(ctx, runtime.Request{
		To:            ids.OrganizationAddress(by.OrganizationID),
		UniqueID:      turnOf(by.OrganizationID, request.UserId),
		AwaitHandoffs: true,
		LookUp:        func(ctx context.Context) (any, error) { return s.removal(ctx, by, request.UserId) },
	}); err != nil {
		return nil, err
	}
	return &holdfastv1.RemoveMemberResponse{}, s.model.Sync(ctx)
}

// removal looks up what a member has that must not go with them.
func (s *Service) removal(ctx context.Context, by Member, userID string) (organization.Remove, error) {
	remove := organization.Remove{OrganizationID: by.OrganizationID, ByID: by.UserId, UserID: userID}
	if err := s.model.Sync(ctx); err != nil {
		return remove, err
	}
	owned, err := s.model.Connectors(by.OrganizationID, userID, "", -1)
	if err != nil {
		return remove, err
	}
	for _, c := range owned {
		remove.ConnectorIDs = append(remove.ConnectorIDs, c.ID)
	}
	readable, err := s.model.Conversations(by.OrganizationID, userID, "", -1)
	for _, c := range readable {
		if c.Channel.GetPrivate() {
			remove.ChannelIDs = append(remove.ChannelIDs, c.Id)
		}
	}
	return remove, err
}
