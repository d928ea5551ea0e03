//go:build unix

package scripts

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantIn(t *testing.T, got any, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(got), phrase) {
			t.Errorf("no %q in:\n%v", phrase, got)
		}
	}
}

func (s *site) awaitEmpty(pattern string) {
	s.until(func() error {
		if left := must(filepath.Glob(s.path(pattern))); len(left) > 0 {
			return fmt.Errorf("%q are left", left)
		}
		return nil
	})
}

func TestFilesGoEachWay(t *testing.T) {
	s := newSite(t)
	s.connect("--exec", `cd "$HOLDFAST_TURN_FILES"; ls -ld .. | cut -c1-10; for f in *; do tr a-z A-Z <"$f" >"$HOLDFAST_TURN_OUTBOX/$f"; done`)
	answer := s.ask(s.direct, "", s.upload(s.direct, "a b.txt", "one"), s.upload(s.direct, "a b.txt", "two"),
		s.upload(s.direct, "-rf", "three"), s.upload(s.direct, "報告.txt", "four"), s.upload(s.direct, "empty", ""))
	want(t, "the folder's mode", answer.GetText(), "drwx------")
	want(t, "files", s.filesOf(answer), []string{"_-rf=THREE", "a b-2.txt=TWO", "a b.txt=ONE", "empty=", "報告.txt=FOUR"})
	s.awaitEmpty("state/running-turns/*")
}

func TestTheOutbox(t *testing.T) {
	s := newSite(t)
	s.connectShell()
	for _, tc := range []struct {
		script, text string
		files        int
	}{
		{`echo hi >a`, "", 1},
		{`head -c 5242880 /dev/zero >a; echo most`, "most", 1},
		{`head -c 5242881 /dev/zero >a; echo hi >b; echo too large`, "too large\n\n(1 file could not be delivered.)", 1},
		{`for f in 1 2 3 4 5 6 7; do echo $f >$f; done`, "(2 files could not be delivered.)", 5},
		{`mkdir a; mkfifo b; ln -s nowhere c; echo hi >a/x; ln -s a/x d`, "(3 files could not be delivered.)", 1},
	} {
		answer := s.ask(s.direct, `cd "$HOLDFAST_TURN_OUTBOX"; `+tc.script)
		want(t, tc.script, answer.GetText(), tc.text)
		want(t, tc.script, len(answer.GetFiles()), tc.files)
	}
}

func TestHistoryReactionsAndProgress(t *testing.T) {
	s := newSite(t)
	s.connectShell()
	s.ask(s.direct, "echo private")
	launch := s.channel("launch")
	s.send(launch, "Friday it is.", s.upload(launch, "plan.txt", "plan"))
	s.send(launch, "Who brings cake?")
	answer := s.ask(launch, "@Ada\nholdfast turn progress Looking. && holdfast turn react 👀 && holdfast turn react 👍 && holdfast turn react --remove 👀 && holdfast turn history")
	wantIn(t, answer.GetText(), "Mina\n  Friday it is.\n  [file: plan.txt]\n", "Mina\n  Who brings cake?")
	want(t, "another conversation is in the history", strings.Contains(answer.GetText(), "private"), false)
	want(t, "progress", s.messages(launch, progress, 1)[0].GetText(), "Looking.")
	reactions := s.messages(launch, person, 3)[2].GetReactions()
	if len(reactions) != 1 || reactions[0].GetEmoji() != "👍" {
		t.Errorf("got the reactions %v", reactions)
	}

	var seen []string
	for flags := ""; ; {
		var page connector.HistoryPage
		if err := json.Unmarshal([]byte(s.ask(s.direct, "holdfast turn history --json --count 1 --query PRIV''ATE"+flags).GetText()), &page); err != nil {
			t.Fatal(err)
		}
		for _, past := range page.Messages {
			seen = append(seen, past.Sender+": "+past.Text)
		}
		if flags = " --before " + page.Before; page.Before == "" {
			break
		}
	}
	want(t, "pages", seen, []string{"Ada: private", "Mina: echo private"})
	wantIn(t, s.ask(s.direct, `holdfast turn react yes 2>&1; echo "status $?"`).GetText(), "must be one emoji", "status 1")
	_, err := s.holdfast.Run(s.ctx, "turn", "history")
	wantIn(t, err, "there is no turn")
}

