package system

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/datadriven"
	gocmp "github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// A script has one person and one Gateway with the agents ada and bob. Each stanza is one or more
// commands, and then what came down the socket ("<") and each message whose deliveries changed.
//
//	connect [ours] [AGENT...] | announce AGENT... | drop | leave | wait DURATION | restart [down=DURATION]
//	send NAME... [to=AGENT] [thread=NAME] | retry NAME | stop NAME | history [AGENT] | trace NAME | gateway
//	ack NAME | working NAME | reject NAME | silent NAME | notice NAME cause=CAUSE | status ID
//	reply NAME [id=ID] [text=TEXT] [part=N/OF] [progress] [in=AGENT]
//
// A message's retries are NAME', NAME” and so on. After every stanza, the pushes for each message
// must agree with the API. After the last, so must a read model that is rebuilt from the journal.
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		inWorld(t, func(w *world) {
			s := &scenario{
				world: w, began: time.Now(), credential: w.pair("Laptop"),
				conversations: map[string]string{}, ids: map[string]string{}, shown: map[string]string{}, pushed: map[string]*v1.ChipPush{},
			}
			s.subscribe()
			datadriven.RunTest(w.t, path, func(_ *testing.T, d *datadriven.TestData) string {
				line := d.Cmd
				for _, argument := range d.CmdArgs {
					line += " " + argument.String()
				}
				return s.stanza(line + "\n" + d.Input)
			})
			s.checkRebuild()
		})
	})
}

type scenario struct {
	*world
	began      time.Time
	credential wire.BootstrapResponse
	gateway    *gateway
	out        strings.Builder

	conversations map[string]string // By agent.
	ids           map[string]string // Of messages by name, and of deliveries by "@" and name.
	shown         map[string]string // The last line printed for each message.

	pushes *nats.Conn
	mu     sync.Mutex
	pushed map[string]*v1.ChipPush
}

func (s *scenario) subscribe() {
	s.pushes = must(s.api.Pushes(nats.NoReconnect()))(s.t)
	s.cleanups = append(s.cleanups, s.pushes.Close)
	must(s.pushes.Subscribe(client.ChipsSubject(s.org, s.user), func(message *nats.Msg) {
		push := &v1.ChipPush{}
		if err := client.DecodePush(message.Data, push); err != nil {
			s.t.Error(err)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if push.Position.Sequence < s.pushed[push.MessageId].GetPosition().GetSequence() {
			s.t.Errorf("a push went backwards: %v", push)
		}
		known := slices.Clone(s.pushed[push.MessageId].GetDeliveries())
		for _, changed := range push.Deliveries {
			if i := slices.IndexFunc(known, func(d *v1.Delivery) bool { return d.Id == changed.Id }); i >= 0 {
				known[i] = changed
			} else {
				known = append(known, changed)
			}
		}
		push.Deliveries, s.pushed[push.MessageId] = known, push
	}))(s.t)
	synctest.Wait()
}

func (s *scenario) stanza(lines string) string {
	s.out.Reset()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		words, options := []string{}, map[string]string{}
		for word := range strings.FieldsSeq(line) {
			if key, value, ok := strings.Cut(word, "="); ok || word == "progress" || word == "ours" {
				options[key] = cmp.Or(value, " ")
			} else {
				words = append(words, word)
			}
		}
		s.command(words[0], words[1:], options)
		synctest.Wait()
		s.printFrames()
	}
	s.printChanges()
	return cmp.Or(s.out.String(), "nothing")
}

func (s *scenario) printf(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	// Longest first, since a delivery's id holds its conversation's.
	names := slices.SortedFunc(maps.Keys(s.ids), func(a, b string) int { return cmp.Compare(len(s.ids[b]), len(s.ids[a])) })
	for _, name := range names {
		line = strings.ReplaceAll(line, s.ids[name], strings.TrimPrefix(name, "@"))
	}
	s.out.WriteString(line + "\n")
}

