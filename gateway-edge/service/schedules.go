package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/schedule"
	"github.com/holdfast-chat/holdfast/actors/work"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type heldSchedule = held[*journalv1.Schedule]

// schedulesTurn is the unique id of the requests that may take up room for a schedule.
func schedulesTurn(by Member) string { return by.OrganizationID + " schedules" }

func (s *Service) scheduleRoom(by Member) (room schedule.Room, err error) {
	room.Max = s.config.SchedulesMax
	room.Used, err = s.model.CountWork(by.OrganizationID, ids.KindSchedule, int32(schedule.Active), int32(schedule.Paused))
	return room, err
}

// CreateSchedule creates a schedule that posts as the caller.
func (s *Service) CreateSchedule(ctx context.Context, by Member, r *holdfastv1.CreateScheduleRequest) (*holdfastv1.CreateScheduleResponse, error) {
	c, err := s.readable(ctx, by, r.ConversationId)
	if err := cmp.Or(err, organization.MayManage(by.Organization, by.UserId)); err != nil {
		return nil, err
	}
	h, exists, err := schedules.begin(ctx, s, by, c.Id, r.ClientScheduleId)
	if err == nil && !exists {
		h.by = by.caller(c)
		h, err = s.createSchedule(ctx, by, h, r)
	}
	if err != nil {
		return nil, err
	}
	shown, err := s.showSchedule(ctx, h)
	return &holdfastv1.CreateScheduleResponse{Schedule: shown}, err
}

func (s *Service) createSchedule(ctx context.Context, by Member, h heldSchedule, r *holdfastv1.CreateScheduleRequest) (heldSchedule, error) {
	text, templateID, err := s.scheduleText(ctx, by, r)
	if err := cmp.Or(err, s.model.Sync(ctx)); err != nil { // For the room that deletions have made.
		return h, err
	}
	timing := schedule.Timing{First: r.FirstSendAt, FirstLocal: r.FirstSendLocal, IntervalMinutes: r.IntervalMinutes, Repeat: r.Repeat, TimeZone: r.TimeZone}
	return schedules.write(ctx, s, h, &journalv1.Wording{Text: text}, schedulesTurn(by), func(wording uint64) (any, error) {
		room, err := s.scheduleRoom(by)
		return schedule.Create{By: h.by, Work: h.newWork("", wording), TemplateID: templateID, Timing: timing, Room: room}, err
	})
}

func (s *Service) scheduleText(ctx context.Context, by Member, r *holdfastv1.CreateScheduleRequest) (text, templateID string, err error) {
	if (strings.TrimSpace(r.Text) == "") == (r.TemplateId == "") {
		return "", "", refusal.New(refusal.ErrInvalid, "a schedule needs either a text or a template")
	}
	if r.TemplateId == "" {
		text, err = work.Notes("the text", r.Text, schedule.TextMax)
		return text, "", err
	}
	template, err := templates.get(ctx, s, by, r.TemplateId)
	if err != nil {
		return "", "", err
	}
	wording, err := s.wording(ctx, template.state.Work)
	return wording.GetText(), template.id, err
}

// PreviewSchedule gives the first times that a schedule would have.
func (s *Service) PreviewSchedule(_ context.Context, _ Member, r *holdfastv1.PreviewScheduleRequest) (*holdfastv1.PreviewScheduleResponse, error) {
	timing := schedule.Timing{First: r.FirstSendAt, FirstLocal: r.FirstSendLocal, IntervalMinutes: r.IntervalMinutes, Repeat: r.Repeat, TimeZone: r.TimeZone}
	timed, err := timing.Check(time.Now())
	if err != nil {
		return nil, err
	}
	return &holdfastv1.PreviewScheduleResponse{Times: schedule.Upcoming(timed)}, nil
}

func (s *Service) showSchedule(ctx context.Context, h heldSchedule) (*holdfastv1.Schedule, error) {
	state, w := h.state, h.state.Work
	wording, err := s.shownWording(ctx, w)
	shown := &holdfastv1.Schedule{
		Id: w.Id, ConversationId: w.ConversationId, CreatorId: w.CreatorId, Text: wording.GetText(), TemplateId: state.TemplateId,
		FirstSendAt: projections.Timestamp(work.Ms(schedule.Rule(state).At(0))), IntervalMinutes: state.IntervalMinutes, Repeat: state.Repeat, TimeZone: state.TimeZone,
		Status: state.Status, StopReason: state.StopReason, RunCount: state.Posted, CreatedAt: projections.Timestamp(w.CreatedMs),
	}
	if state.Status == schedule.Active {
		shown.NextRunAt, shown.Upcoming = projections.Timestamp(state.NextMs), schedule.Upcoming(state)
	}
	if len(state.Runs) > 0 {
		shown.LastRun = state.Runs[len(state.Runs)-1]
	}
	return shown, err
}

// onSchedule gives a schedule after what act has done to it.
func (s *Service) onSchedule(ctx context.Context, by Member, id string, act func(heldSchedule) (heldSchedule, error)) (*holdfastv1.Schedule, error) {
	h, err := schedules.get(ctx, s, by, id)
	if err == nil && act != nil {
		h, err = act(h)
	}
	if err != nil {
		return nil, err
	}
	return s.showSchedule(ctx, h)
}

