package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/repair"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// versionMax bounds what is stored of a version or kind that a connector reports.
const versionMax = 64

// ErrPluginTooOld refuses to pair a published plugin that is below the floor.
var ErrPluginTooOld = errors.New("this version of the plugin is too old; update it")

// CreateSetupCode adds a Gateway, or renews one.
func (s *Service) CreateSetupCode(ctx context.Context, by Member, request *holdfastv1.CreateSetupCodeRequest) (_ *holdfastv1.CreateSetupCodeResponse, err error) {
	if by.Organization.Settings.Archived {
		return nil, organization.ErrArchived
	}
	response := &holdfastv1.CreateSetupCodeResponse{Code: newSetupCode(), ConnectorId: request.ConnectorId, ServerUrl: s.config.PublicURL}
	command := connector.IssueCode{By: by.Member, CodeHash: setupCodeHash(response.Code)}
	if request.ConnectorId == "" {
		if command.Name, err = input.Name("the Gateway's name", request.Name); err != nil {
			return nil, err
		}
		response.ConnectorId = newID(ids.Connector)
	}
	result, err := s.manage(ctx, by, response.ConnectorId, command)
	if err != nil {
		return nil, err
	}
	response.ExpiresAt = projections.Timestamp(result.Events[len(result.Events)-1].GetSetupCodeIssued().ExpiresMs)
	return response, nil
}

func (s *Service) manage(ctx context.Context, by Member, connectorID string, command any) (runtime.Result, error) {
	if !ids.Valid(ids.Connector, connectorID) {
		return runtime.Result{}, connector.ErrNotFound
	}
	return s.grant(ctx, by, by.UserId, ids.ConnectorAddress(by.OrganizationID, connectorID), func(*journalv1.Member) any { return command })
}

// RenameConnector changes a Gateway's name.
func (s *Service) RenameConnector(ctx context.Context, by Member, request *holdfastv1.RenameConnectorRequest) (*holdfastv1.RenameConnectorResponse, error) {
	name, err := input.Name("the Gateway's name", request.Name)
	if err == nil {
		_, err = s.manage(ctx, by, request.ConnectorId, connector.Rename{By: by.Member, Name: name})
	}
	return &holdfastv1.RenameConnectorResponse{}, err
}

// RevokeConnector ends a Gateway. Its socket takes no more frames, and its incident is closed, once this returns.
func (s *Service) RevokeConnector(ctx context.Context, by Member, request *holdfastv1.RevokeConnectorRequest) (*holdfastv1.RevokeConnectorResponse, error) {
	if _, err := s.manage(ctx, by, request.ConnectorId, connector.Revoke{By: by.Member}); err != nil {
		return nil, err
	}
	if g := s.gateway(request.ConnectorId); g != nil {
		g.socket.Supersede()
	}
	return &holdfastv1.RevokeConnectorResponse{}, s.settleHealth(ctx, ids.HealthAddress(by.OrganizationID, request.ConnectorId))
}

// ShareAgent says who may talk to an agent.
func (s *Service) ShareAgent(ctx context.Context, by Member, request *holdfastv1.ShareAgentRequest) (*holdfastv1.ShareAgentResponse, error) {
	agent, err := s.agent(ctx, by, request.AgentId)
	if err == nil {
		_, err = s.manage(ctx, by, agent.ConnectorId, connector.Share{By: by.Member, AgentID: agent.Id, Scope: request.Scope, ProjectIDs: request.ProjectIds})
	}
	return &holdfastv1.ShareAgentResponse{}, err
}

// agent finds an agent of the member's organization. It does not check that they may use it.
func (s *Service) agent(ctx context.Context, by Member, id string) (*holdfastv1.Agent, error) {
	if id == "" {
		return nil, refusal.New(refusal.ErrInvalid, "agentId is missing")
	}
	if err := s.awaitAgents(ctx); err != nil {
		return nil, err
	}
	agent, err := s.model.Agent(by.OrganizationID, id)
	if agent == nil {
		return nil, cmp.Or(err, connector.ErrNoAgent)
	}
	return agent, err
}

