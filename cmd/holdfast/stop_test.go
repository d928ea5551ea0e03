package main

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

func TestAStopReachesAConnectorThatWasAway(t *testing.T) {
	for name, restarts := range map[string]bool{"cut off": false, "not running": true} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			var runs atomic.Int32
			var socket atomic.Pointer[net.Conn]
			var unreachable atomic.Bool
			config := connector.Config{
				Server: s.url, SetupCode: holdfast(t, "gateways", "add", "laptop").line(), StateDir: t.TempDir(),
				Agents: []connector.Agent{{Name: "Ada", Handler: connector.HandlerFunc(func(ctx context.Context, turn *connector.Turn) (string, error) {
					if turn.Text != "for ever" {
						return turn.Text, nil
					}
					runs.Add(1)
					return heldUntil(nil)(ctx, turn)
				})}},
				Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
					if unreachable.Load() {
						return nil, net.ErrClosed
					}
					conn, err := new(net.Dialer).DialContext(ctx, network, address)
					socket.Store(&conn)
					return conn, err
				},
			}
			gateway := func(ctx context.Context) error { return connector.Run(ctx, config) }
			quit := background(t, gateway)
			awaitAgents(t, 1)
			first := holdfast(t, "send", "--to", "Ada", "--wait", "for ever")
			first.err.await(t, "Ada: on it")

			unreachable.Store(true)
			if restarts {
				quit()
			}
			(*socket.Load()).Close()
			holdfast(t, "stop", first.err.await(t, messageIDPattern)).prints("Stopped")
			unreachable.Store(false)
			if restarts {
				background(t, gateway)
			}

			// The conversation's next turn cannot start until the stopped one has gone.
			holdfast(t, "send", "--to", "Ada", "--wait", "next").prints("^next$")
			if runs.Load() != 1 {
				t.Errorf("the stopped turn ran %d times", runs.Load())
			}
		})
	}
}
