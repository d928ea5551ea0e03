package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/recurrence"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type schedulesCommand struct {
	List     schedulesListCommand     `cmd:"" default:"withargs" help:"List the schedules in the conversations that you can read."`
	Create   schedulesCreateCommand   `cmd:"" help:"Post a message later, once or again and again."`
	Runs     schedulesRunsCommand     `cmd:"" help:"List what a schedule has posted, skipped and missed."`
	Pause    schedulesPauseCommand    `cmd:"" help:"Stop a schedule for now."`
	Resume   schedulesResumeCommand   `cmd:"" help:"Let your schedule go on from its next time."`
	TakeOver schedulesTakeOverCommand `cmd:"" help:"Let a schedule whose creator lost access go on in your name."`
	Delete   schedulesDeleteCommand   `cmd:"" help:"Delete a schedule, and erase its text."`
}

func (s *session) schedules(ctx context.Context) ([]*holdfastv1.Schedule, error) {
	return everyPage(ctx, s.Schedules.ListSchedules, (*holdfastv1.ListSchedulesResponse).GetSchedules, func(token string) *holdfastv1.ListSchedulesRequest {
		return &holdfastv1.ListSchedulesRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}

// placeNames says by id what the conversations are called.
func (s *session) placeNames(ctx context.Context) (names, error) {
	places, err := s.places(ctx, anyPlace)
	found := names{}
	for _, p := range places {
		found[p.GetId()] = p.label
	}
	return found, err
}

func withReason(words string, reason holdfastv1.RunReason) string {
	if reason == holdfastv1.RunReason_RUN_REASON_BILLING_INACTIVE {
		return words + ": organization suspended"
	} else if reason != 0 {
		return words + ": " + enumWords("RUN_REASON_", reason)
	}
	return words
}

// byTime puts what has no time last.
func byTime(a, b *timestamppb.Timestamp) int {
	if a == nil || b == nil {
		return cmp.Compare(b.GetSeconds(), a.GetSeconds())
	}
	return a.AsTime().Compare(b.AsTime())
}

type schedulesListCommand struct{ listFlags }

func (c *schedulesListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		schedules, err := s.schedules(ctx)
		slices.SortStableFunc(schedules, func(a, b *holdfastv1.Schedule) int { return byTime(a.GetNextRunAt(), b.GetNextRunAt()) })
		var creatorIDs []string
		for _, schedule := range schedules {
			creatorIDs = append(creatorIDs, schedule.GetCreatorId())
		}
		places, placesErr := s.placeNames(ctx)
		people, namesErr := s.names(ctx, creatorIDs)
		found := listing{
			answer: &holdfastv1.ListSchedulesResponse{Schedules: schedules}, heading: []string{"TO", "AS", "TEXT", "REPEATS", "NEXT", "STATUS", "ID"},
			ifEmpty: "No schedules yet. Create one with `holdfast schedules create --to NAME --at TIME TEXT`.",
		}
		for _, schedule := range schedules {
			repeats := "once"
			if minutes := schedule.GetIntervalMinutes(); minutes != 0 {
				repeats = "every " + sayMinutes(minutes)
			} else if schedule.GetRepeat() != nil {
				repeats = recurrence.Describe(schedule.GetRepeat()) + ", " + schedule.GetTimeZone()
			}
			found.add(places.of(schedule.GetConversationId()), people.of(schedule.GetCreatorId()), excerpt(schedule.GetText()), repeats,
				localTime(schedule.GetNextRunAt()), withReason(enumWord(schedule.GetStatus()), schedule.GetStopReason()), schedule.GetId())
		}
		return found, cmp.Or(err, placesErr, namesErr)
	})
}

type schedulesCreateCommand struct {
	Text     []string `arg:"" optional:"" help:"The message. As -, or with neither text nor --template, it is read from standard input."`
	To       string   `required:"" placeholder:"NAME" help:"An agent, #CHANNEL, PROJECT/#CHANNEL, AGENT/SESSION or an id."`
	Template string   `placeholder:"NAME" help:"Copy this template's text."`
	At       string   `placeholder:"TIME" help:"The first send, such as 17:30, \"friday 9am\" or \"in 2 hours\" (default: one interval from now)."`
	Every    string   `placeholder:"LENGTH" help:"Repeat at this fixed interval, from 5min to 30d."`
	repeatFlags
	zoneFlag
	Preview          bool   `help:"Print the first five times, and create nothing."`
	ClientScheduleID string `placeholder:"ID" help:"Creating again with the same id gives the first schedule instead of a second."`
	sessionFlags
}

