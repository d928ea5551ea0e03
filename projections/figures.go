package projections

import (
	"errors"
	"maps"
	"time"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/watch"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	hourMs = int64(time.Hour / time.Millisecond)
	// Late news corrects a failed turn for this long.
	correctableMs = 24 * hourMs
	// Rows are kept for longer than reads and corrections reach, so no answer depends on when they are dropped.
	figuresKeptMs     = health.FiguresHoursMax*hourMs + 2*correctableMs
	agentHoursHeldMax = 1 << 15
)

// figures holds the present hour of each agent that is at work, so that a turn costs no query.
type figures struct {
	hours   map[agentHour]*heldHour
	changed []*heldHour
	// keptFromMs is the time before which rows have been dropped, and none are made.
	keptFromMs int64
}

type agentHour struct {
	agentID string
	hour    int64
}

type heldHour struct {
	agentHour
	*journalv1.AgentHour
	changed bool
}

// changeHour gives an agent's figures for the hour of a time, and has them written with the next flush.
func (p *projector) changeHour(agentID string, atMs int64) (*journalv1.AgentHour, error) {
	key := agentHour{agentID, atMs / hourMs}
	held := p.figures.hours[key]
	if held == nil {
		held = &heldHour{agentHour: key, AgentHour: &journalv1.AgentHour{}}
		if _, err := p.db.one("SELECT figures FROM agent_hours WHERE agent_id = ? AND hour = ?", []any{agentID, key.hour}, decode(&held.AgentHour)); err != nil {
			return nil, err
		}
		if p.figures.hours == nil {
			p.figures.hours = map[agentHour]*heldHour{}
		}
		p.figures.hours[key] = held
	}
	if !held.changed {
		held.changed, p.figures.changed = true, append(p.figures.changed, held)
	}
	return held.AgentHour, nil
}

func (p *projector) countTurn(organizationID string, step *journalv1.Step, atMs int64) error {
	switch {
	case !delivery.Concludes(step.Kind) || atMs < p.figures.keptFromMs:
		return nil
	case step.Ended == nil:
		return p.correctTurn(step, atMs)
	case step.Kind == delivery.GaveUp:
		return p.exec("INSERT OR IGNORE INTO failed_turns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", step.DeliveryId, organizationID, step.Ended.AgentId, atMs,
			int64(step.FailureReason), int64(step.FailureCause), health.Blames(step.FailureReason, step.FailureCause, step.Ended.WhileAway), encode(step.Ended))
	}
	return p.countAnswer(step.Ended, atMs)
}

func (p *projector) countAnswer(turn *journalv1.TurnEnd, atMs int64) error {
	hour, err := p.changeHour(turn.AgentId, atMs)
	if err == nil {
		health.AddAnswer(hour, turn.AskedMs, atMs)
	}
	return err
}

// correctTurn takes news of a turn that had already ended, such as the answer after a timeout.
func (p *projector) correctTurn(step *journalv1.Step, atMs int64) error {
	d, turn := &journalv1.Delivery{State: delivery.Failed}, &journalv1.TurnEnd{}
	failed, err := p.db.one("SELECT reason, cause, ended FROM failed_turns WHERE delivery_id = ? AND at_ms >= ?",
		[]any{step.DeliveryId, atMs - correctableMs}, &d.FailureReason, &d.FailureCause, decode(&turn))
	if err != nil || !failed || !delivery.Apply(d, step) {
		return err
	}
	if d.State == delivery.Failed {
		return p.exec("UPDATE failed_turns SET reason = ?, cause = ?, blamed = ? WHERE delivery_id = ?",
			int64(d.FailureReason), int64(d.FailureCause), health.Blames(d.FailureReason, d.FailureCause, turn.WhileAway), step.DeliveryId)
	}
	return errors.Join(p.exec("DELETE FROM failed_turns WHERE delivery_id = ?", step.DeliveryId), p.countAnswer(turn, atMs))
}

func (p *projector) countUsage(usage *journalv1.UsageReported, atMs int64) error {
	if err := p.begin(); err != nil || atMs < p.figures.keptFromMs {
		return err
	}
	added, err := p.db.exec("INSERT OR IGNORE INTO usages VALUES (?, ?, ?, ?)", usage.DeliveryId, usage.AgentId, atMs, encode(usage.Turn))
	if added == 0 {
		return err
	}
	hour, err := p.changeHour(usage.AgentId, atMs)
	if err == nil {
		health.AddUsage(hour, usage.Turn.GetUsage())
	}
	return err
}

// writeFigures moves the changed hours into the open transaction. Once an hour it drops what is too old.
func (p *projector) writeFigures() error {
	f := &p.figures
	for _, held := range f.changed {
		held.changed = false
		if err := p.exec("INSERT INTO agent_hours VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET last_answer_ms = ?3, figures = ?4",
			held.agentID, held.hour, held.LastAnswerMs, encode(held.AgentHour)); err != nil {
			return err
		}
	}
	clear(f.changed)
	if f.changed = f.changed[:0]; len(f.hours) > agentHoursHeldMax {
		clear(f.hours)
	}
	thisHour := time.Now().UnixMilli() / hourMs
	if f.keptFromMs == thisHour*hourMs-figuresKeptMs {
		return nil
	}
	f.keptFromMs = thisHour*hourMs - figuresKeptMs
	maps.DeleteFunc(f.hours, func(key agentHour, _ *heldHour) bool { return key.hour != thisHour })
	return errors.Join(
		p.exec("DELETE FROM agent_hours WHERE hour < ?", f.keptFromMs/hourMs),
		p.exec("DELETE FROM failed_turns WHERE at_ms < ?", f.keptFromMs),
		p.exec("DELETE FROM usages WHERE at_ms < ?", f.keptFromMs))
}

