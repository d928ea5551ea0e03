// Package faults stops, kills and damages real holdfast processes, and checks what people see afterwards.
package faults

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

// patience only bounds a test that is already failing. It is shorter than the reply timeout, so a
// turn that nothing but that timeout would end counts as stuck.
const patience = time.Minute

// program is every agent. It notes each turn in a file, and fails the turn when it is told "fail".
const program = `read -r text; [ -n "$text" ] && echo "$text" >>'%s' && [ "$text" != fail ] && printf 'answer to %%s' "$text"`

var (
	scratch string
	build   = sync.OnceValues(func() (string, error) { return process.Build(context.Background(), scratch) })
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "faults"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// system is one server and one connector in a folder of their own. Neither outlives the test.
type system struct {
	t         *testing.T
	holdfast  process.Holdfast
	server    *process.Server
	connector *process.Process
	owner     *process.Owner
}

func newSystem(t *testing.T) *system {
	t.Helper()
	binary, err := build()
	must(t, err)
	home, err := os.MkdirTemp(scratch, "") //nolint:usetesting // That may be too long for the path of a unix socket.
	must(t, err)
	s := &system{t: t, holdfast: process.Holdfast{Path: binary, Home: home}}
	s.server, err = process.NewServer(s.holdfast, filepath.Join(home, "data"))
	must(t, err)
	t.Cleanup(func() {
		for name, p := range map[string]*process.Process{"server": s.server.Process, "connector": s.connector} {
			if p == nil {
				continue
			}
			p.Kill()
			if log := p.Log(); t.Failed() {
				t.Logf("the last %s printed:\n%s", name, log[max(0, len(log)-8000):])
			}
		}
	})
	return s
}

// newRunningSystem has a server with its first Owner, and no connector yet.
func newRunningSystem(t *testing.T) *system {
	t.Helper()
	s := newSystem(t)
	s.startServer()
	var err error
	s.owner, err = s.server.Setup(s.bounded())
	must(t, err)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bounded gives a context for one step of a test.
func (s *system) bounded() context.Context {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	s.t.Cleanup(cancel)
	return ctx
}

func (s *system) startServer() {
	s.t.Helper()
	must(s.t, s.server.Start(s.t.Context()))
}

// startConnector runs [program] as each of the agents.
func (s *system) startConnector(agents []string, flags ...string) {
	s.t.Helper()
	command := fmt.Sprintf(program, s.turnsPath())
	args := append([]string{"connect", "--server", s.server.URL(), "--state", filepath.Join(s.holdfast.Home, "connector")}, flags...)
	if len(agents) == 1 {
		args = append(args, "--agent", agents[0], "--exec", command)
	} else {
		var config []byte
		for _, agent := range agents {
			config = fmt.Appendf(config, "[[agent]]\nname = %q\nexec = %q\n", agent, command)
		}
		path := filepath.Join(s.holdfast.Home, "agents.toml")
		must(s.t, os.WriteFile(path, config, 0o600))
		args = append(args, "--config", path)
	}
	var err error
	s.connector, err = s.holdfast.Start(s.t.Context(), args...)
	must(s.t, err)
}

// addAgents pairs and starts the connector, and gives each agent's conversation.
func (s *system) addAgents(agents []string) map[string]string {
	s.t.Helper()
	code, err := s.owner.AddGateway(s.bounded(), "workshop")
	must(s.t, err)
	s.startConnector(agents, "--setup-code", code)
	conversations, err := s.owner.OpenDirects(s.bounded(), len(agents))
	must(s.t, err)
	return conversations
}

func (s *system) turnsPath() string { return filepath.Join(s.holdfast.Home, "turns") }

// turns gives the text of every turn that the program has begun, in order.
func (s *system) turns() []string {
	s.t.Helper()
	text, err := os.ReadFile(s.turnsPath())
	must(s.t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// send uses the text as the client message id too, so sending a text again is a repeat.
func (s *system) send(ctx context.Context, conversationID, text string) (messageID string, err error) {
	sent, err := s.owner.Chat.SendMessage(ctx, &holdfastv1.SendMessageRequest{
		OrganizationId: s.owner.OrganizationID, ConversationId: conversationID, ClientMessageId: text, Text: text,
	})
	return sent.GetMessage().GetId(), err
}

// history gives a whole conversation, oldest first.
func (s *system) history(ctx context.Context, conversationID string) (messages []*holdfastv1.Message, err error) {
	request := &holdfastv1.ListMessagesRequest{OrganizationId: s.owner.OrganizationID, ConversationId: conversationID, PageSize: 1000}
	for more := true; more; more = request.GetPageToken() != "" {
		page, err := s.owner.Chat.ListMessages(ctx, request)
		if err != nil {
			return nil, err
		}
		messages, request.PageToken = append(page.GetMessages(), messages...), page.GetNextPageToken()
	}
	return messages, nil
}

// hasChip gives nil if the message shows one of the chips.
func (s *system) hasChip(ctx context.Context, messageID string, chips ...holdfastv1.Chip) error {
	trace, err := s.owner.Chat.TraceMessage(ctx, &holdfastv1.TraceMessageRequest{OrganizationId: s.owner.OrganizationID, MessageId: messageID})
	if err == nil && !slices.Contains(chips, trace.GetMessage().GetChip()) {
		return fmt.Errorf("want a chip among %v, got %v", chips, trace)
	}
	return err
}

// awaitEnd waits until the message is answered or has visibly failed.
func (s *system) awaitEnd(ctx context.Context, messageID string) error {
	return process.Until(ctx, func() error {
		return s.hasChip(ctx, messageID, holdfastv1.Chip_CHIP_RESPONDED, holdfastv1.Chip_CHIP_FAILED)
	})
}

// awaitGatewayOffline waits until the server has noticed that the connector is gone for good.
func (s *system) awaitGatewayOffline() {
	s.t.Helper()
	ctx := s.bounded()
	must(s.t, process.Until(ctx, func() error {
		listed, err := s.owner.Connectors.ListConnectors(ctx, &holdfastv1.ListConnectorsRequest{OrganizationId: s.owner.OrganizationID})
		if err == nil && listed.GetConnectors()[0].GetState() != holdfastv1.ConnectorState_CONNECTOR_STATE_OFFLINE {
			return fmt.Errorf("the Gateway is not offline: %v", listed)
		}
		return err
	}))
}
