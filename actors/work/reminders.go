package work

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	remindersMax       = 5
	reminderMinutesMax = 4 * 7 * 24 * 60
	// remindedMax covers every reminder of a daily event that can be due ahead of its start.
	remindedMax = remindersMax * 30
)

// Reminders checks a list of minutes before a time, and gives it with the closest first.
func Reminders(minutes []int32) ([]int32, error) {
	minutes = slices.Compact(slices.Sorted(slices.Values(minutes)))
	switch {
	case len(minutes) > remindersMax:
		return nil, refusal.New(refusal.ErrInvalid, "there are %d reminders; the most is %d", len(minutes), remindersMax)
	case len(minutes) > 0 && (minutes[0] < 0 || minutes[len(minutes)-1] > reminderMinutesMax):
		return nil, refusal.New(refusal.ErrInvalid, "a reminder is from 0 to %d minutes (4 weeks) ahead", reminderMinutesMax)
	}
	return minutes, nil
}

// Before gives when a reminder is due.
func Before(about time.Time, minutes int32) time.Time {
	return about.Add(-time.Duration(minutes) * time.Minute)
}

// Reminded reports whether a reminder, or a closer one for the same time, has been handled.
func Reminded(w *journalv1.Work, about time.Time, minutes int32) bool {
	return slices.ContainsFunc(w.Reminded, func(r *journalv1.Reminded) bool { return r.AboutMs == about.UnixMilli() && r.Minutes <= minutes })
}

// Remind spends a reminder's key. It is stored in one record with the errands and notifications that it brings.
func (o *Outcome) Remind(about time.Time, minutes int32) {
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_Reminded{Reminded: &journalv1.Reminded{AboutMs: about.UnixMilli(), Minutes: minutes}}})
}

// Notify owes people a notification.
func (o *Outcome) Notify(w *journalv1.Work, kind holdfastv1.NotificationKind, about time.Time, byID string, userIDs ...string) {
	n := &holdfastv1.Notification{Kind: kind, SubjectId: w.Id, ById: byID}
	if !about.IsZero() {
		n.About = timestamppb.New(about)
	}
	for _, id := range userIDs {
		o.Owe(Handoff(ids.NotificationsAddress(w.OrganizationId, id), &journalv1.AutomationHandoff{Body: &journalv1.AutomationHandoff_Notify{Notify: n}}))
	}
}

// Handoff addresses a hand-off.
func Handoff(to string, body *journalv1.AutomationHandoff) *journalv1.Handoff {
	return &journalv1.Handoff{To: to, Body: &journalv1.Handoff_Automation{Automation: body}}
}
