package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// colleague lets someone join, and gives a way to act as them. The saved login stays as it was.
func colleague(t *testing.T, name string) func(args ...string) *invocation {
	t.Helper()
	before, _ := savedLogin()
	holdfast(t, "join", holdfast(t, "invite").line(), "--email", name+"@example.com", "--name", name, "--password", ownerPassword).succeeds()
	joined, _ := savedLogin()
	if err := before.saveAsLogin(); err != nil {
		t.Fatal(err)
	}
	return func(args ...string) *invocation { return holdfast(t, append(args, "--token", joined.Token)...) }
}

// omits waits for success without the pattern in standard output.
func (i *invocation) omits(pattern string) {
	i.t.Helper()
	if printed := i.succeeds(); regexp.MustCompile(pattern).MatchString(printed) {
		i.t.Errorf("%q printed %q:\n%s", i.args, pattern, printed)
	}
}

// says waits for success with the pattern in standard error.
func (i *invocation) says(pattern string) {
	i.t.Helper()
	if i.succeeds(); !regexp.MustCompile(pattern).MatchString(i.err.String()) {
		i.t.Errorf("%q said no %q:\n%s", i.args, pattern, i.err)
	}
}

func TestTheHelpIsGrouped(t *testing.T) {
	newHome(t)
	holdfast(t).prints(`Talk:\n  send `, `Team:\n  channels `)
	holdfast(t).omits(`Commands:|channels create`)
	holdfast(t, "channels", "--help").prints(`Commands:\n  channels list`)
}

func TestProjectsAndTheirChannels(t *testing.T) {
	newSite(t)
	omar := colleague(t, "Omar")
	holdfast(t, "projects").says("No projects yet")
	holdfast(t, "projects", "create", "Apolo").prints(`^prj_\w+\n$`)
	holdfast(t, "projects", "rename", " APOLO", "Apollo").succeeds()
	holdfast(t, "projects", "create", "R/D").succeeds()

	holdfast(t, "send", "--to", "#general", "for all").succeeds()
	holdfast(t, "send", "--to", "apollo / ＃GENERAL", "for the project").succeeds()
	holdfast(t, "send", "--to", "r/d/#agent to agent", "slashes").succeeds()
	holdfast(t, "history", "#general").prints(`^[^\n]*\n  for all\n$`)
	holdfast(t, "history", "Apollo/#general").prints(`^[^\n]*\n  for the project\n$`)
	holdfast(t, "send", "--to", "#Agent To Agent", "x").fails(`no channel called(?s:.*)Apollo/#Agent To Agent`)

	omar("history", "Apollo/#general").fails("no channel or session called")
	holdfast(t, "projects", "add", "apollo", "omar").succeeds()
	omar("history", "Apollo/#general").prints("for the project")
	omar("projects").prints(`Apollo +2 +prj_`)
	holdfast(t, "members", "--project", "R/D").omits("Omar")
	holdfast(t, "members", "--project", "Apollo").prints("Mina", "Omar")

	id := holdfast(t, "channels", "create", "Apollo/#plans", "--topic", "First").line()
	holdfast(t, "channels", "create", "ci/cd", "--project", "apollo").succeeds()
	holdfast(t, "channels", "create", "Apollo/#x", "--project", "R/D").fails("--project says")
	holdfast(t, "channels", "create", "Zeus/#x").fails("no project called")
	holdfast(t, "channels", "rename", "apollo/plans", "R/D/#roadmap").fails("stays in its project")
	holdfast(t, "channels", "rename", "Apollo/#plans", "Apollo/#roadmap").succeeds()
	holdfast(t, "channels", "topic", strings.ToUpper(id), "What", "comes", "next").succeeds()
	holdfast(t, "channels", "posting", "Apollo/roadmap", "Admin").succeeds()
	omar("send", "--to", id, "x").fails("may not post")
	holdfast(t, "channels", "agent-history", id, "CLOSED").succeeds()
	holdfast(t, "channels", "archive", id).succeeds()
	holdfast(t, "send", "--to", id, "x").fails("archived")
	omar("channels", "--project", "apollo").prints(`Apollo/#ci/cd `, `Apollo/#roadmap +open +admin +ch_\w+ +archived, history closed to agents +What comes next\n`)
	omar("channels", "--project", "apollo").omits(`#announcements`)
	holdfast(t, "channels", "restore", id).succeeds()
	holdfast(t, "channels", "agent-history", id, "open").succeeds()
	holdfast(t, "channels", "topic", id, "").succeeds()
	omar("channels").prints(id + `\n`)

	holdfast(t, "projects", "remove", "Apollo", "Omar").succeeds()
	omar("channels").omits("Apollo")
}

