package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type priorityWord holdfastv1.TaskPriority

func (p *priorityWord) UnmarshalText(text []byte) error {
	return parseWord((*holdfastv1.TaskPriority)(p), text, "low, normal or high", map[string]holdfastv1.TaskPriority{
		"low": holdfastv1.TaskPriority_TASK_PRIORITY_LOW, "normal": holdfastv1.TaskPriority_TASK_PRIORITY_NORMAL, "high": holdfastv1.TaskPriority_TASK_PRIORITY_HIGH,
	})
}

type taskStatusWord holdfastv1.TaskStatus

func (s *taskStatusWord) UnmarshalText(text []byte) error {
	text = []byte(strings.NewReplacer("-", " ", "_", " ").Replace(string(text)))
	return parseWord((*holdfastv1.TaskStatus)(s), text, "open, in-progress, done or cancelled", map[string]holdfastv1.TaskStatus{
		"open": holdfastv1.TaskStatus_TASK_STATUS_OPEN, "in progress": holdfastv1.TaskStatus_TASK_STATUS_IN_PROGRESS, "done": holdfastv1.TaskStatus_TASK_STATUS_DONE,
		"cancelled": holdfastv1.TaskStatus_TASK_STATUS_CANCELLED, "canceled": holdfastv1.TaskStatus_TASK_STATUS_CANCELLED,
	})
}

// detailFlags are what can be set about a task.
type detailFlags struct {
	For      string       `placeholder:"NAME" help:"The person or agent who has it, or me."`
	Notes    *string      `placeholder:"TEXT" help:"What there is to do. As -, it is read from standard input."`
	Due      string       `placeholder:"TIME" help:"Such as \"friday 17:00\", \"in 3 days\", a day for its end, or none."`
	Remind   []string     `placeholder:"LENGTH" help:"Remind this long before it is due, such as 1d,30min, or none."`
	RunAtDue *bool        `negatable:"" help:"Run the agent at the due time, in a fresh conversation. A repeat implies it."`
	Priority priorityWord `placeholder:"WORD" help:"low, normal or high."`
	Category *string      `placeholder:"LABEL" help:"Any label."`
	repeatFlags
	zoneFlag
}

func (s *session) assigneeID(ctx context.Context, typed string) (string, error) {
	if input.Fold(typed) == "me" {
		return s.self.GetUserId(), nil
	}
	known, listErr := s.correspondents(ctx)
	chosen, err := choose("agent or person", typed, known)
	return chosen.id, cmp.Or(listErr, err)
}

// taskChange is details, and which of their fields were given.
type taskChange struct {
	*holdfastv1.TaskDetails
	paths []string
}

func (c *taskChange) gives(given bool, paths ...string) bool {
	if given {
		c.paths = append(c.paths, paths...)
	}
	return given
}

func (f detailFlags) read(ctx context.Context, console *console, s *session) (*taskChange, error) {
	c := &taskChange{TaskDetails: &holdfastv1.TaskDetails{Priority: holdfastv1.TaskPriority(f.Priority)}}
	c.gives(f.Priority != 0, "priority")
	err := f.readTimes(c)
	if err == nil && c.gives(f.For != "", "assignee_id") {
		c.AssigneeId, err = s.assigneeID(ctx, f.For)
	}
	if c.gives(f.Category != nil, "category") {
		c.Category = *f.Category
	}
	if err == nil && c.gives(f.Notes != nil, "notes") {
		if c.Notes = *f.Notes; c.Notes == "-" {
			c.Notes, err = console.readAll(ctx)
		}
	}
	return c, err
}