func TestPosting(t *testing.T) {
	s := newSite(t)
	s.connectShell()
	automations := s.ask(s.direct, `echo "$HOLDFAST_TURN_AUTOMATIONS_CHANNEL_ID"`).GetText()
	_, err := s.post("--to", "automations", "too early")
	wantIn(t, err, "exit status 1", "must @mention it there once")
	s.ask(automations, "@Ada\necho ready")

	inTurn := s.ask(s.direct, "holdfast post --to '#Automations' tick && holdfast post --to automations tick").GetText()
	if err := os.WriteFile(s.path("a,b.txt"), []byte("figures"), 0o600); err != nil {
		t.Fatal(err)
	}
	keyed := []string{"--to", "automations", "--agent", " ADA ", "--key", "monday", "--file", "a,b.txt"}
	first := must(s.post(keyed...))
	want(t, "a repeat's id", must(s.post(keyed...)), first)
	_, err = s.post(append(keyed, "other text")...)
	wantIn(t, err, "key already belongs")
	long := strings.Repeat("word ", 9_000)
	must(s.post("--to", automations, "--file", "a,b.txt", long))

	posts := s.messages(automations, post, 6)
	want(t, "posts", len(posts), 6)
	want(t, "ids", []string{inTurn, first}, []string{posts[0].GetId() + "\n" + posts[1].GetId(), posts[2].GetId()})
	want(t, "files", append(s.filesOf(posts[2]), s.filesOf(posts[5])...), []string{"a,b.txt=figures", "a,b.txt=figures"})
	want(t, "the long text", posts[3].GetText()+" "+posts[4].GetText()+" "+posts[5].GetText()+" " == long, true)

	for words, args := range map[string][]string{
		"say where to post":     {"hi"},
		"is not a conversation": {"--to", "#launch", "hi"},
		"no such conversation":  {"--to", "ch_" + s.direct[len("dm_"):], "hi"},
		"has no agent":          {"--to", "automations", "--agent", "Bob", "hi"},
		"neither text nor":      {"--to", "automations", " "},
		"no such file":          {"--to", "automations", "--file", "nowhere"},
		"can have 5 MiB":        {"--to", "automations", "--file", "/dev/zero"},
		"none has run in":       {"--to", "automations", "--state", "elsewhere", "hi"},
	} {
		_, err := s.post(args...)
		wantIn(t, err, words)
	}
	s.awaitEmpty("state/posts-*/*")
}

func TestPostingInAProject(t *testing.T) {
	s := newSite(t)
	s.connectShell()
	project := must(s.api.Projects.CreateProject(s.ctx, &holdfastv1.CreateProjectRequest{OrganizationId: s.organization, Name: "Apollo"})).GetProject().GetId()
	agent := must(s.api.Connectors.ListAgents(s.ctx, &holdfastv1.ListAgentsRequest{OrganizationId: s.organization})).GetAgents()[0].GetId()
	must(s.api.Connectors.ShareAgent(s.ctx, &holdfastv1.ShareAgentRequest{
		OrganizationId: s.organization, AgentId: agent, Scope: holdfastv1.ShareScope_SHARE_SCOPE_PROJECT, ProjectIds: []string{project},
	}))
	work := must(s.api.Chat.CreateChannel(s.ctx, &holdfastv1.CreateChannelRequest{OrganizationId: s.organization, ProjectId: project, Name: "work"})).GetConversation().GetId()
	told := strings.Fields(s.ask(work, "@Ada\necho $HOLDFAST_TURN_PROJECT_ID $HOLDFAST_TURN_AGENT_CHANNEL_ID $HOLDFAST_TURN_AUTOMATIONS_CHANNEL_ID").GetText())
	want(t, "project", told[0], project)
	s.ask(told[2], "@Ada\necho ready")
	s.ask(work, "@Ada\nholdfast post --to agent-to-agent hello && holdfast post --to automations done")
	want(t, "posts", s.messages(told[1], post, 1)[0].GetText()+" "+s.messages(told[2], post, 1)[0].GetText(), "hello done")
}

