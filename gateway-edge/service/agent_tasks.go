package service

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/task"
	"github.com/holdfast-chat/holdfast/actors/work"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	tasksListedDefault = 20
	tasksListedMax     = 50
)

// readTask changes the details that the arguments give.
func (r *agentRequest) readTask(ctx context.Context, d *holdfastv1.TaskDetails) (*holdfastv1.TaskDetails, error) {
	a := r.args
	a.read("title", &d.Title)
	a.read("notes", &d.Notes)
	a.read("category", &d.Category)
	a.read("timezone", &d.TimeZone)
	if a.read("due", &d.Due) && d.Due == "" {
		d.ReminderMinutes, d.Repeat, d.RunAtDue = nil, nil, false
	}
	remindersGiven := a.read("reminders", &d.ReminderMinutes)
	readEnum(a, "status", statusWords, &d.Status)
	readEnum(a, "priority", priorityWords, &d.Priority)
	if assignee := a.text("assignee"); assignee != "" {
		d.AssigneeId = r.someone(ctx, assignee)
	}
	// The protocol has no word for a run: a task that repeats has runs.
	if a.repeat(&d.Repeat); d.Repeat != nil && !remindersGiven {
		d.ReminderMinutes = nil
	}
	d.RunAtDue = d.Repeat != nil || d.RunAtDue && ids.IsAgent(d.AssigneeId)
	return d, a.err
}

func (r *agentRequest) createTask(ctx context.Context) error {
	request := &holdfastv1.CreateTaskRequest{ClientTaskId: r.clientID()}
	request.ConversationId, request.ProjectId = r.place()
	h, exists, err := tasks.begin(ctx, r.s, r.by, "", request.ClientTaskId)
	if err == nil && !exists {
		if request.Details, err = r.readTask(ctx, &holdfastv1.TaskDetails{}); err == nil {
			err = r.mayCreate()
		}
		if err == nil {
			h, err = r.s.createTask(ctx, r.by, h, request)
		}
	}
	if err != nil {
		return err
	}
	shown, err := r.s.showTask(ctx, h)
	r.result.Task = r.wireTask(ctx, shown)
	return cmp.Or(err, r.args.err)
}

func (r *agentRequest) reachesTask(h heldTask) bool {
	return r.reaches(h.state.Work, h.by.Scene, slices.Contains(task.Participants(h.state), r.by.UserId))
}

func (r *agentRequest) task(ctx context.Context) (heldTask, error) {
	h, err := tasks.get(ctx, r.s, r.by, r.args.text("task_id"))
	if err == nil && !r.reachesTask(h) {
		err = task.ErrNotFound
	}
	return h, cmp.Or(r.args.err, err)
}

func (r *agentRequest) updateTask(ctx context.Context) error {
	h, err := r.task(ctx)
	if err != nil {
		return err
	}
	shown, err := r.s.updateTask(ctx, r.by, h.id, func(d *holdfastv1.TaskDetails) (*holdfastv1.TaskDetails, error) {
		if _, err := r.readTask(ctx, d); err != nil {
			return d, err
		}
		return d, r.mayRearrange(ids.IsAgent(d.AssigneeId), "assignee", "due", "timezone", "reminders", "repeat")
	})
	if err != nil {
		return err
	}
	r.result.Task = r.wireTask(ctx, shown)
	return r.args.err
}

func (r *agentRequest) listTasks(ctx context.Context) error {
	scope, query := r.scope("agent")
	query.AssigneeID = map[string]string{"person": r.by.UserId, "agent": r.by.agentID}[scope]
	switch status := r.args.word("status", append([]string{"active", "any"}, statusWords...)...); status {
	case "any":
	case "", "active":
		query.Statuses = []int64{int64(task.Open), int64(task.InProgress)}
	default:
		query.Statuses = []int64{int64(slices.Index(statusWords, status) + 1)}
	}
	limit := tasksListedDefault
	if r.args.read("limit", &limit); limit < 1 || limit > tasksListedMax {
		r.args.invalid("limit must be from 1 to %d", tasksListedMax)
	}
	list, err := tasks.list(ctx, r.s, r.by, query)
	if err := cmp.Or(r.args.err, err); err != nil {
		return err
	}
	list = slices.DeleteFunc(list, func(h heldTask) bool { return !r.reachesTask(h) })
	due := make(map[string]int64, len(list))
	for _, h := range list {
		due[h.id] = cmp.Or(work.Ms(task.Due(h.state)), math.MaxInt64)
	}
	slices.SortFunc(list, func(a, b heldTask) int {
		return cmp.Or(cmp.Compare(due[a.id], due[b.id]), cmp.Compare(b.state.Work.CreatedMs, a.state.Work.CreatedMs))
	})
	r.result.Tasks, r.result.Truncated = []wire.Task{}, len(list) > limit
	for _, h := range list[:min(limit, len(list))] {
		shown, err := r.s.showTask(ctx, h)
		r.args.fail(err)
		r.result.Tasks = append(r.result.Tasks, *r.wireTask(ctx, shown))
	}
	return r.args.err
}

// comment stores the agent's own message in the task's thread.
func (r *agentRequest) comment(ctx context.Context) error {
	text := r.args.text("text")
	h, err := r.task(ctx)
	if _, textErr := input.Text(text, false); err != nil || textErr != nil {
		return cmp.Or(err, textErr)
	}
	if threadHome(h.state, h.by.Scene) != r.conversation.Id {
		return refused(wire.RefusalNoThread)
	}
	if err := cmp.Or(r.by.active(), conversation.MayPost(r.conversation, r.by.Member)); err != nil {
		return err
	}
	say := conversation.Say{Draft: conversation.Draft{MessageID: ids.AgentMessage(r.g.ConnectorID, r.clientID()), Text: text}}
	if say.ThreadID, err = r.s.taskThread(ctx, r.by, h.state, h.by.Scene); err != nil {
		return err
	}
	reasons := make(chan string, 1)
	r.g.say(ctx, r.conversation.Id, &wire.Frame{}, say, false, func(_, reason string) { reasons <- reason },
		func(*journalv1.Organization, *journalv1.Connector, *journalv1.Conversation) (string, error) {
			return r.by.agentID, nil
		})
	switch reason := <-reasons; reason {
	case "":
		r.result.MessageID, r.result.TaskID = say.MessageID, h.id
		return nil
	case wire.RefusalRateLimited:
		return refused(reason)
	case wire.RefusalBusy:
		return refused(wire.RefusalHistoryBusy)
	default:
		return refusal.New(refusal.ErrNotNow, "the comment was refused as %s", reason)
	}
}

func (r *agentRequest) wireTask(ctx context.Context, t *holdfastv1.Task) *wire.Task {
	d := t.Details
	shown := &wire.Task{
		ID: t.Id, Title: d.Title, Notes: input.Cut(d.Notes, pastTextMax), Category: d.Category, Overdue: t.Overdue, Repeats: orNil(t.Repeats),
		Status: wordFor(statusWords, d.Status), Priority: wordFor(priorityWords, d.Priority),
		Assignee: wire.Named{Name: r.name(ctx, d.AssigneeId), Type: "user"}, ChannelID: t.ConversationId, ProjectID: t.ProjectId,
	}
	if ids.IsAgent(d.AssigneeId) {
		shown.Assignee.Type = "agent"
	}
	if t.DueAt != nil {
		shown.DueAt = wire.Time(t.DueAt.AsTime().UnixMilli())
	}
	if t.CreatedByAgentId != "" {
		shown.CreatedByAgent = &wire.Named{Name: r.name(ctx, t.CreatedByAgentId)}
	}
	return shown
}
