package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/task"
	"github.com/holdfast-chat/holdfast/actors/work"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type heldTask = held[*journalv1.Task]

// CreateTask creates a task in a conversation.
func (s *Service) CreateTask(ctx context.Context, by Member, r *holdfastv1.CreateTaskRequest) (*holdfastv1.CreateTaskResponse, error) {
	h, exists, err := tasks.begin(ctx, s, by, "", r.ClientTaskId)
	if err == nil && !exists {
		h, err = s.createTask(ctx, by, h, r)
	}
	if err != nil {
		return nil, err
	}
	shown, err := s.showTask(ctx, h)
	return &holdfastv1.CreateTaskResponse{Task: shown}, err
}

func (s *Service) createTask(ctx context.Context, by Member, h heldTask, r *holdfastv1.CreateTaskRequest) (heldTask, error) {
	assignment, wording, err := s.assignment(ctx, by, r.Details)
	switch {
	case err != nil:
	case r.ConversationId != "" && r.ProjectId != "":
		err = errTwoPlaces
	case r.ConversationId != "":
		h.by.Conversation, err = s.readable(ctx, by, r.ConversationId)
	case r.ProjectId == "":
		h.by.Conversation, err = s.openWith(ctx, by, assignment.Details.AssigneeId)
	default:
		if err = conversation.CheckProject(r.ProjectId, by.Member); err == nil {
			h.by.Conversation, err = s.readable(ctx, by, ids.BuiltInChannel(r.ProjectId, conversation.General))
		}
	}
	if err != nil {
		return h, err
	}
	return tasks.write(ctx, s, h, wording, "", func(wording uint64) (any, error) {
		return task.Create{By: h.by, Work: h.newWork("", wording), Assignment: assignment}, nil
	})
}

func (s *Service) assignment(ctx context.Context, by Member, typed *holdfastv1.TaskDetails) (a task.Assignment, wording *journalv1.Wording, err error) {
	if a.Details, wording, err = task.Split(typed, by.UserId); err != nil || !ids.IsAgent(a.Details.AssigneeId) {
		return a, wording, err
	}
	direct, err := s.withAgent(ctx, by, a.Details.AssigneeId, "")
	if a.ConnectorID = direct.GetConnectorId(); errors.Is(err, refusal.ErrNotFound) {
		a.Unreachable, err = err, nil
	}
	return a, wording, err
}

func (s *Service) showTask(ctx context.Context, h heldTask) (*holdfastv1.Task, error) {
	t, w, member := h.state, h.state.Work, h.by.Member(h.by.UserID)
	wording, err := s.shownWording(ctx, w)
	shown := &holdfastv1.Task{
		Id: w.Id, Details: task.Join(t, wording), CreatorId: w.CreatorId, AssignerId: t.Plan.AssignerId, ConversationId: h.ifReadable(),
		DueAt: projections.Timestamp(work.Ms(task.Due(t))), Overdue: task.Overdue(t, time.Now()), Repeats: recurrence.Describe(t.Plan.Details.Repeat),
		CreatedByAgentId: w.ByAgentId, CreatedAt: projections.Timestamp(w.CreatedMs),
		MayChange: task.MayChange(t, h.by) == nil, MayRerun: task.MayRerun(t, h.by) == nil && task.NewestMissed(t).RerunId == "",
	}
	if conversation.CheckProject(w.ProjectId, member) == nil {
		shown.ProjectId = w.ProjectId
	}
	if len(t.Runs) > 0 {
		shown.LastRun = showRun(t.Runs[len(t.Runs)-1], h.by.UserID)
	}
	if t.Thread == nil || err != nil {
		return shown, err
	}
	c, err := s.conversation(ctx, w.OrganizationId, t.Thread.ConversationId)
	if err == nil && conversation.MayRead(c, member) {
		shown.ThreadConversationId, shown.ThreadId = c.Id, t.Thread.MessageId
	}
	return shown, err
}

func showRun(r *journalv1.TaskRun, userID string) *holdfastv1.TaskRun {
	shown := &holdfastv1.TaskRun{Id: r.Id, DueAt: projections.Timestamp(r.DueMs), State: r.State, Reason: r.Reason, Count: r.Count, RerunId: r.RerunId}
	if task.Started(r) && r.SenderId == userID {
		shown.ConversationId = ids.RunConversation(r.Id)
	}
	return shown
}

// GetTask describes one task.
func (s *Service) GetTask(ctx context.Context, by Member, r *holdfastv1.GetTaskRequest) (*holdfastv1.GetTaskResponse, error) {
	h, err := tasks.get(ctx, s, by, r.TaskId)
	if err != nil {
		return nil, err
	}
	shown, err := s.showTask(ctx, h)
	return &holdfastv1.GetTaskResponse{Task: shown}, err
}

