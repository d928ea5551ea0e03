package task

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const categoryMax = 80

// Split checks what someone has set, and gives it in its stored form: the words apart from the rest.
func Split(typed *holdfastv1.TaskDetails, callerID string) (*holdfastv1.TaskDetails, *journalv1.Wording, error) {
	title, titleErr := work.Title("the title", typed.GetTitle())
	notes, notesErr := work.Notes("the notes", typed.GetNotes(), work.NotesMax)
	category, categoryErr := work.Line("the category", typed.GetCategory(), categoryMax)
	reminders, remindersErr := work.Reminders(typed.GetReminderMinutes())
	if err := cmp.Or(titleErr, notesErr, categoryErr, remindersErr); err != nil {
		return nil, nil, err
	}
	d := &holdfastv1.TaskDetails{
		AssigneeId: cmp.Or(typed.AssigneeId, callerID), Status: cmp.Or(typed.Status, Open), Priority: cmp.Or(typed.Priority, holdfastv1.TaskPriority_TASK_PRIORITY_NORMAL),
		ReminderMinutes: reminders, RunAtDue: typed.RunAtDue,
	}
	if strings.TrimSpace(typed.Due) != "" {
		due, err := recurrence.Read("the due time", typed.Due, typed.TimeZone)
		if err != nil {
			return nil, nil, err
		}
		rule, err := recurrence.New(due.EndOfDay(), typed.Repeat)
		if err != nil {
			return nil, nil, err
		}
		d.Due, d.TimeZone, d.Repeat = due.String(), due.ZoneName(), rule.Repeat
	} else if typed.Repeat.GetFrequency() != 0 || d.RunAtDue || len(reminders) > 0 {
		return nil, nil, refusal.New(refusal.ErrInvalid, "reminders, a run and a repeat need a due time")
	}
	return d, &journalv1.Wording{Title: title, Text: notes, Category: category}, check(d)
}

func check(d *holdfastv1.TaskDetails) error {
	switch {
	case d.Status < Open || d.Status > Cancelled:
		return refusal.New(refusal.ErrInvalid, "the status must be open, in progress, done or cancelled")
	case d.Priority < holdfastv1.TaskPriority_TASK_PRIORITY_LOW || d.Priority > holdfastv1.TaskPriority_TASK_PRIORITY_HIGH:
		return refusal.New(refusal.ErrInvalid, "the priority must be low, normal or high")
	case d.Repeat != nil && !d.RunAtDue:
		return refusal.New(refusal.ErrInvalid, "a task repeats only as an agent's scheduled runs")
	case d.RunAtDue && !ids.IsAgent(d.AssigneeId):
		return refusal.New(refusal.ErrInvalid, "only a task that is assigned to an agent can run or repeat")
	case d.RunAtDue && len(d.ReminderMinutes) > 0:
		return refusal.New(refusal.ErrInvalid, "a task has either reminders or a run at its due time")
	}
	return nil
}

// Join undoes [Split].
func Join(t *journalv1.Task, wording *journalv1.Wording) *holdfastv1.TaskDetails {
	d := proto.CloneOf(t.Plan.Details)
	d.Title, d.Notes, d.Category = wording.GetTitle(), wording.GetText(), wording.GetCategory()
	return d
}

func ruleOf(d *holdfastv1.TaskDetails) (rule recurrence.Rule) {
	if d.Due != "" {
		due, _ := recurrence.Read("", d.Due, d.TimeZone) // These were checked before they were stored.
		rule, _ = recurrence.New(due.EndOfDay(), d.Repeat)
	}
	return rule
}

// Due gives when a task is due, or the zero time. For one that repeats, that is its next run or else its last.
func Due(t *journalv1.Task) time.Time {
	switch d := t.Plan.Details; {
	case t.NextMs != 0:
		return work.Time(t.NextMs)
	case d.Repeat != nil && len(t.Runs) > 0:
		return work.Time(t.Runs[len(t.Runs)-1].DueMs)
	default:
		return ruleOf(d).At(0)
	}
}

// Overdue reports whether it should have been done by now.
func Overdue(t *journalv1.Task, now time.Time) bool {
	due := Due(t)
	return Active(t.Plan.Details) && t.Plan.Details.Repeat == nil && !due.IsZero() && due.Before(now)
}

func sameTimes(a, b *holdfastv1.TaskDetails) bool {
	return a.Due == b.Due && a.TimeZone == b.TimeZone && a.RunAtDue == b.RunAtDue && proto.Equal(a.Repeat, b.Repeat) && slices.Equal(a.ReminderMinutes, b.ReminderMinutes)
}
