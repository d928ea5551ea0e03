package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

func TestSecondServerOnTheSameFolderIsRefused(t *testing.T) {
	t.Parallel()
	s := newRunningSystem(t)
	second, err := process.NewServer(s.holdfast, s.server.Data)
	must(t, err)
	if second.Start(t.Context()) == nil {
		t.Fatal("the second server became ready")
	}
	if second.Wait() == nil || !strings.Contains(second.Log(), s.server.Data) {
		t.Errorf("want a failure that names the folder, got %v:\n%s", second.Wait(), second.Log())
	}

	// The first keeps its store and its operator socket.
	_, err = s.holdfast.Run(s.bounded(), "gateways", "add", "--data", s.server.Data, "workshop")
	must(t, err)
}

func TestShutdownTellsGatewaysOfARestart(t *testing.T) {
	t.Parallel()
	s := newRunningSystem(t)
	socket, err := s.owner.DialGateway(s.bounded(), &websocket.Dialer{}, "workshop", []wire.Agent{{ID: "main", Name: "Ada"}})
	must(t, err)
	defer socket.Close()
	_, err = s.owner.OpenDirects(s.bounded(), 1)
	must(t, err)

	stopped := make(chan error, 1)
	go func() { stopped <- s.server.Stop() }()
	must(t, socket.SetReadDeadline(time.Now().Add(patience)))
	if _, frame, err := socket.ReadMessage(); !websocket.IsCloseError(err, websocket.CloseServiceRestart) {
		t.Errorf("want close code 1012, got %q and %v", frame, err)
	}
	must(t, <-stopped)
}

func TestAFailedWriteStopsTheServerAndLosesNothing(t *testing.T) {
	t.Parallel()
	s := newSystem(t)
	// A limit on the size of files stands in for a full disk.
	limited := filepath.Join(s.holdfast.Home, "limited")
	must(t, os.WriteFile(limited, fmt.Appendf(nil, "#!/bin/sh\nulimit -f 4000\nexec '%s' \"$@\"\n", s.holdfast.Path), 0o700))
	s.server.Holdfast.Path = limited
	s.startServer()
	owner, err := s.server.Setup(s.bounded())
	must(t, err)
	socket, err := owner.DialGateway(s.bounded(), &websocket.Dialer{}, "workshop", []wire.Agent{{ID: "main", Name: "Ada"}})
	must(t, err)
	defer socket.Close()
	conversations, err := owner.OpenDirects(s.bounded(), 1)
	must(t, err)

	acknowledged := 0
	for ; acknowledged < 1000; acknowledged++ {
		if _, err := owner.Chat.SendMessage(s.bounded(), &holdfastv1.SendMessageRequest{
			OrganizationId: owner.OrganizationID, ConversationId: conversations["Ada"], Text: strings.Repeat("x", 30_000),
		}); err != nil {
			break
		}
	}
	must(t, process.Until(s.bounded(), func() error {
		if !s.server.Exited() {
			return errors.New("the server is still running")
		}
		return nil
	}))
	if s.server.Wait() == nil || acknowledged == 0 {
		t.Errorf("after %d messages the server ended with %v", acknowledged, s.server.Wait())
	}

	s.server.Holdfast = s.holdfast
	s.startServer()
	page, err := owner.Chat.ListMessages(s.bounded(), &holdfastv1.ListMessagesRequest{OrganizationId: owner.OrganizationID, ConversationId: conversations["Ada"], PageSize: 1000})
	must(t, err)
	if stored := len(page.Messages); stored < acknowledged || stored > acknowledged+1 {
		t.Errorf("%d messages were acknowledged and %d are stored", acknowledged, stored)
	}
}
