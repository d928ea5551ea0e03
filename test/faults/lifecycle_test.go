package faults

import (
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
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