func (s *scenario) command(verb string, names []string, options map[string]string) {
	var name string
	if len(names) > 0 {
		name = names[0]
	}
	deliveryID := s.ids["@"+name]
	conversationID, _, _ := strings.Cut(deliveryID, ".")
	switch verb {
	case "connect":
		var optional []string
		if options["ours"] != "" {
			optional = []string{wire.CapabilityHoldfast}
		}
		if len(names) == 0 {
			names = []string{"ada", "bob"}
		}
		s.gateway = s.connect(s.credential.ConnectorToken, optional, names...)
		for _, agent := range names {
			s.conversations[agent] = s.direct(s.credential.ConnectorID, agent)
		}
	case "announce":
		s.gateway.announce(names...)
	case "drop":
		s.gateway.drop()
		s.gateway = nil
	case "leave":
		s.gateway.leave()
		s.gateway = nil
	case "wait":
		time.Sleep(must(time.ParseDuration(name))(s.t))
	case "restart":
		s.stop()
		s.printFrames()
		time.Sleep(must(time.ParseDuration(cmp.Or(options["down"], "0s")))(s.t))
		s.start()
		s.subscribe()
	case "gateway":
		s.printf("%s", short(s.connectorState(s.credential.ConnectorID)))
	case "send":
		for _, name := range names {
			sent := must(s.api.Chat.SendMessage(s.ctx(), &v1.SendMessageRequest{
				OrganizationId: s.org, ConversationId: s.conversations[cmp.Or(options["to"], "ada")],
				ClientMessageId: name, Text: cmp.Or(options["text"], name), ThreadId: s.ids[options["thread"]],
			}))(s.t).Message
			s.ids[name], s.ids["@"+name] = sent.Id, sent.Deliveries[0].Id
			synctest.Wait()
		}
	case "retry":
		response, err := s.api.Chat.RetryDelivery(s.ctx(), &v1.RetryDeliveryRequest{OrganizationId: s.org, ConversationId: conversationID, DeliveryId: deliveryID})
		if err != nil {
			s.printf("refused: %v", err)
		} else if earlier, again := s.ids["@"+name+"'"]; again && earlier != response.Delivery.Id {
			s.t.Errorf("a second retry of %s has another id", name)
		} else {
			s.ids["@"+name+"'"] = response.Delivery.Id
		}
	case "stop":
		must(s.api.Chat.StopDelivery(s.ctx(), &v1.StopDeliveryRequest{OrganizationId: s.org, ConversationId: conversationID, DeliveryId: deliveryID}))(s.t)
	case "history":
		s.printHistory(cmp.Or(name, "ada"))
	case "trace":
		s.printTrace(name)
	case "ack":
		s.gateway.say(frame{"type": "ack", "event_id": deliveryID})
	case "working":
		s.gateway.say(frame{"type": "status", "event_id": deliveryID, "state": "working"})
	case "reject":
		s.gateway.say(frame{"type": "message.rejected", "event_id": deliveryID, "reason": "Not this agent."})
	case "silent":
		s.gateway.say(frame{"type": "turn.silent", "event_id": deliveryID, "channel_id": conversationID, "agent_id": "ada", "reason": "no_reply"})
	case "status":
		s.gateway.say(frame{"type": "message.outbound.status", "outbound_id": name})
	case "notice":
		notice := answer(frame{"event_id": deliveryID, "channel_id": conversationID}, "failed-"+name, cmp.Or(options["text"], "sk-secret"))
		notice["notice"], notice["cause"] = "turn_failed", options["cause"]
		s.gateway.say(notice)
	case "reply":
		s.gateway.say(s.reply(frame{"event_id": deliveryID, "channel_id": cmp.Or(s.conversations[options["in"]], conversationID)}, name, options))
	default:
		s.t.Fatalf("unknown command %q", verb)
	}
}

func (s *scenario) reply(offer frame, name string, options map[string]string) frame {
	id := cmp.Or(options["id"], "re-"+name)
	reply := answer(offer, id, cmp.Or(options["text"], "answer"))
	if part, parts, ok := strings.Cut(options["part"], "/"); ok {
		reply["reply_id"], reply["part"], reply["parts"] = id, must(strconv.Atoi(part))(s.t), must(strconv.Atoi(parts))(s.t)
		if part != "1" {
			reply["outbound_id"] = id + ":" + part
		}
	}
	if options["progress"] != "" {
		reply["progress"] = true
	}
	return reply
}

func (s *scenario) printFrames() {
	if s.gateway == nil {
		return
	}
	var offers []string // Lanes are independent, so their offers come in any order.
	for _, f := range s.gateway.heard() {
		switch f["type"] {
		case "pong":
		case "message.inbound":
			line := fmt.Sprintf("< offer %s to %s", f["event_id"], f["agent_id"])
			if thread, ok := f["thread_id"]; ok {
				line += fmt.Sprintf(" in thread %s", thread)
			}
			offers = append(offers, line)
		case "message.outbound.receipt":
			id := fmt.Sprint(f["outbound_id"])
			if earlier, ok := s.ids[id]; ok && earlier != f["message_id"] {
				s.t.Errorf("two receipts for %s differ", id)
			}
			s.ids[id] = fmt.Sprint(f["message_id"])
			s.printf("< receipt %s", id)
		case "message.outbound.rejected":
			s.printf("< refused %s: %s", f["outbound_id"], f["reason"])
		case "message.outbound.status.result":
			s.printf("< %s is %s as %v", f["outbound_id"], f["status"], f["message_id"])
		default:
			s.printf("< %s %s", f["type"], f["event_id"])
		}
	}
	slices.SortStableFunc(offers, func(a, b string) int { return cmp.Compare(strings.Fields(a)[4], strings.Fields(b)[4]) })
	for _, line := range offers {
		s.printf("%s", line)
	}
	if code := s.gateway.code(); code != 0 {
		s.printf("< closed %d", code)
		s.gateway = nil
	}
}

