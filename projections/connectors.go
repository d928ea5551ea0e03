package projections

import (
	"database/sql"
	"encoding/json"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Connector is a Gateway's record.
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
	old, agentsChanged := state, slices.ContainsFunc(events, connector.ChangesAgents)
	if agentsChanged {
		old = proto.CloneOf(state)
	}
	for _, event := range events {
		state = connector.Evolve(state, event)
	}
	if err := p.writeConnector(organizationID, id, state, agentsChanged); err != nil {
		return err
	}
	return p.pushChangeTo(organizationID, holdfastv1.ChangeKind_CHANGE_KIND_GATEWAYS, "", func(m *journalv1.Member) bool {
		return connector.Manages(state, m) || agentsChanged && (connector.Concerns(old, m) || connector.Concerns(state, m))
	})
}

func (p *projector) writeConnector(organizationID, id string, state *journalv1.Connector, withAgents bool) error {
	codeHash := sql.Null[[]byte]{V: state.SetupCode.GetHash(), Valid: state.SetupCode != nil}
	connection := sql.NullInt64{Int64: int64(state.Socket.GetConnection()), Valid: state.Open}
	if err := p.exec("INSERT OR REPLACE INTO connectors VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
		organizationID, id, state.Name, state.OwnerId, state.Revoked, codeHash, connection, encode(state)); err != nil || !withAgents {
		return err
	}
	if err := p.exec("DELETE FROM agents WHERE connector_id = ?", id); err != nil {
		return err
	}
	for _, agent := range slices.AppendSeq(slices.Clone(state.FormerAgents), maps.Values(state.Agents)) {
		if err := p.exec("INSERT INTO agents VALUES (?, ?, ?, ?, ?, ?, ?, ?)", organizationID, agent.Id, id, agent.LocalId, agent.Name,
			state.Agents[agent.Id] != nil, int64(connector.ScopeOf(state, agent.Id)), jsonList(state.Sharing[agent.Id].GetProjectIds())); err != nil {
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

// Agents lists the announced agents that a member may talk to, in order of id, starting after one.
func (m *Model) Agents(organizationID string, member *journalv1.Member, after string, limit int) ([]*holdfastv1.Agent, error) {
	return m.agents(`a.announced AND a.id > ? AND (c.owner_id = ? OR a.scope = ?
		OR EXISTS (SELECT 1 FROM json_each(a.project_ids) WHERE value IN (SELECT value FROM json_each(?)))) ORDER BY a.id LIMIT ?`,
		organizationID, after, member.UserId, int64(holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION), jsonList(member.ProjectIds), limit)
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
		var projectIDs []byte
		var scope holdfastv1.ShareScope
		err = conn.each(`SELECT a.id, a.name, a.local_id, c.id, c.name, a.scope, c.owner_id, a.project_ids FROM agents a
			CROSS JOIN connectors c ON c.organization_id = a.organization_id AND c.id = a.connector_id
			WHERE a.organization_id = ? AND `+where, args, func() error {
			list = append(list, &holdfastv1.Agent{Id: id, Name: name, LocalId: localID, ConnectorId: connectorID, ConnectorName: connectorName, Scope: scope, OwnerId: ownerID})
			return json.Unmarshal(projectIDs, &list[len(list)-1].ProjectIds)
		}, &id, &name, &localID, &connectorID, &connectorName, &scope, &ownerID, &projectIDs)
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
