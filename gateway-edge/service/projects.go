package service

import (
	"context"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// CreateProject creates a project with its channels.
func (s *Service) CreateProject(ctx context.Context, by Member, request *holdfastv1.CreateProjectRequest) (*holdfastv1.CreateProjectResponse, error) {
	name, err := input.Name("the project's name", request.Name)
	if err != nil {
		return nil, err
	}
	created := publicProject(&journalv1.Project{Id: newID(ids.Project), Name: name, CreatorId: by.UserId})
	created.MemberIds = []string{by.UserId}
	err = s.askOrganization(ctx, by.OrganizationID, organization.CreateProject{OrganizationID: by.OrganizationID, ByID: by.UserId, ID: created.Id, Name: name})
	return &holdfastv1.CreateProjectResponse{Project: created}, err
}

func publicProject(p *journalv1.Project) *holdfastv1.Project {
	return &holdfastv1.Project{
		Id: p.Id, Name: p.Name, CreatorId: p.CreatorId,
		AgentChannelId: ids.BuiltInChannel(p.Id, conversation.AgentToAgent), AutomationsChannelId: ids.BuiltInChannel(p.Id, conversation.Automations),
	}
}

// ListProjects lists the projects that a member may know of.
func (s *Service) ListProjects(ctx context.Context, by Member, request *holdfastv1.ListProjectsRequest) (*holdfastv1.ListProjectsResponse, error) {
	memberIDs := map[string][]string{}
	for id, m := range by.Organization.Members {
		for _, projectID := range m.ProjectIds {
			memberIDs[projectID] = append(memberIDs[projectID], id)
		}
	}
	var all []*holdfastv1.Project
	for id, p := range by.Organization.Projects {
		if organization.SeesProject(by.Member, id) {
			project := publicProject(p)
			project.MemberIds = slices.Sorted(slices.Values(memberIDs[id]))
			all = append(all, project)
		}
	}
	projects, next, err := pageOf(ctx, s, request, (*holdfastv1.Project).GetId, all)
	return &holdfastv1.ListProjectsResponse{Projects: projects, NextPageToken: next}, err
}

// RenameProject changes a project's name.
func (s *Service) RenameProject(ctx context.Context, by Member, request *holdfastv1.RenameProjectRequest) (*holdfastv1.RenameProjectResponse, error) {
	name, err := input.Name("the project's name", request.Name)
	if err == nil {
		err = s.askOrganization(ctx, by.OrganizationID, organization.RenameProject{ByID: by.UserId, ID: request.ProjectId, Name: name})
	}
	return &holdfastv1.RenameProjectResponse{}, err
}

// AddProjectMember lets a colleague read a project's open channels, and talk to its agents.
func (s *Service) AddProjectMember(ctx context.Context, by Member, request *holdfastv1.AddProjectMemberRequest) (*holdfastv1.AddProjectMemberResponse, error) {
	add := organization.SetProjectMember{OrganizationID: by.OrganizationID, ByID: by.UserId, ID: request.ProjectId, UserID: request.UserId, Belongs: true}
	return &holdfastv1.AddProjectMemberResponse{}, s.askOrganization(ctx, by.OrganizationID, add)
}

// RemoveProjectMember takes someone out of a project. Once it returns, nothing more of it is pushed to them.
func (s *Service) RemoveProjectMember(ctx context.Context, by Member, request *holdfastv1.RemoveProjectMemberRequest) (*holdfastv1.RemoveProjectMemberResponse, error) {
	return &holdfastv1.RemoveProjectMemberResponse{}, s.takeAway(ctx, by, request.UserId, func() (_ any, err error) {
		remove := organization.SetProjectMember{OrganizationID: by.OrganizationID, ByID: by.UserId, ID: request.ProjectId, UserID: request.UserId}
		remove.ChannelIDs, err = s.privateChannels(by.OrganizationID, request.UserId, func(projectID string) bool { return projectID == request.ProjectId })
		return remove, err
	})
}
