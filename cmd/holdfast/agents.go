package main

import (
	"context"
	"strings"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const howAgentsAppear = "An agent appears once its Gateway has connected: " +
	"run `holdfast gateways add NAME`, then the `holdfast connect` command that it prints."

type agentsCommand struct {
	List  agentsListCommand  `cmd:"" default:"withargs" help:"List the agents that you can talk to."`
	Share agentsShareCommand `cmd:"" help:"Say who may talk to one of your agents."`
}

type agentsListCommand struct {
	sessionFlags
	JSON bool `help:"Print JSON."`
}

func (c *agentsListCommand) Run(ctx context.Context, console *console) error {
	session, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	agents, err := session.agents(ctx)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return console.printJSON(&holdfastv1.ListAgentsResponse{Agents: agents})
	case len(agents) == 0:
		console.note("No agents yet. %s", howAgentsAppear)
		return nil
	}
	rows := [][]string{{"NAME", "GATEWAY", "SHARED WITH", "ID"}}
	for _, agent := range agents {
		rows = append(rows, []string{agent.GetName(), agent.GetConnectorName(), enumWord(agent.GetScope()), agent.GetId()})
	}
	return console.printTable(rows)
}

type agentsShareCommand struct {
	Agent string `arg:"" help:"The agent's name or id."`
	Scope string `arg:"" enum:"self,organization" help:"self or organization."`
	sessionFlags
}

func (c *agentsShareCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		agents, err := s.agents(ctx)
		if err != nil {
			return err
		}
		agent, err := choose("agent", c.Agent, agentChoices(agents))
		if err != nil {
			return err
		}
		scope := holdfastv1.ShareScope(holdfastv1.ShareScope_value["SHARE_SCOPE_"+strings.ToUpper(c.Scope)])
		_, err = persist(ctx, s.Connectors.ShareAgent, &holdfastv1.ShareAgentRequest{OrganizationId: s.OrganizationID, AgentId: agent.id, Scope: scope})
		if err == nil && scope == holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION {
			console.note("Every member can now talk to %s. Its files, tools and memory are common to all of them.", agent.name)
		}
		return err
	})
}

func agentChoices(agents []*holdfastv1.Agent) (known []choice) {
	for _, agent := range agents {
		known = append(known, choice{agent.GetId(), agent.GetName(), "(on " + agent.GetConnectorName() + ")"})
	}
	return known
}
