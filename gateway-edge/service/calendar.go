package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/calendar"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type heldEvent = held[*journalv1.CalendarEvent]

// CreateEvent creates an event that the caller organizes.
func (s *Service) CreateEvent(ctx context.Context, by Member, r *holdfastv1.CreateEventRequest) (*holdfastv1.CreateEventResponse, error) {
	h, exists, err := events.begin(ctx, s, by, "", r.ClientEventId)
	if err == nil && !exists {
		h, err = s.createEvent(ctx, by, h, r)
	}
	if err != nil {
		return nil, err
	}
	shown, err := s.showEvent(ctx, h)
	return &holdfastv1.CreateEventResponse{Event: shown}, err
}

func (s *Service) createEvent(ctx context.Context, by Member, h heldEvent, r *holdfastv1.CreateEventRequest) (_ heldEvent, err error) {
	switch {
	case r.ConversationId == "":
		err = conversation.CheckProject(r.ProjectId, by.Member)
	case r.ProjectId != "":
		err = errTwoPlaces
	default:
		if h.by.Conversation, err = s.readable(ctx, by, r.ConversationId); err == nil {
			err = conversation.MayPost(h.by.Conversation, by.Member)
		}
	}
	details, wording, detailsErr := calendar.Split(r.Details, by.UserId)
	if err := cmp.Or(err, detailsErr, s.mayInvite(ctx, by, details, nil)); err != nil {
		return h, err
	}
	return events.write(ctx, s, h, wording, "", func(wording uint64) (any, error) {
		return calendar.Create{By: h.by, Work: h.newWork(r.ProjectId, wording), Details: details}, nil
	})
}

