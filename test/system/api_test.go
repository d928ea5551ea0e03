package system

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect"
	"github.com/nats-io/nats.go"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/projections"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func wantRefusal(t *testing.T, err error, code connect.Code, words string) {
	t.Helper()
	if err == nil || connect.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %s with %q", err, code, words)
	}
}

func TestSetupNeedsItsTokenAndWorksOnce(t *testing.T) {
	inEmptyWorld(t, func(w *world) {
		w.start()
		accounts := w.client("").Accounts
		setUp := func(token, email, password string) error {
			_, err := accounts.Setup(w.ctx(), &v1.SetupRequest{SetupToken: token, Email: email, Password: password, Name: " Mina\tK ", OrganizationName: "Acme"})
			return err
		}
		wantRefusal(w.t, setUp("", "a@example.org", password), connect.CodeUnauthenticated, "setup token")
		wantRefusal(w.t, setUp(setupToken, "nobody", password), connect.CodeInvalidArgument, "e-mail")
		wantRefusal(w.t, setUp(setupToken, "a@example.org", "1234567"), connect.CodeInvalidArgument, "at least 8")

		results := make([]error, 4)
		var racing sync.WaitGroup
		for i := range results {
			racing.Go(func() { results[i] = setUp(setupToken, " Mina@Example.ORG ", "cafe\u0301 au lait") })
		}
		racing.Wait()
		if failed := slices.DeleteFunc(results, func(err error) bool { return err == nil }); len(failed) != 3 {
			w.t.Fatalf("of four setups at once, these failed: %v", failed)
		}

		_, err := accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: "mina@example.org", Password: "cafe au lait"})
		wantRefusal(w.t, err, connect.CodeUnauthenticated, "is wrong")
		_, err = accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: "other@example.org", Password: "café au lait"})
		wantRefusal(w.t, err, connect.CodeUnauthenticated, "is wrong")
		session := must(accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: "MINA@example.org\n", Password: "caf\u00e9 au lait"}))(w.t)

		w.restart()
		self := must(w.client(session.Token).Accounts.GetSelf(w.ctx(), &v1.GetSelfRequest{}))(w.t)
		if self.Name != "Mina K" || self.Email != "mina@example.org" || len(self.Memberships) != 1 || self.Memberships[0].Role != v1.Role_ROLE_OWNER {
			w.t.Errorf("the Owner is %v", self)
		}
		wantRefusal(w.t, setUp(setupToken, "b@example.org", password), connect.CodeFailedPrecondition, "already has an Owner")
	})
}

func TestGuessingPasswordsIsThrottled(t *testing.T) {
	inWorld(t, func(w *world) {
		signIn := func(password string) error {
			_, err := w.api.Accounts.SignIn(w.ctx(), &v1.SignInRequest{Email: "mina@example.org", Password: password})
			return err
		}
		for range 30 {
			wantRefusal(w.t, signIn("short"), connect.CodeUnauthenticated, "is wrong")
		}
		wantRefusal(w.t, signIn(password), connect.CodeResourceExhausted, "too many")
		time.Sleep(time.Minute)
		if err := signIn(password); err != nil {
			w.t.Error(err)
		}
	})
}

func TestSendRefusals(t *testing.T) {
	inWorld(t, func(w *world) {
		p, other := w.peer(), w.peer()
		for _, tc := range []struct {
			conversation, clientID, text string
			code                         connect.Code
			words                        string
		}{
			{p.conversation, "", " \r\n", connect.CodeInvalidArgument, "is empty"},
			{p.conversation, "", strings.Repeat("é", 40_001), connect.CodeInvalidArgument, "40001 characters"},
			{p.conversation, "", strings.Repeat("x", 2<<20), connect.CodeResourceExhausted, "larger than"},
			{p.conversation, strings.Repeat("x", 257), "hi", connect.CodeInvalidArgument, "clientMessageId"},
			{"", "", "hi", connect.CodeInvalidArgument, "conversationId is missing"},
			{"dm_" + strings.Repeat("a", 20), "", "hi", connect.CodeNotFound, "no such conversation"},
			{"a.b >", "", "hi", connect.CodeNotFound, "no such conversation"},
		} {
			_, err := w.trySend(tc.conversation, tc.clientID, tc.text)
			wantRefusal(w.t, err, tc.code, tc.words)
		}
		elsewhere := w.send(other.conversation, "elsewhere")
		_, err := w.api.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: p.conversation, Text: "hi", ThreadId: elsewhere.Id})
		wantRefusal(w.t, err, connect.CodeNotFound, "threadId")
		_, err = w.api.Chat.RetryDelivery(w.ctx(), &v1.RetryDeliveryRequest{OrganizationId: w.org, ConversationId: p.conversation, DeliveryId: elsewhere.Deliveries[0].Id})
		wantRefusal(w.t, err, connect.CodeNotFound, "no such delivery")
		for _, id := range []string{"", "x", p.conversation + "." + strings.Repeat("a", 40)} {
			_, err = w.api.Chat.RetryDelivery(w.ctx(), &v1.RetryDeliveryRequest{OrganizationId: w.org, ConversationId: p.conversation, DeliveryId: id})
			wantRefusal(w.t, err, connect.CodeNotFound, "no such delivery")
		}

		longest := strings.Repeat("𝄞", 40_000)
		if offer := p.offer(longest); offer["body"] != longest || len(w.history(p.conversation)) != 1 {
			w.t.Error("the longest message did not arrive whole and alone")
		}
	})
}

