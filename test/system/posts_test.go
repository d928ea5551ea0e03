package system

import (
	"fmt"
	"strings"
	"testing"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestPostsAndTheirRefusals(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, p, channels := w.join("omar", v1.Role_ROLE_MEMBER), w.peer(), w.channels()
		p.announce("ada", "bob")
		var secret, foreign string
		w.as(omar, func() {
			secret = w.channel("secret", true)
			elsewhere := must(w.api.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Other"}))(w.t).Organization.Id
			foreign = must(w.api.Chat.CreateChannel(w.ctx(), &v1.CreateChannelRequest{OrganizationId: elsewhere, Name: "theirs"}))(w.t).Conversation.Id
		})
		one, both, shut := w.channel("one", false), w.channel("both", false), w.channel("shut", false)
		w.send(one, "@bob")
		w.send(both, "@agents")
		w.send(shut, "@agents")
		w.archiveConversation(shut, true)

		to := func(channel string) frame { return postTo(channel, "id", "hello") }
		for _, tc := range []struct {
			name string
			post frame
			want string
		}{
			{"blank", with(to(one), "body", " "), "invalid_post"},
			{"a body that is not text", with(to(one), "body", 5), "invalid_post"},
			{"20,001 characters", with(to(one), "body", strings.Repeat("é", 20_001)), "invalid_post"},
			{"a part past the last", partOf(to(one), 3, 2), "invalid_post"},
			{"six files", with(to(one), "attachments", strings.Fields("a b c d e f")), "too_many_attachments"},
			{"malformed files", with(to(one), "attachments", "a"), "invalid_attachments"},
			{"unknown files", with(to(one), "attachments", []string{"a"}), "attachments_unavailable"},
			{"a name instead of an id", to("#general"), "channel_unavailable"},
			{"someone else's private channel", to(secret), "channel_unavailable"},
			{"another organization's channel", to(foreign), "channel_unavailable"},
			{"a later part for no channel", partOf(with(to(foreign), "body", "@bob"), 2, 2), "channel_unavailable"},
			{"#announcements", to(channels["announcements"]), "agent_posting_closed"},
			{"the archive", to(shut), "session_archived"},
			{"where none was woken", to(channels["general"]), "not_participant"},
			{"as one that was not woken", with(to(one), "agent_id", "ada"), "not_participant"},
			{"as another's direct partner", with(to(p.conversation), "agent_id", "bob"), "not_participant"},
			{"as a stranger", with(to(one), "agent_id", "cy"), "unknown_agent"},
			{"where two were woken", to(both), "ambiguous_agent"},
			{"and again", to(both), "ambiguous_agent"},
			{"no refusal has reserved the id", to(" " + strings.ToUpper(one)), "ok"},
			{"a repeat", to(one), "ok"},
			{"other text", with(to(one), "body", "other"), "identity_conflict"},
			{"another conversation", to(p.conversation), "identity_conflict"},
			{"naming one of the two", with(postTo(both, "named", "hello"), "agent_id", "ada"), "ok"},
			{"as the direct partner", postTo(p.conversation, "direct", "hello"), "ok"},
		} {
			p.wantVerdict(tc.name, tc.post, tc.want)
		}
		for channel, want := range map[string]string{one: "person post:bob", both: "person system post:ada", shut: "person", p.conversation: "post:ada"} {
			var got []string
			for _, m := range w.history(channel) {
				if got = append(got, short(m.Kind)); m.Kind == v1.MessageKind_MESSAGE_KIND_POST {
					got[len(got)-1] += ":" + w.trace(m.Id).AuthorName
				}
			}
			w.wantEqual("the messages", strings.Join(got, " "), want)
		}
		w.wantEqual("a post's status", p.ask(frame{"type": "message.outbound.status", "outbound_id": "id"})["message_id"], w.history(one)[1].Id)
		w.archiveConversation(one, true)
		p.wantVerdict("a repeat, once the channel is archived", to(one), "ok")

		w.away(day)
		p.gateway = w.connect(p.ConnectorToken, nil, "ada", "bob")
		p.wantVerdict("the next day", postTo(both, "later", "hello"), "ambiguous_agent")
		w.wantEqual("notes", len(w.notes(both)), 2)
	})
}

func TestAnAgentIsInAProjectsAgentChannelWhileItIsSharedWithIt(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, project := w.join("omar", v1.Role_ROLE_MEMBER), w.project("Launch")
		var p peer
		posts := 0
		wantPost := func(what, channel, want string) {
			w.t.Helper()
			posts++
			p.wantVerdict(what, postTo(channel, fmt.Sprint(posts), "hello"), want)
		}
		w.as(omar, func() { p = w.gatewayOf("ada"); w.share(w.agentCalled("ada"), v1.ShareScope_SHARE_SCOPE_ORGANIZATION) })
		wantPost("an outsider's, shared with everyone", project.AgentChannelId, "channel_unavailable")
		w.wantNone(w.setInProject(project, omar.id, true))
		wantPost("a member's, shared with everyone", project.AgentChannelId, "ok")
		w.as(omar, func() { w.share(w.agentCalled("ada"), v1.ShareScope_SHARE_SCOPE_SELF) })
		wantPost("not shared", project.AgentChannelId, "not_participant")
		w.as(omar, func() { w.shareWith(project, "ada") })
		wantPost("shared with the project", project.AgentChannelId, "ok")
		wantPost("in its other channels", project.AutomationsChannelId, "not_participant")

		w.wantNone(w.setInProject(project, omar.id, false))
		wantPost("after its owner has left the project", project.AgentChannelId, "ok")
		p.wantVerdict("but it reads nothing unasked", historyOf(frame{"channel_id": project.AgentChannelId, "agent_id": "ada"}), "unavailable")
	})
}

