package system

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (w *world) channel(name string, private bool) string {
	return must(w.api.Chat.CreateChannel(w.ctx(), &v1.CreateChannelRequest{OrganizationId: w.org, Name: name, Private: private}))(w.t).Conversation.Id
}

// channels gives the ids of the caller's channels, by name.
func (w *world) channels() map[string]string {
	byName := map[string]string{}
	for _, c := range must(w.api.Chat.ListConversations(w.ctx(), &v1.ListConversationsRequest{OrganizationId: w.org}))(w.t).Conversations {
		if c.Name != "" {
			byName[c.Name] = c.Id
		}
	}
	return byName
}

func TestWhomAMessageWakes(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, p := w.join("omar", v1.Role_ROLE_MEMBER), w.peer()
		p.say(frame{"type": "agents.announce", "agents": []frame{
			{"id": "ada", "name": "Ada"}, {"id": "pro", "name": "Ada Pro"}, {"id": "twin", "name": "ada pro"}, {"id": "short", "name": "Om"},
		}})
		local := map[string]string{}
		for _, agent := range w.agents() {
			if local[agent.Id] = agent.LocalId; agent.LocalId == "ada" {
				w.share(agent.Id, v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
			}
		}
		must(w.api.Accounts.AcceptInvite(w.ctx(), &v1.AcceptInviteRequest{Code: w.invite(0).Code, Email: "byron@example.org", Password: password, Name: "Ada Byron"}))(w.t)
		channels := w.channels()
		channels["a person"] = must(w.api.Chat.OpenDirect(w.ctx(), &v1.OpenDirectRequest{OrganizationId: w.org, UserId: omar.id}))(w.t).Conversation.Id

		// Ada answers one question at the top level, and one in a thread.
		question, quiet, busy := w.send(channels["general"], "@Ada hi"), w.send(channels["general"], "quiet"), w.send(channels["general"], "busy")
		p.say(answer(p.only(), "top", "hello"))
		hers := p.only()["message_id"].(string)
		must(w.api.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: channels["general"], Text: "@Ada here", ThreadId: busy.Id}))(w.t)
		p.say(answer(p.only(), "threaded", "here I am"))

		mina := w.person(w.token, w.user)
		for _, tc := range []struct {
			by                            person
			in, text, thread, reply, want string
		}{
			{mina, "general", "nobody in particular", "", "", ""},
			{mina, "general", "@ADA, and again @ada", "", "", "ada:mention"},
			{mina, "general", "请@Ada看一下", "", "", "ada:mention"},
			{mina, "general", "@Ada Pro please", "", "", "pro:mention twin:mention"},
			{mina, "general", "@Ada Byron and @omar are people", "", "", ""},
			{mina, "general", "ada@example.org, `@Ada`\n\n> @Ada", "", "", ""},
			{mina, "general", "@humans @all", "", "", ""},
			{mina, "general", "@agents, above all @Om", "", "", "ada:group_mention pro:group_mention short:mention twin:group_mention"},
			{omar, "general", "@everyone", "", "", "ada:group_mention"},
			{omar, "general", "@Om is not shared with me", "", "", ""},
			{omar, "general", "thanks", "", hers, "ada:reply"},
			{omar, "general", "me too", "", question.Id, ""},
			{omar, "general", "under her message", hers, "", "ada:thread"},
			{omar, "general", "where she has posted", busy.Id, "", "ada:thread"},
			{omar, "general", "where she has not", quiet.Id, "", ""},
			{mina, "announcements", "@everyone @Ada", "", "", ""},
			{mina, "a person", "@Ada", "", "", ""},
		} {
			var sent, previewed []string
			for _, wake := range must(tc.by.Chat.PreviewMessage(w.ctx(), &v1.PreviewMessageRequest{
				OrganizationId: w.org, ConversationId: channels[tc.in], Text: tc.text, ThreadId: tc.thread, ReplyToMessageId: tc.reply,
			}))(w.t).Wakes {
				previewed = append(previewed, local[wake.AgentId]+":"+short(wake.Reason))
			}
			message := must(tc.by.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{
				OrganizationId: w.org, ConversationId: channels[tc.in], Text: tc.text, ThreadId: tc.thread, ReplyToMessageId: tc.reply,
			}))(w.t).Message
			for _, d := range w.trace(message.Id).Deliveries {
				sent = append(sent, local[d.Delivery.AgentId]+":"+short(d.WakeReason))
			}
			if got := strings.Join(slices.Sorted(slices.Values(sent)), " "); got != tc.want || !slices.Equal(sent, previewed) {
				w.t.Errorf("%q woke %q (previewed %q), want %q", tc.text, got, previewed, tc.want)
			}
		}
	})
}

func TestAgentsOfOneGatewayTakeTurnsInAChannelAndOthersDoNotWait(t *testing.T) {
	inWorld(t, func(w *world) {
		one, two := w.peer(), w.peer()
		one.announce("ada", "bob")
		general := w.channels()["general"]
		sent := w.send(general, "@agents hello")
		two.say(answer(two.only(), "a", "@bob agents wake nobody"))
		one.say(answer(one.only(), "a", "first"))
		if chip := w.trace(sent.Id).Message.Chip; chip != v1.Chip_CHIP_SENT {
			w.t.Errorf("with one agent still to answer, the chip is %s", chip)
		}
		for _, f := range one.heard() {
			if f["type"] == "message.inbound" {
				one.say(answer(f, "b", "second"))
			}
		}
		if history := w.history(general); len(history) != 5 || history[0].Chip != v1.Chip_CHIP_RESPONDED || len(one.heard())+len(two.heard()) != 2 {
			w.t.Errorf("the channel holds %v", history)
		}
	})
}

