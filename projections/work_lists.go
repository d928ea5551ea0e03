package projections

import (
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// WorkQuery picks one kind of an organization's work. A field that is not set narrows nothing.
type WorkQuery struct {
	OrganizationID, Kind string
	// Reader leaves out most of what a member does not see. The caller makes the exact check.
	Reader                                               *journalv1.Member
	ConversationID, ProjectID, AssigneeID, ParticipantID string
	Statuses                                             []int64
	// Events whose span overlaps this range.
	FromMs, ToMs int64
	// After is the id to start behind. A Limit of 0 is none.
	After string
	Limit int
}

// ListWork lists the states of what a query picks, in order of id.
func ListWork[S work.State](m *Model, q WorkQuery) ([]S, error) {
	where, args := "organization_id = ? AND kind = ? AND id > ?", []any{q.OrganizationID, q.Kind, q.After}
	narrow := func(wanted bool, condition string, values ...any) {
		if wanted {
			where, args = where+" AND "+condition, append(args, values...)
		}
	}
	narrow(q.ConversationID != "", "conversation_id = ?", q.ConversationID)
	narrow(q.ProjectID != "", "project_id = ?", q.ProjectID)
	narrow(q.AssigneeID != "", "assignee_id = ?", q.AssigneeID)
	narrow(q.ParticipantID != "", "instr(participants, ?)", q.ParticipantID)
	narrow(len(q.Statuses) > 0, "status IN (SELECT value FROM json_each(?))", jsonList(q.Statuses))
	narrow(q.ToMs != 0, "kind = 'event' AND until_ms > ? AND from_ms < ?", q.FromMs, q.ToMs)
	if r := q.Reader; r != nil {
		groups := jsonList(append([]string{"", r.UserId}, r.ProjectIds...))
		narrow(true, `(instr(participants, ?) OR conversation_id = '' AND project_id IN (SELECT value FROM json_each(?) WHERE value != '')
			OR conversation_id IN (SELECT conversation_id FROM readers WHERE organization_id = ? AND reader_id IN (SELECT value FROM json_each(?))))`,
			r.UserId, groups, q.OrganizationID, groups)
	}
	where += " ORDER BY id"
	if q.Limit > 0 {
		where, args = where+" LIMIT ?", append(args, q.Limit)
	}
	return read(m, func(conn *connection) (list []S, err error) {
		var state S
		err = conn.each("SELECT state FROM work WHERE "+where, args, func() error { list = append(list, state); return nil }, decode(&state))
		return list, err
	})
}

// FindWork gives the state of one piece of an organization's work, which is nil if it does not exist.
func FindWork[S work.State](m *Model, organizationID, id string) (S, error) {
	return read(m, func(conn *connection) (state S, err error) {
		_, err = conn.one("SELECT state FROM work WHERE id = ? AND +organization_id = ?", []any{id, organizationID}, decode(&state))
		return state, err
	})
}

// CountWork counts an organization's work of one kind that has one of two statuses.
func (m *Model) CountWork(organizationID, kind string, status, other int32) (int, error) {
	return read(m, func(conn *connection) (count int, err error) {
		_, err = conn.one("SELECT count(*) FROM work WHERE organization_id = ? AND kind = ? AND status IN (?, ?)",
			[]any{organizationID, kind, int64(status), int64(other)}, &count)
		return count, err
	})
}

// SchedulesBy lists the addresses of a person's schedules, in all organizations.
func (m *Model) SchedulesBy(userID string) ([]string, error) {
	return m.workAddresses("kind = 'schedule' AND creator_id = ?", userID)
}

// SchedulesIn lists the addresses of an organization's schedules that have a status.
func (m *Model) SchedulesIn(organizationID string, status int32) ([]string, error) {
	return m.workAddresses("organization_id = ? AND kind = 'schedule' AND status = ?", organizationID, int64(status))
}

// TasksRunningOn lists the addresses of the tasks that have runs ahead, or waiting, on a Gateway.
func (m *Model) TasksRunningOn(connectorID string) ([]string, error) {
	return m.workAddresses("runs_on = ?", connectorID)
}

func (m *Model) workAddresses(where string, args ...any) ([]string, error) {
	return read(m, func(conn *connection) (list []string, err error) {
		var organizationID, id string
		err = conn.each("SELECT organization_id, id FROM work WHERE "+where, args,
			func() error { list = append(list, ids.WorkAddress(organizationID, id)); return nil }, &organizationID, &id)
		return list, err
	})
}
