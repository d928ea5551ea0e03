package projections

import (
	"database/sql"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Connector is a Gateway's record, without its agents.
type Connector struct {
	OrganizationID, ID string
	State              *journalv1.Connector
}

func (p *projector) changeConnector(organizationID, id string, events []*journalv1.Event) error {
	if len(events) == 0 {
		return nil
	}
	state := &journalv1.Connector{}
	if _, err := p.db.one("SELECT state FROM connectors WHERE organization_id = ? AND id = ?", []any{organizationID, id}, decode(&state)); err != nil {
		return err
	}
	for _, event := range events {
		state = connector.Evolve(state, event)
		if shared := event.GetAgentShared(); shared != nil {
			if err := p.exec("UPDATE agents SET scope = ? WHERE organization_id = ? AND id = ?", int64(shared.Scope), organizationID, shared.AgentId); err != nil {
				return err
			}
		}
	}
	if state.Agents != nil { // Only a change of the list brings them, since they are kept as rows of their own.
		if err := p.announce(organizationID, id, state); err != nil {
			return err
		}
		state.Agents = nil
	}
	codeHash := sql.Null[[]byte]{V: state.SetupCode.GetHash(), Valid: state.SetupCode != nil}
	connection := sql.NullInt64{Int64: int64(state.Socket.GetConnection()), Valid: state.Open}
	return p.exec("INSERT OR REPLACE INTO connectors VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		organizationID, id, state.Name, state.OwnerId, state.Revoked, codeHash, connection, encode(state))
}

func (p *projector) announce(organizationID, connectorID string, state *journalv1.Connector) error {
	if err := p.exec("UPDATE agents SET announced = FALSE WHERE connector_id = ?", connectorID); err != nil {
		return err
	}
	for _, agent := range state.Agents {
		if err := p.exec("INSERT OR REPLACE INTO agents VALUES (?, ?, ?, ?, ?, TRUE, ?)",
			organizationID, agent.Id, connectorID, agent.LocalId, agent.Name, int64(connector.ScopeOf(state, agent.Id))); err != nil {
			return err
		}
	}
	return nil
}

// Connectors lists the Gateways of one owner or, with none, of the whole organization, in order of id
// and starting after one. A limit of -1 is none.
func (m *Model) Connectors(organizationID, ownerID, after string, limit int) ([]Connector, error) {
	return m.connectors("organization_id = ?1 AND NOT revoked AND ?2 IN ('', owner_id) AND id > ?3 ORDER BY id LIMIT ?4", organizationID, ownerID, after, limit)
}

// OpenConnectors lists the Gateways whose last socket has not been recorded as closed.
func (m *Model) OpenConnectors() ([]Connector, error) { return m.connectors("connection IS NOT NULL") }

// ConnectorsBySetupCode lists the Gateway, if any, whose unspent setup code has this hash.
func (m *Model) ConnectorsBySetupCode(hash []byte) ([]Connector, error) {
	return m.connectors("setup_code_hash = ?", hash)
}

func (m *Model) connectors(where string, args ...any) ([]Connector, error) {
	return read(m, func(conn *connection) (list []Connector, err error) {
		var c Connector
		err = conn.each("SELECT organization_id, id, state FROM connectors WHERE "+where, args,
			func() error { list = append(list, c); return nil }, &c.OrganizationID, &c.ID, decode(&c.State))
		return list, err
	})
}

// Agents lists the announced agents that a person may talk to, in order of id, starting after one.
func (m *Model) Agents(organizationID, userID, after string, limit int) ([]*holdfastv1.Agent, error) {
	return m.agents("a.announced AND (c.owner_id = ? OR a.scope = ?) AND a.id > ? ORDER BY a.id LIMIT ?",
		organizationID, userID, int64(holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION), after, limit)
}

// Agent gives an agent that is or was announced, or nil.
func (m *Model) Agent(organizationID, id string) (*holdfastv1.Agent, error) {
	list, err := m.agents("a.id = ?", organizationID, id)
	if len(list) == 0 {
		return nil, err
	}
	return list[0], err
}

func (m *Model) agents(where string, args ...any) ([]*holdfastv1.Agent, error) {
	return read(m, func(conn *connection) (list []*holdfastv1.Agent, err error) {
		var id, name, localID, connectorID, connectorName, ownerID string
		var scope holdfastv1.ShareScope
		err = conn.each(`SELECT a.id, a.name, a.local_id, c.id, c.name, a.scope, c.owner_id FROM agents a
			CROSS JOIN connectors c ON c.organization_id = a.organization_id AND c.id = a.connector_id
			WHERE a.organization_id = ? AND `+where, args, func() error {
			list = append(list, &holdfastv1.Agent{Id: id, Name: name, LocalId: localID, ConnectorId: connectorID, ConnectorName: connectorName, Scope: scope, OwnerId: ownerID})
			return nil
		}, &id, &name, &localID, &connectorID, &connectorName, &scope, &ownerID)
		return list, err
	})
}

// OpenLanes lists the addresses of a connector's lanes that have unfinished deliveries.
func (m *Model) OpenLanes(organizationID, connectorID string) ([]string, error) {
	prefix := ids.LaneAddress(organizationID, connectorID, "")
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT DISTINCT open_in_lane FROM deliveries WHERE open_in_lane > ?1 AND open_in_lane < ?1 || '~'", prefix)
	})
}
