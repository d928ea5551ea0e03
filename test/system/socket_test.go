package system

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func with(f frame, key string, value any) frame {
	f = maps.Clone(f)
	f[key] = value
	return f
}

// peer is a connected Gateway with the agent ada, and the Owner's conversation with her.
type peer struct {
	*gateway
	wire.BootstrapResponse
	conversation string
}

func (w *world) peer(optional ...string) peer {
	credential := w.pair("Gateway")
	return peer{w.connect(credential.ConnectorToken, optional, "ada"), credential, w.direct(credential.ConnectorID, "ada")}
}

func (p peer) offer(text string) frame {
	p.w.t.Helper()
	p.w.send(p.conversation, text)
	for _, f := range p.heard() {
		if f["type"] == "message.inbound" {
			return f
		}
	}
	p.w.t.Fatalf("no offer came; the close code is %d", p.code())
	return nil
}

func (p peer) wantWholeTurn() {
	p.w.t.Helper()
	offer := p.offer("still there?")
	p.say(answer(offer, fmt.Sprint(offer["event_id"]), "yes"))
	if got := verdict(p.only()); got != "receipt" {
		p.w.t.Errorf("a bystander's reply got %s", got)
	}
}

func wantFrame(t *testing.T, want, got frame) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("frame (-want +got):\n%s", diff)
	}
}

func TestFramesAreExactlyWhatThePublishedPluginNeeds(t *testing.T) {
	inWorld(t, func(w *world) {
		credential := w.pair("Laptop")
		g := w.socket(credential.ConnectorToken)
		g.say(with(negotiation("from-the-future"), "new_field", frame{"a": 1}))
		wantFrame(w.t, frame{
			"type": "welcome", "compatible": true, "protocol": "octopus-immutable-intents-v1", "host": "2026.9.7",
			"connector_id": credential.ConnectorID, "capabilities": []any{"outbound-receipt", "durable-ingress", "turn-silence", "machine-stats", "agent-usage"},
		}, g.only())

		g.announce("Main")
		g.say(frame{"type": "ping", "openclaw_version": "2026.9.8", "machine": frame{"cpu_percent": 3}})
		wantFrame(w.t, frame{"type": "pong"}, g.only())

		conversation := w.direct(credential.ConnectorID, "Main")
		sent := w.send(conversation, "a <b> \"c\"\r\n日本")
		offer := g.only()
		wantFrame(w.t, frame{
			"type": "message.inbound", "event_id": sent.Deliveries[0].Id, "channel_id": conversation, "agent_id": "Main",
			"sender": map[string]any{"id": w.user, "name": "Mina"}, "body": "a <b> \"c\"\n日本", "ts": "2000-01-01T00:00:00.000Z",
		}, offer)
		if id := sent.Deliveries[0].Id; len(id) > 116 || !strings.HasPrefix(id, conversation+".") || id != strings.ToLower(id) {
			w.t.Errorf("the delivery id is %s", id)
		}

		g.sayRaw(fmt.Sprintf(`{"type":"message.outbound","outbound_id":"q:1","event_id":%q,"channel_id":%q,"body":"a\u0000b\ud800c"}`, offer["event_id"], conversation))
		reply := w.history(conversation)[1]
		wantFrame(w.t, frame{"type": "message.outbound.receipt", "outbound_id": "q:1", "message_id": reply.Id}, g.only())
		if reply.Text != "a\x00b\ufffdc" {
			w.t.Errorf("the reply was stored as %q", reply.Text)
		}

		g.say(frame{"type": "message.post", "post_id": "p", "channel_id": conversation, "body": "hi"})
		wantFrame(w.t, frame{"type": "message.post.receipt", "post_id": "p", "channel_id": conversation, "message_id": w.history(conversation)[2].Id}, g.only())
		g.say(frame{"type": "message.react", "outbound_id": "r", "event_id": offer["event_id"], "emoji": "👍"})
		wantFrame(w.t, frame{"type": "message.react.result", "outbound_id": "r", "message_id": sent.Id}, g.only())
	})
}

func TestOurOwnConnectorsLearnMoreOfTheSender(t *testing.T) {
	inWorld(t, func(w *world) {
		sender, _ := w.peer(wire.CapabilityHoldfast).offer("hi")["sender"].(map[string]any)
		wantFrame(w.t, frame{"id": w.user, "name": "Mina", "is_owner": true}, sender)
	})
}