// GetSchedule describes one schedule.
func (s *Service) GetSchedule(ctx context.Context, by Member, r *holdfastv1.GetScheduleRequest) (*holdfastv1.GetScheduleResponse, error) {
	shown, err := s.onSchedule(ctx, by, r.ScheduleId, nil)
	return &holdfastv1.GetScheduleResponse{Schedule: shown}, err
}

// ListSchedules lists the schedules in the conversations that an Owner or Admin may read.
func (s *Service) ListSchedules(ctx context.Context, by Member, r *holdfastv1.ListSchedulesRequest) (*holdfastv1.ListSchedulesResponse, error) {
	if err := organization.MayManage(by.Organization, by.UserId); err != nil {
		return nil, err
	}
	p, err := pageOfWork(ctx, s, schedules, by, r, projections.WorkQuery{ConversationID: r.ConversationId}, s.showSchedule)
	return &holdfastv1.ListSchedulesResponse{Schedules: p.items, NextPageToken: p.next, Position: p.position, SchedulesMax: int32(s.config.SchedulesMax)}, err
}

// ListScheduleRuns gives a schedule's history, newest first.
func (s *Service) ListScheduleRuns(ctx context.Context, by Member, r *holdfastv1.ListScheduleRunsRequest) (*holdfastv1.ListScheduleRunsResponse, error) {
	h, err := schedules.get(ctx, s, by, r.ScheduleId)
	runs := slices.Clone(h.state.GetRuns())
	slices.Reverse(runs)
	return &holdfastv1.ListScheduleRunsResponse{Runs: runs}, err
}

// PauseSchedule stops a schedule for now.
func (s *Service) PauseSchedule(ctx context.Context, by Member, r *holdfastv1.PauseScheduleRequest) (*holdfastv1.PauseScheduleResponse, error) {
	shown, err := s.onSchedule(ctx, by, r.ScheduleId, func(h heldSchedule) (heldSchedule, error) { return h.tell(ctx, s, schedule.Pause{By: h.by}) })
	return &holdfastv1.PauseScheduleResponse{Schedule: shown}, err
}

// ResumeSchedule lets the caller's schedule go on from its next time.
func (s *Service) ResumeSchedule(ctx context.Context, by Member, r *holdfastv1.ResumeScheduleRequest) (*holdfastv1.ResumeScheduleResponse, error) {
	shown, err := s.resumeSchedule(ctx, by, r.ScheduleId, false)
	return &holdfastv1.ResumeScheduleResponse{Schedule: shown}, err
}

// TakeOverSchedule lets a schedule whose creator lost access go on in the caller's name.
func (s *Service) TakeOverSchedule(ctx context.Context, by Member, r *holdfastv1.TakeOverScheduleRequest) (*holdfastv1.TakeOverScheduleResponse, error) {
	shown, err := s.resumeSchedule(ctx, by, r.ScheduleId, true)
	return &holdfastv1.TakeOverScheduleResponse{Schedule: shown}, err
}

func (s *Service) resumeSchedule(ctx context.Context, by Member, id string, takeOver bool) (*holdfastv1.Schedule, error) {
	return s.onSchedule(ctx, by, id, func(h heldSchedule) (heldSchedule, error) {
		if err := s.model.Sync(ctx); err != nil {
			return h, err
		}
		return h.ask(ctx, s, schedulesTurn(by), func() (any, error) {
			room, err := s.scheduleRoom(by)
			return schedule.Resume{By: h.by, TakeOver: takeOver, Room: room}, err
		})
	})
}

// DeleteSchedule ends a schedule, and has its text erased.
func (s *Service) DeleteSchedule(ctx context.Context, by Member, r *holdfastv1.DeleteScheduleRequest) (*holdfastv1.DeleteScheduleResponse, error) {
	_, err := s.onSchedule(ctx, by, r.ScheduleId, func(h heldSchedule) (heldSchedule, error) { return h.tell(ctx, s, schedule.Delete{By: h.by}) })
	return &holdfastv1.DeleteScheduleResponse{}, err
}

func (s *Service) schedulePosting(state *journalv1.Schedule, scene work.Scene, _ *journalv1.Errand) posting {
	return posting{conversationID: state.Work.ConversationId, write: func(ctx context.Context, by Member) (string, string, error) {
		if !schedule.Entitled(scene, by.UserId) {
			return "", "", errLostAccess
		}
		wording, err := s.wording(ctx, state.Work)
		return wording.GetText(), "", err
	}}
}

// reviewSchedulesOf has a person's schedules follow a loss of access now, while an Admin can still take
// them over before a run is lost.
func (s *Service) reviewSchedulesOf(ctx context.Context, userID string) {
	s.reviewSchedules(ctx, func() ([]string, error) { return s.model.SchedulesBy(userID) })
}

// reviewSchedules gives schedules a tick. If that fails, each finds out at its next run.
func (s *Service) reviewSchedules(ctx context.Context, list func() ([]string, error)) {
	ctx = context.WithoutCancel(ctx) // The change that they follow is stored, whether or not its caller still waits.
	syncErr := s.model.Sync(ctx)
	addresses, listErr := list()
	var group errgroup.Group
	group.SetLimit(errandsAtOnce)
	for _, address := range addresses {
		group.Go(func() error {
			_, err := s.runtime.Ask(ctx, runtime.Request{To: address, AwaitHandoffs: true, Essential: true})
			return err
		})
	}
	if err := cmp.Or(syncErr, listErr, group.Wait()); err != nil {
		s.config.Log.Warn().Err(err).Msg("cannot review schedules")
	}
}
