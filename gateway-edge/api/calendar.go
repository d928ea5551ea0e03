package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) CreateEvent(ctx context.Context, r *v1.CreateEventRequest) (*v1.CreateEventResponse, error) {
	return h.s.CreateEvent(ctx, callerOf(ctx).member, r)
}

func (h handlers) GetEvent(ctx context.Context, r *v1.GetEventRequest) (*v1.GetEventResponse, error) {
	return h.s.GetEvent(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListOccurrences(ctx context.Context, r *v1.ListOccurrencesRequest) (*v1.ListOccurrencesResponse, error) {
	return h.s.ListOccurrences(ctx, callerOf(ctx).member, r)
}

func (h handlers) UpdateEvent(ctx context.Context, r *v1.UpdateEventRequest) (*v1.UpdateEventResponse, error) {
	return h.s.UpdateEvent(ctx, callerOf(ctx).member, r)
}

func (h handlers) CancelEvent(ctx context.Context, r *v1.CancelEventRequest) (*v1.CancelEventResponse, error) {
	return h.s.CancelEvent(ctx, callerOf(ctx).member, r)
}

func (h handlers) DeleteEvent(ctx context.Context, r *v1.DeleteEventRequest) (*v1.DeleteEventResponse, error) {
	return h.s.DeleteEvent(ctx, callerOf(ctx).member, r)
}

func (h handlers) RespondToEvent(ctx context.Context, r *v1.RespondToEventRequest) (*v1.RespondToEventResponse, error) {
	return h.s.RespondToEvent(ctx, callerOf(ctx).member, r)
}

func (h handlers) ExportCalendar(ctx context.Context, r *v1.ExportCalendarRequest) (*v1.ExportCalendarResponse, error) {
	return h.s.ExportCalendar(ctx, callerOf(ctx).member, r)
}
