package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
)

// slowPushes is a NATS server that, after the handshake, answers pings only in pairs.
type slowPushes struct{}

func (slowPushes) InProcessConn() (net.Conn, error) {
	ours, theirs := net.Pipe()
	go func() {
		_, _ = io.WriteString(theirs, "INFO {}\r\n")
		for lines, pings := bufio.NewScanner(theirs), 0; lines.Scan(); {
			if lines.Text() != "PING" {
				continue
			}
			if pings++; pings%2 == 1 {
				pongs := strings.Repeat("PONG\r\n", min(pings, 2))
				go func() { _, _ = io.WriteString(theirs, pongs) }()
			}
		}
	}()
	return ours, nil
}

func TestMissedPushesAreMadeUpForThoughTheServerIsSlow(t *testing.T) {
	connection, err := nats.Connect("", nats.InProcessServer(slowPushes{}))
	if err != nil {
		t.Fatal(err)
	}
	w := &watcher{
		connection: connection, flushTimeout: 20 * time.Millisecond,
		console: newConsole(nil, io.Discard, io.Discard), missed: make(chan struct{}, 1),
	}
	defer w.close()
	ctx, cancel := context.WithTimeout(t.Context(), testPatience)
	defer cancel()
	w.miss()
	if _, err := w.follow(ctx, turn{}); err != nil {
		t.Errorf("it never asked to read again: %v", err)
	}
}