func TestNegotiationRefusals(t *testing.T) {
	for name, tc := range map[string]struct {
		first frame
		code  int
	}{
		"another protocol":        {with(negotiation(), "protocol", "v2"), 4426},
		"another identifier":      {with(negotiation(), "host", "2026.9.8"), 4426},
		"no receipts":             {with(negotiation(), "capabilities", []string{"durable-ingress"}), 4426},
		"no durable queue":        {with(negotiation(), "capabilities", []string{"outbound-receipt"}), 4426},
		"capabilities not a list": {with(negotiation(), "capabilities", "all"), 4426},
		"a ping first":            {frame{"type": "ping"}, 1002},
		"an agent list first":     {frame{"type": "agents.announce", "agents": []frame{}}, 1002},
		"an oversized first":      {with(negotiation(), "padding", strings.Repeat("x", 64<<10)), 1009},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				p := w.peer()
				p.drop()
				w.send(p.conversation, "waiting")
				g := w.socket(p.ConnectorToken)
				g.say(tc.first)
				if heard := g.heard(); g.code() != tc.code || len(heard) > 0 {
					w.t.Errorf("close code %d after %v", g.code(), heard)
				}
				if incompatible := w.connectorState(p.ConnectorID) == v1.ConnectorState_CONNECTOR_STATE_INCOMPATIBLE; incompatible != (tc.code == 4426) {
					w.t.Errorf("incompatible: %t", incompatible)
				}
				if got := w.connect(p.ConnectorToken, nil, "ada").only(); got["body"] != "waiting" || w.connectorState(p.ConnectorID) != v1.ConnectorState_CONNECTOR_STATE_CONNECTED {
					w.t.Errorf("a compatible connector then got %v", got)
				}
			})
		})
	}
}

func TestAnUnsupportedStoredIdentifierIsIncompatible(t *testing.T) {
	inWorld(t, func(w *world) {
		request := published(w.setupCode(&v1.CreateSetupCodeRequest{Name: "a"}).Code)
		request.HostAPIVersion = "2025.1.1"
		_, credential := w.bootstrap(request)
		if code := w.socket(credential.ConnectorToken).code(); code != 4426 || w.connectorState(credential.ConnectorID) != v1.ConnectorState_CONNECTOR_STATE_INCOMPATIBLE {
			w.t.Errorf("close code %d, state %s", code, w.connectorState(credential.ConnectorID))
		}
	})
}

func TestASocketHasFiveSecondsToNegotiateAndSeventyFiveBetweenFrames(t *testing.T) {
	inWorld(t, func(w *world) {
		token := w.pair("a").ConnectorToken
		wantCloseAfter := func(g *gateway, timeout time.Duration) {
			w.t.Helper()
			time.Sleep(timeout - time.Millisecond)
			before := g.code()
			time.Sleep(time.Millisecond)
			if before != 0 || g.code() != 4408 {
				w.t.Errorf("around %s, the close code went from %d to %d", timeout, before, g.code())
			}
		}
		wantCloseAfter(w.socket(token), 5*time.Second)

		g := w.socket(token)
		time.Sleep(5*time.Second - time.Millisecond)
		g.say(negotiation())
		time.Sleep(74 * time.Second)
		g.say(frame{"type": "something.new"})
		time.Sleep(30 * time.Second)
		_ = g.conn.WriteControl(websocket.PingMessage, nil, time.Time{}) // Only frames count.
		wantCloseAfter(g, 45*time.Second)
	})
}

func TestOnlyTheNewestSocketIsLive(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		offer := p.offer("hello")

		newer := w.socket(p.ConnectorToken)
		if p.code() != 0 {
			w.t.Error("a socket that had not negotiated replaced the live one")
		}
		newer.say(negotiation())
		if heard := newer.heard(); p.code() != 4409 || len(heard) != 1 {
			w.t.Errorf("the old socket has the close code %d, and before its agent list the new one heard %v", p.code(), heard)
		}
		newer.announce("ada")
		wantFrame(w.t, offer, newer.only())
	})
}