func TestWhoReadsAndPostsWhere(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, pia := w.join("omar", v1.Role_ROLE_MEMBER), w.join("pia", v1.Role_ROLE_MEMBER)
		people := []person{w.person(w.token, w.user), omar, pia}
		var heard []func() int
		for _, p := range people {
			_, count := w.listen(p, "messages", "chips", "notifications")
			heard = append(heard, count)
		}
		// wantReaders has omar post, and checks who is pushed it, can read it and has it listed.
		wantReaders := func(conversation string, want ...person) {
			w.t.Helper()
			w.as(omar, func() { w.send(conversation, "hello") })
			for i, p := range people {
				_, err := p.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: conversation})
				list, _ := p.Chat.ListConversations(w.ctx(), &v1.ListConversationsRequest{OrganizationId: w.org})
				listed, pushed, reads := strings.Contains(fmt.Sprint(list), conversation), heard[i]() > 0, slices.Contains(want, p)
				if (err == nil) != reads || listed != reads || pushed != reads {
					w.t.Errorf("person %d: error %v, listed %t, pushed %t", i, err, listed, pushed)
				}
			}
		}
		wantReaders(w.channels()["general"], people...)
		direct := must(omar.Chat.OpenDirect(w.ctx(), &v1.OpenDirectRequest{OrganizationId: w.org, UserId: pia.id}))(w.t).Conversation.Id
		if hers := must(pia.Chat.OpenDirect(w.ctx(), &v1.OpenDirectRequest{OrganizationId: w.org, UserId: omar.id}))(w.t).Conversation.Id; hers != direct {
			w.t.Error("two people have two conversations")
		}
		wantReaders(direct, omar, pia)
		_, err := omar.Chat.AddChannelMember(w.ctx(), &v1.AddChannelMemberRequest{OrganizationId: w.org, ConversationId: direct, UserId: w.user})
		wantRefusal(w.t, err, connect.CodeFailedPrecondition, "private channel")

		var secret string
		announcements := w.channels()["announcements"]
		w.as(omar, func() {
			secret = w.channel("#Secret", true)
			_, err := w.trySend(announcements, "", "hear me")
			wantRefusal(w.t, err, connect.CodePermissionDenied, "#announcements")
			_, err = w.api.Chat.CreateChannel(w.ctx(), &v1.CreateChannelRequest{OrganizationId: w.org, Name: " #ＧＥＮＥＲＡＬ"})
			wantRefusal(w.t, err, connect.CodeFailedPrecondition, "already a channel")
		})
		wantReaders(secret, omar)
		addPia := func() {
			must(omar.Chat.AddChannelMember(w.ctx(), &v1.AddChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: pia.id}))(w.t)
			wantReaders(secret, omar, pia)
		}
		addPia()
		_, err = pia.Chat.RemoveChannelMember(w.ctx(), &v1.RemoveChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: omar.id})
		wantRefusal(w.t, err, connect.CodePermissionDenied, "creator")
		must(omar.Chat.RemoveChannelMember(w.ctx(), &v1.RemoveChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: pia.id}))(w.t)
		wantReaders(secret, omar)

		addPia()
		w.wantNone(w.remove(pia.id))
		wantReaders(w.channels()["general"], people[:2]...)
		must(w.accept(w.invite(0).Code, "pia", password))(w.t)
		wantReaders(secret, omar)
	})
}

func TestAnOutsidersAgentHearsAPrivateChannelOnlyWhenItIsMeant(t *testing.T) {
	inWorld(t, func(w *world) {
		w.join("pia", v1.Role_ROLE_MEMBER)
		w.as(w.join("omar", v1.Role_ROLE_MEMBER), func() {
			w.peer().announce("ada", "pia")
			for _, agent := range w.agents() {
				w.share(agent.Id, v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
			}
		})
		secret, general := w.channel("secret", true), w.channels()["general"]
		for text, want := range map[string][2]int{"@everyone": {0, 2}, "@pia": {0, 1}, "@ada": {1, 1}} {
			if got := [2]int{len(w.send(secret, text).Deliveries), len(w.send(general, text).Deliveries)}; got != want {
				w.t.Errorf("in the private and the open channel, %s woke %v", text, got)
			}
		}
	})
}

func TestAPrivateChannelThatAllHaveLeftGivesUpItsName(t *testing.T) {
	inWorld(t, func(w *world) {
		left := w.channel("secret", true)
		must(w.api.Chat.RemoveChannelMember(w.ctx(), &v1.RemoveChannelMemberRequest{OrganizationId: w.org, ConversationId: left, UserId: w.user}))(w.t)
		if again := w.channel("secret", true); again == left || w.channels()["secret"] != again {
			w.t.Errorf("the channels are %v", w.channels())
		}
	})
}
