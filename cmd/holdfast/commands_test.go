package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestHelpAndUsage(t *testing.T) {
	newHome(t)
	holdfast(t).prints("serve", "gateways add", "demo")
	holdfast(t, "send", "--help").prints(`\$HOLDFAST_TO`)
	holdfast(t, "version").prints(`^holdfast \S+\n$`)
	holdfast(t, "send", "hello").fails("--to=NAME\nSee `holdfast send --help`")
	holdfast(t, "agents").fails("not signed in: run `holdfast login`")
	holdfast(t, "gateways", "add", "--data", "typo", "laptop").fails("typo holds no store")
}

func TestFromSetupToTheFirstAnswer(t *testing.T) {
	s := newSite(t)
	path, _ := loginPath()
	if file, err := os.Stat(path); err != nil || file.Mode().Perm() != 0o600 {
		t.Errorf("the saved login: %v, error %v", file, err)
	}
	holdfast(t, "agents", "--json").prints(`"agents":\s+\[\]`)
	holdfast(t, "send", "--to", "Assistant", "hello").fails("(?s)no agent or member called.*\nAn agent appears once its Gateway has connected")

	added := holdfast(t, "gateways", "add", "--data", s.data, "laptop")
	printed := strings.Fields(added.err.await(t, `holdfast (connect .*)\n`))
	if code := added.line(); !strings.Contains(added.err.String(), "--setup-code "+code+" ") {
		t.Errorf("the code %q is not the command's: %s", code, added.err)
	}
	holdfast(t, "gateways", "list").prints(`laptop +unpaired`)
	holdfast(t, printed...)
	awaitAgents(t, 1)
	holdfast(t, "gateways", "list").prints(`laptop +connected`)
	holdfast(t, "agents").prints(`Assistant +laptop`)
	holdfast(t, "send", "--to", " @ASSISTANT", "--wait", "hello,", "there").prints(`^hello, there$`)

	s.stop()
	holdfast(t, "agents").fails("cannot reach the server .*`holdfast serve`")
}

func TestSetupRefusals(t *testing.T) {
	s := newEmptySite(t)
	setup := append([]string{"setup", "--data", s.data}, ownerFlags...)
	holdfast(t, "setup", "--data", s.data).fails("--email is missing")
	holdfast(t, setup...).fails("no password")
	holdfastReading(t, "short", setup...).fails(`^holdfast: [^:]*8 characters`)
	t.Setenv("HOLDFAST_PASSWORD", ownerPassword)
	holdfast(t, setup...).prints("holdfast gateways add NAME --data")
	holdfast(t, setup...).fails("already")
	holdfast(t, "agents").succeeds() // The refusal left the saved login alone.
}

func TestSetupSaysWhenItMakesANewStore(t *testing.T) {
	s := newEmptySite(t)
	for dir, isNew := range map[string]bool{s.data: false, "typo": true} {
		setup := holdfastReading(t, ownerPassword, append([]string{"setup", "--data", dir}, ownerFlags...)...)
		if setup.succeeds(); strings.Contains(setup.err.String(), "no store in "+dir) != isNew {
			t.Errorf("for %s it said: %s", dir, setup.err)
		}
	}
}

func TestSetupWithAToken(t *testing.T) {
	s := newEmptySite(t)
	setup := append([]string{"setup", "--server", s.url, "--password", ownerPassword}, ownerFlags...)
	holdfast(t, setup...).fails("needs --setup-token")
	holdfast(t, append(setup, "--setup-token", "wrong")...).fails("token")
	holdfast(t, append(setup, "--setup-token", "setup-token")...).prints("signed you in to " + s.url)
	holdfast(t, "gateways", "add", "laptop").prints(`^\S+\n$`)
}

func TestOperatingWithoutARunningServer(t *testing.T) {
	s := newEmptySite(t)
	s.stop()
	holdfastReading(t, ownerPassword, append([]string{"setup", "--data", s.data}, ownerFlags...)...).succeeds()
	added := holdfast(t, "gateways", "add", "--data", s.data, "laptop")
	added.succeeds()
	added.err.await(t, regexp.QuoteMeta("--server "+s.url+" ")) // The address that the folder was last served at.
	s.start()
	holdfast(t, "gateways", "list").prints("laptop")
}

func TestRenewingAGateway(t *testing.T) {
	s := newSite(t)
	add := func(args ...string) (added struct{ Code, ConnectorID string }) {
		t.Helper()
		if err := json.Unmarshal([]byte(holdfast(t, append([]string{"gateways", "add", "--json"}, args...)...).succeeds()), &added); err != nil {
			t.Fatal(err)
		}
		return added
	}
	first := add("Laptop")
	for _, args := range [][]string{
		{"--renew", "laptop"}, {"--renew", first.ConnectorID},
		{"--data", s.data, "--renew", "laptop"}, {"--data", s.data, "--renew", first.ConnectorID},
	} {
		if renewed := add(args...); renewed.ConnectorID != first.ConnectorID || renewed.Code == first.Code {
			t.Errorf("%q gave %+v after %+v", args, renewed, first)
		}
	}
	holdfast(t, "gateways", "add", "--renew", "desktop").fails(`no Gateway called "desktop"; these exist:\n.*Laptop`)
}

func TestLogin(t *testing.T) {
	s := newSite(t)
	owner, err := savedLogin()
	if err != nil {
		t.Fatal(err)
	}
	newHome(t)
	holdfastReading(t, "wrong password", "login", "--server", s.url, "--email", "mina@example.com").fails("password")
	holdfast(t, "login", s.url).fails("a sign-in link looks like")
	holdfast(t, "agents", "--server", s.url, "--token", "wrong").fails("does not accept this token")
	holdfast(t, "agents", "--server", s.url, "--token", owner.Token, "--organization", "example").succeeds()
	holdfast(t, "agents").fails("not signed in")

	for _, args := range [][]string{
		{"login", "--server", s.url + "/", "--email", " Mina@Example.com", "--password", ownerPassword},
		{"login", "--server", s.url, "--token", owner.Token},
		{"login", owner.signInLink()},
	} {
		newHome(t)
		holdfast(t, args...).prints("as Mina <mina@example.com>")
		holdfast(t, "agents").succeeds()
	}

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), owner.Token) {
			t.Error("the saved token went to another server")
		}
		http.NotFound(w, r)
	}))
	defer other.Close()
	holdfast(t, "agents", "--server", other.URL).fails("the saved login is for " + regexp.QuoteMeta(s.url))
	holdfast(t, "agents", "--server", other.URL, "--token", "its own").fails("no Holdfast server answers")
}