func TestABadFrameCostsOnlyItsOwnSocket(t *testing.T) {
	tooMany := make([]frame, 2001)
	for name, tc := range map[string]struct {
		send func(*gateway)
		code int
	}{
		"not JSON":               {func(g *gateway) { g.sayRaw(`{"type":`) }, 1007},
		"not an object":          {func(g *gateway) { g.sayRaw(`null`) }, 1007},
		"nested without end":     {func(g *gateway) { g.sayRaw(`{"a":` + strings.Repeat("[", 1<<20)) }, 1007},
		"binary":                 {func(g *gateway) { g.write(websocket.BinaryMessage, []byte(`{}`)) }, 1003},
		"just within the limit":  {func(g *gateway) { g.sayRaw(`{}` + strings.Repeat(" ", wire.FrameBytesMax-2)) }, 0},
		"oversized":              {func(g *gateway) { g.sayRaw(`{}` + strings.Repeat(" ", wire.FrameBytesMax-1)) }, 1009},
		"negotiating twice":      {func(g *gateway) { g.say(negotiation()) }, 1002},
		"agents not a list":      {func(g *gateway) { g.say(frame{"type": "agents.announce", "agents": 3}) }, 1002},
		"too many agents":        {func(g *gateway) { g.say(frame{"type": "agents.announce", "agents": tooMany}) }, 1002},
		"an unknown type":        {func(g *gateway) { g.say(frame{"type": "new", "body": 1}, frame{}) }, 0},
		"an ack with a bad id":   {func(g *gateway) { g.say(frame{"type": "ack", "event_id": 7}, frame{"type": "ack", "event_id": "*.>"}) }, 0},
		"a reply without its id": {func(g *gateway) { g.say(frame{"type": "message.outbound", "body": "x"}) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				bad, bystander := w.peer(), w.peer()
				tc.send(bad.gateway)
				if heard := bad.heard(); bad.code() != tc.code || len(heard) > 0 {
					w.t.Errorf("close code %d after %v", bad.code(), heard)
				}
				bystander.wantWholeTurn()
				if tc.code == 0 {
					bad.wantWholeTurn()
				}
			})
		})
	}
}

func TestReplyRefusals(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		good := answer(p.offer("hello"), "id", "fine")
		for _, tc := range []struct {
			name  string
			reply frame
			want  string
		}{
			{"blank", with(good, "body", " \n"), "invalid_reply"},
			{"no body", with(good, "body", nil), "invalid_reply"},
			{"a body that is not text", with(good, "body", 5), "invalid_reply"},
			{"20,001 characters", with(good, "body", strings.Repeat("é", 20_001)), "invalid_reply"},
			{"an id of 129 characters", with(good, "outbound_id", strings.Repeat("é", 129)), "invalid_reply"},
			{"a part past the last", with(with(good, "part", 3), "parts", 2), "invalid_reply"},
			{"1,001 parts", with(with(good, "part", 1), "parts", 1001), "invalid_reply"},
			{"files", with(good, "attachments", []string{"file_1"}), "attachments_unavailable"},
			{"malformed files", with(good, "attachments", "file_1"), "invalid_attachments"},
			{"six files", with(good, "attachments", strings.Fields("a b c d e f")), "too_many_attachments"},
			{"no such delivery", with(good, "event_id", "nothing"), "delivery_unknown"},
			{"no conversation", with(good, "channel_id", ""), "channel_unavailable"},
			{"part 1 of 1,000", with(with(with(good, "part", 1), "parts", 1000), "outbound_id", strings.Repeat("é", 128)), "receipt"},
			{"20,000 characters", with(good, "body", strings.Repeat("é", 20_000)), "receipt"},
		} {
			p.say(tc.reply)
			if got := verdict(p.only()); got != tc.want {
				w.t.Errorf("%s: %s, want %s", tc.name, got, tc.want)
			}
		}
		if stored := len(w.history(p.conversation)); stored != 3 {
			w.t.Errorf("%d messages are stored", stored)
		}
	})
}

func TestOneGatewayCannotSpeakForAnother(t *testing.T) {
	inWorld(t, func(w *world) {
		victim, other := w.peer(), w.peer()
		offer := victim.offer("hello")
		id := offer["event_id"]
		other.say(frame{"type": "ack", "event_id": id}, frame{"type": "status", "event_id": id, "state": "working"},
			frame{"type": "turn.silent", "event_id": id}, frame{"type": "message.rejected", "event_id": id}, answer(offer, "x", "mine"))
		if got := verdict(other.only()); got != "delivery_unknown" {
			w.t.Errorf("the other's reply got %s", got)
		}
		if history := w.history(victim.conversation); len(history) != 1 || history[0].Deliveries[0].State != v1.DeliveryState_DELIVERY_STATE_SENT {
			w.t.Errorf("the victim's conversation is now %v", history)
		}

		// Outbound ids are each connector's own.
		victim.say(answer(offer, "x", "theirs"))
		other.say(frame{"type": "message.outbound.status", "outbound_id": "x"})
		if got, status := verdict(victim.only()), other.only()["status"]; got != "receipt" || status != "not_sent" {
			w.t.Errorf("the victim's reply got %s, and the other learnt that it is %s", got, status)
		}
	})
}

