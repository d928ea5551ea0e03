package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/repair"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/watch"
	"github.com/holdfast-chat/holdfast/projections"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// uptimeMarksMax bounds the incidents, and the changes of version, on one Gateway's strip.
const uptimeMarksMax = 200

var errNoIncident = refusal.New(refusal.ErrNotFound, "there is no such incident")

// onlyOwnerID gives the person whose Gateways alone the member sees, or nothing if they see all.
func (m Member) onlyOwnerID() string {
	if m.Role >= holdfastv1.Role_ROLE_ADMIN {
		return ""
	}
	return m.UserId
}

// ListGateways gives the health of the Gateways that a member manages.
func (s *Service) ListGateways(ctx context.Context, by Member, request *holdfastv1.ListGatewaysRequest) (*holdfastv1.ListGatewaysResponse, error) {
	response := &holdfastv1.ListGatewaysResponse{Position: s.position(s.model.Head())}
	list, next, err := page(ctx, s, request, func(c projections.Connector) string { return c.ID },
		func(after string, limit int) ([]projections.Connector, error) {
			return s.model.Connectors(by.OrganizationID, by.onlyOwnerID(), after, limit)
		})
	if err != nil {
		return nil, err
	}
	failing, err := s.model.Failing(by.OrganizationID, time.Now())
	if err != nil {
		return nil, err
	}
	for _, c := range list {
		gateway, err := s.gatewayHealth(ctx, by, c, failing, request.WithUptime)
		if err != nil {
			return nil, err
		}
		response.Gateways = append(response.Gateways, gateway)
	}
	response.NextPageToken = next
	return response, nil
}

func (s *Service) gatewayHealth(ctx context.Context, by Member, c projections.Connector, failing []watch.Failing, withUptime bool) (*holdfastv1.GatewayHealth, error) {
	h, healthErr := s.model.Health(c.OrganizationID, c.ID)
	backlog, err := s.model.Backlog(c.OrganizationID, c.ID)
	if err := cmp.Or(healthErr, err); err != nil {
		return nil, err
	}
	now, pulse := time.Now(), s.pulses.of(c.ID)
	g := &holdfastv1.GatewayHealth{
		ConnectorId: c.ID, Name: c.State.Name, OwnerId: c.State.OwnerId, ConnectorState: connector.State(c.State, now),
		State: health.State(h), RecoveryPending: health.Recovering(h), OpenIncident: h.Incident,
		Versions: h.Versions, LastVersionChange: h.LastVersionChange, QueueDepth: backlog.Depth, OldestWaiting: backlog.Oldest,
	}
	// Someone who has just updated it should not be told again to do so until its first heartbeat.
	if g.Versions == nil || c.State.Open && !s.heardOnSocket(c.ID) {
		g.Versions = versionsOf(c.State)
	}
	if last := health.LastSignal(h, pulse.counted); !last.IsZero() {
		g.LastSignalAt = health.Stamp(last)
	}
	if !h.Quiet {
		g.Load = pulse.load
	}
	if !by.Organization.Settings.Archived {
		g.Repair = s.repairPrompt(g, failing)
	}
	if withUptime && h.FirstHeardMs != 0 {
		if g.Uptime, err = s.model.Uptime(c.ID, health.Latest(time.UnixMilli(h.FirstHeardMs), now.Add(-health.History)), now, uptimeMarksMax); err != nil {
			return nil, err
		}
	}
	if oldest := g.OldestWaiting; oldest != nil {
		where, err := s.conversation(ctx, c.OrganizationID, oldest.ConversationId)
		if err != nil {
			return nil, err
		} else if !conversation.MayRead(where, by.Member) {
			oldest.ConversationId, oldest.MessageId = "", ""
		}
	}
	return g, nil
}

func (s *Service) heardOnSocket(connectorID string) bool {
	g := s.gateway(connectorID)
	return g != nil && s.pulses.of(connectorID).connection == g.connection
}

func (s *Service) repairPrompt(g *holdfastv1.GatewayHealth, failing []watch.Failing) *holdfastv1.RepairPrompt {
	facts := repair.Facts{Versions: g.Versions, Incompatible: g.ConnectorState == holdfastv1.ConnectorState_CONNECTOR_STATE_INCOMPATIBLE}
	// One that went away before its first heartbeat has no incident, and needs mending all the same.
	facts.Offline = g.State == health.Offline && !g.RecoveryPending ||
		g.State == health.Unknown && g.ConnectorState == holdfastv1.ConnectorState_CONNECTOR_STATE_OFFLINE && g.Versions.Plugin != ""
	for _, f := range failing {
		if f.ConnectorID == g.ConnectorId {
			facts.Failing = append(facts.Failing, f.AgentName)
		}
	}
	return repair.Floors{OpenClaw: s.config.Health.OpenClawFloor, Plugin: s.config.PluginFloor, Own: s.config.Health.OwnFloor}.Prompt(facts)
}

