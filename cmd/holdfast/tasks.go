package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/ids"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type tasksCommand struct {
	List    tasksListCommand    `cmd:"" default:"withargs" help:"List the open tasks that you see."`
	Create  tasksCreateCommand  `cmd:"" help:"Create a task for yourself, a colleague or an agent."`
	Show    tasksShowCommand    `cmd:"" help:"Print one task in full."`
	Edit    tasksEditCommand    `cmd:"" help:"Change what the flags give."`
	Done    tasksDoneCommand    `cmd:"" help:"Mark a task as done."`
	Comment tasksCommentCommand `cmd:"" help:"Reply in a task's thread."`
	Runs    tasksRunsCommand    `cmd:"" help:"List a task's scheduled runs."`
	Rerun   tasksRerunCommand   `cmd:"" help:"Start a fresh run of the newest missed one."`
	Delete  tasksDeleteCommand  `cmd:"" help:"Delete a task, and erase its title and notes."`
}

func (s *session) tasks(ctx context.Context, conversationID, assigneeID string, all bool) ([]*holdfastv1.Task, error) {
	return everyPage(ctx, s.Tasks.ListTasks, (*holdfastv1.ListTasksResponse).GetTasks, func(token string) *holdfastv1.ListTasksRequest {
		r := &holdfastv1.ListTasksRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token, ConversationId: conversationID, AssigneeId: assigneeID}
		if !all {
			r.Statuses = []holdfastv1.TaskStatus{holdfastv1.TaskStatus_TASK_STATUS_OPEN, holdfastv1.TaskStatus_TASK_STATUS_IN_PROGRESS}
		}
		return r
	})
}

type taskArgument struct {
	Task string `arg:"" help:"The task's id, or the title of an open one."`
}

func (a taskArgument) id(ctx context.Context, s *session) (string, error) {
	if id := strings.ToLower(strings.TrimSpace(a.Task)); ids.Valid(ids.Task, id) {
		return id, nil
	}
	open, listErr := s.tasks(ctx, "", "", false)
	chosen, err := choose("open task", a.Task, choicesOf(open, func(t *holdfastv1.Task) choice { return choice{id: t.GetId(), name: t.GetDetails().GetTitle()} }))
	return chosen.id, cmp.Or(listErr, err)
}

// taskFlags are those of a command that acts on one task.
type taskFlags struct {
	taskArgument
	sessionFlags
}

func (f taskFlags) on(ctx context.Context, do func(s *session, id string) error) error {
	return f.within(ctx, func(s *session) error {
		id, err := f.id(ctx, s)
		if err != nil {
			return err
		}
		return do(s, id)
	})
}

func taskStatus(t *holdfastv1.Task) string {
	return marks(mark{true, enumWords("TASK_STATUS_", t.GetDetails().GetStatus())}, mark{t.GetOverdue(), "overdue"},
		mark{t.GetDetails().GetPriority() == holdfastv1.TaskPriority_TASK_PRIORITY_HIGH, "high priority"}, mark{t.GetMayRerun(), "missed a run"})
}

type tasksListCommand struct {
	In  string `placeholder:"NAME" help:"Only those of this conversation."`
	For string `placeholder:"NAME" help:"Only those of this person or agent, or me."`
	All bool   `help:"Also those that are done or cancelled."`
	listFlags
}

func (c *tasksListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (found listing, err error) {
		var conversationID, assigneeID string
		if c.In != "" {
			conversationID, err = s.conversationID(ctx, c.In)
		}
		if err == nil && c.For != "" {
			assigneeID, err = s.assigneeID(ctx, c.For)
		}
		if err != nil {
			return found, err
		}
		tasks, err := s.tasks(ctx, conversationID, assigneeID, c.All)
		slices.SortStableFunc(tasks, func(a, b *holdfastv1.Task) int {
			return cmp.Or(byTime(a.GetDueAt(), b.GetDueAt()), byTime(a.GetCreatedAt(), b.GetCreatedAt()))
		})
		var assigneeIDs []string
		for _, t := range tasks {
			assigneeIDs = append(assigneeIDs, t.GetDetails().GetAssigneeId())
		}
		places, placesErr := s.placeNames(ctx)
		called, namesErr := s.names(ctx, assigneeIDs)
		found = listing{
			answer: &holdfastv1.ListTasksResponse{Tasks: tasks}, heading: []string{"TITLE", "FOR", "IN", "DUE", "STATUS", "ID"},
			ifEmpty: "No such tasks. Create one with `holdfast tasks create TITLE`.",
		}
		for _, t := range tasks {
			d := t.GetDetails()
			found.add(excerpt(d.GetTitle()), called.of(d.GetAssigneeId()), places.of(t.GetConversationId()), localTime(t.GetDueAt()), taskStatus(t), t.GetId())
		}
		return found, cmp.Or(err, placesErr, namesErr)
	})
}

