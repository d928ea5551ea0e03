package system

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const day = 24 * time.Hour

func (w *world) removeMessage(m *v1.Message) {
	must(w.api.Chat.RemoveMessage(w.ctx(), &v1.RemoveMessageRequest{OrganizationId: w.org, ConversationId: m.ConversationId, MessageId: m.Id}))(w.t)
}

func (w *world) keepFor(retention *v1.Retention) {
	must(w.api.Organizations.SetRetention(w.ctx(), &v1.SetRetentionRequest{OrganizationId: w.org, Retention: retention}))(w.t)
}

// away lets time pass with the node stopped, which costs the fake clock no ticks.
func (w *world) away(duration time.Duration) {
	w.stop()
	time.Sleep(duration)
	w.start()
	time.Sleep(time.Minute)
}

// The records of a JetStream block have their subject directly before their content.
var (
	storedKey    = regexp.MustCompile(`key\.org_[a-z2-7]{20}\.[0-9]{5}`)
	storedSealed = regexp.MustCompile(`\n\x18(msg_[a-z2-7]{20})\x10`)
)

// traces names where a word is in the data folder as it lies on disk: in the clear, or in any sealed
// text that any key there opens. It does not ask the server, and so also finds what that has forgotten.
func (w *world) traces(word string) (found []string) {
	synctest.Wait()
	var (
		keys   []cipher.AEAD
		sealed []*journalv1.SealedText
	)
	w.wantNone(filepath.WalkDir(w.config.DataDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data := must(os.ReadFile(path))(w.t)
		if bytes.Contains(data, []byte(word)) {
			found = append(found, filepath.Base(path))
		}
		for _, at := range storedKey.FindAllIndex(data, -1) {
			for start := at[1]; start < min(at[1]+200, len(data)-32); start++ { // Headers lie between.
				keys = append(keys, must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(data[start:start+32]))(w.t)))(w.t))
			}
		}
		for _, at := range storedSealed.FindAllIndex(data, -1) {
			for end := at[1]; end < min(at[1]+500, len(data)); end++ {
				if text := (&journalv1.SealedText{}); proto.Unmarshal(data[at[0]:end], text) == nil && len(text.Sealed) > 0 {
					sealed = append(sealed, text)
					break
				}
			}
		}
		return nil
	}))
	for _, text := range sealed {
		for _, key := range keys {
			if opened, err := key.Open(nil, nil, text.Sealed, []byte(text.MessageId)); err == nil && bytes.Contains(opened, []byte(word)) {
				found = append(found, "the sealed text of "+text.MessageId)
			}
		}
	}
	return found
}

func (w *world) wantErased(word string) {
	w.t.Helper()
	if found := w.traces(word); len(found) > 0 {
		w.t.Errorf("%s is still in %v", word, found)
	}
}

// wantRecoverable shows that the search for traces works.
func (w *world) wantRecoverable(word string) {
	w.t.Helper()
	if found := fmt.Sprint(w.traces(word)); !strings.Contains(found, "sealed text") || !strings.Contains(found, projections.FileName) {
		w.t.Errorf("%s is only in %s", word, found)
	}
}

// answers gives all that the caller can read.
func (w *world) answers() (all []proto.Message) {
	list := must(w.api.Chat.ListConversations(w.ctx(), &v1.ListConversationsRequest{OrganizationId: w.org}))(w.t)
	all = append(all, list,
		must(w.api.Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t),
		must(w.api.Connectors.ListAgents(w.ctx(), &v1.ListAgentsRequest{OrganizationId: w.org}))(w.t),
		must(w.api.Connectors.ListConnectors(w.ctx(), &v1.ListConnectorsRequest{OrganizationId: w.org}))(w.t),
		must(w.api.Chat.SearchMessages(w.ctx(), &v1.SearchMessagesRequest{OrganizationId: w.org, Query: "note"}))(w.t),
	)
	for _, c := range list.Conversations {
		all = append(all, must(w.api.Organizations.ResolveNames(w.ctx(), &v1.ResolveNamesRequest{OrganizationId: w.org, Ids: []string{c.AgentId}}))(w.t))
		for _, m := range w.history(c.Id) {
			all = append(all, w.trace(m.Id))
		}
	}
	return all
}

func (w *world) wantSameAfterRebuild() {
	w.t.Helper()
	before := w.answers()
	w.stop()
	w.wantNone(os.Remove(filepath.Join(w.config.DataDir, projections.FileName)))
	w.start()
	if diff := cmp.Diff(before, w.answers(), protocmp.Transform()); diff != "" {
		w.t.Errorf("the answers (-before +after a rebuild):\n%s", diff)
	}
}

