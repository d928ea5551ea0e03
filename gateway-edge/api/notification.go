package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) ListNotifications(ctx context.Context, r *v1.ListNotificationsRequest) (*v1.ListNotificationsResponse, error) {
	return h.s.ListNotifications(ctx, callerOf(ctx).member, r)
}

func (h handlers) MarkNotificationsRead(ctx context.Context, r *v1.MarkNotificationsReadRequest) (*v1.MarkNotificationsReadResponse, error) {
	return h.s.MarkNotificationsRead(ctx, callerOf(ctx).member, r)
}
