package service

import (
	"context"
	"time"

	"github.com/holdfast-chat/holdfast/actors/calendar"
	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/notifications"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/schedule"
	"github.com/holdfast-chat/holdfast/actors/task"
	"github.com/holdfast-chat/holdfast/actors/template"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

var (
	schedules = workKind[*journalv1.Schedule]{ids.Schedule, ids.KindSchedule, schedule.ErrNotFound, schedule.Sees, schedule.Decide}
	templates = workKind[*journalv1.Template]{ids.Template, ids.KindTemplate, template.ErrNotFound, template.Sees, template.Decide}
	events    = workKind[*journalv1.CalendarEvent]{ids.Event, ids.KindEvent, calendar.ErrNotFound, calendar.Sees, calendar.Decide}
	tasks     = workKind[*journalv1.Task]{ids.Task, ids.KindTask, task.ErrNotFound, task.Sees, task.Decide}
)

// workKinds ties the rules of automations to the runtime.
func (s *Service) workKinds() []runtime.Hostable {
	return []runtime.Hostable{
		&runtime.Kind[*journalv1.Schedule]{
			Name: ids.KindSchedule, Decide: schedule.Decide, Evolve: schedule.Evolve, View: cloned[*journalv1.Schedule],
			Deadline: schedule.Deadline, Tick: s.scheduleTick, React: errandsOf(s, s.schedulePosting),
		},
		&runtime.Kind[*journalv1.Template]{Name: ids.KindTemplate, Decide: template.Decide, Evolve: template.Evolve, View: cloned[*journalv1.Template]},
		&runtime.Kind[*journalv1.CalendarEvent]{
			Name: ids.KindEvent, Decide: calendar.Decide, Evolve: calendar.Evolve, View: cloned[*journalv1.CalendarEvent],
			Deadline: calendar.Deadline, Tick: s.eventTick, React: errandsOf(s, s.eventPosting),
		},
		&runtime.Kind[*journalv1.Task]{
			Name: ids.KindTask, Decide: task.Decide, Evolve: task.Evolve, View: cloned[*journalv1.Task],
			Deadline: task.Deadline, Tick: s.taskTick, React: errandsOf(s, s.taskPosting),
		},
		&runtime.Kind[*journalv1.Notifications]{
			Name: ids.KindNotifications, Decide: notifications.Decide, Evolve: notifications.Evolve, View: cloned[*journalv1.Notifications],
		},
	}
}

func (s *Service) scheduleTick(ctx context.Context, _ string, state *journalv1.Schedule) (any, error) {
	w := state.Work
	if !work.Exists(w) {
		return nil, nil
	}
	scene, err := s.scene(ctx, w)
	if err != nil || scene.Member(w.CreatorId) != nil {
		return schedule.Tick{Scene: scene}, err
	}
	creator, err := s.account(ctx, w.CreatorId)
	return schedule.Tick{Scene: scene, CreatorDeleted: creator.GetDeleted()}, err
}

func (s *Service) eventTick(ctx context.Context, _ string, e *journalv1.CalendarEvent) (any, error) {
	if !work.Exists(e.Work) {
		return nil, nil
	}
	scene, err := s.scene(ctx, e.Work)
	return calendar.Tick{Scene: scene}, err
}

func (s *Service) taskTick(ctx context.Context, _ string, t *journalv1.Task) (any, error) {
	if !work.Exists(t.Work) {
		return nil, nil
	}
	scene, err := s.scene(ctx, t.Work)
	if err != nil || !t.Plan.Details.RunAtDue {
		return task.Tick{Scene: scene}, err
	}
	gateway, err := s.connector(ctx, t.Work.OrganizationId, t.Plan.ConnectorId)
	if err != nil {
		return nil, err
	}
	return task.Tick{Scene: scene, Gateway: connector.State(gateway, time.Now()), Ready: gateway.Ready && gateway.Agents[t.Plan.Details.AssigneeId] != nil}, nil
}