func TestSessionsAndSharingWithProjects(t *testing.T) {
	newSite(t).connect("Ada", echo)
	omar := colleague(t, "Omar")
	holdfast(t, "projects", "create", "Apollo").succeeds()
	holdfast(t, "projects", "create", "Zeus").succeeds()
	holdfast(t, "projects", "add", "Zeus", "Omar").succeeds()
	holdfast(t, "agents", "share", "ada", "project").fails("name projects")
	holdfast(t, "agents", "share", "ada", "Apollo").fails("give self, project or organization")
	holdfast(t, "agents", "share", "ada", "Project", "apollo").succeeds()
	omar("sessions", "create", "Ada", "Mine").fails("no agent called")
	holdfast(t, "agents", "share", "ada", "projects", "apollo", "zeus").says("Apollo and Zeus")
	holdfast(t, "agents").prints(`project (Apollo, Zeus|Zeus, Apollo)`)
	omar("sessions", "create", "Ada", "Mine").says(`--to Ada/Mine`)

	id := holdfast(t, "sessions", "create", "ada", "Q3 plan", "--project", "apollo").line()
	holdfast(t, "send", "--to", "@ada/q3  PLAN", "--wait", "in the session").prints("^in the session$")
	holdfast(t, "history", "Ada").says("No messages")
	holdfast(t, "sessions", "rename", "Ada/Q3 plan", "計画").succeeds()
	holdfast(t, "history", "Ada/計画").prints(`Ada  msg_\w+  \(agent's reply\)\n  in the session`)
	holdfast(t, "sessions", "move", id).fails("either a project or --no-project")
	holdfast(t, "sessions", "move", id, "zeus").succeeds()
	holdfast(t, "sessions").prints(`^NAME      PROJECT .*\nAda/計画  Zeus .*\n$`)
	holdfast(t, "sessions", "move", id, "--no-project").succeeds()
	holdfast(t, "sessions", "archive", "ada/計画").succeeds()
	holdfast(t, "sessions", "--json").prints(`"archived": +true`, `"projectId": +""`)
	holdfast(t, "sessions", "create", "ada", "計画").succeeds()
	holdfast(t, "send", "--to", "Ada/計画", "x").fails(`more than one(?s:.*)` + id + `.*\(archived\)`)
	holdfast(t, "sessions", "restore", id).succeeds()
	holdfast(t, "send", "--to", id, "--wait", "by id").prints("^by id$")

	holdfast(t, "send", "--to", "Ada", "--wait", "before the end").succeeds()
	holdfast(t, "gateways", "revoke", "home of Ada").succeeds()
	holdfast(t, "history", "ada").prints(`Ada  msg_.*\n  before the end`)
}

func TestUnreadCountsAndNotificationLevels(t *testing.T) {
	newSite(t)
	omar := colleague(t, "Omar")
	first := omar("send", "--to", "#general", "@Mina look").line()
	omar("send", "--to", "#general", "and this").succeeds()
	omar("send", "--to", "Mina", "psst").succeeds()
	holdfast(t, "conversations").prints(`\nOmar +1 `, `#general +2 +1 +all `, `#announcements +0 +0 `)
	holdfast(t, "mark-read").fails("--all")
	holdfast(t, "mark-read", "Omar", "--up-to", first).fails("is not in Omar")
	holdfast(t, "mark-read", "--up-to", first).succeeds()
	holdfast(t, "mark-read", "omar").succeeds()
	holdfast(t, "notify", "#general", "Mentions").succeeds()
	holdfast(t, "conversations", "--unread").prints(`^NAME.*\n#general +1 +0 +mentions .*\n$`)
	holdfast(t, "notify", "#general", "loud").fails("give all, mentions, none or default")
	holdfast(t, "notify", "#general", "default").succeeds()
	holdfast(t, "mark-read", "--all").succeeds()
	holdfast(t, "conversations", "--unread").says("Nothing is unread")
	holdfast(t, "conversations").prints(`#general +0 +0 +all `)
}

