package schedule

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// lateMax is how late a run may be found and still be sent.
const lateMax = 5 * time.Minute

const (
	posted  = holdfastv1.RunOutcome_RUN_OUTCOME_POSTED
	skipped = holdfastv1.RunOutcome_RUN_OUTCOME_SKIPPED
	missed  = holdfastv1.RunOutcome_RUN_OUTCOME_MISSED
)

// Tick lets a schedule run, and follow what has become of its creator and its organization.
type Tick struct {
	work.Scene
	CreatorDeleted bool
}

// Deadline gives when it next needs a tick.
func Deadline(s *journalv1.Schedule) time.Time {
	if len(s.Work.GetErrands()) > 0 || !Live(s) || s.Status != Active {
		return work.Deadline(s.Work)
	}
	return work.Time(s.NextMs)
}

func tick(o *work.Outcome, s *journalv1.Schedule, t Tick, now time.Time) {
	switch w := s.Work; {
	case !work.Exists(w):
	case t.CreatorDeleted:
		o.Delete(w, "")
	case Live(s) && !Entitled(t.Scene, w.CreatorId):
		passOver(o, s, work.LostAccess, now, now)
		stop(o, s, t.Scene, work.LostAccess)
	case s.Status == Active && t.Organization.Settings.GetArchived():
		halt(o, s, Paused, work.Archived, "")
	case len(w.Errands) > 0:
		o.StartErrands(w, now)
	case Live(s) && s.NextMs == 0:
		if last := s.Runs[len(s.Runs)-1]; s.Repeat == nil && last.Outcome != posted {
			stop(o, s, t.Scene, last.Reason)
		} else {
			setStatus(o, Completed, 0, "")
		}
	case s.Status == Active && s.NextMs <= now.UnixMilli():
		run(o, s, now)
	}
}

func stop(o *work.Outcome, s *journalv1.Schedule, scene work.Scene, reason holdfastv1.RunReason) {
	halt(o, s, Stopped, reason, "")
	admins := slices.DeleteFunc(slices.Sorted(maps.Keys(scene.Organization.Members)), func(id string) bool { return !Sees(s, scene, id) })
	o.Notify(s.Work, holdfastv1.NotificationKind_NOTIFICATION_KIND_SCHEDULE_STOPPED, time.Time{}, s.Work.CreatorId, admins...)
}

// run sends the newest time that has come, if it is still on time, and passes over the others.
func run(o *work.Outcome, s *journalv1.Schedule, now time.Time) {
	rule := Rule(s)
	due := rule.At(rule.Through(now) - 1)
	if now.Sub(due) > lateMax {
		passOver(o, s, work.Late, now, now)
		return
	}
	passOver(o, s, work.Late, due.Add(-time.Millisecond), now)
	o.Post(s.Work, &journalv1.Errand{
		Kind: journalv1.ErrandKind_ERRAND_KIND_SCHEDULED_MESSAGE, SenderId: s.Work.CreatorId, AboutMs: due.UnixMilli(), ExpiresMs: due.Add(lateMax).UnixMilli(),
		ClientMessageId: fmt.Sprintf("schedule-%s-%d", s.Work.Id, s.Work.LastErrandNumber+1),
	})
	o.SetNextRun(rule.After(now))
}

// passOver records the times from the next one through another as not sent, and moves on past them.
func passOver(o *work.Outcome, s *journalv1.Schedule, reason holdfastv1.RunReason, through, now time.Time) {
	if s.NextMs == 0 || s.NextMs > through.UnixMilli() {
		return
	}
	rule, first := Rule(s), work.Time(s.NextMs)
	end := rule.Through(through)
	record(o, &holdfastv1.ScheduleRun{Reason: reason, Count: int32(end - rule.From(first))}, first, rule.At(end-1), now)
	o.SetNextRun(rule.At(end))
}

func finishRun(o *work.Outcome, s *journalv1.Schedule, e *journalv1.Errand, ended *journalv1.ErrandEnded, now time.Time) {
	due := work.Time(e.AboutMs)
	record(o, &holdfastv1.ScheduleRun{Reason: ended.Reason, MessageId: ended.MessageId, Count: 1}, due, due, now)
	if s.Status == Active && ended.Reason != work.Late {
		passOver(o, s, work.Late, now, now)
	}
}

func record(o *work.Outcome, run *holdfastv1.ScheduleRun, first, last, now time.Time) {
	run.DueAt, run.LastDueAt, run.At = timestamppb.New(first), timestamppb.New(last), timestamppb.New(now.Truncate(time.Millisecond))
	switch run.Reason {
	case 0:
		run.Outcome = posted
	case work.Late:
		run.Outcome = missed
	default:
		run.Outcome = skipped
	}
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ScheduleRan{ScheduleRan: run}})
}

// remember adds to the history, where a long outage or suspension takes one entry.
func remember(s *journalv1.Schedule, run *holdfastv1.ScheduleRun) {
	if run.Outcome == posted {
		s.Posted++
	} else if n := len(s.Runs); n > 0 && s.Runs[n-1].Reason == run.Reason {
		last := s.Runs[n-1]
		last.Count, last.LastDueAt, last.At = last.Count+run.Count, run.LastDueAt, run.At
		return
	}
	s.Runs = work.Latest(append(s.Runs, proto.CloneOf(run)), work.HistoryMax)
}