func TestOneOutboundIDSentToTwoConversationsAtOnceIsStoredOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		p.announce("ada", "bob")
		second := peer{p.gateway, p.BootstrapResponse, w.direct(p.ConnectorID, "bob")}
		p.say(answer(p.offer("one"), "x", "same"), answer(second.offer("two"), "x", "same"), frame{"type": "message.outbound.status", "outbound_id": "x"})
		got := map[any]int{}
		for _, f := range p.heard() {
			got[f["type"]]++
			got[f["reason"]]++
			got[f["status"]]++
		}
		if got["message.outbound.receipt"] != 1 || got["identity_conflict"] != 1 || got["sent"] != 1 {
			w.t.Errorf("the answers were %v", got)
		}
	})
}

func TestAPeerThatStopsReadingIsDroppedAndHarmsNobody(t *testing.T) {
	inWorld(t, func(w *world) {
		slow, bystander := w.peer(), w.peer()
		resume := slow.stall()
		slow.say(frame{"type": "ping"})
		sent := w.send(slow.conversation, "stuck")
		bystander.wantWholeTurn()

		time.Sleep(20*time.Second - time.Millisecond)
		if strings.Contains(w.log.String(), "not reading") {
			w.t.Error("it was dropped early")
		}
		time.Sleep(3 * time.Second)
		resume()
		if slow.code() == 0 || !strings.Contains(w.log.String(), "not reading") {
			w.t.Errorf("it was not dropped for that reason; the close code is %d", slow.code())
		}
		if again := w.connect(slow.ConnectorToken, nil, "ada").only(); again["event_id"] != sent.Deliveries[0].Id {
			w.t.Errorf("after reconnecting it got %v", again)
		}
	})
}

func TestAPeerThatAsksWithoutReadingIsDroppedAtTheQueuesBound(t *testing.T) {
	inWorld(t, func(w *world) {
		slow, bystander := w.peer(), w.peer()
		slow.stall()
		for range 1 << 17 { // The writer holds up to a queue's worth as well.
			slow.write(websocket.TextMessage, []byte(`{"type":"ping"}`))
		}
		bystander.wantWholeTurn()
		time.Sleep(3 * time.Second)
		if !strings.Contains(w.log.String(), "not reading") {
			w.t.Error("it was not dropped")
		}
	})
}

func TestAFloodingAgentIsSlowedInThatConversationOnly(t *testing.T) {
	inWorld(t, func(w *world) {
		p, bystander := w.peer(), w.peer()
		offer := p.offer("talk")
		progress := func(id any) string {
			p.say(with(answer(offer, fmt.Sprint(id), "more"), "progress", true))
			return verdict(p.only())
		}
		for i := range 200 {
			if got := progress(i); got != "receipt" {
				w.t.Fatalf("message %d got %s", i, got)
			}
		}
		if over, repeat := progress("over"), progress(7); over != "rate_limited" || repeat != "receipt" {
			w.t.Errorf("one more got %s, and a repeat got %s", over, repeat)
		}
		bystander.wantWholeTurn()
		p.say(answer(offer, "final", "done"))
		if got := verdict(p.only()); got != "receipt" {
			w.t.Errorf("the reply that ends the turn got %s", got)
		}
		time.Sleep(100 * time.Millisecond)
		if got := progress("over"); got != "receipt" {
			w.t.Errorf("a little later it got %s", got)
		}
	})
}

func TestAgentListsAreTakenWithTheirFlawsMended(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		p.say(frame{"type": "agents.announce", "agents": []frame{
			{"id": "long", "name": strings.Repeat("名", 257)}, {"id": "bare"}, {"id": "", "name": "no id"}, {"id": "odd", "name": " A\n\x1bB "},
		}})
		got := map[string]string{}
		for _, agent := range must(w.api.Connectors.ListAgents(w.ctx(), &v1.ListAgentsRequest{OrganizationId: w.org}))(w.t).Agents {
			got[agent.LocalId] = agent.Name
		}
		if diff := cmp.Diff(map[string]string{"long": strings.Repeat("名", 256), "bare": "bare", "odd": "A B"}, got); diff != "" {
			w.t.Errorf("agents (-want +got):\n%s", diff)
		}
		p.announce()
		if left := must(w.api.Connectors.ListAgents(w.ctx(), &v1.ListAgentsRequest{OrganizationId: w.org}))(w.t).Agents; len(left) > 0 || p.code() != 0 {
			w.t.Errorf("after an empty list there are %v, and the close code is %d", left, p.code())
		}
	})
}

func TestRepeatedSignalsCannotFillTheJournal(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		offer := p.offer("talk")
		p.say(with(with(answer(offer, "part", "one"), "part", 1), "parts", 2))
		for range 1000 {
			p.say(frame{"type": "turn.silent", "event_id": offer["event_id"]})
			p.say(answer(offer, "part", "one"))
		}
		if records := len(w.journal()); records > 700 {
			w.t.Errorf("%d records were written", records)
		}
	})
}
