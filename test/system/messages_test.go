package system

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestPagesOfHistory(t *testing.T) {
	inWorld(t, func(w *world) {
		channel, other := w.channel("launch", false), w.send(w.channels()["general"], "elsewhere")
		id := map[string]string{}
		var first *v1.Message
		for text := range strings.FieldsSeq("a B b1 c b2 d b3 e") { // B starts a thread.
			if len(text) == 2 {
				id[text] = w.sendInThread(first, text).Id
			} else if m := w.send(channel, text); text == "B" {
				id[text], first = m.Id, m
			} else {
				id[text] = m.Id
			}
		}
		type request = v1.ListMessagesRequest
		list := func(r *request) (*v1.ListMessagesResponse, error) {
			r.OrganizationId, r.ConversationId = w.org, channel
			return w.api.Chat.ListMessages(w.ctx(), r)
		}
		show := func(page *v1.ListMessagesResponse) string { return strings.Join(textsOf(page.Messages), " ") }
		// Each want has the first page in brackets, between those that its two tokens lead on to.
		for want, r := range map[string]*request{
			"a B | b1 c b2 | [d b3 e]": {PageSize: 3},
			"a B b1 c | [b2 d b3 e]":   {PageSize: 4},
			"a B | [b1 c b2] | d b3 e": {PageSize: 3, AroundMessageId: id["c"]},
			"[a B] | b1 c b2 d | b3 e": {PageSize: 4, AroundMessageId: id["a"]},
			"a | B c | [d e]":          {PageSize: 2, TopLevelOnly: true},
			"a | B | [c] | d | e":      {PageSize: 1, TopLevelOnly: true, AroundMessageId: id["c"]},
			"B | [b1 b2 b3]":           {PageSize: 3, ThreadId: id["B"]},
			"[B b1] | b2 b3":           {PageSize: 2, ThreadId: id["B"], AroundMessageId: id["b1"]},
			"[B b1 b2 b3]":             {ThreadId: id["b2"]},
			"[c]":                      {ThreadId: id["c"]},
			"[a B b1 c b2 d b3 e]":     {PageSize: 8},
		} {
			start := must(list(r))(w.t)
			pages := []string{"[" + show(start) + "]"}
			for r.PageToken = start.NextPageToken; r.PageToken != ""; {
				page := must(list(r))(w.t)
				pages, r.PageToken = slices.Insert(pages, 0, show(page)), page.NextPageToken
			}
			for r.PageToken = start.NewerPageToken; r.PageToken != ""; {
				page := must(list(r))(w.t)
				pages, r.PageToken = append(pages, show(page)), page.NewerPageToken
			}
			w.wantEqual("the pages", strings.Join(pages, " | "), want)
		}
		wantRefusal(w.t, errorOf(list(&request{ThreadId: other.Id})), connect.CodeNotFound, "threadId")
		wantRefusal(w.t, errorOf(list(&request{AroundMessageId: other.Id})), connect.CodeNotFound, "aroundMessageId")
		wantRefusal(w.t, errorOf(list(&request{ThreadId: first.Id, TopLevelOnly: true})), connect.CodeInvalidArgument, "topLevelOnly")
		wantRefusal(w.t, errorOf(list(&request{PageToken: "+x"})), connect.CodeInvalidArgument, "pageToken")
	})
}

func TestAThreadCountsItsRepliesAndOutlastsItsFirstMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		p, channel := w.gatewayOf("ada"), w.channel("launch", false)
		w.keepFor(&v1.Retention{Days: 1})
		first := w.send(channel, "first")
		w.away(time.Hour)
		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		mistake := w.sendInThread(first, "oops")
		nested := w.sendInThread(mistake, "@ada")
		w.wantEqual("the thread of a reply to a reply", nested.ThreadId, first.Id)
		long := answer(p.only(), "a", "part")
		p.say(partOf(long, 1, 2), partOf(long, 2, 2))
		w.removeMessage(mistake)
		w.removeMessage(mistake)
		now := w.current(first)
		w.wantEqual("its replies", []any{now.ThreadReplyCount, now.LastThreadReplyAt}, []any{int32(2), nested.CreatedAt})

		w.away(day - time.Hour)
		rest := must(w.api.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: channel, ThreadId: first.Id}))(w.t)
		w.wantEqual("what is left of it", textsOf(rest.Messages), []string{"", "@ada", "part", "part"})
	})
}

