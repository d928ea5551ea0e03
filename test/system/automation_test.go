package system

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	ics "github.com/arran4/golang-ical"
	gocmp "github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// Each case sets something up, and names the start of each message that it must bring within a minute.
func TestACrashAtAnyStepOfFiringPostsExactlyOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		setUp string
		want  []string
	}{
		"a schedule": {"Schedule/CreateSchedule s conversationId=$dm text=tick firstSendAt=+1m", []string{"tick"}},
		"an event": {
			`Calendar/CreateEvent details.title=x details.start=+1m details.timeZone=UTC details.reminderMinutes=[0] details.agentIds=["$ada"]`,
			[]string{"You are invited", "Reminder", "told event_reminder"},
		},
		"a notice": {"Task/CreateTask t details.title=x details.assigneeId=$ada details.due=+1m", []string{"is assigned to you", "in a thread, waking"}},
		"a run":    {"Task/CreateTask t details.title=x details.assigneeId=$ada details.due=+1m details.runAtDue=true", []string{"This is run"}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := newScript(w)
				s.stanza(tc.setUp + "\nwait 1m")
				entries, original := w.journal(), w.config.DataDir
				created := slices.IndexFunc(entries, func(e *streams.Entry) bool {
					return len(e.Record.Events) > 0 && e.Record.Events[0].GetAutomation() != nil
				})
				// Each start takes 16 s, so a schedule's few steps all fall within its five minutes.
				if steps := len(entries) - created; created < 0 || steps < 4 {
					w.t.Fatalf("firing has %d steps", steps)
				}
				for kept := created + 1; kept <= len(entries); kept++ {
					w.copyJournal(entries[:kept])
					w.wantNone(os.CopyFS(wordingsIn(w.config.DataDir), os.DirFS(wordingsIn(original))))
					w.start()
					s.seen = nil
					got := s.stanza("connect\nwait 16s")
					for _, want := range tc.want {
						if strings.Count(got, want) != 1 {
							w.t.Errorf("after record %d of %d, %q is not there once:\n%s", kept, len(entries), want, got)
						}
					}
				}
			})
		})
	}
}

func TestARunThatACrashInterruptedIsNotSentHoursLate(t *testing.T) {
	inWorld(t, func(w *world) {
		s := newScript(w)
		s.stanza("Schedule/CreateSchedule s conversationId=$dm text=tick intervalMinutes=60\ndown 59m\nwait 1m")
		entries, original := w.journal(), w.config.DataDir
		posted := firstWithText(entries, "tick")
		if !entries[posted].Record.Events[0].GetMessageStored().Automatic {
			w.t.Error("the message counts as sent by hand")
		}
		time.Sleep(3*time.Hour + 30*time.Minute)
		for kept, want := range map[int]string{posted: "s: 4 from 01:00 to 04:00 missed late", posted + 1: "s: 3 from 02:00 to 04:00 missed late"} {
			w.copyJournal(entries[:kept])
			w.wantNone(os.CopyFS(wordingsIn(w.config.DataDir), os.DirFS(wordingsIn(original))))
			w.start()
			s.seen, s.peer.gateway = nil, nil
			if got := s.stanza("wait 1s"); !strings.Contains(got, want) || strings.Count(got, "tick") != kept-posted {
				w.t.Errorf("want %q, got:\n%s", want, got)
			}
		}
	})
}

func wordingsIn(dataDir string) string {
	return filepath.Join(dataDir, "jetstream", "$G", "streams", "WORDINGS")
}

const everyKindOfWork = `Schedule/CreateTemplate tpl name=quokka1 text=quokka2
Schedule/CreateSchedule s conversationId=$general text=quokka3 firstSendAt=+2000h
Calendar/CreateEvent e details.title=quokka4 details.description=quokka5 details.location=quokka6 details.meetingLink=https://quokka.example details.start=2002-01-01T09:00 details.timeZone=UTC details.userIds=["$pia"]
Task/CreateTask t details.title=quokka7 details.notes=numbat details.category=quokka8
Schedule/PauseSchedule scheduleId=$s`

