// Package task is one task: who has it, when it is due, its notices, and an agent's scheduled runs.
// Whatever reaches an agent is posted as the task's assigner, who is the last person to have decided what
// the agent is told, or when.
package task

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Short names for the statuses.
const (
	Open       = holdfastv1.TaskStatus_TASK_STATUS_OPEN
	InProgress = holdfastv1.TaskStatus_TASK_STATUS_IN_PROGRESS
	Done       = holdfastv1.TaskStatus_TASK_STATUS_DONE
	Cancelled  = holdfastv1.TaskStatus_TASK_STATUS_CANCELLED
)

// ErrNotFound is for a task that does not exist, and for one that the caller may not see.
var ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such task")

// Assignment is details that come from [Split], with what the caller has looked up about an agent assignee.
type Assignment struct {
	Details     *holdfastv1.TaskDetails
	ConnectorID string
	// Unreachable is why the person may not talk to that agent, if that is so.
	Unreachable error
}

// What people do to a task.
type (
	// Create makes it, unless it exists.
	Create struct {
		By   work.Caller
		Work *journalv1.Work
		Assignment
	}
	// Change replaces its details.
	Change struct {
		By work.Caller
		work.Revision
		Assignment
	}
	// Delete ends it.
	Delete struct{ By work.Caller }
)

// Active reports whether it is still to be done.
func Active(d *holdfastv1.TaskDetails) bool {
	return d.GetStatus() == Open || d.GetStatus() == InProgress
}

// Participants lists its creator, its assigner and its assignee.
func Participants(t *journalv1.Task) []string {
	return []string{t.Work.GetCreatorId(), t.Plan.GetAssignerId(), t.Plan.GetDetails().GetAssigneeId()}
}

// Sees reports whether someone may see it.
func Sees(t *journalv1.Task, scene work.Scene, userID string) bool {
	return scene.Admits(t.Work, userID, slices.Contains(Participants(t), userID))
}

// MayChange checks that the caller may change it.
func MayChange(t *journalv1.Task, by work.Caller) error {
	switch {
	case !Sees(t, by.Scene, by.UserID):
		return ErrNotFound
	case !slices.Contains(Participants(t), by.UserID) && !by.Oversees(t.Work, by.UserID):
		return refusal.New(refusal.ErrDenied, "only its creator, assigner or assignee or, in a channel, an Owner or an Admin may change a task")
	}
	return nil
}

// MayFinish reports whether a person's or an agent's message can mark it done.
func MayFinish(t *journalv1.Task, scene work.Scene, authorID string) bool {
	return work.Exists(t.Work) && Active(t.Plan.Details) &&
		(ids.IsAgent(authorID) && authorID == t.Plan.Details.AssigneeId || MayChange(t, work.Caller{Scene: scene, UserID: authorID}) == nil)
}

// Decide takes one of this package's commands, a *journalv1.TaskThread, the report of an errand, or a hand-off.
func Decide(t *journalv1.Task, command any, now time.Time) (_ *journalv1.Decision, err error) {
	var o work.Outcome
	switch command := command.(type) {
	case Create:
		if t.Work == nil {
			created := &journalv1.Task{Work: command.Work}
			o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_TaskCreated{TaskCreated: created}})
			err = cmp.Or(conversation.MayPost(command.By.Conversation, command.By.Member(command.By.UserID)), assign(&o, created, command.By, command.Assignment, true, now))
		}
	case Change:
		err = change(&o, t, command, now)
	case Delete:
		if err = MayChange(t, command.By); err == nil && !command.By.Oversees(t.Work, command.By.UserID) {
			err = refusal.New(refusal.ErrDenied, "only its creator or, in a channel, an Owner or an Admin may delete a task")
		} else if err == nil {
			o.Delete(t.Work, command.By.UserID)
		}
	case Rerun:
		err = rerun(&o, t, command, now)
	case Tick:
		if work.Exists(t.Work) {
			notice(&o, t, command, now)
			run(&o, t, command, now)
			o.StartErrands(t.Work, now)
		}
	case *journalv1.TaskThread:
		if work.Exists(t.Work) && !proto.Equal(t.Thread, command) {
			o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_TaskThreadStarted{TaskThreadStarted: command}})
		}
	case *journalv1.ErrandEnded, *journalv1.ErrandFailed:
		if e, ended := o.Report(t.Work, command); e.GetKind() == journalv1.ErrandKind_ERRAND_KIND_TASK_RUN {
			started(&o, t, e, ended)
		}
	case *journalv1.Handoff:
		receive(&o, t, command.GetAutomation(), now)
	default:
		return decision.Unknown(command)
	}
	if err != nil {
		return nil, err
	}
	return o.Decision(), nil
}

func receive(o *work.Outcome, t *journalv1.Task, handoff *journalv1.AutomationHandoff, now time.Time) {
	switch finished := handoff.GetFinishTask(); {
	case !work.Exists(t.Work):
	case finished == nil:
		endRun(o, t, handoff.GetEndRun())
	case Active(t.Plan.Details):
		planned := proto.CloneOf(t.Plan)
		planned.Details.Status = Done
		o.Revise(finished.ById, t.Work.WordingSequence)
		plan(o, t, planned, finished.ById, now)
	}
}

