package system

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestAgentsThatAlwaysMentionEachOtherStopAtTheBudget(t *testing.T) {
	for name, gateways := range map[string][]string{
		"two on one Gateway": {"ada bob"}, "two on two": {"ada", "bob"},
		"three on one Gateway": {"ada bob cy"}, "three on three": {"ada", "bob", "cy"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				channel := w.project("Launch").AgentChannelId
				var peers []peer
				for _, agents := range gateways {
					peers = append(peers, w.gatewayOf(strings.Fields(agents)...))
				}
				restart := func() {
					w.restart()
					for i, p := range peers {
						peers[i].gateway = w.connect(p.ConnectorToken, nil, strings.Fields(gateways[i])...)
					}
				}
				// chatter answers every offer, until none is left or agents have woken each other often enough.
				wakes := map[any]bool{}
				chatter := func(enough int) int {
					for busy := true; busy && len(wakes) < enough; {
						busy = false
						for _, p := range peers {
							for _, offer := range p.offers() {
								if busy = true; offer["sender"].(map[string]any)["id"] != w.user {
									wakes[offer["event_id"]] = true
								}
								p.wantVerdict("a reply", answer(offer, offer["event_id"].(string), "@ada @bob @cy over to you"), "ok")
							}
						}
					}
					return len(wakes)
				}
				w.send(channel, "@ada begin")
				if chatter(20) >= 50 {
					w.t.Fatal("the budget is spent before the restart")
				}
				restart()
				w.wantEqual("wakes", chatter(200), 50)

				restart()
				peers[0].wantVerdict("a post in the pause", with(postTo(channel, "p", "@bob still there?"), "agent_id", "ada"), "ok")
				w.wantEqual("wakes after another restart", chatter(200), 50)
				w.wantEqual("notes", len(w.notes(channel)), 1)

				must(w.api.Organizations.UpdateOrganization(w.ctx(), &v1.UpdateOrganizationRequest{OrganizationId: w.org, AgentWakesMax: new(int32(3))}))(w.t)
				w.send(channel, "@bob go on")
				w.wantEqual("wakes after a person's message, with a budget of three", chatter(200), 53)
				w.wantEqual("notes", len(w.notes(channel)), 2)
			})
		})
	}
}

func TestAQuietHourLetsAgentsGoOn(t *testing.T) {
	inWorld(t, func(w *world) {
		channel, p := w.project("Launch").AgentChannelId, w.gatewayOf("ada", "bob")
		must(w.api.Organizations.UpdateOrganization(w.ctx(), &v1.UpdateOrganizationRequest{OrganizationId: w.org, AgentWakesMax: new(int32(1))}))(w.t)
		w.send(channel, "@ada begin")
		p.ask(answer(p.only(), "a", "@bob one"))
		p.ask(answer(p.only(), "b", "@ada two"))
		for _, tc := range []struct {
			quiet time.Duration
			wakes int
		}{{58 * time.Minute, 0}, {time.Hour, 1}} {
			w.away(tc.quiet)
			p.gateway = w.connect(p.ConnectorToken, nil, "ada", "bob")
			p.wantVerdict("a post", with(postTo(channel, tc.quiet.String(), "@bob again"), "agent_id", "ada"), "ok")
			w.wantEqual(fmt.Sprint("wakes after ", tc.quiet), len(p.offers()), tc.wakes)
		}
	})
}

func TestALongReplyWakesAndMentionsEachOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		channel, ada := w.project("Launch").AgentChannelId, w.gatewayOf("ada")
		w.gatewayOf("bob", "cy")
		w.send(channel, "@ada report")
		offer := ada.only()
		long, other := answer(offer, "long", "@bob @Mina"), postTo(channel, "other", "@bob")
		ada.say(partOf(long, 1, 4), partOf(with(long, "body", "@bob @cy @Mina"), 2, 4))
		// Another long message comes between, and then the first is replayed from its start.
		ada.say(partOf(other, 1, 2), partOf(other, 2, 2))
		w.restart()
		ada.gateway = w.connect(ada.ConnectorToken, nil, "ada")
		ada.say(partOf(long, 1, 4), partOf(long, 3, 4), partOf(with(long, "body", "@cy"), 4, 4))

		names := map[string]string{w.agentCalled("bob"): "bob", w.agentCalled("cy"): "cy"}
		var woken []string
		for _, m := range w.history(channel)[1:] {
			var byPart []string
			for _, d := range m.Deliveries {
				byPart = append(byPart, names[d.AgentId])
			}
			woken = append(woken, strings.Join(byPart, " "))
		}
		w.wantEqual("whom each part woke", woken, []string{"bob", "cy", "bob", "", "", ""})
		c := w.conversation(channel)
		w.wantEqual("unread and mentions", []int32{c.UnreadCount, c.MentionCount}, []int32{2, 1})
	})
}

