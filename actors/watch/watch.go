// Package watch raises one organization's alerts, within their limits, and owes each to its webhook.
// The caller looks up failed turns for each tick, makes each call that is started, and reports back.
package watch

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// alertSpacing lies between two alerts for offline Gateways, and between two for one agent.
const alertSpacing = 30 * time.Minute

// Short names for the kinds of alert.
const (
	GatewayOffline    = holdfastv1.AlertKind_ALERT_KIND_GATEWAY_OFFLINE
	AgentNotAnswering = holdfastv1.AlertKind_ALERT_KIND_AGENT_NOT_ANSWERING
	FleetOutage       = holdfastv1.AlertKind_ALERT_KIND_FLEET_OUTAGE
	FleetResolved     = holdfastv1.AlertKind_ALERT_KIND_FLEET_RESOLVED
)

// Failing is an agent's failed turns within [health.FailureWindow], of those that it is blamed for.
type Failing struct {
	AgentID, AgentName         string
	ConnectorID, ConnectorName string
	Turns                      int32
	LatestMs                   int64
}

// The commands. A *journalv1.Webhook and a [Called] are commands too.
type (
	// Tick takes the next step that is due.
	Tick struct{ Failing []Failing }
	// Dismiss hides an alert from one person.
	Dismiss struct{ AlertID, ByID string }
)

// Rules are the timings of one run of the server.
type Rules health.Rules

// Decide takes a command, or a hand-off from a Gateway's health or from the fleet.
func (r Rules) Decide(w *journalv1.Watch, command any, now time.Time) (*journalv1.Decision, error) {
	c := &change{w: w, now: now}
	switch command := command.(type) {
	case Tick:
		r.tick(c, command)
	case Dismiss:
		// One that has ended meanwhile is as good as dismissed.
		if a := find(w, withID(command.AlertID)); a != nil && !slices.Contains(a.DismissedByIds, command.ByID) {
			c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_AlertDismissed{AlertDismissed: &journalv1.AlertMark{AlertId: command.AlertID, ById: command.ByID}}})
		}
	case *journalv1.Webhook:
		if command.Url != "" || w.Webhook != nil {
			c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_WebhookSet{WebhookSet: command}})
		}
	case Called:
		c.endCall(command)
	case *journalv1.Handoff:
		switch body := command.GetHealth().GetBody().(type) {
		case *journalv1.HealthHandoff_Outage:
			c.learn(body.Outage)
		case *journalv1.HealthHandoff_UnwatchedConnectorId:
			c.end(func(a *holdfastv1.Alert) bool { return a.ConnectorId == body.UnwatchedConnectorId })
		case *journalv1.HealthHandoff_Notice:
			c.notify(command.To, body.Notice)
		}
	default:
		return decision.Unknown(command)
	}
	return &c.decision, nil
}

// Deadline gives when the watch must next tick, unless a turn fails before then.
func (r Rules) Deadline(w *journalv1.Watch) time.Time {
	_, deadline := r.nextOutage(w)
	for _, a := range w.Alerts {
		deadline = health.Earliest(deadline, aging(a), expiry(a))
	}
	return health.Earliest(deadline, nextAttempt(w))
}

// nextOutage gives the outage that is to be alerted next, and when.
func (r Rules) nextOutage(w *journalv1.Watch) (*journalv1.Outage, time.Time) {
	for _, outage := range w.Outages {
		if !outage.Recovering && find(w, about(outage.Incident.Id)) == nil {
			// A Gateway may have come back while the server was down, so it gets its time to say so.
			return outage, health.Latest(outage.Incident.StartedAt.AsTime().Add(r.AlertAfter),
				time.UnixMilli(w.OfflineAlertMs).Add(alertSpacing), r.Started.Add(r.OfflineAfter))
		}
	}
	return nil, time.Time{}
}

func aging(a *journalv1.StandingAlert) time.Time {
	if a.Alert.Kind != AgentNotAnswering || a.Aged {
		return time.Time{}
	}
	return a.Alert.RaisedAt.AsTime().Add(alertSpacing)
}

