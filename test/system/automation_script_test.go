package system

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/datadriven"
	gocmp "github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// A script starts at midnight UTC on Saturday, 1 January 2000. mina is the Owner, omar an Admin and pia a
// Member. mina's Gateway has ada, who is shared with all, and bob. $dm is mina's conversation with ada.
//
//	[PERSON:] Service/Method [NAME] FIELD=VALUE...   calls the API, and names what it creates
//	work TOOL ACTION [NAME] [id=ID] FIELD=VALUE...   ada's request, for the last message offered to her
//	answer [TEXT] | fail                             ends every turn that is on offer
//	wait DURATION | down DURATION | leave | connect | suspend | unsuspend | lose-texts | find-texts | limit N
//
// In a value, $NAME is an id and +DURATION a time from now. With show, a call prints its answer. Each stanza
// prints what is new: messages, notifications, and how schedules and tasks stand. After the last, a read
// model that is rebuilt from the journal must give the same.
func TestAutomationScripts(t *testing.T) {
	datadriven.Walk(t, "automations", func(t *testing.T, path string) {
		inWorld(t, func(w *world) {
			s := newScript(w)
			datadriven.RunTestAny(unhurried{w.t}, path, func(_ testing.TB, d *datadriven.TestData) string { return s.stanza(d.Input) })
			before := s.everything()
			w.stop()
			w.wantNone(os.Remove(filepath.Join(w.config.DataDir, projections.FileName)))
			w.start()
			if diff := gocmp.Diff(before, s.everything()); diff != "" {
				w.t.Errorf("a rebuilt read model answers differently:\n%s", diff)
			}
			if strings.Contains(w.log.String(), `"level":"error"`) {
				w.t.Error("the server logged a fault")
			}
		})
	})
}

// unhurried drops the note that a stanza is still running, which would come for every ten seconds of the fake clock.
type unhurried struct{ *testing.T }

func (unhurried) Logf(string, ...any) {}

type script struct {
	*world
	peer      peer
	people    map[string]person
	ids       map[string]string
	seen      map[string]string
	offers    []frame
	lastOffer frame
	sent      int
	out       []string
}

