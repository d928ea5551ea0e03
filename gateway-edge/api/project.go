package api

import (
	"context"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (h handlers) CreateProject(ctx context.Context, r *v1.CreateProjectRequest) (*v1.CreateProjectResponse, error) {
	return h.s.CreateProject(ctx, callerOf(ctx).member, r)
}

func (h handlers) ListProjects(ctx context.Context, r *v1.ListProjectsRequest) (*v1.ListProjectsResponse, error) {
	return h.s.ListProjects(ctx, callerOf(ctx).member, r)
}

func (h handlers) RenameProject(ctx context.Context, r *v1.RenameProjectRequest) (*v1.RenameProjectResponse, error) {
	return h.s.RenameProject(ctx, callerOf(ctx).member, r)
}

func (h handlers) AddProjectMember(ctx context.Context, r *v1.AddProjectMemberRequest) (*v1.AddProjectMemberResponse, error) {
	return h.s.AddProjectMember(ctx, callerOf(ctx).member, r)
}

func (h handlers) RemoveProjectMember(ctx context.Context, r *v1.RemoveProjectMemberRequest) (*v1.RemoveProjectMemberResponse, error) {
	return h.s.RemoveProjectMember(ctx, callerOf(ctx).member, r)
}
