package system

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var steadyGateways = flag.Int("steady-gateways", 10, "how many Gateways TestASteadyDayStoresNothing has")

func (w *world) storeBytes() (total int64) {
	w.wantNone(filepath.WalkDir(w.config.DataDir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			total += must(entry.Info())(w.t).Size()
		}
		return err
	}))
	return total
}

func TestASteadyDayStoresNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		var sockets []*gateway
		for i := range *steadyGateways {
			g := w.socket(w.pair(fmt.Sprint("Gateway ", i)).ConnectorToken)
			g.say(negotiation(), frame{"type": "agents.announce", "agents": []frame{{"id": "ada", "name": "Ada"}}})
			sockets = append(sockets, g)
		}
		beatFor := func(duration time.Duration) (sequence uint64, size int64) {
			for beat := range duration / wire.HeartbeatInterval {
				for _, g := range sockets {
					g.write(websocket.TextMessage, fmt.Appendf(nil, `{"type":"ping","openclaw_version":"2026.9.8","machine":{"cpu_percent":%d,"memory_percent":40}}`, beat%100))
					g.mu.Lock()
					g.frames = nil
					g.mu.Unlock()
				}
				time.Sleep(wire.HeartbeatInterval)
			}
			return must(w.api.Health.ListGateways(w.ctx(), &v1.ListGatewaysRequest{OrganizationId: w.org}))(w.t).Position.Sequence, w.storeBytes()
		}
		sequence, size := beatFor(10 * time.Minute) // The actors that setting up has used are let go meanwhile.
		laterSequence, laterSize := beatFor(day)
		t.Logf("%d Gateways: from %d to %d entries, and from %d to %d bytes", len(sockets), sequence, laterSequence, size, laterSize)
		if laterSequence != sequence || laterSize > size+size/50 {
			w.t.Error("the store grew")
		}
		for _, g := range w.gatewaysHealth() {
			w.wantEqual(g.Name, []any{g.State, g.Uptime.Share}, []any{v1.HealthState_HEALTH_STATE_HEALTHY, 1.0})
		}
	})
}

func TestLoadAndQueue(t *testing.T) {
	inWorld(t, func(w *world) {
		var (
			p     peer
			first *v1.Message
		)
		author := w.join("author", v1.Role_ROLE_MEMBER)
		w.as(author, func() {
			p = w.peer()
			first = w.send(p.conversation, "one")
			time.Sleep(time.Second)
			w.send(p.conversation, "two")
		})
		ada := first.Deliveries[0].AgentId
		p.say(frame{"type": "ping", "machine": frame{
			"cpu_percent": 250, "memory_percent": 87.6, "memory_total_bytes": 1 << 34, "disk_free_percent": -1, "heavy": true, "warned_agents": []string{"stranger", "ada", "ada"},
		}})
		got := w.gatewayHealth(p.ConnectorID)
		w.wantEqual("the load", got.Load, &v1.MachineLoad{
			CpuPercent: 100, MemoryPercent: 88, MemoryTotalBytes: new(int64(1 << 34)), DiskFreePercent: new(int32(0)), Heavy: true, WarnedAgentIds: []string{ada},
		})
		w.wantEqual("an Owner's view of the queue", []any{got.QueueDepth, got.OldestWaiting}, []any{int32(2), &v1.WaitingMessage{Since: first.CreatedAt, AgentId: ada}})
		w.as(author, func() { w.wantEqual("the author's", w.gatewayHealth(p.ConnectorID).OldestWaiting.MessageId, first.Id) })

		// A heartbeat with a load that cannot be read is still a heartbeat.
		p.heard()
		time.Sleep(15 * time.Second)
		p.say(frame{"type": "ping", "machine": frame{"cpu_percent": "high"}})
		got = w.gatewayHealth(p.ConnectorID)
		w.wantEqual("after it", []any{p.only()["type"], got.Load == nil, time.Since(got.LastSignalAt.AsTime())}, []any{"pong", true, time.Duration(0)})
	})
}

