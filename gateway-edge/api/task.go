package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) CreateTask(ctx context.Context, r *v1.CreateTaskRequest) (*v1.CreateTaskResponse, error) {
	return h.s.CreateTask(ctx, callerOf(ctx).member, r)
}

func (h handlers) GetTask(ctx context.Context, r *v1.GetTaskRequest) (*v1.GetTaskResponse, error) {
	return h.s.GetTask(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListTasks(ctx context.Context, r *v1.ListTasksRequest) (*v1.ListTasksResponse, error) {
	return h.s.ListTasks(ctx, callerOf(ctx).member, r)
}

func (h handlers) UpdateTask(ctx context.Context, r *v1.UpdateTaskRequest) (*v1.UpdateTaskResponse, error) {
	return h.s.UpdateTask(ctx, callerOf(ctx).member, r)
}

func (h handlers) DeleteTask(ctx context.Context, r *v1.DeleteTaskRequest) (*v1.DeleteTaskResponse, error) {
	return h.s.DeleteTask(ctx, callerOf(ctx).member, r)
}

func (h handlers) CommentOnTask(ctx context.Context, r *v1.CommentOnTaskRequest) (*v1.CommentOnTaskResponse, error) {
	return h.s.CommentOnTask(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListTaskRuns(ctx context.Context, r *v1.ListTaskRunsRequest) (*v1.ListTaskRunsResponse, error) {
	return h.s.ListTaskRuns(ctx, callerOf(ctx).member, r)
}

func (h handlers) RerunTask(ctx context.Context, r *v1.RerunTaskRequest) (*v1.RerunTaskResponse, error) {
	return h.s.RerunTask(ctx, callerOf(ctx).member, r)
}
