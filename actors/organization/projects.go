package organization

import (
	"cmp"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// ProjectsMax is how many projects an organization may have.
const ProjectsMax = 5000

// ErrNoProject is for a project that does not exist, and for one that is not the caller's.
var ErrNoProject = refusal.New(refusal.ErrNotFound, "there is no such project")

// What people do to projects.
type (
	// CreateProject makes the caller its first member, and owes its channels.
	CreateProject struct{ OrganizationID, ByID, ID, Name string }
	// RenameProject changes its name.
	RenameProject struct{ ByID, ID, Name string }
	// SetProjectMember adds someone, or takes them out of it and of its private channels.
	SetProjectMember struct {
		OrganizationID, ByID, ID, UserID string
		Belongs                          bool
		ChannelIDs                       []string
	}
)

// InProject reports whether someone belongs to a project.
func InProject(m *journalv1.Member, projectID string) bool {
	return slices.Contains(m.GetProjectIds(), projectID)
}

// SeesProject reports whether a member may know of a project. To read its channels, they must belong to it.
func SeesProject(m *journalv1.Member, projectID string) bool {
	return InProject(m, projectID) || m.GetRole() >= admin
}

func createProject(o *journalv1.Organization, command CreateProject) (*journalv1.Decision, error) {
	switch err := cmp.Or(Active(o), checkProjectName(o, command.ID, command.Name)); {
	case o.Members[command.ByID] == nil:
		return nil, ErrNoMember
	case err != nil:
		return nil, err
	case len(o.Projects) >= ProjectsMax:
		return nil, refusal.New(refusal.ErrNotNow, "this organization already has %d projects", ProjectsMax)
	}
	created := decision.Of(
		projectChanged(&journalv1.Project{Id: command.ID, Name: command.Name, CreatorId: command.ByID}),
		projectMembership(SetProjectMember{ByID: command.ByID, ID: command.ID, UserID: command.ByID, Belongs: true}),
	)
	created.Handoffs = openChannels(command.OrganizationID, command.ID, conversation.General, conversation.Automations, conversation.AgentToAgent)
	return created, nil
}

func renameProject(o *journalv1.Organization, command RenameProject) (*journalv1.Decision, error) {
	if err := cmp.Or(mayChangeProject(o, command.ByID, command.ID, true), Active(o), checkProjectName(o, command.ID, command.Name)); err != nil {
		return nil, err
	}
	p := o.Projects[command.ID]
	if p.Name == command.Name {
		return nil, nil
	}
	return decision.Of(projectChanged(&journalv1.Project{Id: p.Id, Name: command.Name, CreatorId: p.CreatorId})), nil
}

func setProjectMember(o *journalv1.Organization, command SetProjectMember) (*journalv1.Decision, error) {
	switch err := mayChangeProject(o, command.ByID, command.ID, !command.Belongs && command.ByID != command.UserID); {
	case err != nil:
		return nil, err
	case o.Members[command.UserID] == nil:
		return nil, ErrNoMember
	case InProject(o.Members[command.UserID], command.ID) == command.Belongs:
		return nil, nil
	case command.Belongs && Active(o) != nil:
		return nil, Active(o)
	}
	changed := decision.Of(projectMembership(command))
	changed.Handoffs = leaveChannels(command.OrganizationID, command.ByID, command.UserID, command.ChannelIDs)
	return changed, nil
}

func mayChangeProject(o *journalv1.Organization, byID, projectID string, asManager bool) error {
	switch p, by := o.Projects[projectID], o.Members[byID]; {
	case p == nil || !SeesProject(by, projectID):
		return ErrNoProject
	case asManager && p.CreatorId != byID && by.Role < admin:
		return refusal.New(refusal.ErrDenied, "only the project's creator, an Owner or an Admin may do this")
	}
	return nil
}

func checkProjectName(o *journalv1.Organization, id, name string) error {
	folded := input.Fold(name)
	for _, p := range o.Projects {
		if p.Id != id && input.Fold(p.Name) == folded {
			return refusal.New(refusal.ErrNotNow, "there is already a project called %s", name)
		}
	}
	return nil
}

func projectChanged(p *journalv1.Project) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_ProjectChanged{ProjectChanged: p}}
}

func projectMembership(command SetProjectMember) *journalv1.Event {
	change := &journalv1.ProjectMembership{ProjectId: command.ID, UserId: command.UserID, Belongs: command.Belongs, ById: command.ByID}
	return &journalv1.Event{Body: &journalv1.Event_ProjectMembershipChanged{ProjectMembershipChanged: change}}
}