func usageOf(offer frame, input int, cost any) frame {
	return frame{
		"type": "agent.usage", "event_id": offer["event_id"], "agent_id": "ada", "provider": nil, "model": "m-large",
		"input_tokens": input, "output_tokens": 20, "cache_read_tokens": 3, "cache_write_tokens": -4, "cost_usd": cost, "cost_source": nil,
	}
}

func (w *world) figuresOf(request *v1.GetAgentHealthRequest) *v1.GetAgentHealthResponse {
	request.OrganizationId, request.AgentId = w.org, w.agentCalled("ada")
	return must(w.api.Health.GetAgentHealth(w.ctx(), request))(w.t)
}

func TestAnAgentsFiguresOutlastItsMessages(t *testing.T) {
	inWorld(t, func(w *world) {
		w.keepFor(&v1.Retention{Days: 1})
		p, other := w.peer(), w.gatewayOf("bob")
		turn := func(took time.Duration) frame {
			offer := p.offer("hello")
			p.say(frame{"type": "ack", "event_id": offer["event_id"]})
			time.Sleep(took)
			p.say(answer(offer, fmt.Sprint(offer["event_id"]), "hi"), answer(offer, fmt.Sprint(offer["event_id"], "+"), "and more"))
			return offer
		}
		first := turn(4 * time.Second)
		other.say(usageOf(first, 999, 9))
		p.say(usageOf(first, 100, 0.25), usageOf(first, 999, 9), usageOf(frame{"event_id": "nothing"}, 999, 9))
		time.Sleep(2 * time.Hour)
		p.say(usageOf(turn(10*time.Second), 50, nil))
		p.say(with(usageOf(turn(200*time.Second), 999, 9), "input_tokens", "many")) // It times out first.
		p.say(with(with(answer(p.offer("hello"), "failed", ""), "notice", "turn_failed"), "cause", "context_full"))
		w.restart()
		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		p.say(usageOf(first, 999, 9))

		got := w.figuresOf(&v1.GetAgentHealthRequest{Hours: 3})
		var points []string
		for _, f := range append(got.Points, got.Agent.Totals) {
			points = append(points, fmt.Sprintf("%s: %d answered in %.0f s to %.0f s, %d failed, %d+%d+%d+%d tokens, $%g", f.From.AsTime().Format("15:04"), f.Answered, f.AnswerSecondsMedian,
				f.AnswerSecondsMax, f.Failed, f.Usage.GetInputTokens(), f.Usage.GetOutputTokens(), f.Usage.GetCacheReadTokens(), f.Usage.GetCacheWriteTokens(), f.Usage.GetCostUsd()))
		}
		w.wantEqual("three hours, and their total", points, []string{
			"00:00: 1 answered in 4 s to 4 s, 0 failed, 100+20+3+0 tokens, $0.25",
			"01:00: 0 answered in 0 s to 0 s, 0 failed, 0+0+0+0 tokens, $0",
			"02:00: 2 answered in 11 s to 200 s, 1 failed, 50+20+3+0 tokens, $0",
			"00:00: 3 answered in 11 s to 200 s, 1 failed, 150+40+6+0 tokens, $0.25",
		})
		w.wantEqual("the latest usage", []any{len(got.LatestUsage), got.LatestUsage[0].Model, got.LatestUsage[0].Usage.CostUsd == nil}, []any{2, "m-large", true})
		w.wantEqual("points in a week", len(w.figuresOf(&v1.GetAgentHealthRequest{Hours: 168}).Points), 28)
		if _, err := w.api.Health.ListAgentHealth(w.ctx(), &v1.ListAgentHealthRequest{OrganizationId: w.org, Hours: 721}); err == nil || !strings.Contains(err.Error(), "from 1 to 720") {
			w.t.Errorf("721 hours gave %v", err)
		}

		w.away(3 * day)
		w.wantEqual("messages left", len(w.history(p.conversation)), 0)
		w.wantSameHealthRebuilt(w.org)
		later := w.figuresOf(&v1.GetAgentHealthRequest{Hours: 720}).Agent.Totals
		later.From = got.Agent.Totals.From
		w.wantEqual("the totals", later, got.Agent.Totals)

		w.away(30 * day)
		w.wantSameHealthRebuilt(w.org)
		gone := w.figuresOf(&v1.GetAgentHealthRequest{Hours: 720})
		w.wantEqual("after thirty days", []int{int(gone.Agent.Totals.Answered + gone.Agent.Totals.Failed), len(gone.LatestUsage)}, []int{0, 0})
	})
}

