package schedule

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	intervalMinutesMin = 5
	intervalMinutesMax = 30 * 24 * 60
	leadMin            = 30 * time.Second
	leadMax            = 90 * 24 * time.Hour
	upcomingMax        = 5
)

// Timing is when someone asks for a schedule to post.
type Timing struct {
	First           *timestamppb.Timestamp
	FirstLocal      string
	IntervalMinutes int32
	Repeat          *holdfastv1.Repeat
	TimeZone        string
}

// Check gives a schedule that has these times and nothing else.
func (t Timing) Check(now time.Time) (*journalv1.Schedule, error) {
	start, err := t.start(now)
	if err != nil {
		return nil, err
	}
	rule, err := recurrence.New(start, t.Repeat)
	switch lead := rule.At(0).Sub(now); {
	case err != nil:
		return nil, err
	case rule.Repeat != nil && t.IntervalMinutes != 0:
		return nil, refusal.New(refusal.ErrInvalid, "a schedule has either an interval or a repeat")
	case lead <= leadMin || lead > leadMax:
		return nil, refusal.New(refusal.ErrInvalid, "the first send must be more than 30 seconds and at most 90 days ahead")
	}
	return &journalv1.Schedule{
		Start: start.String(), TimeZone: start.ZoneName(), IntervalMinutes: t.IntervalMinutes, Repeat: rule.Repeat, NextMs: rule.At(0).UnixMilli(),
	}, nil
}

func (t Timing) start(now time.Time) (none recurrence.Moment, _ error) {
	first := t.FirstLocal
	switch {
	case t.IntervalMinutes != 0 && (t.IntervalMinutes < intervalMinutesMin || t.IntervalMinutes > intervalMinutesMax):
		return none, refusal.New(refusal.ErrInvalid, "the interval must be from %d minutes to 30 days", intervalMinutesMin)
	case t.First != nil && first != "":
		return none, refusal.New(refusal.ErrInvalid, "give either firstSendAt or firstSendLocal")
	case t.First != nil:
		first = t.First.AsTime().Format(time.RFC3339Nano)
	case first == "" && t.IntervalMinutes == 0:
		return none, refusal.New(refusal.ErrInvalid, "a schedule without an interval needs the time of its first send")
	case first == "":
		first = now.Add(time.Duration(t.IntervalMinutes) * time.Minute).Format(time.RFC3339Nano)
	}
	start, err := recurrence.Read("the first send", first, t.TimeZone)
	if err == nil && start.Day {
		err = refusal.New(refusal.ErrInvalid, "the first send needs a time of day")
	}
	return start, err
}

// Rule gives a schedule's times.
func Rule(s *journalv1.Schedule) recurrence.Rule {
	start, _ := recurrence.Read("", s.Start, s.TimeZone) // Both were checked before they were stored.
	if s.Repeat == nil {
		return recurrence.Fixed(start.Instant, time.Duration(s.IntervalMinutes)*time.Minute)
	}
	rule, _ := recurrence.New(start, s.Repeat)
	return rule
}

// Upcoming gives its next few times.
func Upcoming(s *journalv1.Schedule) (times []*timestamppb.Timestamp) {
	if s.NextMs == 0 {
		return nil
	}
	for _, at := range Rule(s).Next(work.Time(s.NextMs), upcomingMax) {
		times = append(times, timestamppb.New(at))
	}
	return times
}