func (s *scenario) everything() (messages []*v1.Message) {
	for _, agent := range slices.Sorted(maps.Keys(s.conversations)) {
		messages = append(messages, s.history(s.conversations[agent])...)
	}
	return messages
}

func (s *scenario) printChanges() {
	for _, message := range s.everything() {
		var states []string
		for _, d := range message.Deliveries {
			states = append(states, s.describe(d))
		}
		line := fmt.Sprintf("%s [%s] %s", message.Id, strings.ToUpper(short(message.Chip)), strings.Join(states, "; "))
		if len(states) == 0 || s.shown[message.Id] == line {
			continue
		}
		s.shown[message.Id] = line
		s.printf("%s", line)

		s.mu.Lock()
		push := s.pushed[message.Id]
		s.mu.Unlock()
		if push == nil {
			s.t.Errorf("nothing was pushed for %s", line)
		} else if diff := gocmp.Diff(message.Deliveries, push.Deliveries, protocmp.Transform(),
			protocmp.IgnoreFields(&v1.Delivery{}, "waiting_behind_message_id")); diff != "" || push.Chip != message.Chip || push.Deliveries[0].WaitingBehindMessageId != "" {
			s.t.Errorf("the last push has the chip %s and differs from %s:\n%s", push.Chip, line, diff)
		}
	}
}

func (s *scenario) describe(d *v1.Delivery) string {
	words := []string{short(d.State)}
	for word, applies := range map[string]bool{
		short(d.FailureReason):                       d.FailureReason != 0,
		"with " + short(d.FailureCause):              d.FailureCause != 0,
		"until " + s.clock(d.ReplyDeadline.AsTime()): d.ReplyDeadline != nil,
		"waiting behind " + d.WaitingBehindMessageId: d.WaitingBehindMessageId != "",
		"yet retried": d.SupersededBy != "",
		"silently":    d.Silent,
	} {
		if applies {
			words = append(words, word)
		}
	}
	slices.Sort(words[1:])
	return strings.Replace(strings.Join(words, " "), " yet retried", ", retried", 1)
}

func (s *scenario) clock(at time.Time) string { return fmt.Sprintf("%gs", at.Sub(s.began).Seconds()) }

func short(value fmt.Stringer) string {
	name := value.String()
	for _, prefix := range []string{"DELIVERY_STATE_", "FAILURE_REASON_", "FAILURE_CAUSE_", "CHIP_", "MESSAGE_KIND_", "CONNECTOR_STATE_", "WAKE_REASON_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return strings.ToLower(name)
}

func (s *scenario) printHistory(agent string) {
	for _, m := range s.history(s.conversations[agent]) {
		line := fmt.Sprintf("%s: %s", m.Id, short(m.Kind))
		if m.ReplyToMessageId != "" {
			line += " to " + m.ReplyToMessageId
		}
		if m.Parts != 0 {
			line += fmt.Sprintf(", part %d/%d of %s", m.Part, m.Parts, m.FirstPartId)
		}
		if m.ThreadId != "" {
			line += ", in thread " + m.ThreadId
		}
		s.printf("%s: %s", line, m.Text)
	}
}

func (s *scenario) printTrace(name string) {
	trace := s.trace(s.ids[name])
	for _, d := range trace.Deliveries {
		s.printf("%s woke %s on %s: %s", trace.AuthorName, d.AgentName, d.ConnectorName, short(d.WakeReason))
		for _, step := range d.Steps {
			s.printf("  %s %s%s", s.clock(step.At.AsTime()), step.Description, strings.Repeat(" Again.", int(step.Repeats)))
		}
	}
}

func (s *scenario) checkRebuild() {
	read := func() (traces []*v1.TraceMessageResponse) {
		for _, message := range s.everything() {
			traces = append(traces, s.trace(message.Id))
		}
		return traces
	}
	before := read()
	s.stop()
	if err := os.Remove(filepath.Join(s.config.DataDir, projections.FileName)); err != nil {
		s.t.Fatal(err)
	}
	s.start()
	if diff := gocmp.Diff(before, read(), protocmp.Transform()); diff != "" {
		s.t.Errorf("a rebuilt read model answers differently:\n%s", diff)
	}
	if log := s.log.String(); strings.Contains(log, `"level":"error"`) || strings.Contains(log, `"level":"warn"`) {
		s.t.Error("the server logged a fault")
	}
}