func TestAnAnsweredDeliveryIsNoWayBackIn(t *testing.T) {
	for name, tc := range map[string]struct {
		when func(w *world, channel string)
		then string
	}{
		"the channel is archived":       {func(w *world, channel string) { w.archiveConversation(channel, true) }, "session_archived"},
		"the organization is suspended": {func(w *world, _ string) { w.suspendOrganization(true) }, "organization_unavailable"},
		"whoever woke it has left":      {func(w *world, channel string) { w.wantNone(w.setInChannel(channel, w.user, false)) }, "channel_unavailable"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				p, channel := w.gatewayOf("ada"), w.channel("secret", true)
				for range 3 {
					w.send(channel, "@ada")
				}
				offer := p.only()
				tc.when(w, channel)
				p.wantVerdict("an answer with files", with(answer(offer, "a", "done"), "attachments", []string{"lost"}), "attachments_unavailable")
				p.wantVerdict("the answer that was owed", answer(offer, "a", "done"), "ok")
				p.wantVerdict("its repeat", answer(offer, "a", "done"), "ok")
				p.wantVerdict("one more", answer(offer, "b", "and more"), tc.then)
				p.wantVerdict("a post", postTo(channel, "c", "and more"), tc.then)
				next := p.only()
				p.wantVerdict("a reaction that answers", reactionTo(next, "👍"), "ok")
				p.wantVerdict("one that does not", reactionTo(next, "🎉"), tc.then)
			})
		})
	}
}

func TestAnAgentsReactionsAndTheirRefusals(t *testing.T) {
	inWorld(t, func(w *world) {
		p, other := w.peer(), w.gatewayOf("bob")
		offer := p.offer("ship it?")
		question, next := w.history(p.conversation)[0], w.send(p.conversation, "and this?")
		other.wantVerdict("another Gateway", reactionTo(offer, "👍"), "delivery_unknown")
		p.wantVerdict("no delivery", reactionTo(frame{"event_id": "x"}, "👍"), "delivery_unknown")
		p.wantVerdict("another agent", with(reactionTo(offer, "👍"), "agent_id", "bob"), "delivery_unknown")
		p.wantVerdict("words", reactionTo(offer, ":thumbsup:"), "invalid_emoji")
		p.wantVerdict("a malformed frame", with(reactionTo(offer, "👍"), "remove", "no"), "invalid_request")
		p.wantVerdict("taking back nothing", with(reactionTo(offer, "👍"), "remove", true), "ok")
		w.wantEqual("the chip so far", short(w.current(question).Chip), "sent")

		w.wantNone(w.setReaction(question, "👍", true))
		for range 2 {
			p.wantVerdict("a reaction", with(reactionTo(offer, " 👍 "), "agent_id", "ada"), "ok")
		}
		w.wantEqual("the reactions", w.current(question).Reactions, []*v1.Reaction{{Emoji: "👍", ReactorIds: []string{w.user, w.agentCalled("ada")}}})
		second := p.only()
		w.wantEqual("the next offer", second["event_id"], next.Deliveries[0].Id)
		p.wantVerdict("a reply after it", answer(offer, "a", "yes"), "ok")
		p.wantVerdict("taking it back", with(reactionTo(offer, "👍"), "remove", true), "ok")
		w.wantEqual("the chip", short(w.current(question).Chip), "responded")

		for r := range rune(49) {
			p.wantVerdict("another kind", reactionTo(offer, string('😀'+r)), "ok")
		}
		p.wantVerdict("the 51st kind", reactionTo(offer, "🎉"), "too_many_reactions")
		for range 200 {
			p.ask(reactionTo(offer, "😀"))
		}
		p.wantVerdict("a flood", reactionTo(offer, "😀"), "rate_limited")
		w.removeMessage(next)
		p.wantVerdict("a turn's first, even in a flood, to a removed message", reactionTo(second, "👍"), "message_removed")
	})
}

func TestNothingAnswersAMessageThatHasExpired(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		w.keepFor(&v1.Retention{Days: 1})
		offer := p.offer("hello")
		w.away(day)
		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		p.wantVerdict("a reply", answer(offer, "a", "late"), "source_expired")
		p.wantVerdict("a reaction", reactionTo(offer, "👍"), "source_expired")
		texts, _ := p.readHistory(historyOf(offer))
		w.wantEqual("its history", texts, []string{})
	})
}
