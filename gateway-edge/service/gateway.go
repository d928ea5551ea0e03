package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const agentIDMax = 128

// ErrTooManyAgents refuses a whole agent list.
var ErrTooManyAgents = fmt.Errorf("a Gateway may announce at most %d agents", connector.AgentsMax)

// Socket is a Gateway's connection. None of its methods may block.
type Socket interface {
	// Offer has the frame that [Gateway.Inbound] gives written.
	Offer(deliveryID string)
	// Stop tells the connector that a turn is no longer wanted, if it can be told.
	Stop(deliveryID string)
	// Supersede closes the socket, which is no longer its connector's live one.
	Supersede()
}

// Gateway is one authenticated connection of a connector.
type Gateway struct {
	OrganizationID, ConnectorID string
	// Host is the protocol identifier that the connector gave at setup.
	Host string

	s          *Service
	address    string
	tokenHash  []byte
	connection uint64
	socket     Socket
}

// AuthenticateGateway checks a connector's credential.
func (s *Service) AuthenticateGateway(ctx context.Context, token string) (*Gateway, error) {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 4 || !ids.Valid(ids.Organization, parts[1]) || !ids.Valid(ids.Connector, parts[2]) {
		return nil, connector.ErrCredential
	}
	g := &Gateway{OrganizationID: parts[1], ConnectorID: parts[2], s: s, address: ids.ConnectorAddress(parts[1], parts[2]), tokenHash: hashOf(token)}
	o, c, err := g.facts(ctx)
	switch {
	case err != nil:
		return nil, err
	case !connector.Accepts(c, g.tokenHash):
		return nil, connector.ErrCredential
	case o.Settings.GetArchived():
		return nil, organization.ErrArchived // Not as a bad credential, since it works again after a restore.
	}
	g.Host = c.Pairing.Host
	return g, nil
}

// facts gives the Gateway's organization and its own record, as they now are.
func (g *Gateway) facts(ctx context.Context) (*journalv1.Organization, *journalv1.Connector, error) {
	o, organizationErr := g.s.organization(ctx, g.OrganizationID)
	c, connectorErr := runtime.View[*journalv1.Connector](ctx, g.s.runtime, g.address)
	return o, c, cmp.Or(organizationErr, connectorErr)
}

// ask is essential: a socket has one such request open at a time.
func (g *Gateway) ask(ctx context.Context, command any) (runtime.Result, error) {
	return g.s.runtime.Ask(ctx, runtime.Request{To: g.address, Command: command, Essential: true})
}

// MarkIncompatible shows people that the connector cannot speak with this server.
func (g *Gateway) MarkIncompatible(ctx context.Context) error {
	_, err := g.ask(ctx, connector.MarkIncompatible{})
	return err
}

// Open makes a negotiated socket the connector's only live one. [Gateway.Close] must follow a success.
func (g *Gateway) Open(ctx context.Context, negotiation *wire.Frame, socket Socket) error {
	// Not cut short with ctx, or the socket could be recorded as open with nobody left to close it.
	result, err := g.ask(context.WithoutCancel(ctx), connector.OpenSocket{
		TokenHash:       g.tokenHash,
		Kind:            input.Cut(input.OneLine(negotiation.ConnectorKind), versionMax),
		PluginVersion:   input.Cut(input.OneLine(negotiation.PluginVersion), versionMax),
		OpenClawVersion: input.Cut(input.OneLine(negotiation.OpenClawVersion), versionMax),
	})
	if err != nil {
		return err
	}
	g.connection, g.socket = result.Events[len(result.Events)-1].GetSocketOpened().Connection, socket

	s := g.s
	s.mu.Lock()
	if other := s.gateways[g.ConnectorID]; other == nil || other.connection < g.connection {
		s.gateways[g.ConnectorID] = g
		if other != nil {
			other.socket.Supersede()
		}
	}
	s.mu.Unlock()
	g.CheckLive(ctx) // It may have been replaced before it was listed.
	return nil
}

func (s *Service) gateway(connectorID string) *Gateway {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.gateways[connectorID]
}

// CheckLive reports whether the connector's record still names this socket, and closes it if not.
func (g *Gateway) CheckLive(ctx context.Context) bool {
	o, c, err := g.facts(ctx)
	if err == nil && (!connector.Live(c, g.connection) || o.Settings.GetArchived()) {
		g.socket.Supersede()
		return false
	}
	return err == nil
}

// Announce records the Gateway's agents. Their lanes then take up what is unfinished.
func (g *Gateway) Announce(ctx context.Context, agents []wire.Agent) error {
	if len(agents) > connector.AgentsMax {
		return ErrTooManyAgents
	}
	command := connector.Announce{Connection: g.connection}
	for _, agent := range agents {
		// One bad entry must not cost the others, or the Gateway would reconnect for ever.
		if strings.TrimSpace(agent.ID) == "" || utf8.RuneCountInString(agent.ID) > agentIDMax {
			continue
		}
		command.Agents = append(command.Agents, &journalv1.Agent{
			Id: ids.AgentOf(g.ConnectorID, agent.ID), LocalId: agent.ID, Name: cmp.Or(input.OneLine(agent.Name), input.OneLine(agent.ID)),
		})
	}
	_, err := g.ask(ctx, command)
	return err
}

// Parting says how a socket ended.
type Parting int

const (
	// Lost starts the close grace.
	Lost Parting = iota
	// Left means that the connector said it was stopping, so it is offline at once.
	Left
	// Restarting records nothing, so that the grace starts when the server is back.
	Restarting
)

// Close notes the end of a socket that was opened. It must come before [Service.Close].
func (g *Gateway) Close(parting Parting) {
	s := g.s
	s.mu.Lock()
	if s.gateways[g.ConnectorID] == g {
		delete(s.gateways, g.ConnectorID)
	}
	s.mu.Unlock()
	if parting == Restarting {
		return
	}
	s.persist("record that a socket closed", func(ctx context.Context) error {
		o, err := s.organization(ctx, g.OrganizationID)
		if err == nil { // An archived organization's Gateways cannot come back, so they get no grace.
			_, err = g.ask(ctx, connector.CloseSocket{Connection: g.connection, OnPurpose: parting == Left || o.Settings.GetArchived()})
		}
		return err
	})
}
