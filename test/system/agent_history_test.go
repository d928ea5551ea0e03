package system

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func historyOf(offer frame) frame {
	return frame{"type": "channel_history.read", "outbound_id": "h", "channel_id": offer["channel_id"], "agent_id": offer["agent_id"], "event_id": offer["event_id"]}
}

// readHistory gives a page's texts, and the cursor if there is more.
func (g *gateway) readHistory(request frame) (texts []string, before any) {
	g.w.t.Helper()
	result := g.ask(request)
	messages, ok := result["messages"].([]any)
	if !ok || result["has_more"] != (result["before"] != nil) {
		g.w.t.Fatalf("the result is %v", result)
	}
	for _, m := range messages {
		texts = append(texts, m.(map[string]any)["text"].(string))
	}
	return texts, result["before"]
}

func TestAWokenAgentReadsWhatCameBefore(t *testing.T) {
	inWorld(t, func(w *world) {
		p, channel := w.peer(wire.CapabilityChannelHistory), w.channel("launch", false)
		first := w.send(channel, "Friday it is")
		w.removeMessage(w.send(channel, "Friday is a secret"))
		long := must(w.trySendFiles(channel, strings.Repeat("é", 4001), w.upload(channel, "plan.txt", "x")))(w.t)
		question := w.sendInThread(first, "@ada and FRIDAY?")
		offer := p.only()
		reply := p.ask(answer(offer, "a", "yes"))["message_id"]

		read, at := historyOf(offer), "2000-01-01T00:00:00.000Z"
		wantFrame(w.t, frame{
			"type": "channel_history.result", "outbound_id": "h", "conversation": map[string]any{"name": "launch", "kind": "channel"}, "has_more": false,
			"messages": []any{
				map[string]any{"id": first.Id, "time": at, "sender": "Mina", "sender_kind": "person", "text": "Friday it is"},
				map[string]any{"id": long.Id, "time": at, "sender": "Mina", "sender_kind": "person", "text": strings.Repeat("é", 4000), "trimmed": true, "attachments": []any{"plan.txt"}},
				map[string]any{"id": question.Id, "time": at, "sender": "Mina", "sender_kind": "person", "text": "@ada and FRIDAY?", "thread_id": first.Id},
				map[string]any{"id": reply, "time": at, "sender": "ada", "sender_kind": "agent", "text": "yes", "thread_id": first.Id},
			},
		}, p.ask(read))

		search := with(with(read, "query", "friday"), "limit", 1)
		texts, before := p.readHistory(search)
		w.wantEqual("the newest hit", texts, []string{"@ada and FRIDAY?"})
		texts, before = p.readHistory(with(search, "before", fmt.Sprint(" ", before)))
		w.wantEqual("the one before", []any{texts, before}, []any{[]string{"Friday it is"}, nil})
		w.wantEqual("a direct conversation", p.ask(with(read, "channel_id", p.conversation))["conversation"], map[string]any{"kind": "dm"})

		p.wantVerdict("a limit of 201", with(read, "limit", 201), "invalid_request")
		p.wantVerdict("a limit in words", with(read, "limit", "ten"), "invalid_request")
		p.wantVerdict("a made-up cursor", with(read, "before", "yesterday"), "invalid_request")
		p.wantVerdict("a query without words", with(read, "query", "?!"), "invalid_request")
		p.wantVerdict("no agent", with(read, "agent_id", ""), "invalid_request")
		p.wantVerdict("another agent", with(read, "agent_id", "bob"), "unavailable")
		p.wantVerdict("where it was not woken", with(read, "channel_id", w.channels()["general"]), "unavailable")
		p.wantVerdict("no channel", with(read, "channel_id", "launch"), "unavailable")
		w.wantNone(w.updateConversation(channel, &v1.UpdateConversationRequest{HistoryClosedToAgents: new(true)}))
		p.wantVerdict("a closed history", read, "turned_off")
		for range 200 {
			p.ask(read)
		}
		p.wantVerdict("a flood", read, "rate_limited")
	})
}

func TestAnOutsidersAgentReadsOnlyUpToWhatWokeIt(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, channel := w.join("omar", v1.Role_ROLE_MEMBER), w.channel("secret", true)
		var p peer
		share := func(scope v1.ShareScope) { w.as(omar, func() { w.share(w.agentCalled("ada"), scope) }) }
		w.as(omar, func() { p = w.gatewayOf("ada") })
		share(v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		w.send(channel, "word before")
		question := w.send(channel, "@ada")
		read := historyOf(p.only())
		w.send(channel, "word after")
		w.send(w.channels()["general"], "@ada")
		elsewhere := p.only()["event_id"]

		texts, _ := p.readHistory(with(read, "before", "999999"))
		w.wantEqual("its history", texts, []string{"word before", "@ada"})
		texts, _ = p.readHistory(with(read, "query", "word"))
		w.wantEqual("its search", texts, []string{"word before"})
		p.wantVerdict("with another channel's later delivery", with(read, "event_id", elsewhere), "unavailable")
		share(v1.ShareScope_SHARE_SCOPE_SELF)
		p.wantVerdict("once it is not shared", read, "unavailable")
		share(v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		w.removeMessage(question)
		p.wantVerdict("once the mention is taken back", read, "unavailable")

		w.wantNone(w.setInChannel(channel, omar.id, true))
		texts, _ = p.readHistory(read)
		w.wantEqual("once its owner is a member", texts, []string{"word before", "word after"})
	})
}

func TestAPageOfHistoryFitsAFrameAndOnlyAFewAreHeld(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		offer := p.offer("begin")
		for i := range 180 {
			p.say(answer(offer, fmt.Sprint(i), strings.Repeat("\x01", 4000)))
		}
		p.heard()
		read := with(historyOf(offer), "limit", 200)
		if size := len(must(json.Marshal(p.ask(read)))(w.t)); size > wire.FrameBytesMax {
			w.t.Errorf("the frame has %d bytes", size)
		}
		newer, before := p.readHistory(read)
		older, _ := p.readHistory(with(read, "before", before))
		w.wantEqual("the messages of both pages", len(older)+len(newer), 181)

		resume := p.stall()
		for range 20 {
			p.say(with(read, "limit", 1))
		}
		resume()
		if answers := p.heard(); len(answers) != 20 || answers[0]["reason"] != nil || answers[19]["reason"] != "busy" {
			w.t.Errorf("a peer that was not reading got %d answers", len(answers))
		}
	})
}

func TestOneMentionDoesNotOpenAPrivateChannelsWholePast(t *testing.T) {
	inWorld(t, func(w *world) {
		var p peer
		w.as(w.join("omar", v1.Role_ROLE_MEMBER), func() {
			p = w.peer(wire.CapabilityChannelHistory)
			w.share(w.agents()[0].Id, v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		})
		secret := w.channel("secret", true)
		w.send(secret, "salaries")
		for range 49 {
			w.send(secret, "lunch")
		}
		w.send(secret, "@ada where shall we eat?")
		read := frame{"type": "channel_history.read", "outbound_id": "h", "channel_id": secret, "agent_id": "ada", "event_id": p.only()["event_id"], "limit": 200}
		for query, want := range map[string]int{"": 50, "lunch": 49, "salaries": 0} {
			p.say(with(read, "query", query))
			if result := p.only(); len(result["messages"].([]any)) != want || result["has_more"] != false {
				w.t.Errorf("the query %q gave %v", query, result)
			}
		}
	})
}
