package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (r *agentRequest) inProject(id string) bool {
	return organization.InProject(r.by.Member, id) && connector.SharedWithProject(r.gateway, r.by.agentID, id)
}

// createProject shares the agent with the new project only where the person could do so themselves.
func (r *agentRequest) createProject(ctx context.Context) error {
	id := ids.Derive(ids.Project, r.clientID())
	name, err := input.Name("the project's name", r.args.text("name"))
	if err := cmp.Or(r.args.err, err); err != nil {
		return err
	}
	if r.by.Organization.Projects[id] == nil {
		if err := r.mayCreate(); err != nil {
			return err
		}
		create := organization.CreateProject{OrganizationID: r.by.OrganizationID, ByID: r.by.UserId, ID: id, Name: name}
		if err := r.s.askOrganization(ctx, r.by.OrganizationID, create); err != nil {
			return err
		}
	}
	agentID := r.by.agentID
	if r.by, err = r.s.Member(ctx, r.by.UserId, r.by.OrganizationID); err != nil {
		return err
	}
	added := connector.SharedWithProject(r.gateway, agentID, id)
	if !added && r.gateway.OwnerId == r.by.UserId {
		projectIDs := append(slices.Clone(r.gateway.Sharing[agentID].GetProjectIds()), id)
		if _, err := r.g.ask(ctx, connector.Share{By: r.by.Member, AgentID: agentID, Scope: holdfastv1.ShareScope_SHARE_SCOPE_PROJECT, ProjectIDs: projectIDs}); err != nil {
			return err
		}
		added = true
	}
	projects, err := r.wireProjects(ctx, id)
	if err == nil {
		r.result.Project, projects[0].AgentAdded = &projects[0], &added
	}
	return err
}

func (r *agentRequest) listProjects(ctx context.Context) (err error) {
	r.result.Projects, err = r.wireProjects(ctx, slices.DeleteFunc(slices.Clone(r.by.ProjectIds), func(id string) bool { return !r.inProject(id) })...)
	return err
}

// makeLive has nothing to do, since no project here is ever on hold.
func (r *agentRequest) makeLive(ctx context.Context) error {
	id := r.args.text("project_id")
	if !r.inProject(id) {
		return cmp.Or(r.args.err, organization.ErrNoProject)
	}
	projects, err := r.wireProjects(ctx, id)
	if err == nil {
		r.result.Project, projects[0].WasOnHold = &projects[0], new(false)
	}
	return err
}

// wireProjects names only the channels that all of a project may read.
func (r *agentRequest) wireProjects(ctx context.Context, projectIDs ...string) ([]wire.Project, error) {
	if err := r.s.model.Sync(ctx); err != nil {
		return nil, err
	}
	conversations, err := r.s.model.Conversations(r.by.OrganizationID, r.by.Member, "", -1)
	channels := map[string][]wire.Named{}
	for _, c := range conversations {
		if conversation.IsOpen(c) && !c.Settings.Archived {
			channels[c.Settings.ProjectId] = append(channels[c.Settings.ProjectId], wire.Named{Name: c.Settings.Name})
		}
	}
	projects := make([]wire.Project, len(projectIDs))
	for i, id := range projectIDs {
		slices.SortFunc(channels[id], func(a, b wire.Named) int { return cmp.Compare(a.Name, b.Name) })
		projects[i] = wire.Project{ID: id, Name: r.by.Organization.Projects[id].GetName(), Channels: channels[id]}
	}
	return projects, err
}