func TestRemovedAndReplacedTextIsErased(t *testing.T) {
	inWorld(t, func(w *world) {
		p, general := w.peer(), w.channels()["general"]
		edit := func(m *v1.Message, text string) {
			must(w.api.Chat.EditMessage(w.ctx(), &v1.EditMessageRequest{OrganizationId: w.org, ConversationId: m.ConversationId, MessageId: m.Id, Text: text}))(w.t)
		}
		for i := range 300 { // So that the index has pages and segments around the words.
			w.send(general, fmt.Sprint("note quokka", i, " zebra", i))
			if i%50 == 0 {
				w.history(general)
			}
		}
		file := w.upload(general, "xylonamefile.txt", "xylocontent")
		removed, edited := must(w.trySendFiles(general, "note xyloremoved", file))(w.t), w.send(general, "note xylofirst")
		offer := p.offer("note question")
		for part, text := range []string{"note xylopartone", "note xyloparttwo"} {
			p.say(with(with(with(answer(offer, []string{"q", "q:2"}[part], text), "reply_id", "q"), "part", part+1), "parts", 2))
		}
		reply := w.history(p.conversation)[2]
		words := []string{"xyloremoved", "xylonamefile", "xylofirst", "xylopartone", "xyloparttwo"}
		for _, word := range words {
			w.wantRecoverable(word)
		}
		w.wantErased("xylocontent") // A file's bytes are never in the clear.

		w.removeMessage(removed)
		w.removeMessage(reply)
		edit(edited, "note xylosecond")
		edit(edited, "note xylothird")
		w.wantFound(searchFor("xylo*"), "note xylothird")
		if got := w.download(w.token, file); got.status != 404 {
			w.t.Errorf("the removed file got %d", got.status)
		}
		time.Sleep(time.Minute)
		for _, word := range append(words, "xylosecond") {
			w.wantErased(word)
		}
		w.wantRecoverable("xylothird")
		p.leave()
		w.away(time.Hour)
		w.wantSameAfterRebuild()

		// A stop in mid-erasure only puts it off.
		w.removeMessage(edited)
		w.restart()
		time.Sleep(time.Hour)
		w.wantErased("xylo")
	})
}

func TestExpiry(t *testing.T) {
	inWorld(t, func(w *world) {
		p, general := w.peer(), w.channels()["general"]
		time.Sleep(time.Hour)
		file := w.upload(general, "xylonamefile.txt", "content")
		old := must(w.trySendFiles(general, "note xyloold @Mina", file))(w.t)
		offer := p.offer("note xyloquestion")
		p.leave()
		w.away(20 * day)
		must(w.api.Chat.EditMessage(w.ctx(), &v1.EditMessageRequest{OrganizationId: w.org, ConversationId: general, MessageId: old.Id, Text: "note xyloedited"}))(w.t)
		must(w.api.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: general, Text: "note young", ThreadId: old.Id}))(w.t)
		w.keepFor(&v1.Retention{Days: 25})

		w.away(time.Until(old.CreatedAt.AsTime().Add(25*day - 2*time.Minute)))
		w.wantFound(searchFor("note"), "note young", "note xyloquestion", "note xyloedited")
		time.Sleep(time.Minute + time.Second)
		w.wantFound(searchFor("note"), "note young")
		_, err := w.api.Chat.TraceMessage(w.ctx(), &v1.TraceMessageRequest{OrganizationId: w.org, MessageId: old.Id})
		wantRefusal(w.t, err, connect.CodeNotFound, "no such message")
		if history, got := w.history(general), w.download(w.token, file); len(history) != 1 || got.status != 404 {
			w.t.Errorf("once expired, the file got %d and the channel holds %v", got.status, history)
		}
		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		if p.say(answer(offer, "late", "too late")); verdict(p.only()) != "source_expired" {
			w.t.Error("the expired message was offered, or its reply taken")
		}
		p.wantWholeTurn()
		p.leave()
		w.away(time.Hour)
		w.wantSameAfterRebuild()

		w.wantRecoverable("xyloedited")
		time.Sleep(23 * time.Hour)
		w.wantErased("xylo")
		w.wantRecoverable("young")
		w.keepFor(&v1.Retention{Forever: true})
		w.wantFound(searchFor("note"), "note young")
		w.wantSameAfterRebuild()
	})
}

