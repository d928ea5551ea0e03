package faults

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

func TestFirstAnswerAndOfflineConnectorFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := newSystem(t)
	run := func(args ...string) string {
		t.Helper()
		printed, err := s.holdfast.Run(s.bounded(), args...)
		must(t, err)
		return strings.TrimSpace(printed)
	}
	ada := []string{"Ada"}

	s.startServer()
	run("setup", "--data", s.server.Data, "--email", process.OwnerEmail, "--password", process.OwnerPassword,
		"--name", "Mina", "--organization", "Example")
	s.startConnector(ada, "--setup-code", run("gateways", "add", "--data", s.server.Data, "workshop"))

	// The API only watches.
	signedIn, err := client.New(s.server.URL(), "").Accounts.SignIn(s.bounded(),
		&holdfastv1.SignInRequest{Email: process.OwnerEmail, Password: process.OwnerPassword})
	must(t, err)
	s.owner, err = s.server.SignedIn(s.bounded(), signedIn.GetToken())
	must(t, err)
	conversations, err := s.owner.OpenDirects(s.bounded(), 1)
	must(t, err)

	if answer := run("send", "--to", "Ada", "--wait", "hello; $(there)"); answer != "answer to hello; $(there)" {
		t.Fatalf("send --wait printed %q", answer)
	}

	must(t, s.connector.Stop())
	var last string
	for _, text := range []string{"one", "two", "three"} {
		last = run("send", "--to", "Ada", text)
		must(t, s.hasChip(s.bounded(), last, holdfastv1.Chip_CHIP_OFFLINE))
	}
	s.startConnector(ada)
	must(t, s.awaitEnd(s.bounded(), last))
	must(t, s.connector.Stop())

	if diff := cmp.Diff([]string{"hello; $(there)", "one", "two", "three"}, s.turns()); diff != "" {
		t.Errorf("turns (-want +got):\n%s", diff)
	}
	history, err := s.history(s.bounded(), conversations["Ada"])
	must(t, err)
	var got []string
	for _, message := range history {
		got = append(got, message.GetText())
	}
	want := []string{"hello; $(there)", "answer to hello; $(there)", "one", "two", "three", "answer to one", "answer to two", "answer to three"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("history (-want +got):\n%s", diff)
	}
}