func TestHealthIsTheSameFromATrimmedJournal(t *testing.T) {
	hook := newReceiver(t)
	inWorld(t, func(w *world) {
		w.allowPrivateWebhooks()
		w.keepFor(&v1.Retention{Days: 30})
		w.setWebhook(hook.URL)
		credential := w.pair("Flaky")
		for round := range 20 { // Enough for snapshots with records below them.
			g := w.connect(credential.ConnectorToken, nil, "ada")
			time.Sleep(time.Minute)
			g.say(frame{"type": "ping", "openclaw_version": fmt.Sprint("2027.1.", round)})
			g.drop()
			time.Sleep(13 * time.Minute)
		}
		time.Sleep(time.Hour)
		incident := w.incidents()[0]
		must(w.api.Health.AcknowledgeIncident(w.ctx(), &v1.AcknowledgeIncidentRequest{OrganizationId: w.org, IncidentId: incident.Id}))(w.t)
		w.away(8 * day)
		w.away(420 * day)
		w.stop()
		first := map[string]uint64{}
		for _, entry := range w.journal() {
			if kind := strings.Split(entry.Address, ".")[1]; first[kind] == 0 {
				first[kind] = entry.Record.Version
			}
		}
		if first["health"] < 2 || first["watch"] < 2 {
			w.t.Errorf("the histories start at %v", first)
		}
		w.start()
		w.wantSameHealthRebuilt(w.org)
		w.wantEqual("what is left", []any{len(w.incidents()), w.incidents()[0].StartedAt, w.incidents()[0].AcknowledgedById, len(w.standingAlerts())},
			[]any{1, incident.StartedAt, w.user, 1})
	})
}

// receiver is a webhook on loopback. It is made outside the fake clock, which its listener would stop.
type receiver struct {
	*httptest.Server
	mu     sync.Mutex
	status int
	calls  []received
}

type received struct {
	header http.Header
	body   []byte
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{status: http.StatusNoContent}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.calls = append(r.calls, received{request.Header, body})
		w.WriteHeader(r.status)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) answerWith(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
}