func TestWordsOutliveRetentionAndTrimmingButNotTheirOwner(t *testing.T) {
	inWorld(t, func(w *world) {
		s := newScript(w)
		w.keepFor(&v1.Retention{Days: 1})
		s.stanza(everyKindOfWork + "\nTask/UpdateTask taskId=$t details.notes=quokka9 updateMask=notes")
		for i := range 20 { // Enough for snapshots.
			s.stanza(fmt.Sprintf("Schedule/ResumeSchedule scheduleId=$s\nSchedule/PauseSchedule scheduleId=$s\nSchedule/UpdateTemplate templateId=$tpl name=quokka%d\n"+
				"Calendar/UpdateEvent eventId=$e details.start=2002-01-01T09:%02[1]d updateMask=start\nTask/UpdateTask taskId=$t details.priority=%d updateMask=priority", i, i%2+1))
		}
		s.stanza("pia: Task/CreateTask conversationId=$dm details.title=refused\npia: Schedule/CreateTemplate name=refused text=refused")
		w.wantErased("refused")
		for _, entry := range w.journal() {
			if bytes.Contains(must(proto.Marshal(entry.Record))(w.t), []byte("quokka")) {
				w.t.Errorf("a record of %s holds words", entry.Address)
			}
		}
		w.start()
		s.peer.gateway = nil
		const read = `Schedule/ListTemplates show
Schedule/ListSchedules show
Calendar/ListOccurrences show from=2002-01-01T00:00:00Z to=2002-02-01T00:00:00Z
Task/ListTasks show
pia: Notification/ListNotifications show`
		before := s.stanza(read)

		w.away(400 * day)
		w.wantErased("numbat")
		first := map[string]uint64{}
		for _, entry := range slices.Backward(w.journal()) {
			first[strings.Split(entry.Address, ".")[1]] = entry.Record.Version
		}
		for _, kind := range []string{"schedule", "template", "event", "task", "notifications"} {
			if first[kind] < 2 {
				w.t.Errorf("no %s was trimmed", kind)
			}
		}
		w.wantNone(os.Remove(filepath.Join(w.config.DataDir, projections.FileName)))
		w.start()
		if diff := gocmp.Diff(before, s.stanza(read)); diff != "" || strings.Count(before, "quokka") < 10 {
			w.t.Errorf("after trimming and a rebuild:\n%s\n%s", before, diff)
		}

		if len(w.traces("quokka")) == 0 {
			w.t.Error("the search for traces finds nothing")
		}
		s.stanza("Schedule/DeleteTemplate templateId=$tpl\nSchedule/DeleteSchedule scheduleId=$s\nCalendar/DeleteEvent eventId=$e\nTask/DeleteTask taskId=$t\nwait 1s")
		w.wantErased("quokka")
		if strings.Contains(w.log.String(), "quokka") {
			w.t.Error("the log holds words")
		}
	})
}

func TestWorkIsPushedOnlyToThoseWhoSeeIt(t *testing.T) {
	inWorld(t, func(w *world) {
		s := newScript(w)
		_, omar := w.listen(s.people["omar"], projections.TopicWork)
		_, pia := w.listen(s.people["pia"], projections.TopicWork)
		s.stanza("Chat/CreateChannel secret name=secret private=true\nChat/AddChannelMember conversationId=$secret userId=$pia")
		for _, step := range []struct {
			do        string
			omar, pia int
		}{
			{"Schedule/CreateTemplate name=x text=x", 1, 1},
			{"Schedule/CreateSchedule conversationId=$general text=x firstSendAt=+1h", 1, 0},
			{"Schedule/CreateSchedule conversationId=$secret text=x firstSendAt=+1h", 0, 0},
			{"Task/CreateTask t conversationId=$secret details.title=x details.assigneeId=$pia details.due=+1m", 0, 3}, // It, its thread and a notification.
			{"pia: Notification/MarkNotificationsRead throughNumber=1", 0, 1},
			{"Chat/RemoveChannelMember conversationId=$secret userId=$pia\nwait 1m\nTask/DeleteTask taskId=$t", 0, 0},
			{`Calendar/CreateEvent e details.title=x details.start=+1h details.timeZone=UTC details.userIds=["$omar"]`, 2, 0},
			{"Calendar/UpdateEvent eventId=$e details.title=x updateMask=userIds", 1, 0},
			{"Calendar/DeleteEvent eventId=$e", 0, 0},
		} {
			s.stanza(step.do)
			if got, want := [2]int{omar(), pia()}, [2]int{step.omar, step.pia}; got != want {
				w.t.Errorf("%s pushed %v, want %v", step.do, got, want)
			}
		}
	})
}