// expiry gives when an alert goes by itself. One about an outage lasts as long as that does.
func expiry(a *journalv1.StandingAlert) time.Time {
	if a.Alert.Kind == GatewayOffline || a.Alert.Kind == FleetOutage {
		return time.Time{}
	}
	return a.Alert.RaisedAt.AsTime().Add(health.History)
}

func (r Rules) tick(c *change, tick Tick) {
	for _, a := range c.w.Alerts {
		if health.Due(expiry(a), c.now) {
			c.end(withID(a.Alert.Id))
		} else if health.Due(aging(a), c.now) {
			c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_AlertAged{AlertAged: &journalv1.AlertMark{AlertId: a.Alert.Id}}})
		}
	}
	if len(c.decision.Events) > 0 {
		return // What follows must see them applied.
	}
	if outage, at := r.nextOutage(c.w); health.Due(at, c.now) {
		c.alertOffline(outage.Incident)
		return
	}
	for _, failing := range tick.Failing {
		c.alertFailing(failing)
	}
	c.startCall()
}

// change gathers one decision. Its events do not see each other.
type change struct {
	w        *journalv1.Watch
	now      time.Time
	decision journalv1.Decision
	// salt keeps apart the ids of alerts that several organizations get for one cause.
	salt string
}

func (c *change) add(fact *journalv1.HealthEvent) {
	c.decision.Events = append(c.decision.Events, health.Event(fact))
}

func (c *change) raise(callType string, alert *holdfastv1.Alert, incident *holdfastv1.Incident) {
	alert.Id = ids.Derive(ids.Alert, c.salt, callType, alert.IncidentId, alert.AgentId, strconv.FormatInt(c.now.UnixMilli(), 10))
	alert.RaisedAt = health.Stamp(c.now)
	c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_AlertRaised{AlertRaised: alert}})
	c.queueCall(&holdfastv1.WebhookCall{Type: callType, Summary: alert.Summary, Alert: alert, Incident: incident})
}

func (c *change) end(matches func(*holdfastv1.Alert) bool) {
	for _, a := range c.w.Alerts {
		if matches(a.Alert) {
			c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_AlertEnded{AlertEnded: &journalv1.AlertMark{AlertId: a.Alert.Id}}})
		}
	}
}

func (c *change) alertOffline(incident *holdfastv1.Incident) {
	summary := fmt.Sprintf("The Gateway “%s” is offline. Messages to its agents are waiting.", incident.ConnectorName)
	// Their own alerts may be half an hour away, or more.
	if others := len(c.w.Outages) - 1; others == 1 {
		summary += " One other Gateway is offline too."
	} else if others > 1 {
		summary += fmt.Sprintf(" %d other Gateways are offline too.", others)
	}
	c.raise("gateway.offline", &holdfastv1.Alert{Kind: GatewayOffline, Summary: summary, ConnectorId: incident.ConnectorId, IncidentId: incident.Id}, incident)
}

func (c *change) alertFailing(f Failing) {
	ofAgent := func(a *holdfastv1.Alert) bool { return a.AgentId == f.AgentID }
	last := find(c.w, ofAgent)
	if f.Turns < health.FailuresMin || last != nil && (!last.Aged || f.LatestMs <= last.Alert.RaisedAt.AsTime().UnixMilli()) {
		return
	}
	c.end(ofAgent)
	c.raise("agent.not_answering", &holdfastv1.Alert{
		Kind: AgentNotAnswering, ConnectorId: f.ConnectorID, AgentId: f.AgentID, FailedTurns: f.Turns,
		Summary: fmt.Sprintf("The agent “%s” on “%s” is not answering: %d turns failed within an hour.", f.AgentName, f.ConnectorName, f.Turns),
	}, nil)
}