// awaitAgents returns once the read model's agents are current, which they nearly always are.
func (s *Service) awaitAgents(ctx context.Context) error {
	s.mu.RLock()
	sequence := s.agentsChangedAt
	s.mu.RUnlock()
	return s.model.WaitFor(ctx, sequence)
}

// Pair spends a setup code on a credential. from is the caller's network address.
func (s *Service) Pair(ctx context.Context, from string, request wire.BootstrapRequest) (response wire.BootstrapResponse, err error) {
	if strings.TrimSpace(request.Code) == "" {
		return response, refusal.New(refusal.ErrInvalid, "the setup code is missing")
	}
	// The floor is the published plugin's; our own connectors count their versions differently.
	if request.ConnectorKind == "" && repair.Below(request.PluginVersion, s.config.PluginFloor) {
		return response, ErrPluginTooOld
	}
	err = s.guesses.guess("code "+from, func() error {
		command := connector.Pair{CodeHash: setupCodeHash(request.Code), Pairing: &journalv1.Pairing{Host: input.Cut(request.HostAPIVersion, versionMax)}}
		if err := s.model.Sync(ctx); err != nil {
			return err
		}
		found, err := s.model.ConnectorsBySetupCode(command.CodeHash)
		if err != nil {
			return err
		} else if len(found) == 0 {
			return connector.ErrCodeUnknown
		}
		response.OrganizationID, response.ConnectorID = found[0].OrganizationID, found[0].ID
		response.ConnectorToken, command.Pairing.TokenHash = newToken(connectorTokenPrefix, response.OrganizationID, response.ConnectorID)
		_, err = s.runtime.Ask(ctx, runtime.Request{To: ids.ConnectorAddress(response.OrganizationID, response.ConnectorID), Command: command})
		return err
	})
	return response, err
}

// ListConnectors lists the Gateways that a member manages.
func (s *Service) ListConnectors(ctx context.Context, by Member, request *holdfastv1.ListConnectorsRequest) (*holdfastv1.ListConnectorsResponse, error) {
	list, next, err := page(ctx, s, request, func(c projections.Connector) string { return c.ID },
		func(after string, limit int) ([]projections.Connector, error) {
			return s.model.Connectors(by.OrganizationID, by.onlyOwnerID(), after, limit)
		})
	response := &holdfastv1.ListConnectorsResponse{NextPageToken: next}
	for _, c := range list {
		socket := c.State.Socket
		response.Connectors = append(response.Connectors, &holdfastv1.Connector{
			Id: c.ID, Name: c.State.Name, OwnerId: c.State.OwnerId, State: connector.State(c.State, time.Now()),
			Kind: socket.GetKind(), PluginVersion: socket.GetPluginVersion(), OpenclawVersion: socket.GetOpenclawVersion(),
		})
		if until := c.State.GraceUntilMs; until > time.Now().UnixMilli() {
			response.Connectors[len(response.Connectors)-1].OfflineAt = projections.Timestamp(until)
		}
	}
	return response, err
}

// ListAgents lists the agents that a person may talk to.
func (s *Service) ListAgents(ctx context.Context, by Member, request *holdfastv1.ListAgentsRequest) (*holdfastv1.ListAgentsResponse, error) {
	agents, next, err := page(ctx, s, request, (*holdfastv1.Agent).GetId, func(after string, limit int) ([]*holdfastv1.Agent, error) {
		return s.model.Agents(by.OrganizationID, by.Member, after, limit)
	})
	for _, agent := range agents {
		if agent.OwnerId != by.UserId {
			agent.ProjectIds = slices.DeleteFunc(agent.ProjectIds, func(id string) bool { return !organization.SeesProject(by.Member, id) })
		}
	}
	return &holdfastv1.ListAgentsResponse{Agents: agents, NextPageToken: next}, err
}