func TestNothingExpiresUntilAnOwnerChoosesButADeliveryDoes(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		p.leave()
		sent := w.send(p.conversation, "waiting")
		w.away(30*day - 2*time.Minute)
		if chip := w.trace(sent.Id).Message.Chip; chip != v1.Chip_CHIP_OFFLINE {
			w.t.Errorf("just short of thirty days, the chip is %s", chip)
		}
		time.Sleep(time.Minute + time.Second)
		if m := w.trace(sent.Id).Message; m.Text != "waiting" || m.Chip != v1.Chip_CHIP_FAILED || m.Deliveries[0].State != v1.DeliveryState_DELIVERY_STATE_EXPIRED {
			w.t.Errorf("after thirty days, the message is %v", m)
		}
		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		retry := must(w.api.Chat.RetryDelivery(w.ctx(), &v1.RetryDeliveryRequest{OrganizationId: w.org, ConversationId: p.conversation, DeliveryId: sent.Deliveries[0].Id}))(w.t)
		if offer := p.only(); offer["event_id"] != retry.Delivery.Id {
			w.t.Errorf("the Gateway got %v", offer)
		}
		for _, retention := range []*v1.Retention{nil, {Days: -1}, {Days: 30, Forever: true}, {Days: 36_501}} {
			_, err := w.api.Organizations.SetRetention(w.ctx(), &v1.SetRetentionRequest{OrganizationId: w.org, Retention: retention})
			wantRefusal(w.t, err, connect.CodeInvalidArgument, "from 1 to 36500 days")
		}
	})
}

func TestATrimmedJournalGivesTheSameAnswers(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, p, project := w.join("omar", v1.Role_ROLE_MEMBER), w.peer(), w.project("Apollo")
		secret := w.channel("secret", true)
		must(w.api.Chat.AddChannelMember(w.ctx(), &v1.AddChannelMemberRequest{OrganizationId: w.org, ConversationId: secret, UserId: omar.id}))(w.t)
		must(w.api.Chat.SetNotificationLevel(w.ctx(), &v1.SetNotificationLevelRequest{OrganizationId: w.org, ConversationId: secret, Level: v1.NotificationLevel_NOTIFICATION_LEVEL_NONE}))(w.t)
		p.announce("ada", "gone")
		w.direct(p.ConnectorID, "gone")
		p.announce("ada")
		w.share(w.agents()[0].Id, v1.ShareScope_SHARE_SCOPE_ORGANIZATION)
		w.keepFor(&v1.Retention{Days: 30})
		for i := range 40 { // Enough for every kind of actor to have a snapshot with records below it.
			p.wantWholeTurn()
			w.send(secret, "note old")
			w.invite(0)
			must(w.api.Chat.MarkRead(w.ctx(), &v1.MarkReadRequest{OrganizationId: w.org, ConversationId: secret}))(w.t)
			must(w.api.Connectors.RenameConnector(w.ctx(), &v1.RenameConnectorRequest{OrganizationId: w.org, ConnectorId: p.ConnectorID, Name: fmt.Sprint("Gateway ", i)}))(w.t)
		}
		p.leave()
		firstVersions := func() map[string]uint64 {
			w.stop()
			defer w.start()
			first := map[string]uint64{}
			for _, entry := range w.journal() {
				if kind := strings.Split(entry.Address, ".")[1]; entry.Record.PreviousSequence == 0 || first[entry.Address] == 0 {
					first[entry.Address], first[kind] = entry.Record.Version, max(first[kind], entry.Record.Version)
				}
			}
			return first
		}
		w.away(390 * day)
		if first := firstVersions(); first["conversation"] != 1 {
			w.t.Errorf("within thirteen months, a conversation starts at version %d", first["conversation"])
		}
		w.away(10 * day)
		first := firstVersions()
		for _, kind := range []string{"organization", "connector", "conversation", "lane", "inbox"} {
			if first[kind] < 2 {
				w.t.Errorf("no %s was trimmed", kind)
			}
		}

		p.gateway = w.connect(p.ConnectorToken, nil, "ada")
		p.wantWholeTurn()
		p.leave()
		w.as(omar, func() { w.send(secret, "note new @Mina") })
		w.send(project.AutomationsChannelId, "note project")
		w.away(time.Hour)
		w.wantSameAfterRebuild()
		w.as(omar, w.wantSameAfterRebuild)
		must(w.client("").Accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: "omar@example.org", Password: password}))(w.t)
	})
}

func TestAThreadOutlastsItsFirstMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		general := w.channels()["general"]
		w.keepFor(&v1.Retention{Days: 3})
		first := w.send(general, "note first")
		reply := func(threadID string) *v1.Message {
			return must(w.api.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: general, Text: "note", ThreadId: threadID}))(w.t).Message
		}
		topLevel := func() int {
			return len(must(w.api.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: general, TopLevelOnly: true}))(w.t).Messages)
		}
		w.away(2 * day)
		second := reply(first.Id)
		w.away(day)
		if a, b := reply(first.Id), reply(second.Id); a.ThreadId != first.Id || b.ThreadId != first.Id || topLevel() != 3 {
			w.t.Errorf("the replies are %v and %v, and %d stand at the top level", a, b, topLevel())
		}
		w.away(day + time.Hour)
		if w.wantSameAfterRebuild(); topLevel() != 3 {
			w.t.Errorf("after a rebuild, %d stand at the top level", topLevel())
		}
	})
}