func TestOneClientMessageIDSentManyTimesAtOnceIsStoredOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		var racing sync.WaitGroup
		for i := range 60 {
			racing.Go(func() {
				if _, err := w.trySend(p.conversation, fmt.Sprint(i%3), "hi"); err != nil {
					w.t.Error(err)
				}
			})
		}
		racing.Wait()
		if history := w.history(p.conversation); len(history) != 3 || p.only()["event_id"] != history[0].Deliveries[0].Id {
			w.t.Errorf("%d messages are stored", len(history))
		}
	})
}

func TestListsComeInPages(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		p.announce("ada", "b", "c")
		for i := range 6 {
			w.send(p.conversation, fmt.Sprint(i))
		}
		var pages []string
		for token := ""; len(pages) == 0 || token != ""; {
			page := must(w.api.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: p.conversation, PageSize: 3, PageToken: token}))(w.t)
			w.send(p.conversation, "newer")
			texts := ""
			for _, message := range page.Messages {
				texts += message.Text
			}
			pages, token = append(pages, texts), page.NextPageToken
		}
		if !slices.Equal(pages, []string{"345", "012"}) {
			w.t.Errorf("the pages of messages are %q", pages)
		}

		first := must(w.api.Connectors.ListAgents(w.ctx(), &v1.ListAgentsRequest{OrganizationId: w.org, PageSize: 2}))(w.t)
		rest := must(w.api.Connectors.ListAgents(w.ctx(), &v1.ListAgentsRequest{OrganizationId: w.org, PageSize: 2, PageToken: first.NextPageToken}))(w.t)
		if len(first.Agents) != 2 || len(rest.Agents) != 1 || rest.NextPageToken != "" || rest.Agents[0].Id <= first.Agents[1].Id {
			w.t.Errorf("the pages of agents are %v and %v", first, rest)
		}
		if list := must(w.api.Chat.ListConversations(w.ctx(), &v1.ListConversationsRequest{OrganizationId: w.org}))(w.t); len(list.Conversations) != 4 || list.Conversations[3].Id != p.conversation {
			w.t.Errorf("the conversations are %v", list)
		}

		_, err := w.api.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: p.conversation, PageSize: 1001})
		wantRefusal(w.t, err, connect.CodeInvalidArgument, "pageSize")
		_, err = w.api.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: p.conversation, PageToken: "x"})
		wantRefusal(w.t, err, connect.CodeInvalidArgument, "pageToken")
	})
}

func TestAnAppHearsItsOwnPushesAndCanDoNothingElse(t *testing.T) {
	inWorld(t, func(w *world) {
		if _, err := w.client(w.token + "x").Pushes(); err == nil {
			w.t.Error("a wrong token was let in")
		}
		refusals := make(chan error, 16)
		app := must(w.api.Pushes(nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err })))(w.t)
		defer app.Close()
		own := must(app.SubscribeSync("app.*." + w.user + ".>"))(w.t)
		forbidden := []string{">", "app.>", "app.*.*.>", "app." + w.org + ".user_other.chips", "journal.>", "_INBOX.>"}
		for _, subject := range forbidden {
			must(app.SubscribeSync(subject))(w.t)
		}
		for _, subject := range []string{client.ChipsSubject(w.org, w.user), "$JS.API.STREAM.LIST"} {
			if err := app.Publish(subject, []byte("{}")); err != nil {
				w.t.Fatal(err)
			}
		}
		synctest.Wait()
		if len(refusals) != len(forbidden)+2 {
			w.t.Errorf("%d of the app's requests were refused", len(refusals))
		}

		p := w.peer()
		offer := p.offer("question")
		p.say(frame{"type": "ack", "event_id": offer["event_id"]}, frame{"type": "status", "event_id": offer["event_id"], "state": "working"})
		p.say(answer(offer, "a", "answer"))
		var got []string
		for {
			push, err := own.NextMsg(time.Second)
			if err != nil {
				break
			}
			var chip v1.ChipPush
			var message v1.MessagePush
			if push.Subject == client.ChipsSubject(w.org, w.user) && client.DecodePush(push.Data, &chip) == nil && chip.ConversationId == p.conversation {
				got = append(got, short(chip.Chip))
			} else if push.Subject == client.MessagesSubject(w.org, w.user) && client.DecodePush(push.Data, &message) == nil {
				got = append(got, message.Message.Text)
			}
		}
		if want := []string{"question", "sent", "received", "working", "answer", "responded"}; !slices.Equal(got, want) {
			w.t.Errorf("the app heard %q, want %q", got, want)
		}
	})
}

func TestNoTextOrSecretIsInTheLogOrTheJournal(t *testing.T) {
	inWorld(t, func(w *world) {
		code := w.setupCode(&v1.CreateSetupCodeRequest{Name: "a"}).Code
		p := w.peer()
		offer := p.offer("marker in a question")
		p.say(answer(offer, "a", "marker in an answer"), frame{"type": "message.rejected", "event_id": offer["event_id"], "reason": "marker"})
		p.sayRaw("marker, and not JSON")
		w.stop()

		holders := map[string]string{"the log": w.log.String()}
		if err := filepath.WalkDir(w.config.DataDir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				holders[path] = string(must(os.ReadFile(path))(w.t))
			}
			return err
		}); err != nil {
			w.t.Fatal(err)
		}
		for holder, content := range holders {
			for _, secret := range []string{password, w.token, p.ConnectorToken, code, strings.ReplaceAll(code, "-", ""), setupToken} {
				if strings.Contains(content, secret) {
					w.t.Errorf("%s holds %q", holder, secret)
				}
			}
			if strings.Contains(content, "marker") != (filepath.Base(holder) == projections.FileName) {
				w.t.Errorf("message text belongs in the read model alone; see %s", holder)
			}
		}
	})
}