func TestRequestsAtOnceKeepTheLimitAndLoseNoChange(t *testing.T) {
	inWorld(t, func(w *world) {
		general := w.channels()["general"]
		task := must(w.api.Tasks.CreateTask(w.ctx(), &v1.CreateTaskRequest{OrganizationId: w.org, Details: &v1.TaskDetails{Title: "old"}}))(w.t).Task
		var all sync.WaitGroup
		for range 30 {
			all.Go(func() {
				_, _ = w.api.Schedules.CreateSchedule(w.ctx(), &v1.CreateScheduleRequest{OrganizationId: w.org, ConversationId: general, Text: strings.Repeat("é", 4000), IntervalMinutes: 5})
			})
		}
		for _, path := range []string{"title", "notes", "category"} {
			all.Go(func() {
				w.wantNone(errorOf(w.api.Tasks.UpdateTask(w.ctx(), &v1.UpdateTaskRequest{
					OrganizationId: w.org, TaskId: task.Id, Details: &v1.TaskDetails{Title: "a", Notes: "b", Category: "c"}, UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{path}},
				})))
			})
		}
		all.Wait()
		if listed := must(w.api.Schedules.ListSchedules(w.ctx(), &v1.ListSchedulesRequest{OrganizationId: w.org}))(w.t).Schedules; len(listed) != 20 {
			w.t.Errorf("there are %d schedules", len(listed))
		}
		if d := must(w.api.Tasks.GetTask(w.ctx(), &v1.GetTaskRequest{OrganizationId: w.org, TaskId: task.Id}))(w.t).Task.Details; d.Title+d.Notes+d.Category != "abc" {
			w.t.Errorf("the task is %v", d)
		}
		_, err := w.api.Schedules.CreateSchedule(w.ctx(), &v1.CreateScheduleRequest{OrganizationId: w.org, ConversationId: general, Text: strings.Repeat("é", 4001), IntervalMinutes: 5})
		if err == nil || !strings.Contains(err.Error(), "4001 characters") {
			w.t.Errorf("a long text got %v", err)
		}
	})
}

func TestAnAgentCreatesThirtyThingsAnHour(t *testing.T) {
	inWorld(t, func(w *world) {
		s := newScript(w)
		s.stanza("Chat/SendMessage conversationId=$dm text=go")
		if got := s.stanza("work tasks create t title=x\n" + strings.Repeat("work tasks create title=x\n", 30)); strings.Count(got, "rate_limited") != 1 {
			w.t.Errorf("got %s", got)
		}
		if got := s.stanza("work tasks update task_id=$t assignee=bob\nwork tasks update task_id=$t status=done"); strings.Count(got, "rate_limited") != 1 || !strings.Contains(got, "t for mina from mina: done") {
			w.t.Errorf("changes got %s", got)
		}
		s.stanza("answer\nProject/CreateProject p name=Apollo")
		s.ids["agents"] = must(w.api.Projects.ListProjects(w.ctx(), &v1.ListProjectsRequest{OrganizationId: w.org}))(w.t).Projects[0].AgentChannelId
		if got := s.stanza("Chat/SendMessage conversationId=$agents text=@bob\nanswer @ada\nwork tasks list"); !strings.Contains(got, "no_person") {
			w.t.Errorf("woken by an agent, it got %s", got)
		}
	})
}

func TestPagesOfOccurrencesJoinUp(t *testing.T) {
	inWorld(t, func(w *world) {
		for i := range 7 {
			details := &v1.EventDetails{Title: "x", Start: fmt.Sprintf("1999-12-20T0%d:00", i/3), TimeZone: "UTC", Repeat: &v1.Repeat{Frequency: v1.Frequency_FREQUENCY_DAILY}}
			must(w.api.Calendar.CreateEvent(w.ctx(), &v1.CreateEventRequest{OrganizationId: w.org, Details: details}))(w.t)
		}
		list := func(size int32) (all []string) {
			request := &v1.ListOccurrencesRequest{OrganizationId: w.org, PageSize: size, From: timestamppb.Now(), To: timestamppb.New(time.Now().Add(10 * day))}
			for first := true; first || request.PageToken != ""; first = false {
				page := must(w.api.Calendar.ListOccurrences(w.ctx(), request))(w.t)
				for _, o := range page.Occurrences {
					all = append(all, o.Start+o.EventId)
				}
				request.PageToken = page.NextPageToken
			}
			return all
		}
		for _, size := range []int32{1, 4, 69, 70} {
			if got := list(size); len(got) != 70 || !slices.IsSorted(got) || !slices.Equal(got, list(1000)) {
				w.t.Errorf("pages of %d give %v", size, got)
			}
		}
	})
}