// ListIncidents lists the incidents of the Gateways that a member manages, removed ones included.
func (s *Service) ListIncidents(ctx context.Context, by Member, request *holdfastv1.ListIncidentsRequest) (*holdfastv1.ListIncidentsResponse, error) {
	position := s.position(s.model.Head())
	filter := projections.IncidentFilter{OrganizationID: by.OrganizationID, ConnectorID: request.ConnectorId, OwnerID: by.onlyOwnerID(), OnlyOpen: request.OnlyOpen}
	incidents, next, err := page(ctx, s, request, projections.IncidentPlace, func(after string, limit int) ([]*holdfastv1.Incident, error) {
		return s.model.Incidents(filter, after, limit)
	})
	return &holdfastv1.ListIncidentsResponse{Incidents: incidents, NextPageToken: next, Position: position}, err
}

// AcknowledgeIncident records who saw an open incident.
func (s *Service) AcknowledgeIncident(ctx context.Context, by Member, request *holdfastv1.AcknowledgeIncidentRequest) (*holdfastv1.AcknowledgeIncidentResponse, error) {
	if err := organization.MayManage(by.Organization, by.UserId); err != nil {
		return nil, err
	}
	incident, err := s.incident(ctx, by, request.IncidentId)
	if err != nil {
		return nil, err
	}
	if _, err := s.runtime.Ask(ctx, runtime.Request{
		To: ids.HealthAddress(by.OrganizationID, incident.ConnectorId), Command: health.Acknowledge{IncidentID: incident.Id, ByID: by.UserId},
	}); err != nil {
		return nil, err
	}
	incident, err = s.incident(ctx, by, incident.Id)
	return &holdfastv1.AcknowledgeIncidentResponse{Incident: incident}, err
}

func (s *Service) incident(ctx context.Context, by Member, id string) (*holdfastv1.Incident, error) {
	if id == "" {
		return nil, refusal.New(refusal.ErrInvalid, "incidentId is missing")
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	found, err := s.model.Incidents(projections.IncidentFilter{OrganizationID: by.OrganizationID, ID: id}, "", 1)
	if len(found) == 0 {
		return nil, cmp.Or(err, errNoIncident)
	}
	return found[0], err
}

// ListAlerts lists the standing alerts that the member has not dismissed.
func (s *Service) ListAlerts(ctx context.Context, by Member, request *holdfastv1.ListAlertsRequest) (*holdfastv1.ListAlertsResponse, error) {
	if err := organization.MayManage(by.Organization, by.UserId); err != nil {
		return nil, err
	}
	position := s.position(s.model.Head())
	place := func(a *holdfastv1.Alert) string { return fmt.Sprintf("%014d%s", a.RaisedAt.AsTime().UnixMilli(), a.Id) }
	alerts, next, err := page(ctx, s, request, place, func(after string, limit int) (alerts []*holdfastv1.Alert, _ error) {
		w, err := s.model.Watch(by.OrganizationID)
		for _, a := range w.GetAlerts() {
			if !slices.Contains(a.DismissedByIds, by.UserId) && (after == "" || place(a.Alert) < after) {
				alerts = append(alerts, a.Alert)
			}
		}
		slices.SortFunc(alerts, func(a, b *holdfastv1.Alert) int { return strings.Compare(place(b), place(a)) })
		return alerts[:min(limit, len(alerts))], err
	})
	return &holdfastv1.ListAlertsResponse{Alerts: alerts, NextPageToken: next, Position: position}, err
}

// DismissAlert hides an alert from the member.
func (s *Service) DismissAlert(ctx context.Context, by Member, request *holdfastv1.DismissAlertRequest) (*holdfastv1.DismissAlertResponse, error) {
	if err := organization.MayManage(by.Organization, by.UserId); err != nil {
		return nil, err
	}
	if !ids.Valid(ids.Alert, request.AlertId) {
		return nil, refusal.New(refusal.ErrNotFound, "there is no such alert")
	}
	return &holdfastv1.DismissAlertResponse{}, s.askWatch(ctx, by, watch.Dismiss{AlertID: request.AlertId, ByID: by.UserId})
}
