package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestOrganizationSettings(t *testing.T) {
	newSite(t)
	omar := colleague(t, "Omar")
	holdfast(t, "organization").prints(`Name +Example`, `Wake budget +50`, `Nothing is deleted until an Owner chooses`, `Your role +owner`)
	holdfast(t, "organization", "rename", "Acme").succeeds()
	holdfast(t, "organization", "wake-budget", "0").succeeds()
	holdfast(t, "organization", "archive").says("restore")
	omar("organization").prints(`Name +Acme`, `State +archived`, `Wake budget +0`)
	omar("send", "--to", "#general", "x").fails("archived")
	holdfast(t, "organization", "restore").succeeds()
	omar("send", "--to", "#general", "x").succeeds()

	holdfastReading(t, "yes\n", "organization", "retention", "30").fails(`(?s)deletes for good.* in Acme .*--yes`)
	omar("organization", "retention", "30d", "--yes").fails("only an Owner")
	holdfast(t, "organization", "retention").prints("Nothing is deleted")
	holdfast(t, "organization", "retention", "2", "Weeks", "--yes").succeeds()
	omar("organization", "retention").prints("after 14 days")
	holdfast(t, "organization", "retention", "for", "ever").succeeds()
	holdfast(t, "organization", "--json").prints(`"forever": +true`)

	holdfast(t, "organization", "create", "Bolt").prints(`^org_\w+\n$`)
	holdfast(t, "organization").prints(`Name +Acme`, `Also in +Bolt`)
	holdfast(t, "organization", "use", "bolt").succeeds()
	holdfast(t, "members").omits("Omar")
}

func TestInvitations(t *testing.T) {
	newSite(t)
	invited := holdfast(t, "invite", "--role", "admin")
	link, id := invited.line(), invited.err.await(t, `inv_\w+`)
	holdfast(t, "invitations").prints(`admin +Mina +[\d :-]+` + id)
	holdfast(t, "invitations", "revoke", strings.ToUpper(id)).succeeds()
	holdfast(t, "invitations").says("No open invitations")
	holdfast(t, "join", link, "--email", "omar@example.com", "--name", "Omar", "--password", ownerPassword).fails("used or expired")
}

func TestSetupAndRetention(t *testing.T) {
	for name, tc := range map[string]struct {
		stopped, remote bool
		flags           []string
		then            string
	}{
		"no choice":            {then: "Nothing is deleted until an Owner chooses"},
		"a running server":     {flags: []string{"--retention", "30d"}, then: "deleted after 30 days"},
		"no running server":    {stopped: true, flags: []string{"--retention", "forever"}, then: "kept for ever"},
		"from another machine": {remote: true, flags: []string{"--retention", "36500"}, then: "after 36500 days"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newEmptySite(t)
			setup := append([]string{"setup", "--password", ownerPassword}, ownerFlags...)
			if tc.remote {
				setup = append(setup, "--server", s.url, "--setup-token", "setup-token")
			} else {
				setup = append(setup, "--data", s.data)
			}
			if tc.stopped {
				s.stop()
			}
			holdfast(t, append(setup, "--retention", "36501")...).fails("no retention period")
			holdfast(t, append(setup, tc.flags...)...).prints(tc.then)
			if tc.stopped {
				s.start()
			}
			holdfast(t, "organization", "retention").prints(tc.then)
		})
	}
}

func atKeyboard(typed string) *console {
	c := newConsole(strings.NewReader(typed), io.Discard, io.Discard)
	c.keyboard = os.Stdin // Only a password is read from it.
	return c
}

func TestSetupAsksAboutRetention(t *testing.T) {
	for typed, want := range map[string]string{
		"30 days\n":               "after 30 days",
		" ９０Ｄ \r\n":               "after 90 days",
		"For Ever\n":              "for ever",
		"6 months\n0\n1.5d\n1w\n": "after 7 days",
		"\n":                      "Nothing is deleted",
	} {
		c := setupCommand{Email: "e", Name: "n", Organization: "o", Password: "p"}
		if _, err := c.ask(t.Context(), atKeyboard(typed)); err != nil || !strings.Contains(describeRetention(c.Retention.period), want) {
			t.Errorf("%q gave %v, error %v", typed, c.Retention.period, err)
		}
	}
}

func TestOnlyYesConfirms(t *testing.T) {
	for typed, agreed := range map[string]bool{"YES \r\n": true, "\n": false, "no\n": false, "yes?\n": false, "": false} {
		if err := atKeyboard(typed).confirm(t.Context(), "Careful."); (err == nil) != agreed {
			t.Errorf("%q gave %v", typed, err)
		}
	}
}