func TestPostsWaitForTheConnectorAndTheServer(t *testing.T) {
	s := newSite(t)
	s.connectShell()
	s.server.Kill()
	want(t, "offline", must(s.post("--to", s.direct, "--timeout", "50ms", "one")), "")
	s.connector.Kill()
	want(t, "stopped", must(s.post("--to", s.direct, "two")), "")
	must(s.post("--to", "automations", "refused"))
	must(s.post("--to", s.direct, "three"))
	s.serve()
	s.messages(s.direct, post, 0)
	s.connectShell()
	s.awaitEmpty("state/posts-*/*.json")
	var texts []string
	for _, message := range s.messages(s.direct, post, 3) {
		texts = append(texts, message.GetText())
	}
	want(t, "posts", texts, []string{"one", "two", "three"})
	want(t, "posts set aside", len(must(filepath.Glob(s.path("state/posts-*/*.refused")))), 1)
}

func TestATurnThatRunsAgainPostsOnce(t *testing.T) {
	s := newSite(t)
	s.connectShell()
	s.send(s.direct, `holdfast post --file "$HOLDFAST_TURN_FILES/in" once >/dev/null; [ "$HOLDFAST_TURN_ATTEMPT" = 2 ] || sleep 600; cp "$HOLDFAST_TURN_FILES/in" "$HOLDFAST_TURN_OUTBOX"`,
		s.upload(s.direct, "in", "content"))
	s.messages(s.direct, post, 1)
	s.connector.Kill()
	s.connectShell()
	want(t, "the reply's files", s.filesOf(s.messages(s.direct, reply, 1)[0]), []string{"in=content"})
	posts := s.messages(s.direct, post, 1)
	want(t, "posts", len(posts), 1)
	want(t, "the post's files", s.filesOf(posts[0]), []string{"in=content"})
	s.awaitEmpty("state/running-turns/*")
}

func TestAModelSeesTheChannelAndTheFiles(t *testing.T) {
	prompts := make(chan string, 2)
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		prompts <- string(must(io.ReadAll(request.Body)))
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"Noted."}}]}`)
	}))
	defer model.Close()
	s := newSite(t)
	s.connect("--openai", model.URL, "--model", "m")
	s.ask(s.direct, "my salary")
	<-prompts
	launch := s.channel("launch")
	s.send(launch, "Friday it is.")
	s.ask(launch, "@Ada when?", s.upload(launch, "dot.gif", "GIF89a\x01\x00\x01\x00"), s.upload(launch, "notes.md", "buy cake"),
		s.upload(launch, "big.bin", strings.Repeat("\x00", 1<<20)))
	prompt := <-prompts
	wantIn(t, prompt, `\"sender\":\"Mina\"`, "Friday it is.", "data:image/gif;base64,R0lGODlhAQABAA==", "buy cake", "big.bin")
	want(t, "copies of the message", strings.Count(prompt, "when?"), 1)
	want(t, "the direct conversation is in the prompt", strings.Contains(prompt, "salary"), false)
}

// BenchmarkHandOver times a message with one file from its sending to its reply. The program only counts the bytes.
func BenchmarkHandOver(b *testing.B) {
	for _, size := range []int{0, 1 << 10, 100 << 20} {
		b.Run(fmt.Sprint(size, " bytes"), func(b *testing.B) {
			s := newSite(b)
			s.connect("--exec", `cat "$HOLDFAST_TURN_FILES"/* 2>/dev/null | wc -c`)
			sum := sha256.Sum256(nil)
			content := strings.Repeat(string(sum[:]), size/len(sum))
			for b.Loop() {
				b.StopTimer()
				var files []string
				if size > 0 {
					files = []string{s.upload(s.direct, "data", content)}
				}
				b.StartTimer()
				if got := s.ask(s.direct, "count", files...).GetText(); strings.TrimSpace(got) != fmt.Sprint(size) {
					b.Fatalf("the program got %s bytes", got)
				}
			}
		})
	}
}
