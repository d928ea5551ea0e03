package projections

import (
	"errors"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/calendar"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/schedule"
	"github.com/holdfast-chat/holdfast/actors/task"
	"github.com/holdfast-chat/holdfast/actors/template"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// TopicWork is the topic of pushes about schedules, templates, events, tasks and notifications.
const TopicWork = "work"

// workRow is what a piece of work is looked up by, beyond what all have.
type workRow struct {
	status             int32
	assigneeID, runsOn string
	fromMs, untilMs    int64
	participants       []string
}

// workKind says how one kind of work is projected. A row holds its actor's whole state, so a snapshot
// gives the same row as the records before it.
type workKind[S work.State] struct {
	pushed holdfastv1.WorkKind
	evolve func(S, *journalv1.Event) S
	sees   func(S, work.Scene, string) bool
	row    func(S) workRow
}

var workKinds = map[string]interface {
	change(p *projector, id string, events []*journalv1.Event) error
	restore(p *projector, state []byte) error
}{
	ids.KindSchedule: workKind[*journalv1.Schedule]{
		holdfastv1.WorkKind_WORK_KIND_SCHEDULE, schedule.Evolve, schedule.Sees,
		func(s *journalv1.Schedule) workRow { return workRow{status: int32(s.Status)} },
	},
	ids.KindTemplate: workKind[*journalv1.Template]{
		holdfastv1.WorkKind_WORK_KIND_TEMPLATE, template.Evolve, template.Sees, func(*journalv1.Template) workRow { return workRow{} },
	},
	ids.KindEvent: workKind[*journalv1.CalendarEvent]{holdfastv1.WorkKind_WORK_KIND_EVENT, calendar.Evolve, calendar.Sees, eventRow},
	ids.KindTask:  workKind[*journalv1.Task]{holdfastv1.WorkKind_WORK_KIND_TASK, task.Evolve, task.Sees, taskRow},
}

func eventRow(e *journalv1.CalendarEvent) workRow {
	from, until := calendar.TimesOf(e.Plan.Details).Span()
	return workRow{fromMs: from.UnixMilli(), untilMs: until.UnixMilli(), participants: calendar.People(e)}
}

func taskRow(t *journalv1.Task) workRow {
	d, due := t.Plan.Details, work.Ms(task.Due(t))
	row := workRow{status: int32(d.Status), assigneeID: d.AssigneeId, fromMs: due, untilMs: due, participants: task.Participants(t)}
	if d.RunAtDue && !task.Deadline(t).IsZero() {
		row.runsOn = t.Plan.ConnectorId
	}
	return row
}

func (k workKind[S]) change(p *projector, id string, events []*journalv1.Event) error {
	if len(events) == 0 {
		return nil
	}
	var old S
	if _, err := p.db.one("SELECT state FROM work WHERE id = ?", []any{id}, decode(&old)); err != nil {
		return err
	}
	state, visible := proto.CloneOf(old), false
	for _, event := range events {
		state = k.evolve(state, event)
		visible = visible || work.Shows(event)
	}
	if err := k.write(p, old, state); err != nil || !visible || p.pusher == nil {
		return err
	}
	w := state.GetWork()
	scene, err := p.scene(w)
	if err == nil {
		concerned := func(m *journalv1.Member) bool {
			return k.sees(state, scene, m.UserId) || old.GetWork() != nil && k.sees(old, scene, m.UserId)
		}
		p.pushWork(w.OrganizationId, membersWho(nil, scene.Organization, concerned), &holdfastv1.WorkPush{Kind: k.pushed, Id: id})
	}
	return err
}

func (k workKind[S]) restore(p *projector, state []byte) error {
	var none S
	return withState(state, func(state S) error { return k.write(p, none, state) })
}

func (k workKind[S]) write(p *projector, old, state S) error {
	w := state.GetWork()
	if !work.Exists(w) {
		return p.exec("DELETE FROM work WHERE id = ?", w.GetId())
	}
	row := k.row(state)
	// Most records only move a run along, and need touch no index.
	if was := old.GetWork(); was != nil && was.Revision == w.Revision && was.CreatorId == w.CreatorId {
		if before := k.row(old); before.status == row.status && before.fromMs == row.fromMs && before.runsOn == row.runsOn {
			return p.exec("UPDATE work SET state = ? WHERE id = ?", encode(state), w.Id)
		}
	}
	return p.exec("INSERT OR REPLACE INTO work VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		w.Id, w.OrganizationId, ids.WorkKind(w.Id), int64(row.status), w.CreatorId, row.assigneeID, w.ConversationId, w.ProjectId,
		row.fromMs, row.untilMs, orNull(row.runsOn), strings.Join(row.participants, " "), encode(state))
}

func (p *projector) scene(w *journalv1.Work) (scene work.Scene, err error) {
	var conversationErr error
	if w.ConversationId != "" {
		scene.Conversation, conversationErr = p.conversation(w.ConversationId)
	}
	scene.Organization, err = p.organization(w.OrganizationId)
	return scene, errors.Join(err, conversationErr)
}

func (p *projector) pushWork(organizationID string, userIDs []string, push *holdfastv1.WorkPush) {
	p.pusher.Push(organizationID, userIDs, TopicWork, func() proto.Message { push.Position = p.position(); return push })
}

// pushNotifications only pushes. A person's notifications are few, so they are read from their actor.
func (p *projector) pushNotifications(organizationID, userID string, events []*journalv1.Event) error {
	if p.pusher == nil {
		return nil
	}
	o, err := p.organization(organizationID)
	if o.GetMembers()[userID] == nil {
		return err
	}
	for _, event := range events {
		push := &holdfastv1.WorkPush{Kind: holdfastv1.WorkKind_WORK_KIND_NOTIFICATION, NotificationNumber: event.GetAutomation().GetNotified().GetNumber()}
		p.pushWork(organizationID, []string{userID}, push)
	}
	return nil
}
