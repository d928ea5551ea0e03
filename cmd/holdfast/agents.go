package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const howAgentsAppear = "An agent appears once its Gateway has connected: " +
	"run `holdfast gateways add NAME`, then the `holdfast connect` command that it prints."

type agentsCommand struct {
	List  agentsListCommand  `cmd:"" default:"withargs" help:"List the agents that you can talk to."`
	Share agentsShareCommand `cmd:"" help:"Say who may talk to one of your agents."`
}

func agentChoices(agents []*holdfastv1.Agent) []choice {
	return choicesOf(agents, func(a *holdfastv1.Agent) choice {
		return choice{a.GetId(), a.GetName(), "(on " + a.GetConnectorName() + ")"}
	})
}

func (s *session) agent(ctx context.Context, typed string) (choice, error) {
	agents, err := s.agents(ctx)
	if err != nil {
		return choice{}, err
	}
	return choose("agent", typed, agentChoices(agents))
}

type agentsListCommand struct{ listFlags }

func (c *agentsListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		agents, agentsErr := s.agents(ctx)
		projects, projectsErr := s.projectNames(ctx)
		sortByName(agents, (*holdfastv1.Agent).GetName)
		found := listing{
			answer: &holdfastv1.ListAgentsResponse{Agents: agents}, heading: []string{"NAME", "GATEWAY", "SHARED WITH", "ID"},
			ifEmpty: "No agents yet. " + howAgentsAppear,
		}
		for _, agent := range agents {
			shared := enumWord(agent.GetScope()) + " " + strings.Join(projects.ofAll(agent.GetProjectIds()), ", ")
			found.add(agent.GetName(), agent.GetConnectorName(), strings.TrimSpace(shared), agent.GetId())
		}
		return found, cmp.Or(agentsErr, projectsErr)
	})
}

type shareScope holdfastv1.ShareScope

const (
	sharedWithSelf         = shareScope(holdfastv1.ShareScope_SHARE_SCOPE_SELF)
	sharedWithProjects     = shareScope(holdfastv1.ShareScope_SHARE_SCOPE_PROJECT)
	sharedWithOrganization = shareScope(holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION)
)

func (s *shareScope) UnmarshalText(text []byte) error {
	return parseWord(s, text, "self, project or organization", map[string]shareScope{
		"self": sharedWithSelf, "project": sharedWithProjects, "projects": sharedWithProjects,
		"organization": sharedWithOrganization, "organisation": sharedWithOrganization,
	})
}

type agentsShareCommand struct {
	Agent    string     `arg:"" help:"The agent's name or id."`
	Scope    shareScope `arg:"" help:"self, project or organization."`
	Projects []string   `arg:"" optional:"" help:"After project: all the projects that it is to be shared with."`
	sessionFlags
}

func (c *agentsShareCommand) Run(ctx context.Context, console *console) error {
	if (c.Scope == sharedWithProjects) != (len(c.Projects) > 0) {
		return errors.New("name projects after the word project, and only there: holdfast agents share AGENT project NAME")
	}
	return c.within(ctx, func(s *session) error {
		agent, agentErr := s.agent(ctx, c.Agent)
		projects, projectsErr := s.projects(ctx)
		if err := cmp.Or(agentErr, projectsErr); err != nil {
			return err
		}
		request := &holdfastv1.ShareAgentRequest{OrganizationId: s.OrganizationID, AgentId: agent.id, Scope: holdfastv1.ShareScope(c.Scope)}
		var named []string
		for _, typed := range c.Projects {
			project, err := chooseProject(typed, projects)
			if err != nil {
				return err
			}
			request.ProjectIds, named = append(request.ProjectIds, project.id), append(named, project.name)
		}
		_, err := persist(ctx, s.Connectors.ShareAgent, request)
		if err == nil && c.Scope != sharedWithSelf {
			console.note("Every member of %s can now talk to %s. Its files, tools and memory are common to all of them.",
				cmp.Or(strings.Join(named, " and "), "the organization"), agent.name)
		}
		return err
	})
}
