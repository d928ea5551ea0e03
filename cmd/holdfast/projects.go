package main

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type projectsCommand struct {
	List   projectsListCommand   `cmd:"" default:"withargs" help:"List your projects or, for an Owner or Admin, all."`
	Create projectsCreateCommand `cmd:"" help:"Create a project, with its own #general, #automations and #Agent To Agent."`
	Rename projectsRenameCommand `cmd:"" help:"Rename a project."`
	Add    projectsAddCommand    `cmd:"" help:"Add someone to a project."`
	Remove projectsRemoveCommand `cmd:"" help:"Take someone out of a project and its channels."`
}

func (s *session) projects(ctx context.Context) ([]*holdfastv1.Project, error) {
	return everyPage(ctx, s.Projects.ListProjects, (*holdfastv1.ListProjectsResponse).GetProjects, func(token string) *holdfastv1.ListProjectsRequest {
		return &holdfastv1.ListProjectsRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}

func chooseProject(typed string, projects []*holdfastv1.Project) (choice, error) {
	return choose("project", typed, choicesOf(projects, func(p *holdfastv1.Project) choice { return choice{id: p.GetId(), name: p.GetName()} }))
}

func (s *session) projectID(ctx context.Context, typed string) (string, error) {
	projects, err := s.projects(ctx)
	if err != nil {
		return "", err
	}
	chosen, err := chooseProject(typed, projects)
	return chosen.id, err
}

// optionalProjectID gives nothing if nothing was typed.
func (s *session) optionalProjectID(ctx context.Context, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	return s.projectID(ctx, typed)
}

type projectsListCommand struct{ listFlags }

func (c *projectsListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		projects, err := s.projects(ctx)
		sortByName(projects, (*holdfastv1.Project).GetName)
		found := listing{
			answer: &holdfastv1.ListProjectsResponse{Projects: projects}, heading: []string{"NAME", "MEMBERS", "ID"},
			ifEmpty: "No projects yet. Create one with `holdfast projects create NAME`.",
		}
		for _, p := range projects {
			members := strconv.Itoa(len(p.GetMemberIds()))
			if !slices.Contains(p.GetMemberIds(), s.self.GetUserId()) {
				members += " (not you)"
			}
			found.add(p.GetName(), members, p.GetId())
		}
		return found, err
	})
}

type projectsCreateCommand struct {
	Name string `arg:"" help:"The project's name."`
	sessionFlags
}

func (c *projectsCreateCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		created, err := s.Projects.CreateProject(ctx, &holdfastv1.CreateProjectRequest{OrganizationId: s.OrganizationID, Name: c.Name})
		if err != nil {
			return err
		}
		return console.print("%s", created.GetProject().GetId())
	})
}

type projectsRenameCommand struct {
	Project string `arg:"" help:"The project's name or id."`
	Name    string `arg:"" help:"Its new name."`
	sessionFlags
}

func (c *projectsRenameCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.projectID(ctx, c.Project)
		if err == nil {
			_, err = persist(ctx, s.Projects.RenameProject, &holdfastv1.RenameProjectRequest{OrganizationId: s.OrganizationID, ProjectId: id, Name: c.Name})
		}
		return err
	})
}

type projectMember struct {
	Project string `arg:"" help:"The project's name or id."`
	Person  string `arg:"" help:"The person's name or id."`
	sessionFlags
}

func (c projectMember) change(ctx context.Context, call func(s *session, projectID, userID string) error) error {
	return c.within(ctx, func(s *session) error {
		projectID, projectErr := s.projectID(ctx, c.Project)
		person, personErr := s.member(ctx, c.Person)
		if err := cmp.Or(projectErr, personErr); err != nil {
			return err
		}
		return call(s, projectID, person.id)
	})
}

type (
	projectsAddCommand    struct{ projectMember }
	projectsRemoveCommand struct{ projectMember }
)

func (c *projectsAddCommand) Run(ctx context.Context) error {
	return c.change(ctx, func(s *session, projectID, userID string) error {
		_, err := s.Projects.AddProjectMember(ctx, &holdfastv1.AddProjectMemberRequest{OrganizationId: s.OrganizationID, ProjectId: projectID, UserId: userID})
		return err
	})
}

func (c *projectsRemoveCommand) Run(ctx context.Context) error {
	return c.change(ctx, func(s *session, projectID, userID string) error {
		_, err := s.Projects.RemoveProjectMember(ctx, &holdfastv1.RemoveProjectMemberRequest{OrganizationId: s.OrganizationID, ProjectId: projectID, UserId: userID})
		return err
	})
}
