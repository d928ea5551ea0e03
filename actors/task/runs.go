package task

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	waiting  = holdfastv1.TaskRunState_TASK_RUN_STATE_WAITING
	starting = holdfastv1.TaskRunState_TASK_RUN_STATE_STARTING
	running  = holdfastv1.TaskRunState_TASK_RUN_STATE_RUNNING
	done     = holdfastv1.TaskRunState_TASK_RUN_STATE_DONE
	missed   = holdfastv1.TaskRunState_TASK_RUN_STATE_MISSED
	failed   = holdfastv1.TaskRunState_TASK_RUN_STATE_FAILED

	// waitMax is how long a run waits for its Gateway.
	waitMax = 15 * time.Minute

	runClientPrefix = "task-"
)

// Rerun starts a fresh run of the newest missed one, unless that has been done.
type Rerun struct{ By work.Caller }

// RunOf gives the id of the run that an errand starts.
func RunOf(e *journalv1.Errand) string { return strings.TrimPrefix(e.ClientMessageId, runClientPrefix) }

// Started reports whether a run has a conversation.
func Started(r *journalv1.TaskRun) bool {
	return r.State == running || r.State == done || r.State == failed
}

// NewestMissed gives the newest missed run, or nil.
func NewestMissed(t *journalv1.Task) *journalv1.TaskRun {
	for _, r := range slices.Backward(t.Runs) {
		if r.State == missed {
			return r
		}
	}
	return nil
}

// Run gives one of the latest runs, or nil.
func Run(t *journalv1.Task, id string) *journalv1.TaskRun {
	if i := slices.IndexFunc(t.Runs, func(r *journalv1.TaskRun) bool { return r.Id == id }); i >= 0 {
		return t.Runs[i]
	}
	return nil
}

func record(o *work.Outcome, r *journalv1.TaskRun) {
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_TaskRunChanged{TaskRunChanged: r}})
}

func move(o *work.Outcome, r *journalv1.TaskRun, state holdfastv1.TaskRunState, reason holdfastv1.RunReason) {
	r = proto.CloneOf(r)
	r.State, r.Reason = state, reason
	record(o, r)
}

func miss(o *work.Outcome, t *journalv1.Task, r *journalv1.TaskRun, reason holdfastv1.RunReason) {
	if move(o, r, missed, reason); reason != work.Paused && reason != work.Archived {
		o.Notify(t.Work, holdfastv1.NotificationKind_NOTIFICATION_KIND_TASK_RUN_MISSED, work.Time(r.DueMs), "", t.Work.CreatorId)
	}
}

func reschedule(o *work.Outcome, t *journalv1.Task, d *holdfastv1.TaskDetails, now time.Time) {
	for _, r := range t.Runs {
		if r.State == waiting {
			miss(o, t, r, work.Paused)
		}
	}
	var next time.Time
	if d.RunAtDue && Active(d) {
		next = ruleOf(d).After(now)
	}
	if work.Ms(next) != t.NextMs {
		o.SetNextRun(next)
	}
}

func scheduled(t *journalv1.Task, due time.Time, count int) *journalv1.TaskRun {
	return &journalv1.TaskRun{
		Id: ids.Derive(ids.Run, t.Work.Id, strconv.FormatInt(due.UnixMilli(), 10)), State: waiting, Count: int32(count),
		DueMs: due.UnixMilli(), UntilMs: due.Add(waitMax).UnixMilli(),
	}
}

func run(o *work.Outcome, t *journalv1.Task, tick Tick, now time.Time) {
	why := work.Offline
	if tick.Organization.Settings.GetArchived() {
		why = work.Archived
	} else if tick.Gateway == holdfastv1.ConnectorState_CONNECTOR_STATE_CONNECTED {
		why = work.Late
	}
	for _, r := range t.Runs {
		switch {
		case r.State != waiting:
		case now.UnixMilli() > r.UntilMs:
			miss(o, t, r, why)
		case tick.Ready:
			start(o, t, r)
		}
	}
	if t.NextMs == 0 || t.NextMs > now.UnixMilli() {
		return
	}
	rule := ruleOf(t.Plan.Details)
	first, inTime, end := rule.From(work.Time(t.NextMs)), rule.From(now.Add(-waitMax)), rule.Through(now)
	if first < inTime {
		miss(o, t, scheduled(t, rule.At(inTime-1), inTime-first), why)
	}
	if inTime < end {
		record(o, scheduled(t, rule.At(end-1), 1))
	}
	o.SetNextRun(rule.At(end))
}

func start(o *work.Outcome, t *journalv1.Task, r *journalv1.TaskRun) {
	r = proto.CloneOf(r)
	r.State, r.SenderId = starting, t.Plan.AssignerId
	record(o, r)
	o.Post(t.Work, &journalv1.Errand{
		Kind: journalv1.ErrandKind_ERRAND_KIND_TASK_RUN, ClientMessageId: runClientPrefix + r.Id,
		SenderId: r.SenderId, RecipientId: t.Plan.Details.AssigneeId, AboutMs: r.DueMs, ExpiresMs: r.UntilMs,
	})
}

func started(o *work.Outcome, t *journalv1.Task, e *journalv1.Errand, ended *journalv1.ErrandEnded) {
	switch r := Run(t, RunOf(e)); {
	case r.GetState() != starting: // A quick agent has answered already.
	case ended.MessageId != "":
		move(o, r, running, 0)
	default:
		miss(o, t, r, ended.Reason)
	}
}

func endRun(o *work.Outcome, t *journalv1.Task, ended *journalv1.RunTurnEnded) {
	state := failed
	if ended.Answered {
		state = done
	}
	for _, r := range t.Runs {
		if r.State != done && r.State != state && ids.RunConversation(r.Id) == ended.ConversationId {
			move(o, r, state, 0)
		}
	}
}

// MayRerun checks that the caller may have the newest missed run made up for.
func MayRerun(t *journalv1.Task, by work.Caller) error {
	switch {
	case !Sees(t, by.Scene, by.UserID):
		return ErrNotFound
	case by.UserID != t.Work.CreatorId:
		return refusal.New(refusal.ErrDenied, "only its creator may start a missed run of a task")
	case NewestMissed(t) == nil:
		return refusal.New(refusal.ErrNotNow, "this task has no missed run")
	case !Active(t.Plan.Details) || !t.Plan.Details.RunAtDue:
		return refusal.New(refusal.ErrNotNow, "this task no longer runs")
	}
	return nil
}

func rerun(o *work.Outcome, t *journalv1.Task, command Rerun, now time.Time) error {
	if err := cmp.Or(MayRerun(t, command.By), organization.Active(command.By.Organization)); err != nil || NewestMissed(t).RerunId != "" {
		return err
	}
	replaced := proto.CloneOf(NewestMissed(t))
	replaced.RerunId = ids.Derive(ids.Run, replaced.Id)
	record(o, replaced)
	record(o, &journalv1.TaskRun{Id: replaced.RerunId, State: waiting, Count: 1, DueMs: replaced.DueMs, UntilMs: now.Add(waitMax).UnixMilli()})
	return nil
}