func TestAnAgentWakesOnlyThoseSharedWithItsOwnerAndOnlyInTheMarkedChannel(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, project, ada := w.join("omar", v1.Role_ROLE_MEMBER), w.project("Launch"), w.gatewayOf("ada")
		w.wantNone(w.setInProject(project, omar.id, true))
		var bob peer
		w.as(omar, func() { bob = w.gatewayOf("bob") })
		lookalike := w.channel("Agent To Agent", false)
		turn := 0
		wakesBob := func(channel, text string) bool {
			turn++
			w.send(channel, "@ada ask him")
			ada.wantVerdict("a reply", answer(ada.only(), fmt.Sprint(turn), text), "ok")
			offers := bob.offers()
			for _, offer := range offers {
				bob.wantVerdict("thanks", answer(offer, fmt.Sprint(turn), "thanks"), "ok")
			}
			return len(offers) > 0
		}
		w.wantEqual("a new agent wakes", wakesBob(project.AgentChannelId, "@bob"), false)
		w.as(omar, func() { w.shareWith(project, "bob") })
		w.wantNone(w.updateConversation(project.AgentChannelId, &v1.UpdateConversationRequest{Name: new("bots")}))
		w.wantEqual("a shared one wakes", wakesBob(project.AgentChannelId, "@ＢＯＢ and @ada"), true)
		w.wantEqual("a group wakes", wakesBob(project.AgentChannelId, "@agents @everyone `@bob`"), false)
		w.wantEqual("notes in the marked channel", len(w.notes(project.AgentChannelId)), 0)

		w.wantEqual("a channel of that name wakes", wakesBob(lookalike, "@bob") || wakesBob(lookalike, "@bob!"), false)
		w.wantEqual("its notes", w.notes(lookalike), []string{"Agents only wake each other in #Agent To Agent."})
		w.away(day)
		ada.gateway = w.connect(ada.ConnectorToken, nil, "ada")
		wakesBob(lookalike, "@bob")
		w.wantEqual("its notes a day later", len(w.notes(lookalike)), 2)
	})
}

func TestWhatAnOfferSaysOfItsSenderAndProject(t *testing.T) {
	inWorld(t, func(w *world) {
		organizations := w.channels()["automations"]
		omar, project := w.join("omar", v1.Role_ROLE_MEMBER), w.project("Launch")
		var bob peer
		w.as(omar, func() {
			bob = w.gatewayOf("bob")
			w.share(w.agentCalled("bob"), v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		})
		ada := w.peer(wire.CapabilityHoldfast)
		w.share(w.agentCalled("ada"), v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		session := must(w.api.Chat.CreateSession(w.ctx(), &v1.CreateSessionRequest{OrganizationId: w.org, AgentId: w.agentCalled("ada"), Title: "Plan", ProjectId: project.Id}))(w.t).Conversation.Id
		inProject, outside := []any{project.Id, project.AgentChannelId, project.AutomationsChannelId}, []any{nil, nil, organizations}
		wantPlace := func(what string, offer frame, want []any) {
			w.t.Helper()
			w.wantEqual(what, []any{offer["project_id"], offer["agent_channel_id"], offer["automations_channel_id"]}, want)
			ada.say(frame{"type": "turn.silent", "event_id": offer["event_id"]})
		}
		wantPlace("the General conversation", ada.offer("hi"), outside)
		w.send(session, "hi")
		wantPlace("a session", ada.only(), inProject)

		// Bob's owner is not in the project, and he is on the published plugin.
		first := w.send(project.AgentChannelId, "a thread")
		w.sendInThread(first, "@bob ask her")
		bobs := bob.only()
		w.wantEqual("what the published plugin is told", []any{bobs["project_id"], bobs["automations_channel_id"], bobs["thread_id"]}, []any{nil, nil, first.Id})
		bob.wantVerdict("his reply", answer(bobs, "b", "@ada?"), "ok")
		offer := ada.only()
		w.wantEqual("an agent as sender", offer["sender"], map[string]any{"id": w.agentCalled("bob"), "name": "bob", "is_agent": true})
		w.wantEqual("its text and thread", []any{offer["body"], offer["thread_id"]}, []any{"@ada?", first.Id})
		wantPlace("a wake by an outsider's agent", offer, inProject)
		ada.wantVerdict("she is in the channel now", postTo(project.AgentChannelId, "p", "noted"), "ok")

		w.wantNone(w.setInProject(project, w.user, false))
		w.send(session, "hi")
		wantPlace("a session whose person has left the project", ada.only(), outside)
	})
}
