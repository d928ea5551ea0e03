//go:build unix

package scripts

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "scripts")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	if binary, err = process.Build(context.Background(), dir); err != nil {
		panic(err)
	}
	m.Run()
}

// site is a server with its Owner, Mina, and a Gateway whose agent is Ada.
type site struct {
	t        testing.TB
	ctx      context.Context
	holdfast process.Holdfast
	api      *client.Client
	web      *http.Client

	address, token, organization string
	server, connector            *process.Process
	pairing                      []string
	direct                       string // Mina's conversation with Ada.
}

func newSite(t testing.TB) *site {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // Only turns a hang into a failure.
	t.Cleanup(cancel)
	s := &site{t: t, ctx: ctx, holdfast: process.Holdfast{Path: binary, Home: t.TempDir()}}
	s.address = must(process.FreeAddress())
	s.serve()
	caFile := s.path("data/private-ca/ca.pem")
	s.until(func() error {
		ca, err := safe.ReadCA(caFile)
		if err == nil {
			s.web = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: safe.Roots(ca)}}}
			_, err = process.Fetch(ctx, s.web, http.MethodGet, s.url()+"/readyz", nil)
		}
		return err
	})
	roots := client.WithRoots(safe.Roots(must(safe.ReadCA(caFile))))
	owner := must(client.New(s.url(), "", roots).Accounts.Setup(ctx, &holdfastv1.SetupRequest{
		SetupToken: "setup-token", Email: process.OwnerEmail, Password: process.OwnerPassword, Name: "Mina", OrganizationName: "Example",
	}))
	s.token, s.organization, s.api = owner.GetToken(), owner.GetOrganizationId(), client.New(s.url(), owner.GetToken(), roots)
	code := must(s.api.Connectors.CreateSetupCode(ctx, &holdfastv1.CreateSetupCodeRequest{OrganizationId: s.organization, Name: "laptop"}))
	s.pairing = []string{"--server", s.url(), "--setup-code", code.GetCode(), "--ca-file", caFile}
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *site) url() string             { return "https://" + s.address }
func (s *site) path(name string) string { return filepath.Join(s.holdfast.Home, name) }

func (s *site) until(check func() error) {
	s.t.Helper()
	if err := process.Until(s.ctx, check); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) start(args ...string) *process.Process {
	started := must(s.holdfast.Start(s.ctx, args...))
	s.t.Cleanup(func() {
		if started.Kill(); s.t.Failed() {
			s.t.Logf("%s:\n%s", args[0], started.Log())
		}
	})
	return started
}

func (s *site) serve() {
	s.server = s.start("serve", "--data", "data", "--listen", s.address, "--private-ca", "--setup-token", "setup-token")
}

func (s *site) connect(backEnd ...string) {
	s.connector = s.start(append(append([]string{"connect", "--state", "state", "--agent", "Ada", "--show-stderr"}, s.pairing...), backEnd...)...)
	s.until(func() error {
		agents := must(s.api.Connectors.ListAgents(s.ctx, &holdfastv1.ListAgentsRequest{OrganizationId: s.organization})).GetAgents()
		if len(agents) == 0 || !strings.Contains(s.connector.Log(), `"connected"`) {
			return errors.New("the agent is not connected")
		}
		s.direct = must(s.api.Chat.OpenDirect(s.ctx, &holdfastv1.OpenDirectRequest{OrganizationId: s.organization, AgentId: agents[0].GetId()})).GetConversation().GetId()
		return nil
	})
}

// connectShell makes Ada run each message as a script, leaving out the lines that mention her.
func (s *site) connectShell() { s.connect("--exec", `eval "$(grep -v '^@Ada')"`) }

func (s *site) channel(name string) string {
	return must(s.api.Chat.CreateChannel(s.ctx, &holdfastv1.CreateChannelRequest{OrganizationId: s.organization, Name: name})).GetConversation().GetId()
}

func (s *site) request(method, path string, body io.Reader) []byte {
	request := must(http.NewRequestWithContext(s.ctx, method, s.url()+"/files/"+s.organization+path, body))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := s.web.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	answer := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return answer
}

func (s *site) upload(conversation, name, content string) string {
	var file holdfastv1.File
	answer := s.request(http.MethodPost, "?conversationId="+conversation+"&name="+url.QueryEscape(name), strings.NewReader(content))
	if err := protojson.Unmarshal(answer, &file); err != nil {
		s.t.Fatal(err)
	}
	return file.GetId()
}

// filesOf gives a message's files as "name=content".
func (s *site) filesOf(message *holdfastv1.Message) (files []string) {
	for _, file := range message.GetFiles() {
		files = append(files, file.GetName()+"="+string(s.request(http.MethodGet, "/"+file.GetId(), nil)))
	}
	return files
}

func (s *site) send(conversation, text string, fileIDs ...string) string {
	return must(s.api.Chat.SendMessage(s.ctx, &holdfastv1.SendMessageRequest{
		OrganizationId: s.organization, ConversationId: conversation, ClientMessageId: rand.Text(), Text: text, FileIds: fileIDs,
	})).GetMessage().GetId()
}

// messages gives a conversation's messages of one kind, once there are at least count.
func (s *site) messages(conversation string, kind holdfastv1.MessageKind, count int) (found []*holdfastv1.Message) {
	s.t.Helper()
	s.until(func() error {
		page, err := s.api.Chat.ListMessages(s.ctx, &holdfastv1.ListMessagesRequest{OrganizationId: s.organization, ConversationId: conversation, PageSize: 1000})
		found = nil
		for _, message := range page.GetMessages() {
			if message.GetKind() == kind {
				found = append(found, message)
			} else if message.GetKind() == holdfastv1.MessageKind_MESSAGE_KIND_NOTICE {
				s.t.Fatalf("a turn failed: %s", message.GetText())
			}
		}
		if err == nil && len(found) < count {
			err = fmt.Errorf("%d of %d messages are there", len(found), count)
		}
		return err
	})
	return found
}

const (
	person   = holdfastv1.MessageKind_MESSAGE_KIND_PERSON
	reply    = holdfastv1.MessageKind_MESSAGE_KIND_REPLY
	post     = holdfastv1.MessageKind_MESSAGE_KIND_POST
	progress = holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS
)

// ask sends a message and gives its reply.
func (s *site) ask(conversation, text string, fileIDs ...string) *holdfastv1.Message {
	s.t.Helper()
	earlier := len(s.messages(conversation, reply, 0))
	s.send(conversation, text, fileIDs...)
	return s.messages(conversation, reply, earlier+1)[earlier]
}

func (s *site) post(args ...string) (string, error) {
	out, err := s.holdfast.Run(s.ctx, append([]string{"post", "--state", "state"}, args...)...)
	return strings.TrimSpace(out), err
}