// AgentFigures is an agent's turns, by the hour since 1970.
type AgentFigures struct {
	Hours    map[int64]*journalv1.AgentHour
	Failures map[int64][]*holdfastv1.FailureCount
	// AIAccountProblem means that the latest failure was the AI account's, and that no answer has come since.
	AIAccountProblem bool
}

// AgentFigures gives an agent's turns from an hour on.
func (m *Model) AgentFigures(agentID string, fromHour int64, now time.Time) (AgentFigures, error) {
	return read(m, func(conn *connection) (AgentFigures, error) {
		f := AgentFigures{Hours: map[int64]*journalv1.AgentHour{}, Failures: map[int64][]*holdfastv1.FailureCount{}}
		var (
			hour    int64
			figures *journalv1.AgentHour
			failure holdfastv1.FailureCount
		)
		return f, conn.consistently(func() error {
			hoursErr := conn.each("SELECT hour, figures FROM agent_hours WHERE agent_id = ? AND hour >= ?", []any{agentID, fromHour},
				func() error { f.Hours[hour] = figures; return nil }, &hour, decode(&figures))
			failuresErr := conn.each("SELECT at_ms / ?1, reason, cause, count(*) FROM failed_turns WHERE agent_id = ?2 AND at_ms >= ?3 * ?1 GROUP BY 1, 2, 3",
				[]any{hourMs, agentID, fromHour}, func() error {
					f.Failures[hour] = append(f.Failures[hour], &holdfastv1.FailureCount{Reason: failure.Reason, Cause: failure.Cause, Count: failure.Count})
					return nil
				}, &hour, &failure.Reason, &failure.Cause, &failure.Count)
			_, err := conn.one(`SELECT cause = ?3 AND NOT EXISTS (SELECT 1 FROM agent_hours WHERE agent_id = ?2 AND hour >= at_ms / ?1 AND last_answer_ms > at_ms)
				FROM failed_turns WHERE agent_id = ?2 AND at_ms >= ?4 ORDER BY at_ms DESC LIMIT 1`,
				[]any{hourMs, agentID, int64(health.AIAccount), now.UnixMilli() - health.FiguresHoursMax*hourMs}, &f.AIAccountProblem)
			return errors.Join(hoursErr, failuresErr, err)
		})
	})
}

// LatestUsage lists what an agent's latest turns used, newest first.
func (m *Model) LatestUsage(agentID string, now time.Time, limit int) ([]*holdfastv1.TurnUsage, error) {
	return read(m, func(conn *connection) (list []*holdfastv1.TurnUsage, err error) {
		var (
			atMs int64
			turn *holdfastv1.TurnUsage
		)
		err = conn.each("SELECT at_ms, turn FROM usages WHERE agent_id = ? AND at_ms >= ? ORDER BY at_ms DESC, rowid DESC LIMIT ?",
			[]any{agentID, now.UnixMilli() - health.FiguresHoursMax*hourMs, limit},
			func() error { turn.At, list = Timestamp(atMs), append(list, turn); return nil }, &atMs, decode(&turn))
		return list, err
	})
}

// Failing lists an organization's announced agents that are not answering.
func (m *Model) Failing(organizationID string, now time.Time) ([]watch.Failing, error) {
	return read(m, func(conn *connection) (list []watch.Failing, err error) {
		var f watch.Failing
		err = conn.each(`SELECT a.id, a.name, c.id, c.name, turns, latest_ms FROM (
				SELECT agent_id, count(*) AS turns, max(at_ms) AS latest_ms FROM failed_turns INDEXED BY failed_turns_blamed
				WHERE blamed AND organization_id = ?1 AND at_ms >= ?2 GROUP BY agent_id HAVING turns >= ?3) f
			CROSS JOIN agents a ON a.organization_id = ?1 AND a.id = f.agent_id AND a.announced
			CROSS JOIN connectors c ON c.organization_id = ?1 AND c.id = a.connector_id ORDER BY a.id`,
			[]any{organizationID, now.Add(-health.FailureWindow).UnixMilli(), health.FailuresMin},
			func() error { list = append(list, f); return nil }, &f.AgentID, &f.AgentName, &f.ConnectorID, &f.ConnectorName, &f.Turns, &f.LatestMs)
		return list, err
	})
}

// OrganizationsWithFailures lists those in which an agent may not be answering.
func (m *Model) OrganizationsWithFailures(now time.Time) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT DISTINCT organization_id FROM failed_turns INDEXED BY failed_turns_by_age WHERE at_ms >= ? AND blamed", now.Add(-health.FailureWindow).UnixMilli())
	})
}

// ManagedAgents lists the announced agents of one Gateway or owner or, with neither, of the whole
// organization, in order of id and starting after one.
func (m *Model) ManagedAgents(organizationID, connectorID, ownerID, after string, limit int) ([]*holdfastv1.Agent, error) {
	return m.agents("a.announced AND ? IN ('', c.id) AND ? IN ('', c.owner_id) AND a.id > ? ORDER BY a.id LIMIT ?", organizationID, connectorID, ownerID, after, limit)
}