// take gives the calls since the last time, having checked each as the manual tells receivers to.
func (r *receiver) take(w *world, secret string) (types []string, calls []*v1.WebhookCall) {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, got := range r.calls {
		mac := hmac.New(sha256.New, must(base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_")))(w.t))
		fmt.Fprintf(mac, "%s.%s.%s", got.header.Get("Webhook-Id"), got.header.Get("Webhook-Timestamp"), got.body)
		call := &v1.WebhookCall{}
		w.wantNone(protojson.Unmarshal(got.body, call))
		w.wantEqual("the call's signature, id and organization", []string{got.header.Get("Webhook-Signature"), got.header.Get("Webhook-Id"), call.OrganizationId},
			[]string{"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)), call.Id, w.org})
		types, calls = append(types, call.Type), append(calls, call)
	}
	r.calls = nil
	return types, calls
}

func (w *world) allowPrivateWebhooks() {
	w.config.Settings = service.DefaultSettings()
	w.config.Settings.Health.PrivateWebhooks = true
	w.restart()
}

func (w *world) setWebhook(url string) (secret string) {
	return must(w.api.Health.SetWebhook(w.ctx(), &v1.SetWebhookRequest{OrganizationId: w.org, Url: url}))(w.t).Secret
}

func (w *world) webhook() *v1.Webhook {
	return must(w.api.Health.GetWebhook(w.ctx(), &v1.GetWebhookRequest{OrganizationId: w.org}))(w.t).Webhook
}

func (w *world) testWebhook() (failure string) {
	return must(w.api.Health.TestWebhook(w.ctx(), &v1.TestWebhookRequest{OrganizationId: w.org}))(w.t).Failure
}

func TestAWebhookGetsAlertsAndRecoveriesInOrder(t *testing.T) {
	hook := newReceiver(t)
	inWorld(t, func(w *world) {
		if _, err := w.api.Health.SetWebhook(w.ctx(), &v1.SetWebhookRequest{OrganizationId: w.org, Url: hook.URL}); err == nil || !strings.Contains(err.Error(), "--webhook-allow-private") {
			w.t.Errorf("by default, a webhook on this machine gave %v", err)
		}
		w.allowPrivateWebhooks()
		secret := w.setWebhook(hook.URL + "/path-secret")
		w.wantEqual("a test's failure", w.testWebhook(), "")
		types, _ := hook.take(w, secret)
		w.wantEqual("the test", types, []string{"test"})

		hook.answerWith(http.StatusServiceUnavailable)
		p := w.peer()
		p.say(frame{"type": "ping"})
		p.drop()
		time.Sleep(12*time.Minute + 10*time.Second)
		types, attempts := hook.take(w, secret)
		w.wantEqual("two attempts at one call", []any{types, attempts[1], attempts[0].Alert}, []any{[]string{"gateway.offline", "gateway.offline"}, attempts[0], w.standingAlerts()[0]})
		w.wantEqual("the webhook", []any{w.webhook().WaitingCalls, w.webhook().LastFailure}, []any{int32(1), "it answered with status 503"})

		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		time.Sleep(time.Minute)
		hook.take(w, secret)
		hook.answerWith(http.StatusOK)
		w.away(time.Hour)
		types, calls := hook.take(w, secret)
		w.wantEqual("after a restart", types, []string{"gateway.offline", "gateway.recovered"})
		w.wantEqual("the calls", []any{calls[0], calls[1].Incident}, []any{attempts[0], w.incidents()[0]})
		w.wantEqual("the webhook", []any{w.webhook().WaitingCalls, w.webhook().LastFailure}, []any{int32(0), ""})

		// The operator takes the permission back.
		w.config.Settings = service.DefaultSettings()
		w.restart()
		failure := w.testWebhook()
		if types, _ = hook.take(w, secret); len(types) > 0 || !strings.Contains(failure, "private network") {
			w.t.Errorf("it got %v, and the failure is %q", types, failure)
		}

		shown := strings.TrimPrefix(secret, "whsec_")
		told := w.log.String() + protojson.Format(w.webhook())
		w.stop()
		key := must(base64.StdEncoding.DecodeString(shown))(w.t)
		if strings.Contains(told, shown) || strings.Contains(w.log.String(), "path-secret") ||
			bytes.Contains(must(os.ReadFile(filepath.Join(w.config.DataDir, projections.FileName)))(w.t), key) {
			w.t.Error("the secret or the URL got out")
		}
	})
}

func TestMetricsAreForTheOperator(t *testing.T) {
	inWorld(t, func(w *world) {
		const token = "0123456789abcdef"
		w.wantEqual("with no token set", w.fetch(w.token, http.MethodGet, "/metrics", nil).status, http.StatusNotFound)
		w.config.MetricsToken = token
		w.restart()
		for _, wrong := range []string{"", w.token, token + "0"} {
			w.wantEqual("with a wrong token", w.fetch(wrong, http.MethodGet, "/metrics", nil).status, http.StatusUnauthorized)
		}
		w.wantEqual("the profiler", w.fetch(token, http.MethodGet, "/debug/pprof/", nil).status, http.StatusNotFound)

		up, down := w.peer(), w.gatewayOf("bob")
		w.pair("Never connected")
		up.wantWholeTurn()
		up.say(answer(frame{"event_id": "nothing"}, "lost", "hi"))
		down.say(frame{"type": "ping"})
		down.drop()
		time.Sleep(2 * time.Minute)
		w.send(w.direct(down.ConnectorID, "bob"), "waiting")
		_, _ = w.trySend("nowhere", "", "hi")
		w.tryDial("wrong", "")
		time.Sleep(time.Second / 2)
		wantLines := func(scraped string, lines ...string) {
			for _, line := range lines {
				if !strings.Contains(scraped, "\n"+line+"\n") {
					w.t.Errorf("no %s in:\n%s", line, scraped)
				}
			}
		}
		wantLines(w.fetch(token, http.MethodGet, "/metrics", nil).body, "holdfast_projection_lag_seconds 0.5")
		time.Sleep(time.Second)

		local := httptest.NewRecorder()
		w.node.Operator.ServeHTTP(local, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		wantLines(local.Body.String(),
			`holdfast_gateways{state="healthy"} 1`, `holdfast_gateways{state="offline"} 1`, `holdfast_gateways{state="unknown"} 1`, `holdfast_gateways{state="warning"} 0`,
			`holdfast_open_incidents 1`, `holdfast_deliveries{state="offline"} 1`, `holdfast_delivery_steps_total{step="replied"} 1`,
			`holdfast_projection_lag_records 0`, `holdfast_projection_lag_seconds 0`, `holdfast_refusals_total{edge="api",reason="not_found"} 1`,
			`holdfast_refusals_total{edge="socket",reason="delivery_unknown"} 1`, `holdfast_refusals_total{edge="handshake",reason="401"} 1`)
		if scraped := local.Body.String(); !strings.Contains(scraped, "holdfast_commit_seconds_count") || strings.Contains(scraped, "holdfast_commit_seconds_count 0\n") {
			w.t.Error("no commit was timed")
		}
	})
}

func TestShorterTimingsAskOurConnectorsForMoreHeartbeats(t *testing.T) {
	inWorld(t, func(w *world) {
		w.config.Settings = service.DefaultSettings()
		timings := &w.config.Settings.Health.Timings
		timings.WarningAfter, timings.OfflineAfter, timings.AlertAfter = 6*time.Second, 12*time.Second, 3*time.Second
		w.restart()
		token := w.pair("Laptop").ConnectorToken
		published := w.socket(token)
		published.say(negotiation())
		w.wantEqual("the plugin is asked for", published.only()["heartbeat_ms"], nil)
		ours := w.socket(token)
		ours.say(negotiation(wire.CapabilityHoldfast))
		w.wantEqual("ours is asked for", ours.only()["heartbeat_ms"], 2500.0)
		ours.say(frame{"type": "ping"})
		time.Sleep(15 * time.Second)
		synctest.Wait()
		w.wantEqual("alerts", len(w.standingAlerts()), 1)
	})
}

func TestIncidentsComeInPages(t *testing.T) {
	inWorld(t, func(w *world) {
		for range 5 {
			p := w.peer()
			p.say(frame{"type": "ping"})
			p.drop()
		}
		time.Sleep(3 * time.Minute)
		var paged []*v1.Incident
		for request := (&v1.ListIncidentsRequest{OrganizationId: w.org, PageSize: 2}); len(paged) == 0 || request.PageToken != ""; {
			page := must(w.api.Health.ListIncidents(w.ctx(), request))(w.t)
			paged, request.PageToken = append(paged, page.Incidents...), page.NextPageToken
		}
		w.wantEqual("the pages", []any{len(paged), paged}, []any{5, w.incidents()})

		// Neither the id of an incident nor that of its Gateway opens anything in another organization.
		w.org = must(w.api.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Other"}))(w.t).Organization.Id
		listed := must(w.api.Health.ListIncidents(w.ctx(), &v1.ListIncidentsRequest{OrganizationId: w.org, ConnectorId: paged[0].ConnectorId}))(w.t).Incidents
		_, err := w.api.Health.AcknowledgeIncident(w.ctx(), &v1.AcknowledgeIncidentRequest{OrganizationId: w.org, IncidentId: paged[0].Id})
		w.wantEqual("from there", []any{len(listed), len(w.agentHealth(paged[0].ConnectorId)), fmt.Sprint(err)}, []any{0, 0, "not_found: there is no such incident"})
	})
}
