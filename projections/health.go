package projections

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/fleet"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// The topics of pushes about health.
const (
	TopicAlerts = "alerts"
	TopicHealth = "health"
)

func (p *projector) changeHealth(organizationID, connectorID string, events []*journalv1.Event) (err error) {
	var h *journalv1.Health
	for _, event := range events {
		if usage := event.GetHealth().GetUsageReported(); usage != nil {
			err = p.countUsage(usage, event.AtMs)
		} else if h, err = p.healthOnce(h, organizationID, connectorID); err == nil {
			err = p.evolveHealth(organizationID, connectorID, h, event)
		}
		if err != nil {
			return err
		}
	}
	if h == nil {
		return nil
	}
	return errors.Join(p.writeHealth(organizationID, connectorID, h), p.pushHealth(organizationID, connectorID, h))
}

func (p *projector) healthOnce(loaded *journalv1.Health, organizationID, connectorID string) (*journalv1.Health, error) {
	if loaded != nil {
		return loaded, nil
	}
	return loadHealth(p.db, organizationID, connectorID)
}

func loadHealth(conn *connection, organizationID, connectorID string) (*journalv1.Health, error) {
	h := &journalv1.Health{}
	_, err := conn.one("SELECT state FROM gateway_health WHERE organization_id = ? AND connector_id = ?", []any{organizationID, connectorID}, decode(&h))
	return h, err
}

func (p *projector) evolveHealth(organizationID, connectorID string, h *journalv1.Health, event *journalv1.Event) error {
	lastChange := h.LastVersionChange
	if health.Evolve(h, event); h.LastVersionChange != lastChange {
		return errors.Join(
			p.exec("DELETE FROM version_changes WHERE connector_id = ? AND at_ms < ?", connectorID, event.AtMs-health.History.Milliseconds()),
			p.exec("INSERT OR REPLACE INTO version_changes VALUES (?, ?, ?)", connectorID, event.AtMs, encode(h.LastVersionChange)))
	}
	switch body := event.GetHealth().GetBody().(type) {
	case *journalv1.HealthEvent_IncidentChanged:
		return errors.Join(p.writeIncident(organizationID, body.IncidentChanged), p.pushAlert(organizationID, "", &holdfastv1.AlertPush{Incident: body.IncidentChanged}))
	case *journalv1.HealthEvent_IncidentsDeleted:
		return p.exec("DELETE FROM incidents WHERE connector_id = ? AND closed_ms <= ?", connectorID, body.IncidentsDeleted.ClosedThroughMs)
	}
	return nil
}

// restoreHealth needs only the open incident: the journal is trimmed long after closed ones are deleted.
func (p *projector) restoreHealth(organizationID, connectorID string, h *journalv1.Health) error {
	if err := p.writeHealth(organizationID, connectorID, h); err != nil || h.Incident == nil {
		return err
	}
	return p.writeIncident(organizationID, h.Incident)
}

func (p *projector) writeHealth(organizationID, connectorID string, h *journalv1.Health) error {
	versions, outageMs := h.Versions, int64(0)
	if h.Incident != nil {
		versions, outageMs = h.Incident.Versions, h.Incident.StartedAt.AsTime().UnixMilli()
	}
	return p.exec("INSERT OR REPLACE INTO gateway_health VALUES (?, ?, ?, ?, ?, ?, ?)",
		organizationID, connectorID, int64(health.State(h)), fleet.VersionOf(versions), outageMs, cmp.Or(h.SignalMs, outageMs), encode(h))
}

// IncidentPlace gives a text by which incidents sort as by their start.
func IncidentPlace(incident *holdfastv1.Incident) string {
	return fmt.Sprintf("%014d%s", incident.StartedAt.AsTime().UnixMilli(), incident.Id)
}

func (p *projector) writeIncident(organizationID string, incident *holdfastv1.Incident) error {
	closedMs := sql.NullInt64{Int64: incident.ClosedAt.AsTime().UnixMilli(), Valid: incident.ClosedAt != nil}
	return p.exec("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?)",
		incident.Id, organizationID, incident.ConnectorId, IncidentPlace(incident), incident.StartedAt.AsTime().UnixMilli(), closedMs, encode(incident))
}

func (p *projector) pushHealth(organizationID, connectorID string, h *journalv1.Health) error {
	if p.pusher == nil {
		return nil
	}
	var ownerID string
	_, ownerErr := p.db.one("SELECT owner_id FROM connectors WHERE organization_id = ? AND id = ?", []any{organizationID, connectorID}, &ownerID)
	o, err := p.organization(organizationID)
	if err := cmp.Or(ownerErr, err); err != nil {
		return err
	}
	userIDs := membersWho(nil, o, func(m *journalv1.Member) bool { return m.UserId == ownerID || m.Role >= holdfastv1.Role_ROLE_ADMIN })
	p.pusher.Push(organizationID, userIDs, TopicHealth, func() proto.Message {
		return &holdfastv1.HealthPush{
			ConnectorId: connectorID, State: health.State(h), RecoveryPending: health.Recovering(h), OpenIncident: h.Incident, Position: p.position(),
		}
	})
	return nil
}

