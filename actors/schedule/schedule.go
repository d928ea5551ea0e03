// Package schedule posts a fixed text in its creator's name, once or again and again. A run that is not
// on time is passed over and recorded, so nothing is ever sent in a burst.
package schedule

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Short names for the statuses.
const (
	Active    = holdfastv1.ScheduleStatus_SCHEDULE_STATUS_ACTIVE
	Paused    = holdfastv1.ScheduleStatus_SCHEDULE_STATUS_PAUSED
	Completed = holdfastv1.ScheduleStatus_SCHEDULE_STATUS_COMPLETED
	Stopped   = holdfastv1.ScheduleStatus_SCHEDULE_STATUS_STOPPED
)

const (
	// TextMax is how long a typed text may be, in code points.
	TextMax = 4000
	// DefaultMax is how many active or paused schedules an organization may have.
	DefaultMax = 20
)

// ErrNotFound is for a schedule that does not exist, and for one in a conversation that the caller may not read.
var ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such schedule")

// What people do to a schedule.
type (
	// Create makes it, unless it exists.
	Create struct {
		By         work.Caller
		Work       *journalv1.Work
		TemplateID string
		Timing     Timing
		Room       Room
	}
	// Pause stops it for now.
	Pause struct{ By work.Caller }
	// Resume lets it go on from its next time. With TakeOver, the caller replaces a creator who lost access.
	Resume struct {
		By       work.Caller
		TakeOver bool
		Room     Room
	}
	// Delete ends it.
	Delete struct{ By work.Caller }
)

// Room is how many of the organization's schedules are active or paused, and how many may be.
type Room struct{ Used, Max int }

func (r Room) check() error {
	if r.Used >= r.Max {
		return refusal.New(refusal.ErrNotNow, "this organization already has %d active or paused schedules; delete one first", r.Used)
	}
	return nil
}

// Live reports whether it counts towards the organization's limit.
func Live(s *journalv1.Schedule) bool {
	return work.Exists(s.Work) && (s.Status == Active || s.Status == Paused)
}

// Sees reports whether someone may see it.
func Sees(s *journalv1.Schedule, scene work.Scene, userID string) bool {
	return work.Exists(s.Work) && scene.IsAdmin(userID) && scene.Reads(userID)
}

// Entitled reports whether someone has the role and the access that a schedule needs to post as them.
func Entitled(scene work.Scene, userID string) bool {
	return scene.IsAdmin(userID) && scene.Reads(userID) && scene.Member(userID).Role >= scene.Conversation.Settings.GetPostingRole()
}

// Decide takes one of this package's commands, the report of an errand, or a hand-off.
func Decide(s *journalv1.Schedule, command any, now time.Time) (_ *journalv1.Decision, err error) {
	var o work.Outcome
	switch command := command.(type) {
	case Create:
		err = create(&o, s, command, now)
	case Pause:
		if err = mayChange(s, command.By); err == nil && s.Status == Active {
			halt(&o, s, Paused, 0, command.By.UserID)
		} else if err == nil && s.Status != Paused {
			err = refusal.New(refusal.ErrNotNow, "only an active schedule can be paused")
		}
	case Resume:
		err = resume(&o, s, command, now)
	case Delete:
		if err = mayChange(s, command.By); err == nil {
			o.Delete(s.Work, command.By.UserID)
		}
	case Tick:
		tick(&o, s, command, now)
	case *journalv1.Handoff: // It only brings about a tick, which finds out what has changed.
	case *journalv1.ErrandEnded, *journalv1.ErrandFailed:
		if e, ended := o.Report(s.Work, command); e != nil {
			finishRun(&o, s, e, ended, now)
		}
	default:
		return decision.Unknown(command)
	}
	if err != nil {
		return nil, err
	}
	return o.Decision(), nil
}

func mayChange(s *journalv1.Schedule, by work.Caller) error {
	if !Sees(s, by.Scene, by.UserID) {
		return ErrNotFound
	}
	return nil
}

func mayPost(by work.Caller) error {
	return cmp.Or(conversation.MayPost(by.Conversation, by.Member(by.UserID)), organization.MayManage(by.Organization, by.UserID), organization.Active(by.Organization))
}

func create(o *work.Outcome, s *journalv1.Schedule, command Create, now time.Time) error {
	if err := mayPost(command.By); err != nil || s.Work != nil {
		return err
	}
	if c := command.By.Conversation; c.Channel == nil && c.AgentId == "" {
		return refusal.New(refusal.ErrInvalid, "a schedule posts in a channel or to an agent, not in a direct conversation between people")
	}
	created, err := command.Timing.Check(now)
	if err := cmp.Or(err, command.Room.check()); err != nil {
		return err
	}
	created.Work, created.TemplateId, created.Status = command.Work, command.TemplateID, Active
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ScheduleCreated{ScheduleCreated: created}})
	return nil
}

func resume(o *work.Outcome, s *journalv1.Schedule, command Resume, now time.Time) error {
	by := command.By
	if err := mayChange(s, by); err != nil {
		return err
	}
	own := by.UserID == s.Work.CreatorId
	switch {
	case !own && !command.TakeOver:
		return refusal.New(refusal.ErrDenied, "only its creator may resume a schedule, since it posts as them")
	case !own && s.StopReason != work.LostAccess && Entitled(by.Scene, s.Work.CreatorId):
		return refusal.New(refusal.ErrNotNow, "a schedule can be taken over only once its creator has lost access")
	case own && s.Status == Active:
		return nil
	case s.NextMs == 0 || Rule(s).After(now).IsZero():
		return refusal.New(refusal.ErrNotNow, "this schedule's last time has passed; create a new one")
	}
	if err := mayPost(by); err != nil {
		return err
	}
	if err := command.Room.check(); err != nil && !Live(s) {
		return err
	}
	passOver(o, s, cmp.Or(s.StopReason, work.Paused), now, now)
	setStatus(o, Active, 0, by.UserID)
	return nil
}

func setStatus(o *work.Outcome, status holdfastv1.ScheduleStatus, reason holdfastv1.RunReason, byID string) {
	changed := &journalv1.ScheduleStatusChanged{Status: status, Reason: reason, ById: byID}
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ScheduleStatusChanged{ScheduleStatusChanged: changed}})
}

func halt(o *work.Outcome, s *journalv1.Schedule, status holdfastv1.ScheduleStatus, reason holdfastv1.RunReason, byID string) {
	o.CallOff(s.Work, cmp.Or(reason, work.Paused))
	setStatus(o, status, reason, byID)
}

// Evolve applies one event.
func Evolve(s *journalv1.Schedule, event *journalv1.Event) *journalv1.Schedule {
	switch body := event.GetAutomation().GetBody().(type) {
	case *journalv1.AutomationEvent_ScheduleCreated:
		return proto.CloneOf(body.ScheduleCreated)
	case *journalv1.AutomationEvent_ScheduleStatusChanged:
		changed := body.ScheduleStatusChanged
		if s.Status, s.StopReason = changed.Status, changed.Reason; s.Status == Active {
			s.Work.CreatorId = changed.ById
		}
	case *journalv1.AutomationEvent_NextRunSet:
		s.NextMs = body.NextRunSet.NextMs
	case *journalv1.AutomationEvent_ScheduleRan:
		remember(s, body.ScheduleRan)
	default:
		work.Evolve(s.Work, event)
	}
	return s
}
