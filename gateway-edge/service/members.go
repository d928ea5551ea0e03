package service

import (
	"cmp"
	"context"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// ListMembers lists an organization's members.
func (s *Service) ListMembers(ctx context.Context, by Member, request *holdfastv1.ListMembersRequest) (*holdfastv1.ListMembersResponse, error) {
	o := by.Organization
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
	if err == nil {
		s.reviewSchedulesOf(ctx, request.UserId)
	}
	return &holdfastv1.SetRoleResponse{}, err
}

// turnOf is the unique id of the requests that give a member something, or take it all away. They take
// turns, so that a removal cannot miss what is given while it runs.
func turnOf(organizationID, userID string) string { return organizationID + " " + userID }

// grant sends a command that gives something to someone who must still be a member.
func (s *Service) grant(ctx context.Context, by Member, userID, to string, command func(*journalv1.Member) any) (runtime.Result, error) {
	return s.runtime.Ask(ctx, runtime.Request{To: to, UniqueID: turnOf(by.OrganizationID, userID), LookUp: func(ctx context.Context) (any, error) {
		o, err := s.organization(ctx, by.OrganizationID)
		if o.GetMembers()[userID] == nil {
			return nil, cmp.Or(err, organization.ErrNoMember)
		}
		return command(o.Members[userID]), nil
	}})
}

// takeAway sends the organization a command that takes something from a member. Once it returns, that holds for pushes too.
func (s *Service) takeAway(ctx context.Context, by Member, userID string, lookUp func() (any, error)) error {
	if _, err := s.runtime.Ask(ctx, runtime.Request{
		To:            ids.OrganizationAddress(by.OrganizationID),
		UniqueID:      turnOf(by.OrganizationID, userID),
		AwaitHandoffs: true,
		LookUp: func(ctx context.Context) (any, error) {
			if err := s.model.Sync(ctx); err != nil {
				return nil, err
			}
			return lookUp()
		},
	}); err != nil {
		return err
	}
	s.reviewSchedulesOf(ctx, userID)
	return s.model.Sync(ctx)
}

// RemoveMember takes a member out. Once it returns, nothing more of the organization is pushed to them.
func (s *Service) RemoveMember(ctx context.Context, by Member, request *holdfastv1.RemoveMemberRequest) (*holdfastv1.RemoveMemberResponse, error) {
	return &holdfastv1.RemoveMemberResponse{}, s.takeAway(ctx, by, request.UserId, func() (any, error) { return s.removal(by, request.UserId) })
}

// removal looks up what a member has that must not go with them.
func (s *Service) removal(by Member, userID string) (organization.Remove, error) {
	remove := organization.Remove{OrganizationID: by.OrganizationID, ByID: by.UserId, UserID: userID}
	owned, err := s.model.Connectors(by.OrganizationID, userID, "", -1)
	if err != nil {
		return remove, err
	}
	for _, c := range owned {
		remove.ConnectorIDs = append(remove.ConnectorIDs, c.ID)
	}
	remove.ChannelIDs, err = s.privateChannels(by.OrganizationID, userID, func(string) bool { return true })
	return remove, err
}

// privateChannels lists the private channels that someone is in, in the projects that are wanted.
func (s *Service) privateChannels(organizationID, userID string, wanted func(projectID string) bool) (channelIDs []string, err error) {
	listed, err := s.model.Conversations(organizationID, &journalv1.Member{UserId: userID}, "", -1)
	for _, c := range listed {
		if c.Channel.GetPrivate() && wanted(c.Settings.ProjectId) {
			channelIDs = append(channelIDs, c.Id)
		}
	}
	return channelIDs, err
}

// ResolveNames gives the names of people and agents, also of those who have gone.
func (s *Service) ResolveNames(ctx context.Context, by Member, request *holdfastv1.ResolveNamesRequest) (*holdfastv1.ResolveNamesResponse, error) {
	if len(request.Ids) > pageSizeMax {
		return nil, refusal.New(refusal.ErrInvalid, "ids has %d entries; the most is %d", len(request.Ids), pageSizeMax)
	}
	names := map[string]string{}
	for _, id := range request.Ids {
		if name, err := s.nameOf(ctx, by.OrganizationID, by.Organization, id); err != nil {
			return nil, err
		} else if name != "" {
			names[id] = name
		}
	}
	return &holdfastv1.ResolveNamesResponse{Names: names}, nil
}

// nameOf gives the name of a person or an agent, or nothing.
func (s *Service) nameOf(ctx context.Context, organizationID string, o *journalv1.Organization, id string) (string, error) {
	if !ids.IsAgent(id) {
		return organization.NameOf(o, id), nil
	}
	if err := s.awaitAgents(ctx); err != nil {
		return "", err
	}
	agent, err := s.model.Agent(organizationID, id)
	return agent.GetName(), err
}
