package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/fleet"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type incidentsCommand struct {
	List        incidentsListCommand        `cmd:"" default:"withargs" help:"List the open incidents and those of the last seven days."`
	Acknowledge incidentsAcknowledgeCommand `cmd:"" help:"Record that you have seen a Gateway's open incident."`
}

func (s *session) incidents(ctx context.Context, onlyOpen bool) ([]*holdfastv1.Incident, error) {
	return everyPage(ctx, s.Health.ListIncidents, (*holdfastv1.ListIncidentsResponse).GetIncidents, func(token string) *holdfastv1.ListIncidentsRequest {
		return &holdfastv1.ListIncidentsRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token, OnlyOpen: onlyOpen}
	})
}

type incidentsListCommand struct {
	Open bool `help:"List only the open ones."`
	listFlags
}

func (c *incidentsListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		incidents, incidentsErr := s.incidents(ctx, c.Open)
		var seenBy []string
		for _, incident := range incidents {
			if id := incident.GetAcknowledgedById(); id != "" {
				seenBy = append(seenBy, id)
			}
		}
		people, err := s.names(ctx, seenBy)
		found := listing{
			answer: &holdfastv1.ListIncidentsResponse{Incidents: incidents}, heading: []string{"GATEWAY", "STARTED", "LASTED", "STATE", "VERSION", "SEEN BY"},
			ifEmpty: "No incidents.",
		}
		for _, incident := range incidents {
			state, end := "open", time.Now()
			if incident.GetClosedAt() != nil {
				state, end = enumWord(incident.GetCloseReason()), incident.GetClosedAt().AsTime()
			}
			version := marks(mark{true, fleet.VersionOf(incident.GetVersions())}, mark{incident.GetAfterUpdate() != nil, "just updated"})
			found.add(incident.GetConnectorName(), localTime(incident.GetStartedAt()), max(end.Sub(incident.GetStartedAt().AsTime()), 0).Round(time.Second).String(),
				state, version, people.of(incident.GetAcknowledgedById()))
		}
		return found, cmp.Or(incidentsErr, err)
	})
}

type incidentsAcknowledgeCommand struct {
	Gateway string `arg:"" help:"The Gateway's name or id."`
	sessionFlags
}

func (c *incidentsAcknowledgeCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.gatewayID(ctx, c.Gateway)
		if err != nil {
			return err
		}
		open, err := persist(ctx, s.Health.ListIncidents, &holdfastv1.ListIncidentsRequest{OrganizationId: s.OrganizationID, ConnectorId: id, OnlyOpen: true})
		if len(open.GetIncidents()) == 0 {
			return cmp.Or(err, errors.New("this Gateway has no open incident"))
		}
		_, err = s.Health.AcknowledgeIncident(ctx, &holdfastv1.AcknowledgeIncidentRequest{OrganizationId: s.OrganizationID, IncidentId: open.GetIncidents()[0].GetId()})
		return err
	})
}

type alertsCommand struct {
	List    alertsListCommand    `cmd:"" default:"withargs" help:"List the alerts that you have not dismissed."`
	Dismiss alertsDismissCommand `cmd:"" help:"Hide an alert from yourself."`
}

func (s *session) alerts(ctx context.Context) ([]*holdfastv1.Alert, error) {
	return everyPage(ctx, s.Health.ListAlerts, (*holdfastv1.ListAlertsResponse).GetAlerts, func(token string) *holdfastv1.ListAlertsRequest {
		return &holdfastv1.ListAlertsRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}

type alertsListCommand struct{ listFlags }

func (c *alertsListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		alerts, err := s.alerts(ctx)
		found := listing{answer: &holdfastv1.ListAlertsResponse{Alerts: alerts}, heading: []string{"RAISED", "ID", "ALERT"}, ifEmpty: "No alerts."}
		for _, alert := range alerts {
			found.add(localTime(alert.GetRaisedAt()), alert.GetId(), alert.GetSummary())
		}
		return found, err
	})
}

type alertsDismissCommand struct {
	ID string `arg:"" help:"The alert's id."`
	sessionFlags
}

func (c *alertsDismissCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		_, err := s.Health.DismissAlert(ctx, &holdfastv1.DismissAlertRequest{OrganizationId: s.OrganizationID, AlertId: strings.ToLower(strings.TrimSpace(c.ID))})
		return err
	})
}
