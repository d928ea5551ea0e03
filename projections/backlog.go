package projections

import (
	"errors"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Backlog is a Gateway's unfinished deliveries.
type Backlog struct {
	Depth  int32
	Oldest *holdfastv1.WaitingMessage
}

// Backlog gives what waits for a Gateway.
func (m *Model) Backlog(organizationID, connectorID string) (Backlog, error) {
	return read(m, func(conn *connection) (backlog Backlog, err error) {
		// SQLite takes the timeline from the row that has the minimum.
		var oldest *journalv1.Timeline
		_, err = conn.one("SELECT count(*), min(queued_sequence), timeline FROM deliveries WHERE open_in_lane > ?1 AND open_in_lane < ?1 || '~'",
			[]any{ids.LaneAddress(organizationID, connectorID, "")}, &backlog.Depth, new(any), decode(&oldest))
		if err == nil && oldest != nil {
			route := oldest.Delivery.Route
			backlog.Oldest = &holdfastv1.WaitingMessage{Since: Timestamp(oldest.Entries[0].AtMs), AgentId: route.AgentId}
			backlog.Oldest.ConversationId, backlog.Oldest.MessageId = ids.SplitDelivery(route.DeliveryId)
		}
		return backlog, err
	})
}

// Census counts what is under way in all organizations.
type Census struct {
	Gateways map[holdfastv1.HealthState]int
	// Deliveries has only the unfinished ones.
	Deliveries map[holdfastv1.DeliveryState]int
}

// Census counts the Gateways and the unfinished deliveries by state.
func (m *Model) Census() (Census, error) {
	return read(m, func(conn *connection) (Census, error) {
		census := Census{map[holdfastv1.HealthState]int{}, map[holdfastv1.DeliveryState]int{}}
		var (
			state    holdfastv1.HealthState
			count    int
			timeline *journalv1.Timeline
		)
		return census, errors.Join(
			conn.each(`SELECT coalesce(shown, ?), count(*) FROM connectors c
				LEFT JOIN gateway_health h ON h.organization_id = c.organization_id AND h.connector_id = c.id WHERE NOT revoked GROUP BY 1`,
				[]any{int64(health.Unknown)}, func() error { census.Gateways[state] = count; return nil }, &state, &count),
			conn.each("SELECT timeline FROM deliveries INDEXED BY deliveries_open WHERE open_in_lane IS NOT NULL", nil,
				func() error { census.Deliveries[delivery.State(timeline.Delivery)]++; return nil }, decode(&timeline)))
	})
}
