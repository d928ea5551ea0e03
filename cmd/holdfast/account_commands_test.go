package main

import (
	"os"
	"testing"
)

func TestAnAccountFromTheCommandLine(t *testing.T) {
	s := newSite(t)
	mina := holdfast(t, "tokens", "create", "script").line()
	asMina := func(args ...string) *invocation { return holdfast(t, append(args, "--token", mina)...) }
	holdfast(t, "join", holdfast(t, "invite").line(), "--email", "omar@example.com", "--name", "Omar", "--password", "forgotten").succeeds()

	holdfast(t, "reset-link", "mina").fails("only an Owner")
	asMina("reset-link", "omar@example.com").fails("goes with --data")
	link := asMina("reset-link", "omar").line()
	holdfast(t, "reset-password", s.url).fails("a reset link looks like")
	holdfastReading(t, "second password\n", "reset-password", link).prints("signed in")
	holdfastReading(t, "second password\n", "reset-password", link).fails("used or expired")
	holdfast(t, "account", "rename", "Omar K").succeeds()
	asMina("members").prints("Omar K")

	asMina("organization", "create", "More").succeeds()
	holdfast(t, "account", "join", asMina("invite", "--organization", "more").line()).succeeds()
	holdfast(t, "account").prints("omar@example.com", `Example \(member\)`, `More \(member\)`)
	asMina("reset-link", "Omar K", "--organization", "more").fails("also in another organization")

	s.stop()
	holdfast(t, "reset-link", "omar@example.com", "--data", "nowhere").fails("holds no store")
	link = holdfast(t, "reset-link", "Omar@Example.com", "--data", s.data).line()
	s.start()
	holdfast(t, "reset-password", link, "--password", "third password").succeeds()

	// Someone who is in no organization can still sign in, to delete their account.
	asMina("members", "remove", "Omar K", "--organization", "more").succeeds()
	asMina("members", "remove", "Omar K", "--organization", "example").succeeds()
	holdfast(t, "login", "--email", "omar@example.com", "--password", "third password").prints("as Omar K")
	holdfast(t, "account", "delete").fails("--yes")
	holdfastReading(t, "second password\n", "account", "delete", "--yes").fails("password is wrong")
	holdfastReading(t, "third password\n", "account", "delete", "--yes").succeeds()
	holdfast(t, "account").fails("not signed in")
	asMina("account", "delete", "--yes", "--password", ownerPassword).fails(`last Owner of .*"More"`)
	holdfast(t, "login", "--sso").fails("no single sign-on")
}

func TestTheOperatorSuspendsAnOrganization(t *testing.T) {
	s := newSite(t)
	t.Setenv("HOLDFAST_DATA", s.data)
	holdfast(t, "operator", "suspend", "nothing").fails("no organization called")
	holdfast(t, "operator", "suspend", " EXAMPLE").succeeds()
	holdfast(t, "operator", "organizations").prints(`Example +suspended +org_`)
	holdfast(t, "send", "--to", "#general", "hi").fails("suspended")
	s.stop()
	holdfast(t, "operator", "resume", "example").succeeds()
	holdfast(t, "operator", "organizations", "--json").prints(`"name": ?"Example"`)
	s.start()
	holdfast(t, "send", "--to", "#general", "hi").succeeds()
}

func TestSingleSignOnFlags(t *testing.T) {
	newHome(t)
	t.Setenv("GOGC", "100") // So that serve leaves this process's collector alone.
	if err := os.WriteFile("secret", []byte("\uFEFFs3cret\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if config, err := (ssoFlags{ClientSecretFile: "secret"}).config(); err != nil || config.ClientSecret != "s3cret" {
		t.Errorf("the file gave %+v, %v", config, err)
	}
	serve := func(flags ...string) *invocation {
		return holdfast(t, append([]string{"serve", "--listen", "127.0.0.1:0", "--setup-token", "setup-token", "--sso-client-id", "holdfast"}, flags...)...)
	}
	serve().fails("both --sso-issuer and --sso-client-id")
	serve("--sso-issuer", "http://id.example").fails("https://")
	serve("--sso-issuer", "https://id.example", "--sso-client-secret-file", os.DevNull).fails("is empty")
	serve("--sso-issuer", "https://id.example", "--sso-client-secret-file", "secret", "--sso-client-secret", "x").fails("not both")

	url := serve("--sso-issuer", "https://id.example", "--sso-client-secret-file", "secret").out.await(t, `(http://\S+)/setup`)
	holdfast(t, "login", "--sso", "--server", url).err.await(t, `with id\.example, open[^/]*//127\.0\.0\.1:\d+(/sso/start\?port=\d+&key=)`)
}