type tasksShowCommand struct {
	JSON bool `help:"Print JSON."`
	taskFlags
}

func (c *tasksShowCommand) Run(ctx context.Context, console *console) error {
	return c.on(ctx, func(s *session, id string) error {
		got, err := persist(ctx, s.Tasks.GetTask, &holdfastv1.GetTaskRequest{OrganizationId: s.OrganizationID, TaskId: id})
		if err != nil {
			return err
		} else if c.JSON {
			return console.printJSON(got)
		}
		t, d := got.GetTask(), got.GetTask().GetDetails()
		called, err := s.names(ctx, []string{d.GetAssigneeId(), t.GetCreatorId()})
		var reminders []string
		for _, minutes := range d.GetReminderMinutes() {
			reminders = append(reminders, sayMinutes(minutes)+" before")
		}
		rows := slices.DeleteFunc([][]string{
			{"Title", d.GetTitle()}, {"For", called.of(d.GetAssigneeId())}, {"From", called.of(t.GetCreatorId())}, {"Status", taskStatus(t)},
			{"Due", localTime(t.GetDueAt())}, {"Runs", marks(mark{d.GetRunAtDue(), cmp.Or(t.GetRepeats(), "at the due time")})},
			{"Reminders", strings.Join(reminders, ", ")}, {"Category", d.GetCategory()}, {"Thread", t.GetThreadId()},
		}, func(row []string) bool { return row[1] == "" })
		if err := cmp.Or(err, console.printTable(rows)); err != nil || d.GetNotes() == "" {
			return err
		}
		return console.print("\n%s", d.GetNotes())
	})
}

type tasksCommentCommand struct {
	taskFlags
	Text []string `arg:"" optional:"" help:"The message. As -, or if left out, it is read from standard input."`
}

func (c *tasksCommentCommand) Run(ctx context.Context, console *console) error {
	return c.on(ctx, func(s *session, id string) error {
		text, err := console.messageText(ctx, c.Text, false)
		if err != nil {
			return err
		}
		sent, err := persist(ctx, s.Tasks.CommentOnTask, &holdfastv1.CommentOnTaskRequest{OrganizationId: s.OrganizationID, TaskId: id, Text: text, ClientMessageId: rand.Text()})
		if err != nil {
			return err
		}
		return console.print("%s", sent.GetMessage().GetId())
	})
}

type tasksRunsCommand struct {
	taskArgument
	listFlags
}

func (c *tasksRunsCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		id, err := c.id(ctx, s)
		if err != nil {
			return listing{}, err
		}
		history, err := persist(ctx, s.Tasks.ListTaskRuns, &holdfastv1.ListTaskRunsRequest{OrganizationId: s.OrganizationID, TaskId: id})
		found := listing{answer: history, heading: []string{"DUE", "RUNS", "STATE", "CONVERSATION"}, ifEmpty: "It has not run yet."}
		for _, run := range history.GetRuns() {
			found.add(localTime(run.GetDueAt()), strconv.Itoa(int(run.GetCount())), withReason(enumWord(run.GetState()), run.GetReason()), run.GetConversationId())
		}
		return found, err
	})
}

type (
	tasksRerunCommand  struct{ taskFlags }
	tasksDeleteCommand struct{ taskFlags }
)

func (c *tasksRerunCommand) Run(ctx context.Context) error {
	return c.on(ctx, func(s *session, id string) error {
		_, err := persist(ctx, s.Tasks.RerunTask, &holdfastv1.RerunTaskRequest{OrganizationId: s.OrganizationID, TaskId: id})
		return err
	})
}

func (c *tasksDeleteCommand) Run(ctx context.Context) error {
	return c.on(ctx, func(s *session, id string) error {
		_, err := s.Tasks.DeleteTask(ctx, &holdfastv1.DeleteTaskRequest{OrganizationId: s.OrganizationID, TaskId: id})
		return err
	})
}