func newScript(w *world) *script {
	s := &script{world: w, peer: w.peer(wire.CapabilityAgentWork), seen: map[string]string{}}
	s.people = map[string]person{"mina": w.person(w.token, w.user), "omar": w.join("omar", v1.Role_ROLE_ADMIN), "pia": w.join("pia", v1.Role_ROLE_MEMBER)}
	s.peer.announce("ada", "bob")
	s.ids = w.channels()
	s.ids["dm"] = s.peer.conversation
	for name, p := range s.people {
		s.ids[name] = p.id
	}
	for _, agent := range w.agents() {
		s.ids[agent.LocalId] = agent.Id
	}
	w.share(s.ids["ada"], v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
	return s
}

var (
	scriptWord = regexp.MustCompile(`(?:[^\s']|'[^']*')+`)
	scriptName = regexp.MustCompile(`\$\w+`)
	anyID      = regexp.MustCompile(`\b(dm|run|msg|ch|prj)_[a-z2-7]{20}\b`)
)

func (s *script) stanza(lines string) string {
	s.out = nil
	for line := range strings.Lines(lines) {
		s.command(scriptWord.FindAllString(line, -1))
		synctest.Wait()
		s.hear()
	}
	state := s.everything()
	for _, key := range slices.Sorted(maps.Keys(state)) {
		if s.seen[key] != state[key] {
			s.out = append(s.out, state[key])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.seen)) {
		if state[key] == "" && key[0] == '2' {
			s.out = append(s.out, key[1:]+" is gone")
		}
	}
	s.seen = state
	text := strings.Join(s.out, "\n")
	for name, id := range s.ids {
		text = strings.ReplaceAll(text, id, name)
	}
	return cmp.Or(anyID.ReplaceAllString(text, "${1}_…"), "nothing")
}

func (s *script) hear() {
	if s.peer.gateway == nil {
		return
	}
	for _, f := range s.peer.heard() {
		if f["type"] == wire.TypeInbound {
			s.offers, s.lastOffer = append(s.offers, f), f
		}
	}
}

// fields reads FIELD=VALUE words. A value is JSON, or else a string, and dots in a field nest.
func (s *script) fields(words []string) (name string, show bool, fields map[string]any) {
	fields = map[string]any{}
	for _, word := range words {
		key, text, isField := strings.Cut(word, "=")
		if !isField {
			if show = show || word == "show"; word != "show" {
				name = word
			}
			continue
		}
		text = scriptName.ReplaceAllStringFunc(strings.Trim(text, "'"), func(name string) string { return s.ids[name[1:]] })
		var value any = strings.ReplaceAll(text, `\n`, "\n")
		if after, err := time.ParseDuration(text); err == nil && text[0] == '+' {
			value = time.Now().Add(after).UTC().Format(time.RFC3339)
		} else if json.Valid([]byte(text)) {
			s.wantNone(json.Unmarshal([]byte(text), &value))
		}
		into, path := fields, strings.Split(key, ".")
		for _, part := range path[:len(path)-1] {
			if into[part] == nil {
				into[part] = map[string]any{}
			}
			into = into[part].(map[string]any)
		}
		into[path[len(path)-1]] = value
	}
	return name, show, fields
}

func (s *script) command(words []string) {
	caller := "mina"
	if name, ok := strings.CutSuffix(words[0], ":"); ok {
		caller, words = name, words[1:]
	}
	texts := wordingsIn(s.config.DataDir)
	restart := func(meanwhile func()) {
		s.stop()
		meanwhile()
		s.start()
		s.peer.gateway = nil
	}
	switch verb := words[0]; verb {
	case "wait":
		time.Sleep(must(time.ParseDuration(words[1]))(s.t))
	case "down":
		restart(func() { time.Sleep(must(time.ParseDuration(words[1]))(s.t)) })
	case "lose-texts":
		restart(func() { s.wantNone(os.Rename(texts, filepath.Join(s.t.TempDir(), "..", "texts"))) })
	case "find-texts":
		restart(func() {
			s.wantNone(cmp.Or(os.RemoveAll(texts), os.Rename(filepath.Join(s.t.TempDir(), "..", "texts"), texts)))
		})
	case "limit":
		s.config.Settings = service.DefaultSettings()
		restart(func() { s.config.Settings.SchedulesMax = must(strconv.Atoi(words[1]))(s.t) })
	case "leave":
		s.peer.drop()
		s.peer.gateway = nil
	case "connect":
		s.peer.gateway = s.connect(s.peer.ConnectorToken, []string{wire.CapabilityAgentWork}, "ada", "bob")
	case "suspend", "unsuspend":
		s.suspendOrganization(verb == "suspend")
	case "answer", "fail":
		s.endTurns(verb, words[1:])
	case "work":
		s.work(words[1], words[2], words[3:])
	default:
		s.call(caller, verb, words[1:])
	}
}

func (s *script) endTurns(verb string, words []string) {
	_, _, given := s.fields([]string{"text=" + strings.Join(words, " ")})
	for answered := map[any]bool{}; len(s.offers) > 0; s.hear() {
		offer := s.offers[0]
		if s.offers = s.offers[1:]; answered[offer["event_id"]] {
			continue
		}
		answered[offer["event_id"]] = true
		s.sent++
		reply := answer(offer, fmt.Sprint("reply-", s.sent), fmt.Sprint(given["text"]))
		if verb == "fail" {
			reply["notice"] = wire.NoticeTurnFailed
			s.offers = append(s.offers, offer) // It can still be answered.
			s.peer.say(reply)
			return
		} else if len(words) == 0 {
			reply = frame{"type": wire.TypeTurnSilent, "event_id": offer["event_id"]}
		}
		s.peer.say(reply)
	}
}

func (s *script) call(caller, method string, words []string) {
	name, show, body := s.fields(words)
	body["organizationId"] = s.org
	group, method, _ := strings.Cut(method, "/")
	var answer map[string]any
	s.as(s.people[caller], func() {
		status, text := s.request(http.MethodPost, "/holdfast.v1."+group+"Service/"+method, "application/json", string(must(json.Marshal(body))(s.t)))
		s.wantNone(json.Unmarshal([]byte(text), &answer))
		if status != http.StatusOK {
			s.out, answer = append(s.out, fmt.Sprintf("%s: %s: %s", method, answer["code"], answer["message"])), nil
		}
	})
	delete(answer, "position")
	s.report(name, show, answer)
}

func (s *script) report(name string, show bool, answer map[string]any) {
	for _, value := range answer {
		if created, ok := value.(map[string]any); ok && name != "" {
			id := fmt.Sprint(cmp.Or(created["id"], created["task_id"], created["event_id"], created["project_id"]))
			if earlier := s.ids[name]; earlier != "" && earlier != id {
				s.t.Errorf("%s was created twice", name)
			}
			s.ids[name] = id
		}
	}
	if show && answer != nil {
		s.out = append(s.out, string(must(json.Marshal(answer))(s.t)))
	}
}

func (s *script) work(tool, action string, words []string) {
	name, show, args := s.fields(words)
	s.sent++
	id := cmp.Or(args["id"], any(fmt.Sprint("work-", s.sent)))
	delete(args, "id")
	s.peer.say(frame{
		"type": wire.TypeWorkRequest, "outbound_id": id, "tool": tool, "action": action, "args": args,
		"event_id": s.lastOffer["event_id"], "channel_id": s.lastOffer["channel_id"], "agent_id": s.lastOffer["agent_id"],
	})
	for _, f := range s.peer.heard() {
		switch f["type"] {
		case wire.TypeInbound:
			s.offers = append(s.offers, f)
		case wire.TypeWorkRejected:
			s.out = append(s.out, fmt.Sprintf("%s %s: %s: %v", tool, action, f["reason"], f["detail"]))
		case wire.TypeWorkResult:
			delete(f, "type")
			delete(f, "outbound_id")
			s.report(name, show, f)
		}
	}
}

func clockOf(at *timestamppb.Timestamp) string {
	text := strings.TrimSuffix(at.AsTime().Format("Jan 2 15:04:05"), ":00")
	return strings.TrimPrefix(text, "Jan 1 ")
}

func wordsOf(values ...fmt.Stringer) string {
	var words []string
	for _, value := range values {
		word := regexp.MustCompile(`^(SCHEDULE_STATUS|RUN_OUTCOME|RUN_REASON|TASK_STATUS|TASK_RUN_STATE|NOTIFICATION_KIND)_`).ReplaceAllString(value.String(), "")
		if word != "UNSPECIFIED" {
			words = append(words, strings.ToLower(word))
		}
	}
	return strings.Join(words, " ")
}

// everything gives a line for all that anyone can read, under keys that put the lines in order.
func (s *script) everything() map[string]string {
	lines, names := map[string]string{}, map[string]string{}
	for name, id := range s.ids {
		names[id] = name
	}
	for _, name := range slices.Sorted(maps.Keys(s.people)) {
		s.as(s.people[name], func() {
			listed, err := s.api.Chat.ListConversations(s.ctx(), &v1.ListConversationsRequest{OrganizationId: s.org})
			if err != nil {
				return // They have left.
			}
			for _, c := range listed.Conversations {
				s.describeMessages(lines, names, c)
			}
			for _, n := range must(s.api.Notifications.ListNotifications(s.ctx(), &v1.ListNotificationsRequest{OrganizationId: s.org}))(s.t).Notifications {
				line := fmt.Sprintf("%s %s is told %s: %s %q", clockOf(n.CreatedAt), name, wordsOf(n.Kind), n.SubjectId, n.Title)
				if n.About != nil {
					line += " at " + clockOf(n.About)
				}
				lines[fmt.Sprintf("1%s%04d", name, n.Number)] = line
			}
			s.describeSchedules(lines, names)
			s.describeTasks(lines, names)
		})
	}
	return lines
}

func (s *script) describeMessages(lines, names map[string]string, c *v1.Conversation) {
	var members []string
	for _, id := range c.MemberIds {
		members = append(members, names[id])
	}
	slices.Sort(members)
	where := cmp.Or(names[c.Id], c.Title, c.Name, strings.Trim(strings.Join(append(members, names[c.AgentId]), "+"), "+"))
	for id, name := range names { // A run's title holds its task's id, which is random.
		where = strings.ReplaceAll(where, id, name)
	}
	for _, m := range s.history(c.Id) {
		line := fmt.Sprintf("%s %s in %s", clockOf(m.CreatedAt), m.AuthorId, where)
		if m.ThreadId != "" {
			line += ", in a thread"
		}
		for _, d := range m.Deliveries {
			line += ", waking " + d.AgentId
		}
		if strings.HasPrefix(m.ClientMessageId, "schedule-") {
			line += ", as " + m.ClientMessageId
		}
		// Conversations are independent, so what one moment brings to several comes in any order.
		lines[fmt.Sprintf("0%d %s %09d", m.CreatedAt.Seconds, where, m.Sequence)] = line + ": " + strings.ReplaceAll(m.Text, "\n", "⏎")
	}
}

func (s *script) describeSchedules(lines, names map[string]string) {
	listed, _ := s.api.Schedules.ListSchedules(s.ctx(), &v1.ListSchedulesRequest{OrganizationId: s.org}) // A Member is refused.
	for _, one := range listed.GetSchedules() {
		line := fmt.Sprintf("%s of %s: %s", one.Id, one.CreatorId, wordsOf(one.Status, one.StopReason))
		if one.NextRunAt != nil {
			line += ", next " + clockOf(one.NextRunAt)
		}
		lines["2"+names[one.Id]] = line
		for _, run := range must(s.api.Schedules.ListScheduleRuns(s.ctx(), &v1.ListScheduleRunsRequest{OrganizationId: s.org, ScheduleId: one.Id}))(s.t).Runs {
			if run.Outcome != v1.RunOutcome_RUN_OUTCOME_POSTED {
				lines[fmt.Sprint("3", names[one.Id], run.DueAt.Seconds)] = fmt.Sprintf("%s: %d from %s to %s %s",
					one.Id, run.Count, clockOf(run.DueAt), clockOf(run.LastDueAt), wordsOf(run.Outcome, run.Reason))
			}
		}
	}
}

func (s *script) describeTasks(lines, names map[string]string) {
	for _, one := range must(s.api.Tasks.ListTasks(s.ctx(), &v1.ListTasksRequest{OrganizationId: s.org}))(s.t).Tasks {
		line := fmt.Sprintf("%s for %s from %s: %s", one.Id, one.Details.AssigneeId, one.AssignerId, wordsOf(one.Details.Status))
		if one.DueAt != nil {
			line += ", due " + clockOf(one.DueAt)
		}
		if one.Overdue {
			line += ", overdue"
		}
		lines["2"+names[one.Id]] = line
		runs := must(s.api.Tasks.ListTaskRuns(s.ctx(), &v1.ListTaskRunsRequest{OrganizationId: s.org, TaskId: one.Id}))(s.t).Runs
		for i, run := range runs {
			lines[fmt.Sprintf("3%s%03d", names[one.Id], len(runs)-i)] = fmt.Sprintf("%s: %d run for %s %s", one.Id, run.Count, clockOf(run.DueAt), wordsOf(run.State, run.Reason))
		}
	}
}