func TestExportAsICalendar(t *testing.T) {
	inWorld(t, func(w *world) {
		s := newScript(w)
		s.stanza(`Calendar/CreateEvent e details.title='Rent; due, soon' details.description='a\nEND:VEVENT ` + strings.Repeat("é", 80) +
			`' details.start=2000-01-31T09:00 details.timeZone=Australia/Lord_Howe details.repeat.frequency=FREQUENCY_MONTHLY details.repeat.until=2000-06-30 details.reminderMinutes=[10] details.userIds=["$pia"]
Calendar/CancelEvent eventId=$e occurrenceStartAt=2000-02-28T22:00:00Z
pia: Calendar/RespondToEvent eventId=$e response=EVENT_RESPONSE_MAYBE
Calendar/CreateEvent details.title=Off details.start=2000-02-01 details.end=2000-02-02 details.allDay=true details.timeZone=UTC
Calendar/CreateEvent details.title=Far details.start=2039-02-01T09:00 details.timeZone=Europe/Berlin
pia: Calendar/CreateEvent details.title=Hers details.start=2000-02-01T09:00 details.timeZone=UTC`)
		text := must(w.api.Calendar.ExportCalendar(w.ctx(), &v1.ExportCalendarRequest{OrganizationId: w.org}))(w.t).Icalendar
		if parsed := must(ics.ParseCalendar(strings.NewReader(text)))(w.t); len(parsed.Events()) != 3 {
			w.t.Errorf("it has %d events", len(parsed.Events()))
		}
		for line := range strings.Lines(text) {
			if len(line) > 77 || !strings.HasSuffix(line, "\r\n") {
				w.t.Errorf("a line is %q", line)
			}
		}
		for _, want := range []string{
			`SUMMARY:Rent\; due\, soon`, "SEQUENCE:1\r\n", `DESCRIPTION:a\nEND:VEVENT éé`, "DTSTART;TZID=Australia/Lord_Howe:20000131T090000", "EXDATE;TZID=Australia/Lord_Howe:20000229T090000",
			"RRULE:FREQ=MONTHLY;INTERVAL=1;BYMONTHDAY=28,29,30,31;BYSETPOS=-1;UNTIL=20000629T223000Z", "TRIGGER:-PT10M", "ATTENDEE;CN=pia;PARTSTAT=TENTATIVE:",
			"DTSTART;VALUE=DATE:20000201\r\nDTEND;VALUE=DATE:20000203", "DTSTART:20000326T020000\r\nTZOFFSETFROM:+1100\r\nTZOFFSETTO:+1030",
			"DTSTART:20410331T020000\r\nTZOFFSETFROM:+0100\r\nTZOFFSETTO:+0200",
		} {
			if !strings.Contains(strings.ReplaceAll(text, "\r\n ", ""), want) {
				w.t.Errorf("%q is missing", want)
			}
		}
	})
}

func TestACrashAfterAnAccountIsDeletedStillDeletesItsSchedules(t *testing.T) {
	inWorld(t, func(w *world) {
		s := newScript(w)
		s.stanza("omar: Schedule/CreateSchedule s conversationId=$general text=x intervalMinutes=60\nOrganization/RemoveMember userId=$omar\nwait 1h\nomar: Account/DeleteAccount password='correct horse'")
		entries := w.journal()
		deleted := slices.IndexFunc(entries, func(e *streams.Entry) bool {
			return len(e.Record.Events) > 0 && e.Record.Events[len(e.Record.Events)-1].GetAccountDeleted() != nil
		})
		w.copyJournal(entries[:deleted+1])
		w.start()
		time.Sleep(time.Minute)
		if left := must(w.api.Schedules.ListSchedules(w.ctx(), &v1.ListSchedulesRequest{OrganizationId: w.org}))(w.t).Schedules; len(left) > 0 {
			w.t.Errorf("%v is left", left)
		}
	})
}
