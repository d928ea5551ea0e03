package system

import (
	"cmp"
	"fmt"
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
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// A health script has one Owner, and Gateways that are paired when they are first named. Each has the
// agent ada. A name's letters choose its organization: a1 and a2 share one, and b1 is in another. Each
// stanza prints what was pushed, with its time since the start, and then what it asked to see.
//
//	ping GATEWAY... [openclaw=VERSION] [plugin=VERSION]   One heartbeat, on a new socket if need be.
//	keep GATEWAY... [openclaw=VERSION] | mute GATEWAY...  A heartbeat now and every 25 s, or no more.
//	connect GATEWAY...                                    A socket with no heartbeat.
//	wait DURATION | until TIME | restart [down=DURATION] | fleet percent=N organizations=N
//	acknowledge GATEWAY | dismiss GATEWAY | revoke GATEWAY | archive GATEWAY [restore=yes] | drop GATEWAY
//	send GATEWAY | ack GATEWAY | reply GATEWAY | fail GATEWAY cause=CAUSE | reject GATEWAY
//	show GATEWAY... | incidents GATEWAY | alerts GATEWAY | agent GATEWAY | hide KIND
//
// After every stanza the pushes must agree with the API. After the last, so must a rebuilt read model.
func TestHealthScenarios(t *testing.T) {
	datadriven.Walk(t, "healthdata", func(t *testing.T, path string) {
		inWorld(t, func(w *world) {
			s := newHealthScript(w)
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

type healthScript struct {
	*world
	began         time.Time
	organizations map[string]string // By letters.
	order         []*watched
	asked         []string
	hidden        []string

	mu     sync.Mutex
	names  map[string]string // By id.
	pushed []string
	states map[string]*v1.HealthPush
	alerts map[string]*v1.Alert
}

// watched is a Gateway of a health script.
type watched struct {
	wire.BootstrapResponse
	name, openclaw, plugin string
	socket                 *gateway
	nextBeat               time.Time // Zero while it is mute.
	turn                   frame
}

func newHealthScript(w *world) *healthScript {
	s := &healthScript{
		world: w, began: time.Now(), organizations: map[string]string{"a": w.org},
		names: map[string]string{w.org: "a"}, states: map[string]*v1.HealthPush{}, alerts: map[string]*v1.Alert{},
	}
	s.subscribe()
	return s
}

func (s *healthScript) subscribe() {
	pushes := must(s.api.Pushes(nats.NoReconnect(), nats.PingInterval(time.Hour)))(s.t)
	s.cleanups = append(s.cleanups, pushes.Close)
	// One subscription for both topics, so that they keep their order.
	must(pushes.Subscribe("app.*."+s.user+".>", func(message *nats.Msg) {
		s.mu.Lock()
		defer s.mu.Unlock()
		organizationID, state, alert := strings.Split(message.Subject, ".")[1], &v1.HealthPush{}, &v1.AlertPush{}
		var line string
		switch message.Subject {
		case client.HealthSubject(organizationID, s.user):
			s.wantNone(client.DecodePush(message.Data, state))
			if last := s.states[state.ConnectorId]; last.GetState() != state.State || last.GetRecoveryPending() != state.RecoveryPending {
				line = s.names[state.ConnectorId] + " is " + stateWords(state.State, state.RecoveryPending)
			}
			s.states[state.ConnectorId] = state
		case client.AlertsSubject(organizationID, s.user):
			s.wantNone(client.DecodePush(message.Data, alert))
			line = s.takeAlertPush(organizationID, alert)
		}
		if line != "" {
			s.pushed = append(s.pushed, s.clock(time.Now())+" "+line)
		}
	}))(s.t)
	synctest.Wait()
}

func (s *healthScript) takeAlertPush(organizationID string, push *v1.AlertPush) string {
	switch {
	case push.Alert != nil:
		s.alerts[push.Alert.Id] = push.Alert
		return fmt.Sprintf("alert in %s: %s", s.names[organizationID], push.Alert.Summary)
	case push.Incident != nil:
		return s.describeIncident(push.Incident)
	case s.alerts[push.GoneAlertId] == nil:
		return "" // It had been dismissed.
	}
	defer delete(s.alerts, push.GoneAlertId)
	return fmt.Sprintf("alert in %s goes: %s", s.names[organizationID], lastWords(s.alerts[push.GoneAlertId].Kind, "ALERT_KIND_"))
}

func lastWords(value fmt.Stringer, prefix string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(value.String(), prefix)), "_", " ")
}

func stateWords(state v1.HealthState, recovering bool) string {
	if recovering {
		return lastWords(state, "HEALTH_STATE_") + ", recovery pending"
	}
	return lastWords(state, "HEALTH_STATE_")
}

func (s *healthScript) clock(at time.Time) string { return at.Sub(s.began).String() }

// details joins the words that apply. A time stands for itself, and applies if it is set.
func (s *healthScript) details(pairs ...any) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		if at, ok := pair[1].(*timestamppb.Timestamp); ok && at != nil {
			text += fmt.Sprintf(", %s %s", pair[0], s.clock(at.AsTime()))
		} else if pair[1] == true {
			text += fmt.Sprintf(", %s", pair[0])
		}
	}
	return text
}

func (s *healthScript) describeIncident(i *v1.Incident) string {
	return i.ConnectorName + " incident" + s.details("from", i.StartedAt, "last healthy", i.LastHealthyAt,
		"on "+i.Versions.GetOpenclaw()+" after "+i.AfterUpdate.GetFrom().GetOpenclaw(), i.AfterUpdate != nil,
		"acknowledged", i.AcknowledgedAt, lastWords(i.CloseReason, "CLOSE_REASON_"), i.ClosedAt)
}

func (s *healthScript) stanza(lines string) string {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		words, options := []string{}, map[string]string{}
		for word := range strings.FieldsSeq(line) {
			if key, value, ok := strings.Cut(word, "="); ok {
				options[key] = value
			} else {
				words = append(words, word)
			}
		}
		s.command(words[0], words[1:], options)
		synctest.Wait()
	}
	s.checkPushes()
	s.mu.Lock()
	defer s.mu.Unlock()
	// Actors that are due together act in any order.
	slices.SortStableFunc(s.pushed, func(a, b string) int {
		atA, restA, _ := strings.Cut(a, " ")
		atB, restB, _ := strings.Cut(b, " ")
		subject := func(rest string) string { return strings.Fields(strings.Replace(rest, "alert in ", "~", 1))[0][:2] }
		return cmp.Or(cmp.Compare(must(time.ParseDuration(atA))(s.t), must(time.ParseDuration(atB))(s.t)), cmp.Compare(subject(restA), subject(restB)))
	})
	out := slices.DeleteFunc(s.pushed, func(line string) bool { return slices.Contains(s.hidden, strings.Fields(line)[2]) })
	out, s.pushed, s.asked = append(out, s.asked...), nil, nil
	return cmp.Or(strings.Join(out, "\n"), "nothing")
}

func (s *healthScript) command(verb string, names []string, options map[string]string) {
	switch verb {
	case "wait":
		s.waitUntil(time.Now().Add(must(time.ParseDuration(names[0]))(s.t)))
	case "until":
		s.waitUntil(s.began.Add(must(time.ParseDuration(names[0]))(s.t)))
	case "hide":
		s.hidden = append(s.hidden, names...)
	case "fleet":
		s.config.Settings = service.DefaultSettings()
		s.config.Settings.Health.Fleet.Percent = must(strconv.Atoi(options["percent"]))(s.t)
		s.config.Settings.Health.Fleet.Organizations = must(strconv.Atoi(options["organizations"]))(s.t)
		fallthrough
	case "restart":
		s.stop()
		time.Sleep(must(time.ParseDuration(cmp.Or(options["down"], "0s")))(s.t))
		s.start()
		s.subscribe()
		for _, g := range s.order {
			if !g.nextBeat.IsZero() {
				g.nextBeat = time.Now().Add(40 * time.Second) // The longest wait to reconnect, and then the first heartbeat.
			}
		}
	default:
		for _, name := range names {
			s.act(verb, s.gatewayNamed(name), options)
			synctest.Wait()
		}
	}
}

func (s *healthScript) waitUntil(end time.Time) {
	for {
		var next *watched
		for _, g := range s.order {
			if !g.nextBeat.IsZero() && !g.nextBeat.After(end) && (next == nil || g.nextBeat.Before(next.nextBeat)) {
				next = g
			}
		}
		if next == nil {
			time.Sleep(time.Until(end))
			return
		}
		time.Sleep(time.Until(next.nextBeat))
		next.nextBeat = next.nextBeat.Add(wire.HeartbeatInterval)
		s.ping(next)
	}
}

func (s *healthScript) gatewayNamed(name string) *watched {
	if i := slices.IndexFunc(s.order, func(g *watched) bool { return g.name == name }); i >= 0 {
		s.org = s.order[i].OrganizationID
		return s.order[i]
	}
	letters := strings.TrimRight(name, "0123456789")
	if s.organizations[letters] == "" {
		s.organizations[letters] = must(s.api.Organizations.CreateOrganization(s.ctx(), &v1.CreateOrganizationRequest{Name: letters}))(s.t).Organization.Id
	}
	s.org = s.organizations[letters]
	g := &watched{BootstrapResponse: s.pair(name), name: name, openclaw: "2026.9.8", plugin: "1.40.0"}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.order, s.names[g.ConnectorID], s.names[s.org] = append(s.order, g), name, letters
	return g
}

func (s *healthScript) connected(g *watched) *gateway {
	if g.socket == nil || g.socket.code() != 0 {
		hello := negotiation()
		hello["plugin_version"], hello["openclaw_version"] = g.plugin, g.openclaw
		g.socket = s.socket(g.ConnectorToken)
		g.socket.say(hello)
		g.socket.announce("ada")
	}
	return g.socket
}

func (s *healthScript) ping(g *watched) {
	s.connected(g).say(frame{"type": "ping", "openclaw_version": g.openclaw})
	g.socket.heard()
}

func (s *healthScript) act(verb string, g *watched, options map[string]string) {
	if plugin := options["plugin"]; plugin != "" {
		g.plugin, g.socket = plugin, nil
	}
	g.openclaw = strings.TrimPrefix(cmp.Or(options["openclaw"], g.openclaw), "none")
	switch verb {
	case "keep":
		g.nextBeat = time.Now().Add(wire.HeartbeatInterval)
		s.ping(g)
	case "ping":
		s.ping(g)
	case "connect":
		s.connected(g)
	case "mute":
		g.nextBeat = time.Time{}
	case "drop":
		g.socket.drop()
	case "acknowledge":
		if _, err := s.api.Health.AcknowledgeIncident(s.ctx(), &v1.AcknowledgeIncidentRequest{OrganizationId: s.org, IncidentId: s.incidents()[0].Id}); err != nil {
			s.asked = append(s.asked, fmt.Sprint("refused: ", err))
		}
	case "dismiss":
		s.dismiss(s.standingAlerts()[0])
	case "revoke":
		must(s.api.Connectors.RevokeConnector(s.ctx(), &v1.RevokeConnectorRequest{OrganizationId: s.org, ConnectorId: g.ConnectorID}))(s.t)
	case "archive":
		must(s.api.Organizations.ArchiveOrganization(s.ctx(), &v1.ArchiveOrganizationRequest{OrganizationId: s.org, Restore: options["restore"] != ""}))(s.t)
	case "send":
		sent := s.send(s.direct(g.ConnectorID, "ada"), "hello")
		g.turn = frame{"event_id": sent.Deliveries[0].Id, "channel_id": sent.ConversationId}
	case "ack":
		g.socket.say(frame{"type": "ack", "event_id": g.turn["event_id"]})
	case "reject":
		g.socket.say(frame{"type": "message.rejected", "event_id": g.turn["event_id"]})
	case "reply", "fail":
		reply := answer(g.turn, fmt.Sprint(verb, g.turn["event_id"]), "answer")
		if verb == "fail" {
			reply["notice"], reply["cause"] = "turn_failed", options["cause"]
		}
		g.socket.say(reply)
	default:
		s.print(verb, g)
	}
}

func (s *healthScript) print(verb string, g *watched) {
	switch verb {
	case "show":
		h := s.gatewayHealth(g.ConnectorID)
		change := h.LastVersionChange
		s.asked = append(s.asked, g.name+": "+stateWords(h.State, h.RecoveryPending)+s.details("heard", h.LastSignalAt,
			fmt.Sprintf("up %.1f%%", 100*h.Uptime.GetShare()), len(h.Uptime.GetIncidents()) > 0,
			fmt.Sprintf("%s/%s became %s/%s", change.GetFrom().GetOpenclaw(), change.GetFrom().GetPlugin(), change.GetTo().GetOpenclaw(), change.GetTo().GetPlugin()), change.GetAt(),
			fmt.Sprint(h.QueueDepth, " waiting since"), h.OldestWaiting.GetSince(), "repair: "+lastWords(h.Repair.GetReason(), "REPAIR_REASON_"), h.Repair != nil))
	case "incidents":
		incidents := s.incidents()
		slices.SortStableFunc(incidents, func(a, b *v1.Incident) int { // Those that started together come in any order.
			return cmp.Or(b.StartedAt.AsTime().Compare(a.StartedAt.AsTime()), cmp.Compare(b.ConnectorName, a.ConnectorName))
		})
		for _, incident := range incidents {
			s.asked = append(s.asked, s.describeIncident(incident))
		}
	case "alerts":
		for _, alert := range s.standingAlerts() {
			s.asked = append(s.asked, "since "+s.clock(alert.RaisedAt.AsTime())+": "+alert.Summary)
		}
	case "agent":
		agent := s.agentHealth(g.ConnectorID)[0]
		line := fmt.Sprintf("ada: %d answered", agent.Totals.Answered)
		for _, f := range agent.Totals.Failures {
			line += strings.TrimSuffix(fmt.Sprintf(", %d %s %s", f.Count, short(f.Reason), short(f.Cause)), " unspecified")
		}
		s.asked = append(s.asked, line+s.details("AI account problem", agent.AiAccountProblem))
	default:
		s.t.Fatalf("unknown command %q", verb)
	}
}

func (w *world) gatewaysHealth() []*v1.GatewayHealth {
	return must(w.api.Health.ListGateways(w.ctx(), &v1.ListGatewaysRequest{OrganizationId: w.org, PageSize: 1000, WithUptime: true}))(w.t).Gateways
}

func (w *world) gatewayHealth(connectorID string) *v1.GatewayHealth {
	gateways := w.gatewaysHealth()
	return gateways[slices.IndexFunc(gateways, func(g *v1.GatewayHealth) bool { return g.ConnectorId == connectorID })]
}

func (w *world) incidents() []*v1.Incident {
	return must(w.api.Health.ListIncidents(w.ctx(), &v1.ListIncidentsRequest{OrganizationId: w.org, PageSize: 1000}))(w.t).Incidents
}

func (w *world) standingAlerts() []*v1.Alert {
	return must(w.api.Health.ListAlerts(w.ctx(), &v1.ListAlertsRequest{OrganizationId: w.org}))(w.t).Alerts
}

func (w *world) dismiss(alert *v1.Alert) {
	must(w.api.Health.DismissAlert(w.ctx(), &v1.DismissAlertRequest{OrganizationId: w.org, AlertId: alert.Id}))(w.t)
}

func (w *world) agentHealth(connectorID string) []*v1.AgentHealth {
	return must(w.api.Health.ListAgentHealth(w.ctx(), &v1.ListAgentHealthRequest{OrganizationId: w.org, ConnectorId: connectorID, Hours: 720}))(w.t).Agents
}

func (s *healthScript) checkPushes() {
	standing := map[string]*v1.Alert{}
	for _, s.org = range s.organizations {
		for _, g := range s.gatewaysHealth() {
			s.mu.Lock()
			push := s.states[g.ConnectorId]
			s.mu.Unlock()
			if cmp.Or(push.GetState(), v1.HealthState_HEALTH_STATE_UNKNOWN) != g.State || !proto.Equal(push.GetOpenIncident(), g.OpenIncident) {
				s.t.Errorf("the last push was %v, but the API has %v", push, g)
			}
		}
		for _, alert := range s.standingAlerts() {
			standing[alert.Id] = alert
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if diff := gocmp.Diff(s.alerts, standing, protocmp.Transform()); diff != "" {
		s.t.Errorf("the pushed alerts differ from the API's:\n%s", diff)
	}
}

func (s *healthScript) checkRebuild() {
	var organizationIDs []string
	for _, id := range s.organizations {
		organizationIDs = append(organizationIDs, id)
	}
	s.wantSameHealthRebuilt(organizationIDs...)
}

func (w *world) wantSameHealthRebuilt(organizationIDs ...string) {
	read := func() (answers []any) {
		for _, w.org = range organizationIDs {
			hook := must(w.api.Health.GetWebhook(w.ctx(), &v1.GetWebhookRequest{OrganizationId: w.org}))(w.t)
			answers = append(answers, w.gatewaysHealth(), w.incidents(), w.standingAlerts(), hook)
			for _, agent := range w.agentHealth("") {
				answers = append(answers, must(w.api.Health.GetAgentHealth(w.ctx(), &v1.GetAgentHealthRequest{OrganizationId: w.org, AgentId: agent.AgentId, Hours: 720}))(w.t))
			}
		}
		return answers
	}
	w.restart() // The latest heartbeats are no part of the read model.
	synctest.Wait()
	before := read()
	w.stop()
	w.wantNone(os.Remove(filepath.Join(w.config.DataDir, projections.FileName)))
	w.start()
	synctest.Wait()
	if diff := gocmp.Diff(before, read(), protocmp.Transform()); diff != "" {
		w.t.Errorf("a rebuilt read model answers differently:\n%s", diff)
	}
	if log := w.log.String(); strings.Contains(log, `"level":"error"`) || strings.Contains(log, `"level":"warn"`) {
		w.t.Error("the server logged a fault")
	}
}