func TestAnEditChangesTheTextAndWakesNobody(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, p, channel := w.join("omar", v1.Role_ROLE_ADMIN), w.gatewayOf("ada", "bob"), w.channel("launch", false)
		offered, queued := w.send(channel, "@ada one"), w.send(channel, "@ada two")
		offer := p.only()
		mentions := func() (count int32) {
			w.as(omar, func() { count = w.conversation(channel).MentionCount })
			return count
		}
		notifications := w.overhear(omar, "notifications")

		edited := must(w.editMessage(queued, "@bob @omar\r\nthree"))(w.t)
		if edited.Text != "@bob @omar\nthree" || edited.EditedAt == nil || edited.Sequence != queued.Sequence || len(edited.Deliveries) != 1 {
			w.t.Errorf("the edit gave %v", edited)
		}
		w.wantEqual("mentions, and notifications", []int{int(mentions()), len(notifications())}, []int{1, 0})
		must(w.editMessage(offered, "changed too late"))(w.t)
		p.wantVerdict("the first answer", answer(offer, "a", "done"), "ok")
		next := p.only()
		w.wantEqual("the next offer", []any{next["agent_id"], next["body"]}, []any{"ada", edited.Text})
		must(w.editMessage(queued, "four"))(w.t)
		w.wantEqual("mentions after another edit", mentions(), int32(0))
		w.wantEqual("a repeat of the send", must(w.trySend(channel, queued.ClientMessageId, "@ada two"))(w.t).Text, "four")

		wantRefusal(w.t, errorOf(w.editMessage(queued, " \n")), connect.CodeInvalidArgument, "empty")
		wantRefusal(w.t, errorOf(w.editMessage(w.history(channel)[2], "not hers")), connect.CodePermissionDenied, "author")
		w.as(omar, func() {
			wantRefusal(w.t, errorOf(w.editMessage(queued, "not his")), connect.CodePermissionDenied, "author")
		})
		wantRefusal(w.t, errorOf(w.editMessage(&v1.Message{Id: queued.Id, ConversationId: w.channels()["general"]}, "x")), connect.CodeNotFound, "messageId")
	})
}

func TestRemovingAMessageCancelsItsDeliveries(t *testing.T) {
	inWorld(t, func(w *world) {
		p, channel := w.peer(wire.CapabilityHoldfast), w.channel("launch", false)
		p.announce("ada", "bob")
		running, queued := w.send(channel, "@agents @all running"), w.send(channel, "@ada queued")
		w.send(channel, "@ada last")
		offer := p.only()
		w.wantNone(w.setReaction(running, "👍", true))
		w.removeMessage(queued)
		w.removeMessage(running)
		var stopped, offered []any
		for _, f := range p.heard() {
			if f["type"] == "turn.stop" {
				stopped = append(stopped, f["event_id"])
			} else {
				offered = append(offered, f["body"])
			}
		}
		if !slices.Contains(stopped, offer["event_id"]) || fmt.Sprint(offered) != "[@ada last]" {
			w.t.Errorf("stopped %v, offered %q", stopped, offered)
		}
		p.wantVerdict("a late reply", answer(offer, "a", "late"), "ok")
		for _, m := range w.history(channel)[:2] {
			if !m.Removed || m.Text != "" || m.Reactions != nil || m.MentionsAll || m.Chip != v1.Chip_CHIP_UNSPECIFIED {
				w.t.Errorf("what is left is %v", m)
			}
			for _, d := range w.trace(m.Id).Deliveries {
				wasOffered := slices.ContainsFunc(d.Steps, func(s *v1.TraceStep) bool { return s.Kind == v1.StepKind_STEP_KIND_OFFERED })
				w.wantEqual("its state, and whether it was offered", []any{short(d.Delivery.State), wasOffered}, []any{"cancelled", d.Delivery.Id == offer["event_id"]})
			}
		}
		wantRefusal(w.t, errorOf(w.editMessage(running, "back")), connect.CodeFailedPrecondition, "removed")
		wantRefusal(w.t, w.setReaction(running, "👍", true), connect.CodeFailedPrecondition, "removed")
		_, err := w.api.Chat.RetryDelivery(w.ctx(), &v1.RetryDeliveryRequest{OrganizationId: w.org, ConversationId: channel, DeliveryId: queued.Deliveries[0].Id})
		wantRefusal(w.t, err, connect.CodeFailedPrecondition, "removed")
	})
}

