package main

import (
	"context"
	"errors"
	"fmt"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const howAgentsAppear = "An agent appears once its Gateway has connected: " +
	"run `holdfast gateways add NAME`, then the `holdfast connect` command that it prints."

type agentsCommand struct {
	List agentsListCommand `cmd:"" default:"withargs" help:"List the agents that you can talk to."`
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
	rows := [][]string{{"NAME", "GATEWAY", "ID"}}
	for _, agent := range agents {
		rows = append(rows, []string{agent.GetName(), agent.GetConnectorName(), agent.GetId()})
	}
	return console.printTable(rows)
}

// openDirect finds an agent by name or id, and gives the id of the person's conversation with it.
func (s *session) openDirect(ctx context.Context, typed string) (agent choice, conversationID string, err error) {
	agents, err := s.agents(ctx)
	if err != nil {
		return agent, "", err
	}
	var known []choice
	for _, agent := range agents {
		known = append(known, choice{agent.GetId(), agent.GetName(), "(on " + agent.GetConnectorName() + ")"})
	}
	agent, err = choose("agent", typed, known)
	if errors.Is(err, errUnknownName) {
		err = fmt.Errorf("%w\n%s", err, howAgentsAppear)
	}
	if err != nil {
		return agent, "", err
	}
	opened, err := persist(ctx, s.Chat.OpenDirect, &holdfastv1.OpenDirectRequest{OrganizationId: s.OrganizationID, AgentId: agent.id})
	return agent, opened.GetConversation().GetId(), err
}
