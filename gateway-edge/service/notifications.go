package service

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/notifications"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/work"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// excerptMax is how much of a schedule's text stands for it.
const excerptMax = 80

// ListNotifications lists what a member has been told about things that they still see.
func (s *Service) ListNotifications(ctx context.Context, by Member, _ *holdfastv1.ListNotificationsRequest) (*holdfastv1.ListNotificationsResponse, error) {
	response := &holdfastv1.ListNotificationsResponse{Position: s.position(s.model.Head())}
	state, err := runtime.View[*journalv1.Notifications](ctx, s.runtime, ids.NotificationsAddress(by.OrganizationID, by.UserId))
	if err == nil {
		err = s.model.Sync(ctx)
	}
	if err != nil {
		return nil, err
	}
	titleOf := map[string]func(context.Context, *Service, Member, string) (string, error){
		ids.KindSchedule: schedules.title, ids.KindEvent: events.title, ids.KindTask: tasks.title,
	}
	for _, n := range slices.Backward(state.Latest) {
		n = proto.CloneOf(n)
		if n.Title, err = titleOf[ids.WorkKind(n.SubjectId)](ctx, s, by, n.SubjectId); errors.Is(err, refusal.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if response.Notifications = append(response.Notifications, n); !n.Read {
			response.UnreadCount++
		}
	}
	return response, nil
}

// title reads the read model, so that a list wakes no actor.
func (k workKind[S]) title(ctx context.Context, s *Service, by Member, id string) (string, error) {
	state, err := projections.FindWork[S](s.model, by.OrganizationID, id)
	if err == nil {
		_, err = k.hold(ctx, s, by, state)
	}
	if err != nil {
		return "", err
	}
	wording, err := s.shownWording(ctx, state.GetWork())
	if wording.GetTitle() != "" {
		return wording.Title, err
	}
	excerpt, _ := work.Line("", input.Cut(wording.GetText(), excerptMax), excerptMax) // It is within the limit.
	return excerpt, err
}

// MarkNotificationsRead marks some of a member's notifications.
func (s *Service) MarkNotificationsRead(ctx context.Context, by Member, r *holdfastv1.MarkNotificationsReadRequest) (*holdfastv1.MarkNotificationsReadResponse, error) {
	if len(r.Numbers) > pageSizeMax {
		return nil, refusal.New(refusal.ErrInvalid, "numbers has %d entries; the most is %d", len(r.Numbers), pageSizeMax)
	}
	_, err := s.runtime.Ask(ctx, runtime.Request{
		To: ids.NotificationsAddress(by.OrganizationID, by.UserId), Command: notifications.MarkRead{Numbers: r.Numbers, Through: r.ThroughNumber},
	})
	return &holdfastv1.MarkNotificationsReadResponse{}, err
}