// Health gives a Gateway's health, which is empty until it has been heard.
func (m *Model) Health(organizationID, connectorID string) (*journalv1.Health, error) {
	return read(m, func(conn *connection) (*journalv1.Health, error) {
		return loadHealth(conn, organizationID, connectorID)
	})
}

// IncidentFilter chooses incidents of one organization. A field that is left empty chooses all.
type IncidentFilter struct {
	OrganizationID, ID, ConnectorID string
	// OwnerID is the person who connected the Gateway.
	OwnerID  string
	OnlyOpen bool
}

// Incidents lists incidents newest first, starting after one's [IncidentPlace].
func (m *Model) Incidents(f IncidentFilter, after string, limit int) ([]*holdfastv1.Incident, error) {
	index := "i.organization_id = ?1"
	if f.ID != "" {
		index = "i.id = ?2"
	} else if f.ConnectorID != "" {
		index = "i.connector_id = ?3"
	}
	return read(m, func(conn *connection) ([]*holdfastv1.Incident, error) {
		return messagesOf[*holdfastv1.Incident](conn, `SELECT incident FROM incidents i
			CROSS JOIN connectors c ON c.organization_id = i.organization_id AND c.id = i.connector_id
			WHERE `+index+` AND +i.organization_id = ?1 AND ?4 IN ('', c.owner_id) AND (NOT ?5 OR closed_ms IS NULL) AND place < ?6
			ORDER BY place DESC LIMIT ?7`, f.OrganizationID, f.ID, f.ConnectorID, f.OwnerID, f.OnlyOpen, cmp.Or(after, "~"), limit)
	})
}

// messagesOf gives the one column of protobuf of every row.
func messagesOf[M proto.Message](conn *connection, query string, args ...any) (list []M, err error) {
	var message M
	err = conn.each(query, args, func() error { list = append(list, message); return nil }, decode(&message))
	return list, err
}

// Uptime sums up a Gateway's time from then until now, with its newest incidents and changes of version.
func (m *Model) Uptime(connectorID string, from, now time.Time, limit int) (*holdfastv1.Uptime, error) {
	fromMs, nowMs := from.UnixMilli(), now.UnixMilli()
	return read(m, func(conn *connection) (*holdfastv1.Uptime, error) {
		const within = " FROM incidents WHERE connector_id = ?1 AND coalesce(closed_ms, ?3) >= ?2"
		var downMs float64
		_, downErr := conn.one("SELECT total(max(min(coalesce(closed_ms, ?3), ?3) - max(started_ms, ?2), 0))"+within, []any{connectorID, fromMs, nowMs}, &downMs)
		incidents, incidentsErr := messagesOf[*holdfastv1.Incident](conn, "SELECT incident"+within+" ORDER BY place DESC LIMIT ?4", connectorID, fromMs, nowMs, limit)
		changes, err := messagesOf[*holdfastv1.VersionChange](conn,
			"SELECT change FROM version_changes WHERE connector_id = ? AND at_ms >= ? ORDER BY at_ms DESC LIMIT ?", connectorID, fromMs, limit)
		return &holdfastv1.Uptime{
			From: Timestamp(fromMs), To: Timestamp(nowMs), Share: 1 - downMs/float64(max(nowMs-fromMs, 1)), Incidents: incidents, VersionChanges: changes,
		}, errors.Join(downErr, incidentsErr, err)
	})
}

// OfflineGateways lists the addresses of the health actors that have an open incident.
func (m *Model) OfflineGateways() ([]string, error) { return m.healthAddresses("outage_ms != 0") }

// WatchedGateways lists the addresses of an organization's health actors that expect heartbeats.
func (m *Model) WatchedGateways(organizationID string) ([]string, error) {
	return m.healthAddresses("organization_id = ? AND shown != ?", organizationID, int64(health.Unknown))
}

func (m *Model) healthAddresses(where string, args ...any) ([]string, error) {
	return read(m, func(conn *connection) (addresses []string, err error) {
		var organizationID, connectorID string
		err = conn.each("SELECT organization_id, connector_id FROM gateway_health WHERE "+where, args, func() error {
			addresses = append(addresses, ids.HealthAddress(organizationID, connectorID))
			return nil
		}, &organizationID, &connectorID)
		return addresses, err
	})
}

// Fleet gives the Gateways that have been heard since a time, by version. An outage is dated from its last
// heartbeat, and left out if that is not known: all that began while the server was down have incidents
// from one moment, though they did not begin together.
func (m *Model) Fleet(heardSince time.Time, offlineAfter time.Duration) (fleet.Check, error) {
	return read(m, func(conn *connection) (fleet.Check, error) {
		var organizationID, version string
		var offline *journalv1.Health
		groups := fleet.Check{}
		return groups, conn.each("SELECT organization_id, version, iif(outage_ms != 0, state, NULL) FROM gateway_health WHERE shown != ? AND (outage_ms = 0 OR silent_ms > ?)",
			[]any{int64(health.Unknown), heardSince.UnixMilli()}, func() error {
				group := groups[version]
				group.Gateways++
				if heard := offline.GetIncident().GetLastHealthyAt(); heard != nil {
					group.Outages = append(group.Outages, fleet.Outage{OrganizationID: organizationID, Started: heard.AsTime().Add(offlineAfter)})
				}
				groups[version] = group
				return nil
			}, &organizationID, &version, decode(&offline))
	})
}