func (c *schedulesCreateCommand) timing() (r *holdfastv1.CreateScheduleRequest, err error) {
	zone, zoneName, err := c.zone()
	if err != nil {
		return nil, err
	}
	now := time.Now().In(zone)
	r = &holdfastv1.CreateScheduleRequest{TimeZone: zoneName, ClientScheduleId: cmp.Or(c.ClientScheduleID, rand.Text())}
	if r.Repeat, err = c.repeat(now, zoneName); err != nil {
		return nil, err
	}
	if c.Every != "" {
		if r.IntervalMinutes, err = parseMinutes(c.Every); err != nil || r.IntervalMinutes == 0 {
			return nil, cmp.Or(err, errors.New("--every must be from 5min to 30d"))
		}
	}
	if c.At == "" && c.Every == "" {
		return nil, errors.New("say when with --at, or how often with --every")
	} else if c.At == "" {
		return r, nil
	}
	first, err := parseFuture(c.At, now)
	if err == nil && first.day {
		err = fmt.Errorf("--at needs a time of day too, such as \"%s 9:00\"", c.At)
	}
	r.FirstSendAt = timestamppb.New(first.at)
	return r, err
}

func (c *schedulesCreateCommand) Run(ctx context.Context, console *console) error {
	r, err := c.timing()
	if err != nil {
		return err
	}
	return c.within(ctx, func(s *session) error {
		if r.OrganizationId = s.OrganizationID; c.Preview {
			return preview(ctx, console, s, r)
		}
		to, err := s.address(ctx, c.To)
		if err == nil && c.Template != "" {
			r.TemplateId, err = s.templateID(ctx, c.Template)
		}
		if err == nil && (c.Template == "" || len(c.Text) > 0) {
			r.Text, err = console.messageText(ctx, c.Text, false)
		}
		if err != nil {
			return err
		}
		r.ConversationId = to.conversationID
		created, err := persist(ctx, s.Schedules.CreateSchedule, r)
		if err != nil {
			return err
		}
		console.note("First send: %s", localTime(created.GetSchedule().GetFirstSendAt()))
		return console.print("%s", created.GetSchedule().GetId())
	})
}

func preview(ctx context.Context, console *console, s *session, r *holdfastv1.CreateScheduleRequest) error {
	previewed, err := persist(ctx, s.Schedules.PreviewSchedule, &holdfastv1.PreviewScheduleRequest{
		OrganizationId: r.OrganizationId, FirstSendAt: r.FirstSendAt, IntervalMinutes: r.IntervalMinutes, Repeat: r.Repeat, TimeZone: r.TimeZone,
	})
	for _, at := range previewed.GetTimes() {
		err = cmp.Or(err, console.print("%s", recurrence.Say(at.AsTime(), r.TimeZone)))
	}
	return err
}

type scheduleArgument struct {
	Schedule string `arg:"" help:"The schedule's id."`
}

type schedulesRunsCommand struct {
	scheduleArgument
	listFlags
}

func (c *schedulesRunsCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		history, err := persist(ctx, s.Schedules.ListScheduleRuns, &holdfastv1.ListScheduleRunsRequest{OrganizationId: s.OrganizationID, ScheduleId: c.Schedule})
		found := listing{answer: history, heading: []string{"DUE", "RUNS", "OUTCOME", "MESSAGE"}, ifEmpty: "It has not run yet."}
		for _, run := range history.GetRuns() {
			due := localTime(run.GetDueAt())
			if run.GetCount() > 1 {
				due += " to " + localTime(run.GetLastDueAt())
			}
			found.add(due, strconv.Itoa(int(run.GetCount())), withReason(enumWord(run.GetOutcome()), run.GetReason()), run.GetMessageId())
		}
		return found, err
	})
}

type scheduleChange struct {
	scheduleArgument
	sessionFlags
}

type (
	schedulesPauseCommand    struct{ scheduleChange }
	schedulesResumeCommand   struct{ scheduleChange }
	schedulesTakeOverCommand struct{ scheduleChange }
	schedulesDeleteCommand   struct{ scheduleChange }
)

func (c *schedulesPauseCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		_, err := persist(ctx, s.Schedules.PauseSchedule, &holdfastv1.PauseScheduleRequest{OrganizationId: s.OrganizationID, ScheduleId: c.Schedule})
		return err
	})
}

func (c *schedulesResumeCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		_, err := persist(ctx, s.Schedules.ResumeSchedule, &holdfastv1.ResumeScheduleRequest{OrganizationId: s.OrganizationID, ScheduleId: c.Schedule})
		return err
	})
}

func (c *schedulesTakeOverCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		_, err := persist(ctx, s.Schedules.TakeOverSchedule, &holdfastv1.TakeOverScheduleRequest{OrganizationId: s.OrganizationID, ScheduleId: c.Schedule})
		return err
	})
}

func (c *schedulesDeleteCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		_, err := s.Schedules.DeleteSchedule(ctx, &holdfastv1.DeleteScheduleRequest{OrganizationId: s.OrganizationID, ScheduleId: c.Schedule})
		return err
	})
}