// ListTasks lists the tasks that a member sees.
func (s *Service) ListTasks(ctx context.Context, by Member, r *holdfastv1.ListTasksRequest) (*holdfastv1.ListTasksResponse, error) {
	query := projections.WorkQuery{ConversationID: r.ConversationId, ProjectID: r.ProjectId, AssigneeID: r.AssigneeId}
	for _, status := range r.Statuses {
		query.Statuses = append(query.Statuses, int64(status))
	}
	p, err := pageOfWork(ctx, s, tasks, by, r, query, s.showTask)
	return &holdfastv1.ListTasksResponse{Tasks: p.items, NextPageToken: p.next, Position: p.position}, err
}

// UpdateTask changes a task's details.
func (s *Service) UpdateTask(ctx context.Context, by Member, r *holdfastv1.UpdateTaskRequest) (*holdfastv1.UpdateTaskResponse, error) {
	shown, err := s.updateTask(ctx, by, r.TaskId, func(details *holdfastv1.TaskDetails) (*holdfastv1.TaskDetails, error) {
		return patched(details, r.Details, r.UpdateMask)
	})
	return &holdfastv1.UpdateTaskResponse{Task: shown}, err
}

func (s *Service) updateTask(ctx context.Context, by Member, id string, change func(*holdfastv1.TaskDetails) (*holdfastv1.TaskDetails, error)) (*holdfastv1.Task, error) {
	h, err := tasks.revise(ctx, s, by, id, func(h heldTask, old *journalv1.Wording) (heldTask, error) {
		typed, changeErr := change(task.Join(h.state, old))
		assignment, wording, err := s.assignment(ctx, by, typed)
		if err := cmp.Or(task.MayChange(h.state, h.by), changeErr, err); err != nil {
			return h, err
		}
		return tasks.write(ctx, s, h, wording, "", func(wording uint64) (any, error) {
			return task.Change{By: h.by, Revision: h.revision(wording), Assignment: assignment}, nil
		})
	})
	if err != nil {
		return nil, err
	}
	return s.showTask(ctx, h)
}

// DeleteTask ends a task, and has its words erased.
func (s *Service) DeleteTask(ctx context.Context, by Member, r *holdfastv1.DeleteTaskRequest) (*holdfastv1.DeleteTaskResponse, error) {
	h, err := tasks.get(ctx, s, by, r.TaskId)
	if err == nil {
		_, err = h.tell(ctx, s, task.Delete{By: h.by})
	}
	return &holdfastv1.DeleteTaskResponse{}, err
}

// ListTaskRuns gives a task's runs, newest first.
func (s *Service) ListTaskRuns(ctx context.Context, by Member, r *holdfastv1.ListTaskRunsRequest) (*holdfastv1.ListTaskRunsResponse, error) {
	h, err := tasks.get(ctx, s, by, r.TaskId)
	response := &holdfastv1.ListTaskRunsResponse{}
	for _, run := range slices.Backward(h.state.GetRuns()) {
		response.Runs = append(response.Runs, showRun(run, by.UserId))
	}
	return response, err
}

// RerunTask starts a fresh run of a task's newest missed one.
func (s *Service) RerunTask(ctx context.Context, by Member, r *holdfastv1.RerunTaskRequest) (*holdfastv1.RerunTaskResponse, error) {
	h, err := tasks.get(ctx, s, by, r.TaskId)
	if err == nil {
		h, err = h.tell(ctx, s, task.Rerun{By: h.by})
	}
	if err != nil {
		return nil, err
	}
	response := &holdfastv1.RerunTaskResponse{}
	if run := task.Run(h.state, task.NewestMissed(h.state).GetRerunId()); run != nil {
		response.Run = showRun(run, by.UserId)
	}
	return response, nil
}

// finishedBy gives what a message owes to the tasks that it says are done, if its author may say so.
func (s *Service) finishedBy(ctx context.Context, organizationID, authorID, text string) (owed []*journalv1.Handoff, _ error) {
	for _, id := range task.Finished(text) {
		address := ids.WorkAddress(organizationID, id)
		t, err := runtime.View[*journalv1.Task](ctx, s.runtime, address)
		if err != nil {
			return nil, err
		} else if !work.Exists(t.Work) {
			continue
		}
		scene, err := s.scene(ctx, t.Work)
		if err != nil {
			return nil, err
		} else if task.MayFinish(t, scene, authorID) {
			finished := &journalv1.AutomationHandoff_FinishTask{FinishTask: &journalv1.TaskFinished{ById: authorID}}
			owed = append(owed, work.Handoff(address, &journalv1.AutomationHandoff{Body: finished}))
		}
	}
	return owed, nil
}