func TestALongReplyGoesWholeAndStaysGone(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		long := answer(p.offer("question"), "a", "secret")
		p.say(partOf(long, 1, 3), partOf(long, 2, 3), partOf(long, 3, 3))
		parts := w.history(p.conversation)[1:]
		var racing sync.WaitGroup
		racing.Go(func() { w.removeMessage(parts[1]) })
		racing.Go(func() { w.removeMessage(parts[2]) })
		racing.Go(func() { _ = w.setReaction(parts[0], "👍", true) }) // Taken or refused, it must not stay.
		racing.Wait()
		p.heard()
		p.wantVerdict("a replay", partOf(long, 1, 3), "ok")
		history := w.history(p.conversation)
		w.wantEqual("the texts", textsOf(history), []string{"question", "", "", ""})
		w.wantEqual("reactions", len(history[1].Reactions), 0)
	})
}

func TestPeoplesReactions(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, m := w.join("omar", v1.Role_ROLE_MEMBER), w.send(w.channels()["announcements"], "news")
		var racing sync.WaitGroup
		for range 5 {
			racing.Go(func() { w.wantNone(w.setReaction(m, "❤\uFE0F", true)) })
		}
		racing.Wait()
		w.as(omar, func() {
			w.wantNone(w.setReaction(m, "👨‍👩‍👧", true))
			w.wantNone(w.setReaction(m, "❤", true))
		})
		w.wantNone(w.setReaction(m, "👨‍👩‍👧", false))
		w.wantEqual("reactions", w.current(m).Reactions, []*v1.Reaction{{Emoji: "❤\uFE0F", ReactorIds: []string{w.user, omar.id}}, {Emoji: "👨‍👩‍👧", ReactorIds: []string{omar.id}}})
		w.as(omar, func() { w.wantNone(w.setReaction(m, "👨‍👩‍👧", false)) })
		w.wantEqual("kinds that are left", len(w.current(m).Reactions), 1)
		for _, text := range []string{"", "a", "👍👍", ":+1:"} {
			wantRefusal(w.t, w.setReaction(m, text, true), connect.CodeInvalidArgument, "one emoji")
		}
	})
}

func TestUnreadAndMentionCounts(t *testing.T) {
	inWorld(t, func(w *world) {
		channel := w.channels()["general"]
		w.send(channel, "@all before he joined")
		time.Sleep(time.Second)
		omar := w.join("omar", v1.Role_ROLE_MEMBER)
		wantCounts := func(what string, unread, mentions int32) {
			w.t.Helper()
			w.as(omar, func() {
				c := w.conversation(channel)
				w.wantEqual(what, []int32{c.UnreadCount, c.MentionCount}, []int32{unread, mentions})
			})
		}
		read := func(messageID string) { w.as(omar, func() { w.wantNone(w.markRead(channel, messageID)) }) }
		wantCounts("on joining", 0, 0)
		plain, named := w.send(channel, "plain"), w.send(channel, "@OMAR @all")
		threaded := w.sendInThread(plain, "@humans")
		w.as(omar, func() { w.send(channel, "@omar @all my own") })
		wantCounts("after three and his own", 3, 2)
		read(named.Id)
		read(plain.Id)
		wantCounts("after reading two", 1, 1)
		w.removeMessage(threaded)
		wantCounts("after a removal", 0, 0)
		for range 101 {
			must(w.trySend(channel, "", "@omar"))(w.t)
		}
		wantCounts("after many", 100, 100)
		read("")
		wantCounts("after reading all", 0, 0)

		open := func(by person, userID string) *v1.Conversation {
			return must(by.Chat.OpenDirect(w.ctx(), &v1.OpenDirectRequest{OrganizationId: w.org, UserId: userID}))(w.t).Conversation
		}
		direct := w.send(open(omar, w.user).Id, "hello")
		w.wantEqual("unread on opening", open(omar, w.user).UnreadCount, int32(1))
		wantRefusal(w.t, w.markRead(channel, direct.Id), connect.CodeNotFound, "messageId")
	})
}
