//go:build unix

package scripts

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

func TestTheGoPackage(t *testing.T) {
	s := newSite(t)
	s.connectShell() // Only to pair.
	if err := s.connector.Stop(); err != nil {
		t.Fatal(err)
	}
	state := s.path(strings.Repeat("too long for a socket ", 8))
	if err := os.Rename(s.path("state"), state); err != nil {
		t.Fatal(err)
	}
	turns := make(chan connector.Turn, 1)
	answer := func(ctx context.Context, turn *connector.Turn) (string, error) {
		remote := connector.Turn{StateDir: turn.StateDir, Token: turn.Token, ID: turn.ID, ConversationID: turn.ConversationID}
		remote.Dial(t.Context())
		turns <- remote
		page, err := turn.History(ctx, connector.HistoryQuery{})
		if err != nil {
			return "", err
		}
		file := must(os.Open(turn.Files[0].Path))
		defer file.Close()
		_, err = turn.Post(ctx, connector.Message{Text: "in the turn"})
		return page.Messages[0].Text, errors.Join(err, turn.React(ctx, "👍", false), turn.Attach("copy", file), remote.Attach("remote", strings.NewReader("far")))
	}
	ctx, stop := context.WithCancel(s.ctx)
	ended := make(chan error, 1)
	go func() {
		ended <- connector.Run(ctx, connector.Config{StateDir: state, Agents: []connector.Agent{{Name: "Ada", Handler: connector.HandlerFunc(answer)}}})
	}()

	got := s.ask(s.direct, "hello", s.upload(s.direct, "in", "content"))
	want(t, "reply", append(s.filesOf(got), got.GetText()), []string{"copy=content", "remote=far", "hello"})
	over := <-turns
	want(t, "late progress is refused", errors.Is(over.Progress("late"), connector.ErrTurnEnded), true)
	late := must(over.Post(ctx, connector.Message{Text: "after the turn"}))
	outside := must(connector.Post(ctx, state, connector.Message{To: s.direct, Text: "outside"}))
	posts := s.messages(s.direct, post, 3)
	want(t, "ids", []string{late.MessageID, outside.MessageID}, []string{posts[1].GetId(), posts[2].GetId()})

	socketDir := filepath.Dir(string(must(os.ReadFile(filepath.Join(state, "connector-socket", "address")))))
	want(t, "the mode of the socket's folder", must(os.Stat(socketDir)).Mode().Perm(), 0o700)
	stop()
	want(t, "error", <-ended, nil)
	_, err := os.Stat(socketDir)
	want(t, "the socket's folder is gone", errors.Is(err, os.ErrNotExist), true)
}
