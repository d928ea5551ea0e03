package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) CreateSchedule(ctx context.Context, r *v1.CreateScheduleRequest) (*v1.CreateScheduleResponse, error) {
	return h.s.CreateSchedule(ctx, callerOf(ctx).member, r)
}

func (h handlers) PreviewSchedule(ctx context.Context, r *v1.PreviewScheduleRequest) (*v1.PreviewScheduleResponse, error) {
	return h.s.PreviewSchedule(ctx, callerOf(ctx).member, r)
}

func (h handlers) GetSchedule(ctx context.Context, r *v1.GetScheduleRequest) (*v1.GetScheduleResponse, error) {
	return h.s.GetSchedule(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListSchedules(ctx context.Context, r *v1.ListSchedulesRequest) (*v1.ListSchedulesResponse, error) {
	return h.s.ListSchedules(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListScheduleRuns(ctx context.Context, r *v1.ListScheduleRunsRequest) (*v1.ListScheduleRunsResponse, error) {
	return h.s.ListScheduleRuns(ctx, callerOf(ctx).member, r)
}

func (h handlers) PauseSchedule(ctx context.Context, r *v1.PauseScheduleRequest) (*v1.PauseScheduleResponse, error) {
	return h.s.PauseSchedule(ctx, callerOf(ctx).member, r)
}

func (h handlers) ResumeSchedule(ctx context.Context, r *v1.ResumeScheduleRequest) (*v1.ResumeScheduleResponse, error) {
	return h.s.ResumeSchedule(ctx, callerOf(ctx).member, r)
}

func (h handlers) TakeOverSchedule(ctx context.Context, r *v1.TakeOverScheduleRequest) (*v1.TakeOverScheduleResponse, error) {
	return h.s.TakeOverSchedule(ctx, callerOf(ctx).member, r)
}

func (h handlers) DeleteSchedule(ctx context.Context, r *v1.DeleteScheduleRequest) (*v1.DeleteScheduleResponse, error) {
	return h.s.DeleteSchedule(ctx, callerOf(ctx).member, r)
}

func (h handlers) CreateTemplate(ctx context.Context, r *v1.CreateTemplateRequest) (*v1.CreateTemplateResponse, error) {
	return h.s.CreateTemplate(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListTemplates(ctx context.Context, r *v1.ListTemplatesRequest) (*v1.ListTemplatesResponse, error) {
	return h.s.ListTemplates(ctx, callerOf(ctx).member, r)
}

func (h handlers) UpdateTemplate(ctx context.Context, r *v1.UpdateTemplateRequest) (*v1.UpdateTemplateResponse, error) {
	return h.s.UpdateTemplate(ctx, callerOf(ctx).member, r)
}

func (h handlers) DeleteTemplate(ctx context.Context, r *v1.DeleteTemplateRequest) (*v1.DeleteTemplateResponse, error) {
	return h.s.DeleteTemplate(ctx, callerOf(ctx).member, r)
}
