package task

import (
	"fmt"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// overdue stands for the overdue notice among the minutes of reminders.
	overdue = -1
	// overdueLateMax is how late an overdue notice is no longer worth sending.
	overdueLateMax = 24 * time.Hour
)

// Tick sends the notice or starts the run that is due.
type Tick struct {
	work.Scene
	// Gateway is the state of an agent assignee's, and Ready whether it can take a message now.
	Gateway holdfastv1.ConnectorState
	Ready   bool
}

// Deadline gives when it next needs a tick.
func Deadline(t *journalv1.Task) time.Time {
	if !work.Exists(t.Work) {
		return time.Time{}
	}
	deadline := work.Earlier(work.Deadline(t.Work), work.Time(t.NextMs))
	for _, minutes := range pendingNotices(t) {
		deadline = work.Earlier(deadline, noticeTime(t, minutes))
	}
	for _, r := range t.Runs {
		if r.State == waiting {
			deadline = work.Earlier(deadline, work.Time(r.UntilMs+1))
		}
	}
	return deadline
}

// pendingNotices lists those that are still to come, the last one first.
func pendingNotices(t *journalv1.Task) []int32 {
	d := t.Plan.Details
	if !Active(d) || d.Due == "" || d.RunAtDue {
		return nil
	}
	due := Due(t)
	return slices.DeleteFunc(append([]int32{overdue}, d.ReminderMinutes...), func(minutes int32) bool { return work.Reminded(t.Work, due, minutes) })
}

// noticeTime puts the overdue notice at the due time, or a minute later where a reminder has that place.
func noticeTime(t *journalv1.Task, minutes int32) time.Time {
	if minutes == overdue && !slices.Contains(t.Plan.Details.ReminderMinutes, 0) {
		minutes = 0
	}
	return work.Before(Due(t), minutes)
}

func notice(o *work.Outcome, t *journalv1.Task, tick Tick, now time.Time) {
	pending := pendingNotices(t)
	newest := slices.IndexFunc(pending, func(minutes int32) bool { return !noticeTime(t, minutes).After(now) })
	if newest < 0 {
		return
	}
	due, minutes, assigneeID := Due(t), pending[newest], t.Plan.Details.AssigneeId
	o.Remind(due, minutes)
	kind, errand := holdfastv1.NotificationKind_NOTIFICATION_KIND_TASK_REMINDER, &journalv1.Errand{
		Kind: journalv1.ErrandKind_ERRAND_KIND_TASK_REMINDER, SenderId: t.Plan.AssignerId, RecipientId: assigneeID,
		AboutMs: due.UnixMilli(), ExpiresMs: due.Add(overdueLateMax).UnixMilli(),
		ClientMessageId: fmt.Sprintf("task-%s-r%d-%d", t.Work.Id, due.UnixMilli(), minutes),
	}
	if minutes == overdue {
		kind, errand.Kind = holdfastv1.NotificationKind_NOTIFICATION_KIND_TASK_OVERDUE, journalv1.ErrandKind_ERRAND_KIND_TASK_OVERDUE
		errand.ClientMessageId = fmt.Sprintf("task-%s-o%d", t.Work.Id, due.UnixMilli())
	}
	switch {
	case now.Sub(due) >= overdueLateMax, tick.Organization.Settings.GetArchived():
	case ids.IsAgent(assigneeID):
		o.Post(t.Work, errand)
	case Sees(t, tick.Scene, assigneeID):
		o.Notify(t.Work, kind, due, "", assigneeID)
	}
}

// Wanted reports whether an errand still fits the task as it now is.
func Wanted(t *journalv1.Task, e *journalv1.Errand) bool {
	isNotice := e.Kind == journalv1.ErrandKind_ERRAND_KIND_TASK_REMINDER || e.Kind == journalv1.ErrandKind_ERRAND_KIND_TASK_OVERDUE
	// What someone else has reworded since must not reach an agent in this sender's name.
	return isNotice && e.AboutMs == work.Ms(Due(t)) || !isNotice && (e.SenderId == t.Plan.AssignerId || !ids.IsAgent(e.RecipientId))
}

func howToFinish(t *journalv1.Task) string {
	return fmt.Sprintf("When it is finished, reply with a line that says only `DONE %s`.", t.Work.Id)
}

// Brief gives the message that starts the task's thread. With assigning, it gives an agent the task.
func Brief(t *journalv1.Task, wording *journalv1.Wording, assigning bool) string {
	head := "Task " + t.Work.Id
	if due := Due(t); !due.IsZero() {
		head += ", due " + recurrence.Say(due, t.Plan.Details.TimeZone)
	}
	if !assigning {
		return head + ":\n\n" + work.Quote(wording.Title, wording.Text)
	}
	return head + ", is assigned to you:\n\n" + work.Quote(wording.Title, wording.Text) + "\n\n" + howToFinish(t)
}

// Notice gives the fixed text of a reminder or an overdue notice.
func Notice(t *journalv1.Task, e *journalv1.Errand) string {
	format := "Reminder: task %s is due on %s. %s"
	if e.Kind == journalv1.ErrandKind_ERRAND_KIND_TASK_OVERDUE {
		format = "Overdue: task %s was due on %s. %s"
	}
	return fmt.Sprintf(format, t.Work.Id, recurrence.Say(work.Time(e.AboutMs), t.Plan.Details.TimeZone), howToFinish(t))
}

// RunText gives the message that starts a run.
func RunText(t *journalv1.Task, wording *journalv1.Wording, e *journalv1.Errand) string {
	text := wording.Title
	if wording.Text != "" {
		text += "\n\n" + wording.Text
	}
	text += fmt.Sprintf("\n\nThis is run %s of task %s, scheduled for %s.", RunOf(e), t.Work.Id, recurrence.Say(work.Time(e.AboutMs), t.Plan.Details.TimeZone))
	if t.Plan.Details.Repeat == nil { // DONE would end all later runs.
		text += " " + howToFinish(t)
	}
	return text
}
