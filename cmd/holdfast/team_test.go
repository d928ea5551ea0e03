package main

import (
	"context"
	"regexp"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

func TestATeamFromTheCommandLine(t *testing.T) {
	s := newSite(t)
	s.connect("Ada", func(_ context.Context, turn *connector.Turn) (string, error) { return "re " + turn.Text, nil })
	mina := holdfast(t, "tokens", "create", "script").line()
	asMina := func(args ...string) *invocation { return holdfast(t, append(args, "--token", mina)...) }

	link := holdfast(t, "invite").line()
	join := []string{"join", link, "--email", "omar@example.com", "--name", "Omar"}
	holdfastReading(t, "first password\n", join...).prints("Joined")
	holdfastReading(t, "first password\n", join...).fails("used or expired")

	// The saved login is now Omar's.
	holdfast(t, "invite").fails("Owner or an Admin")
	holdfast(t, "send", "--to", "Ada", "hi").fails("no agent or member called")
	asMina("agents", "share", "ada", "organization").succeeds()
	holdfast(t, "send", "--to", "Ada", "--wait", "hi").prints("^re hi$")

	holdfast(t, "channels", "create", "Plans", "--private").succeeds()
	holdfast(t, "send", "--to", "#plans", "one\ntwo").succeeds()
	holdfast(t, "send", "--to", "#plans", "--wait", "x").fails("nothing was sent")
	asMina("history", "#plans").fails("no channel called")
	holdfast(t, "channels", "add", "#plans", "mina").succeeds()
	asMina("history", "#PLANS").prints(`Omar  msg_\w+\n  one\n  two\n$`)
	asMina("channels").prints(`#Plans +private`, `#announcements +open +admin`)
	holdfast(t, "channels", "remove", "plans", "Mina").succeeds()
	asMina("history", "#plans").fails("no channel called")

	holdfast(t, "trace", holdfast(t, "send", "--to", "#general", "@ada look").line()).prints("Ada", "mention")
	holdfast(t, "send", "--to", "Mina", "just us").succeeds()
	asMina("history", "omar", "--json").prints("just us")

	asMina("members", "role", "Omar", "ADMIN").succeeds()
	holdfast(t, "members").prints(`Omar +admin`, `Mina +owner`)
	holdfast(t, "gateways", "rename", "home of Ada", "attic").succeeds()
	holdfast(t, "gateways", "revoke", "attic").succeeds()
	holdfast(t, "send", "--to", "Ada", "hi").fails("no agent or member called")

	holdfastReading(t, "first password\nsecond password\n", "password").succeeds()
	holdfast(t, "logout").succeeds()
	holdfast(t, "members").fails("not signed in")
	holdfastReading(t, "second password\n", "login", "--email", "omar@example.com").succeeds()
	asMina("members", "remove", "omar").succeeds()
	holdfast(t, "members").fails("no organization")

	asMina("tokens", "revoke", regexp.MustCompile(`script.*(tok_\w+)`).FindStringSubmatch(asMina("tokens").succeeds())[1]).succeeds()
	asMina("members").fails("does not accept this token")
}