func change(o *work.Outcome, t *journalv1.Task, command Change, now time.Time) error {
	if err := MayChange(t, command.By); err != nil {
		return err
	}
	reworded := command.WordingSequence != t.Work.WordingSequence
	switch {
	case command.From != t.Work.Revision:
		return work.ErrStale
	case !reworded && proto.Equal(command.Details, t.Plan.Details):
		return nil
	}
	o.Revise(command.By.UserID, command.WordingSequence)
	return assign(o, t, command.By, command.Assignment, reworded, now)
}

func assign(o *work.Outcome, t *journalv1.Task, by work.Caller, a Assignment, reworded bool, now time.Time) error {
	d, old := a.Details, cmp.Or(t.Plan.GetDetails(), &holdfastv1.TaskDetails{})
	toAgent, reassigned, retimed := ids.IsAgent(d.AssigneeId), d.AssigneeId != old.AssigneeId, !sameTimes(d, old)
	takesOver := reassigned || retimed || toAgent && (reworded || Active(d) && !Active(old))
	switch err := organization.Active(by.Organization); {
	case err != nil && (takesOver || reworded || Active(d)):
		return err
	case toAgent && takesOver && a.Unreachable != nil:
		return a.Unreachable
	case !toAgent && reassigned && by.Member(d.AssigneeId) == nil:
		return organization.ErrNoMember
	case !toAgent && reassigned && !by.Admits(t.Work, d.AssigneeId, true):
		return refusal.New(refusal.ErrNotNow, "%s is not in the task's channel", by.Member(d.AssigneeId).Name)
	case d.RunAtDue && retimed && ruleOf(d).After(now).IsZero():
		return refusal.New(refusal.ErrInvalid, "a run needs a due time that is still ahead")
	}
	planned := &journalv1.TaskPlan{Details: d, AssignerId: t.Plan.GetAssignerId(), ConnectorId: t.Plan.GetConnectorId()}
	if takesOver {
		planned.AssignerId, planned.ConnectorId = by.UserID, a.ConnectorID
	}
	plan(o, t, planned, cmp.Or(by.AgentID, by.UserID), now)
	if !reassigned || !Active(d) {
		return nil
	}
	forOther := d.AssigneeId != by.UserID && d.AssigneeId != by.AgentID
	if forOther && !toAgent {
		o.Notify(t.Work, holdfastv1.NotificationKind_NOTIFICATION_KIND_TASK_ASSIGNED, ruleOf(d).At(0), cmp.Or(by.AgentID, by.UserID), d.AssigneeId)
	}
	// A thread is started at once only where that wakes no agent before its time.
	if toAgent && forOther && !d.RunAtDue || !toAgent && t.Plan == nil && (forOther || by.Shared(t.Work)) {
		o.Post(t.Work, &journalv1.Errand{
			Kind: journalv1.ErrandKind_ERRAND_KIND_TASK_ASSIGNMENT, SenderId: by.UserID, RecipientId: d.AssigneeId,
			ClientMessageId: fmt.Sprintf("task-%s-assignment-%d", t.Work.Id, t.Work.LastErrandNumber),
		})
	}
	return nil
}

// plan sets the details, and drops what was waiting on the old ones.
func plan(o *work.Outcome, t *journalv1.Task, planned *journalv1.TaskPlan, byID string, now time.Time) {
	d, old := planned.Details, cmp.Or(t.Plan.GetDetails(), &holdfastv1.TaskDetails{})
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_TaskPlanned{TaskPlanned: planned}})
	if d.Status == Done && Active(old) && byID != t.Work.CreatorId {
		o.Notify(t.Work, holdfastv1.NotificationKind_NOTIFICATION_KIND_TASK_DONE, time.Time{}, byID, t.Work.CreatorId)
	}
	handedOn := d.AssigneeId != old.AssigneeId || Active(d) != Active(old)
	if handedOn {
		o.CallOff(t.Work, work.Paused)
	}
	if handedOn || !sameTimes(d, old) {
		reschedule(o, t, d, now)
	}
}

// Evolve applies one event.
func Evolve(t *journalv1.Task, event *journalv1.Event) *journalv1.Task {
	switch body := event.GetAutomation().GetBody().(type) {
	case *journalv1.AutomationEvent_TaskCreated:
		return proto.CloneOf(body.TaskCreated)
	case *journalv1.AutomationEvent_TaskPlanned:
		t.Plan = body.TaskPlanned
	case *journalv1.AutomationEvent_TaskThreadStarted:
		t.Thread = body.TaskThreadStarted
	case *journalv1.AutomationEvent_NextRunSet:
		t.NextMs = body.NextRunSet.NextMs
	case *journalv1.AutomationEvent_TaskRunChanged:
		changed := body.TaskRunChanged
		if i := slices.IndexFunc(t.Runs, func(r *journalv1.TaskRun) bool { return r.Id == changed.Id }); i >= 0 {
			t.Runs[i] = changed
		} else {
			t.Runs = work.Latest(append(t.Runs, changed), work.HistoryMax)
		}
	default:
		work.Evolve(t.Work, event)
	}
	return t
}