// mayInvite checks that a member may talk to each agent that is not invited yet.
func (s *Service) mayInvite(ctx context.Context, by Member, details *holdfastv1.EventDetails, invited []string) error {
	for _, id := range details.GetAgentIds() {
		if slices.Contains(invited, id) {
			continue
		}
		if _, err := s.withAgent(ctx, by, id, ""); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) showEvent(ctx context.Context, h heldEvent) (*holdfastv1.CalendarEvent, error) {
	e, w := h.state, h.state.Work
	wording, err := s.shownWording(ctx, w)
	first := calendar.TimesOf(e.Plan.Details).Occurrence(0)
	shown := &holdfastv1.CalendarEvent{
		Id: w.Id, Details: calendar.Join(e, wording), OrganizerId: w.CreatorId, ConversationId: h.ifReadable(),
		StartAt: timestamppb.New(first.Start), EndAt: timestamppb.New(first.End), Responses: e.Responses, Cancelled: e.Cancelled,
		CreatedByAgentId: w.ByAgentId, MayChange: calendar.MayChange(e, h.by) == nil, Repeats: recurrence.Describe(e.Plan.Details.Repeat),
	}
	if conversation.CheckProject(w.ProjectId, h.by.Member(h.by.UserID)) == nil {
		shown.ProjectId = w.ProjectId
	}
	return shown, err
}

// onEvent gives an event after the command, if there is one.
func (s *Service) onEvent(ctx context.Context, by Member, id string, command func(work.Caller) any) (*holdfastv1.CalendarEvent, error) {
	h, err := events.get(ctx, s, by, id)
	if err == nil && command != nil {
		h, err = h.tell(ctx, s, command(h.by))
	}
	if err != nil {
		return nil, err
	}
	return s.showEvent(ctx, h)
}

// GetEvent describes one event.
func (s *Service) GetEvent(ctx context.Context, by Member, r *holdfastv1.GetEventRequest) (*holdfastv1.GetEventResponse, error) {
	shown, err := s.onEvent(ctx, by, r.EventId, nil)
	return &holdfastv1.GetEventResponse{Event: shown}, err
}

// UpdateEvent changes all occurrences of an event.
func (s *Service) UpdateEvent(ctx context.Context, by Member, r *holdfastv1.UpdateEventRequest) (*holdfastv1.UpdateEventResponse, error) {
	shown, err := s.updateEvent(ctx, by, r.EventId, func(details *holdfastv1.EventDetails) (*holdfastv1.EventDetails, error) {
		if paths := r.UpdateMask.GetPaths(); slices.Contains(paths, "start") && !slices.Contains(paths, "end") {
			details.End = calendar.EndFor(details, r.Details.GetStart())
		}
		return patched(details, r.Details, r.UpdateMask)
	})
	return &holdfastv1.UpdateEventResponse{Event: shown}, err
}

func (s *Service) updateEvent(ctx context.Context, by Member, id string,
	change func(*holdfastv1.EventDetails) (*holdfastv1.EventDetails, error),
) (*holdfastv1.CalendarEvent, error) {
	h, err := events.revise(ctx, s, by, id, func(h heldEvent, old *journalv1.Wording) (heldEvent, error) {
		typed, changeErr := change(calendar.Join(h.state, old))
		details, wording, err := calendar.Split(typed, h.state.Work.CreatorId)
		if err := cmp.Or(calendar.MayChange(h.state, h.by), changeErr, err, s.mayInvite(ctx, by, details, h.state.Plan.Details.AgentIds)); err != nil {
			return h, err
		}
		return events.write(ctx, s, h, wording, "", func(wording uint64) (any, error) {
			return calendar.Change{By: h.by, Revision: h.revision(wording), Details: details}, nil
		})
	})
	if err != nil {
		return nil, err
	}
	return s.showEvent(ctx, h)
}

// CancelEvent calls off an event, or one occurrence.
func (s *Service) CancelEvent(ctx context.Context, by Member, r *holdfastv1.CancelEventRequest) (*holdfastv1.CancelEventResponse, error) {
	var start time.Time
	if r.OccurrenceStartAt != nil {
		start = r.OccurrenceStartAt.AsTime()
	}
	shown, err := s.onEvent(ctx, by, r.EventId, func(by work.Caller) any { return calendar.Cancel{By: by, Start: start} })
	return &holdfastv1.CancelEventResponse{Event: shown}, err
}

// DeleteEvent ends an event, and has its words erased.
func (s *Service) DeleteEvent(ctx context.Context, by Member, r *holdfastv1.DeleteEventRequest) (*holdfastv1.DeleteEventResponse, error) {
	_, err := s.onEvent(ctx, by, r.EventId, func(by work.Caller) any { return calendar.Delete{By: by} })
	return &holdfastv1.DeleteEventResponse{}, err
}

// RespondToEvent gives the caller's answer.
func (s *Service) RespondToEvent(ctx context.Context, by Member, r *holdfastv1.RespondToEventRequest) (*holdfastv1.RespondToEventResponse, error) {
	shown, err := s.onEvent(ctx, by, r.EventId, func(by work.Caller) any { return calendar.Respond{By: by, Response: r.Response} })
	return &holdfastv1.RespondToEventResponse{Event: shown}, err
}

func (s *Service) eventPosting(e *journalv1.CalendarEvent, scene work.Scene, errand *journalv1.Errand) posting {
	write := func(ctx context.Context, by Member) (string, string, error) {
		if !calendar.Sees(e, scene, by.UserId) {
			return "", "", errLostAccess
		}
		if _, err := s.openWith(ctx, by, errand.RecipientId); err != nil {
			return "", "", err
		}
		if errand.Kind == journalv1.ErrandKind_ERRAND_KIND_EVENT_REMINDER {
			return calendar.Reminder(e, work.Time(errand.AboutMs), time.Now()), "", nil
		}
		wording, err := s.wording(ctx, e.Work)
		if err != nil {
			return "", "", err
		}
		return calendar.Invitation(e, wording), "", nil
	}
	return posting{conversationID: ids.DirectOf(errand.SenderId, errand.RecipientId), outdated: !calendar.Wanted(e, errand), write: write}
}