func (c *change) learn(outage *journalv1.Outage) {
	incident := outage.Incident
	c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_OutageChanged{OutageChanged: outage}})
	if incident.ClosedAt != nil || outageIndex(c.w, incident.Id) < 0 {
		stir := &journalv1.HealthHandoff{Body: &journalv1.HealthHandoff_Stir{Stir: &journalv1.FleetStirred{}}}
		c.decision.Handoffs = append(c.decision.Handoffs, health.Owe(ids.FleetAddress, stir))
	}
	alerted := find(c.w, about(incident.Id))
	if incident.ClosedAt == nil || alerted == nil {
		return
	}
	c.end(about(incident.Id))
	call := &holdfastv1.WebhookCall{Type: "gateway.recovered", Summary: fmt.Sprintf("The Gateway “%s” is back.", incident.ConnectorName), Alert: alerted.Alert, Incident: incident}
	if incident.CloseReason != health.Recovered {
		call.Type, call.Summary = "gateway.unwatched", fmt.Sprintf("The Gateway “%s” is no longer watched: it was removed, or its organization was archived.", incident.ConnectorName)
	}
	c.queueCall(call)
}

func (c *change) notify(address string, notice *journalv1.FleetNotice) {
	c.salt = address
	if notice.Resolved {
		c.end(about(notice.IncidentId))
		c.raise("fleet.resolved", &holdfastv1.Alert{
			Kind: FleetResolved, IncidentId: notice.IncidentId, Summary: fmt.Sprintf("The outage among Gateways on %s is over.", notice.Version),
		}, nil)
		return
	}
	c.raise("fleet.outage", &holdfastv1.Alert{
		Kind: FleetOutage, IncidentId: notice.IncidentId,
		Summary: fmt.Sprintf("Many Gateways on %s have gone offline together, so that version may be the cause.", notice.Version),
	}, nil)
}

// Evolve applies one event.
func Evolve(w *journalv1.Watch, event *journalv1.Event) *journalv1.Watch {
	switch body := event.GetHealth().GetBody().(type) {
	case *journalv1.HealthEvent_OutageChanged:
		if i := outageIndex(w, body.OutageChanged.Incident.Id); i >= 0 {
			w.Outages = slices.Delete(w.Outages, i, i+1)
		}
		if body.OutageChanged.Incident.ClosedAt == nil {
			i, _ := slices.BinarySearchFunc(w.Outages, body.OutageChanged, earlierOutage)
			w.Outages = slices.Insert(w.Outages, i, body.OutageChanged)
		}
	case *journalv1.HealthEvent_AlertRaised:
		if w.Alerts = append(w.Alerts, &journalv1.StandingAlert{Alert: body.AlertRaised}); body.AlertRaised.Kind == GatewayOffline {
			w.OfflineAlertMs = event.AtMs
		}
	case *journalv1.HealthEvent_AlertDismissed:
		a := find(w, withID(body.AlertDismissed.AlertId))
		a.DismissedByIds = append(a.DismissedByIds, body.AlertDismissed.ById)
	case *journalv1.HealthEvent_AlertAged:
		find(w, withID(body.AlertAged.AlertId)).Aged = true
	case *journalv1.HealthEvent_AlertEnded:
		w.Alerts = slices.DeleteFunc(w.Alerts, func(a *journalv1.StandingAlert) bool { return a.Alert.Id == body.AlertEnded.AlertId })
	default:
		evolveWebhook(w, event)
	}
	return w
}

func earlierOutage(a, b *journalv1.Outage) int {
	return a.Incident.StartedAt.AsTime().Compare(b.Incident.StartedAt.AsTime())
}

func outageIndex(w *journalv1.Watch, incidentID string) int {
	return slices.IndexFunc(w.Outages, func(o *journalv1.Outage) bool { return o.Incident.Id == incidentID })
}

func withID(id string) func(*holdfastv1.Alert) bool {
	return func(a *holdfastv1.Alert) bool { return a.Id == id }
}

func about(incidentID string) func(*holdfastv1.Alert) bool {
	return func(a *holdfastv1.Alert) bool { return a.IncidentId == incidentID }
}

func find(w *journalv1.Watch, matches func(*holdfastv1.Alert) bool) *journalv1.StandingAlert {
	for _, a := range w.Alerts {
		if matches(a.Alert) {
			return a
		}
	}
	return nil
}