func (f detailFlags) readTimes(c *taskChange) error {
	zone, zoneName, err := f.zone()
	if err != nil {
		return err
	}
	now := time.Now().In(zone)
	if c.Repeat, err = f.repeat(now, zoneName); err != nil {
		return err
	}
	c.gives(f.Repeat != "", "repeat")
	if c.RunAtDue = c.Repeat != nil; c.gives(c.RunAtDue || f.RunAtDue != nil, "run_at_due") && f.RunAtDue != nil {
		c.RunAtDue = *f.RunAtDue
	}
	c.gives(len(f.Remind) > 0 || c.RunAtDue, "reminder_minutes")
	for _, typed := range f.Remind {
		if input.Fold(typed) == "none" {
			continue
		}
		minutes, err := parseMinutes(typed)
		if c.ReminderMinutes = append(c.ReminderMinutes, minutes); err != nil {
			return err
		}
	}
	c.TimeZone = zoneName
	c.gives(f.TimeZone != "", "time_zone")
	if c.gives(input.Fold(f.Due) == "none", "due", "repeat", "run_at_due", "reminder_minutes") || !c.gives(f.Due != "", "due", "time_zone") {
		return nil
	}
	due, err := parseFuture(f.Due, now)
	switch c.Due = due.at.Format(time.RFC3339); {
	case due.day && zoneName != "":
		c.Due = due.at.In(zone).Format(time.DateOnly)
	case due.day:
		c.Due = due.at.AddDate(0, 0, 1).Add(-time.Minute).Format(time.RFC3339)
	}
	return err
}

type tasksCreateCommand struct {
	Title []string `arg:"" help:"What is to be done."`
	In    string   `placeholder:"NAME" help:"The conversation that it belongs to (default: yours with whoever has it)."`
	detailFlags
	ClientTaskID string `placeholder:"ID" help:"Creating again with the same id gives the first task instead of a second."`
	sessionFlags
}

func (c *tasksCreateCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		change, err := c.read(ctx, console, s)
		var in addressee
		if err == nil && c.In != "" {
			in, err = s.address(ctx, c.In)
		}
		if err != nil {
			return err
		}
		change.Title = strings.Join(c.Title, " ")
		created, err := persist(ctx, s.Tasks.CreateTask, &holdfastv1.CreateTaskRequest{
			OrganizationId: s.OrganizationID, Details: change.TaskDetails, ConversationId: in.conversationID, ClientTaskId: cmp.Or(c.ClientTaskID, rand.Text()),
		})
		if err != nil {
			return err
		}
		if due := created.GetTask().GetDueAt(); due != nil {
			console.note("Due: %s", localTime(due))
		}
		return console.print("%s", created.GetTask().GetId())
	})
}

func (s *session) updateTask(ctx context.Context, id string, change *taskChange) error {
	_, err := persist(ctx, s.Tasks.UpdateTask, &holdfastv1.UpdateTaskRequest{
		OrganizationId: s.OrganizationID, TaskId: id, Details: change.TaskDetails, UpdateMask: &fieldmaskpb.FieldMask{Paths: change.paths},
	})
	return err
}

type tasksEditCommand struct {
	Title  string         `placeholder:"TEXT" help:"Its new title."`
	Status taskStatusWord `placeholder:"WORD" help:"open, in-progress, done or cancelled."`
	detailFlags
	taskFlags
}

func (c *tasksEditCommand) Run(ctx context.Context, console *console) error {
	return c.on(ctx, func(s *session, id string) error {
		change, err := c.read(ctx, console, s)
		if err != nil {
			return err
		}
		change.Title, change.Status = c.Title, holdfastv1.TaskStatus(c.Status)
		change.gives(c.Title != "", "title")
		if change.gives(c.Status != 0, "status"); len(change.paths) == 0 {
			return errors.New("say what to change, such as --due or --for")
		}
		return s.updateTask(ctx, id, change)
	})
}

type tasksDoneCommand struct{ taskFlags }

func (c *tasksDoneCommand) Run(ctx context.Context) error {
	return c.on(ctx, func(s *session, id string) error {
		return s.updateTask(ctx, id, &taskChange{&holdfastv1.TaskDetails{Status: holdfastv1.TaskStatus_TASK_STATUS_DONE}, []string{"status"}})
	})
}