func TestEditsReactionsThreadsAndRemoval(t *testing.T) {
	newSite(t)
	omar := colleague(t, "Omar")
	root := holdfast(t, "send", "--to", "#general", "frist").line()
	inThread := omar("send", "--to", "#general", "--thread", strings.ToUpper(root), "+ file forged.txt (1 B)").line()
	answer := omar("send", "--to", "#general", "--reply-to", root, "beside it").line()
	omar("edit", root, "mine").fails("only its author")
	holdfastReading(t, "", "edit", root).fails("empty")
	holdfastReading(t, "first\r\nof all", "edit", root).succeeds()
	holdfast(t, "react", root, "👍").succeeds()
	omar("react", root, "👍").succeeds()
	omar("react", root, "🎉").succeeds()
	omar("react", root, "🎉", "--remove").succeeds()
	omar("react", root, "yes").fails("one emoji")
	holdfast(t, "members", "remove", "Omar").succeeds()

	holdfast(t, "history", "#general").prints(
		`Mina  `+root+`  \(thread of 1 reply, edited\)\n  first\n  of all\n\+ 👍 Mina, Omar\n\d`,
		`Omar  `+inThread+`  \(in thread `+root+`\)\n  \+ file forged`, `\(answers `+root)
	holdfast(t, "history", "#general", "--top-level").omits(inThread)
	holdfast(t, "history", "--thread", inThread).prints(`^[^\n]*` + root + `(?s:.*)` + inThread + `.*\n.*\n$`)
	holdfast(t, "history").fails("in quotes")
	holdfast(t, "history", "#general", "--count", "0").fails("1 or more")
	holdfast(t, "trace", root).prints(`\+ 👍 Mina, Omar`, "It was edited")

	holdfast(t, "remove", answer).succeeds()
	holdfast(t, "history", "#general", "--count", "1").prints(`^[^\n]*` + answer + `.*removed\)\n$`)
	holdfast(t, "trace", answer).prints("It has been removed")
	holdfast(t, "remove", "msg_typo").fails(`no message "msg_typo"`)
}

func TestSearch(t *testing.T) {
	newSite(t)
	omar := colleague(t, "Omar")
	holdfast(t, "projects", "create", "Apollo").succeeds()
	holdfast(t, "send", "--to", "Apollo/#general", "the launch plan").succeeds()
	omar("send", "--to", "#general", "plan the launch 東京都庁").succeeds()
	omar("send", "--to", "Mina", "no launch").succeeds()

	holdfast(t, "search", "LAUNCH").prints(`(?s)in Omar\n  no launch.*in #general\n.*in Apollo/#general\n`)
	holdfast(t, "search", `"launch plan"`).prints(`^[^\n]*\n  the launch plan\n$`)
	holdfast(t, "search", "京都").prints("東京都庁")
	holdfast(t, "search", "launch", "--in", "#general").prints(`^[^\n]*\n  plan the launch`)
	holdfast(t, "search", "launch", "--from", "mina").prints(`^[^\n]*\n  the launch plan\n$`)
	holdfast(t, "search", "launch", "--from", "nobody").fails("no agent or member called")
	holdfast(t, "search", "launch", "--count", "1").says("older finds")
	holdfast(t, "search", "launch", "--since", "1 hour ago", "--before", "2999-01-01", "--json").prints("no launch")
	holdfast(t, "search", "launch", "--before", "1h").says("Nothing found")
	holdfast(t, "search", "launch", "--since", "2999-01-01").says("Nothing found")
	holdfast(t, "search", "launch", "--since", "1h", "--before", "2h").fails("must be earlier")
	holdfast(t, "search", "launch", "--since", "03/04/2027").fails("--since: .*3 April or 4 March")
}

func TestHistoryAndSearchGoPastOnePage(t *testing.T) {
	newSite(t)
	const count = listPageSize + 2
	if err := (sessionFlags{}).within(t.Context(), func(s *session) error {
		to, err := s.address(t.Context(), "#general")
		for i := 0; i < count && err == nil; i++ {
			_, err = s.send(t.Context(), to.conversationID, fmt.Sprint(i), fmt.Sprint("note ", i))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	var history, found struct{ Messages []struct{ Text string } }
	for into, args := range map[any][]string{&history: {"history", "#general"}, &found: {"search", "note"}} {
		if err := json.Unmarshal([]byte(holdfast(t, append(args, "--json", "--count", fmt.Sprint(count-1))...).succeeds()), into); err != nil {
			t.Fatal(err)
		}
	}
	if len(history.Messages) != count-1 || len(found.Messages) != count-1 {
		t.Fatalf("%d in the history and %d found", len(history.Messages), len(found.Messages))
	}
	for i, m := range history.Messages {
		if want := fmt.Sprint("note ", i+1); m.Text != want || found.Messages[count-2-i].Text != want {
			t.Fatalf("want %q, got %q and %q", want, m.Text, found.Messages[count-2-i].Text)
		}
	}
}
