package faults

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"connectrpc.com/connect"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

const (
	readModelFiles = "read-model.sqlite*"
	journalBlocks  = "jetstream/*/streams/JOURNAL/msgs/*.blk"
)

// past is an ended server's data folder, and what that server answered last.
type past struct {
	data           string
	token          string
	organizationID string
	conversationID string
	history        []*holdfastv1.Message
	answers        []proto.Message
}

// newPast leaves answered, failed and waiting messages behind.
func newPast(t *testing.T, end func(*process.Process) error) *past {
	t.Helper()
	s := newRunningSystem(t)
	p := &past{data: s.server.Data, token: s.owner.Token, organizationID: s.owner.OrganizationID, conversationID: s.addAgents([]string{"Ada"})["Ada"]}
	for _, text := range []string{"one", "two", "fail", "три", "四", "five"} {
		id, err := s.send(s.bounded(), p.conversationID, text)
		must(t, err)
		must(t, s.awaitEnd(s.bounded(), id))
	}
	must(t, s.connector.Stop())
	s.awaitGatewayOffline()
	for _, text := range []string{"six", "seven"} {
		id, err := s.send(s.bounded(), p.conversationID, text)
		must(t, err)
		ctx := s.bounded()
		must(t, process.Until(ctx, func() error { return s.hasChip(ctx, id, holdfastv1.Chip_CHIP_OFFLINE) }))
	}
	p.history, p.answers = s.readEverything(p.conversationID)
	if len(p.history) != 14 {
		t.Fatalf("want 8 questions, 5 replies and a notice, got %v", p.history)
	}
	must(t, end(s.server.Process))
	return p
}

// forEachPast runs test after a clean stop and after a kill.
func forEachPast(t *testing.T, test func(*testing.T, *past)) {
	for name, end := range map[string]func(*process.Process) error{
		"stopped": (*process.Process).Stop,
		"killed":  func(p *process.Process) error { p.Kill(); return nil },
	} {
		t.Run(name, func(t *testing.T) { test(t, newPast(t, end)) })
	}
}

// revive gives a system with its own copy of the data folder, and starts nothing.
func (p *past) revive(t *testing.T) *system {
	t.Helper()
	s := newSystem(t)
	_, err := process.Output(exec.CommandContext(s.bounded(), "cp", "-Rp", p.data, s.server.Data))
	must(t, err)
	s.owner = &process.Owner{Client: client.New(s.server.URL(), p.token), OrganizationID: p.organizationID}
	return s
}

// readEverything makes every read that the API offers.
func (s *system) readEverything(conversationID string) (history []*holdfastv1.Message, answers []proto.Message) {
	s.t.Helper()
	ctx, organization := s.bounded(), s.owner.OrganizationID
	keep := func(answer proto.Message, err error) {
		s.t.Helper()
		must(s.t, err)
		answers = append(answers, answer)
	}
	keep(s.owner.Accounts.GetSelf(ctx, &holdfastv1.GetSelfRequest{}))
	keep(s.owner.Connectors.ListConnectors(ctx, &holdfastv1.ListConnectorsRequest{OrganizationId: organization}))
	keep(s.owner.Connectors.ListAgents(ctx, &holdfastv1.ListAgentsRequest{OrganizationId: organization}))
	keep(s.owner.Chat.ListConversations(ctx, &holdfastv1.ListConversationsRequest{OrganizationId: organization}))
	history, err := s.history(ctx, conversationID)
	must(s.t, err)
	for _, message := range history {
		keep(message, nil)
		keep(s.owner.Chat.TraceMessage(ctx, &holdfastv1.TraceMessageRequest{OrganizationId: organization, MessageId: message.GetId()}))
	}
	return history, answers
}

// A harm gives a file's new content. Nil deletes the file.
type harm func(content []byte) []byte

func deleted([]byte) []byte { return nil }

func flippedAt(offset func(size int) int) harm {
	return func(content []byte) []byte {
		content[offset(len(content))] ^= 0xff
		return content
	}
}

// harmFiles harms every file of the data folder that matches the pattern.
func (s *system) harmFiles(pattern string, harm harm) {
	s.t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.server.Data, pattern))
	if len(paths) == 0 {
		s.t.Fatalf("no file matches %s: %v", pattern, err)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(s.t, err)
		if content = harm(content); content == nil {
			must(s.t, os.Remove(path))
		} else {
			must(s.t, os.WriteFile(path, content, 0o600))
		}
	}
}

func TestReadModelIsRebuiltFromTheJournal(t *testing.T) {
	t.Parallel()
	forEachPast(t, func(t *testing.T, p *past) {
		for name, harm := range map[string]harm{
			"intact":  func(content []byte) []byte { return content },
			"deleted": deleted,
			"garbage": func([]byte) []byte { return bytes.Repeat([]byte("garbage "), 4096) },
		} {
			t.Run(name, func(t *testing.T) {
				s := p.revive(t)
				s.harmFiles(readModelFiles, harm)
				s.startServer()
				if id, err := s.send(s.bounded(), p.conversationID, p.history[0].GetText()); id != p.history[0].GetId() {
					t.Errorf("repeating the first message gave %q and %v", id, err)
				}
				_, answers := s.readEverything(p.conversationID)
				if diff := cmp.Diff(p.answers, answers, protocmp.Transform()); diff != "" {
					t.Errorf("answers (-before +after):\n%s", diff)
				}
			})
		}
	})
}

func TestDamagedJournalIsReportedAndNeverServedShort(t *testing.T) {
	t.Parallel()
	forEachPast(t, func(t *testing.T, p *past) {
		for name, harm := range map[string]harm{
			"flipped in the middle": flippedAt(func(size int) int { return size / 2 }),
			"flipped at the tail":   flippedAt(func(size int) int { return size - 12 }), // Just before the last record's checksum.
			"cut at the tail":       func(content []byte) []byte { return content[:len(content)-12] },
			"cut in half":           func(content []byte) []byte { return content[:len(content)/2] },
			"emptied":               func(content []byte) []byte { return content[:0] },
		} {
			for _, readModel := range []string{"kept", "deleted"} {
				t.Run(name+", read model "+readModel, func(t *testing.T) {
					s := p.revive(t)
					s.harmFiles(journalBlocks, harm)
					if readModel == "deleted" {
						s.harmFiles(readModelFiles, deleted)
					}
					// JetStream repairs a block by dropping records, so a second start finds it tidy.
					for range 2 {
						p.expectRefusal(s)
					}
				})
			}
		}
	})
}

// expectRefusal starts the server and reads from it for as long as it lives.
func (p *past) expectRefusal(s *system) {
	s.t.Helper()
	ctx := s.bounded()
	must(s.t, s.server.Launch(s.t.Context()))
	must(s.t, process.Until(ctx, func() error {
		history, err := s.history(ctx, p.conversationID)
		if diff := cmp.Diff(p.history, history, protocmp.Transform()); err == nil && diff != "" {
			s.t.Fatalf("served another history (-before +after):\n%s", diff)
		}
		// To say that the conversation or its reader does not exist is a shorter history too.
		if code := connect.CodeOf(err); code == connect.CodeNotFound || code == connect.CodeUnauthenticated || code == connect.CodePermissionDenied {
			s.t.Fatalf("denied the history: %v", err)
		}
		if !s.server.Exited() {
			return errors.New("the server is still running")
		}
		return nil
	}))
	if s.server.Wait() == nil || !strings.Contains(s.server.Log(), "journal is damaged") {
		s.t.Fatalf("want a failure that says the journal is damaged, got %v", s.server.Wait())
	}
}
