package connector

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	silenceTimeout    = 2 * wire.HeartbeatInterval
	reconnectDelayMax = 15 * time.Second
	closeTimeout      = time.Second
	socketQueueFrames = 256
)

var (
	errSilent   = fmt.Errorf("nothing came from the server for %s", silenceTimeout)
	errProtocol = errors.New("the server broke the protocol")
)

// stayConnected dials again and again until ctx ends.
func (c *connector) stayConnected(ctx context.Context) {
	for attempt := 1; ; attempt++ {
		welcomed, err := c.connect(ctx)
		if errors.Is(err, ErrWrongConnector) {
			c.halt(err)
		}
		if ctx.Err() != nil {
			return
		}
		if welcomed {
			attempt = 1
		}
		if websocket.IsCloseError(err, wire.CloseIncompatible) {
			err = errors.New("the server finds this connector incompatible; update it")
		}
		delay := doubled(time.Second, attempt, reconnectDelayMax)
		c.Log.Warn().Err(err).Stringer("retry_in", delay).Msg("not connected")
		if !sleep(ctx, delay) {
			return
		}
	}
}

// connect serves one socket from dial to close, and says why it ended.
func (c *connector) connect(ctx context.Context) (welcomed bool, err error) {
	// The socket outlives ctx for long enough to say goodbye.
	alive, drop := context.WithCancelCause(context.WithoutCancel(ctx))
	var tasks sync.WaitGroup
	defer func() {
		drop(err)
		tasks.Wait()
		err = context.Cause(alive)
	}()
	silence := time.AfterFunc(silenceTimeout, func() { drop(errSilent) })
	defer silence.Stop()

	dialed := context.AfterFunc(ctx, func() { drop(nil) })
	conn, err := c.dial(alive)
	dialed()
	if err != nil {
		return false, err
	}
	silence.Reset(silenceTimeout)
	sayClose := func(code int) {
		_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(closeTimeout))
	}
	tasks.Go(func() {
		select {
		case <-alive.Done():
		case <-ctx.Done():
			sayClose(websocket.CloseGoingAway)
			sleep(alive, closeTimeout) // Closing before the server's echo could reset the connection and lose ours.
			drop(nil)
		}
	})
	defer func() {
		if errors.Is(err, errProtocol) || errors.Is(err, ErrWrongConnector) {
			sayClose(websocket.CloseProtocolError)
		}
	}()

	s := &socket{lost: alive.Done(), queue: make(chan []byte, socketQueueFrames), waiting: map[question]chan *wire.Frame{}}
	tasks.Go(func() { drop(writeFrames(conn, s)) })
	read := func() (*wire.Frame, error) {
		_, data, err := conn.ReadMessage()
		if err != nil {
			return nil, err
		}
		silence.Reset(silenceTimeout)
		frame, err := wire.Decode(data)
		if frame == nil {
			return nil, fmt.Errorf("%w: %w", errProtocol, err)
		}
		return frame, nil // With a field of the wrong type it is nearly empty, and fails its own checks.
	}
	if err := c.handshake(s, read); err != nil {
		return false, err
	}
	c.Log.Info().Str("server", c.credential.Server).Int("agents", len(c.agents)).Msg("connected")

	arrivals := make(chan *wire.Frame, socketQueueFrames)
	defer close(arrivals)
	tasks.Go(func() { c.admit(ctx, s, arrivals) })
	tasks.Go(func() { c.beat(alive, s) })
	c.link.use(s)
	tasks.Go(c.signalAll)
	for {
		frame, err := read()
		if err == nil {
			err = route(s, frame, arrivals)
		}
		if err != nil {
			return true, err
		}
	}
}

// dial opens a connection that is closed when alive ends, even in the middle of the upgrade.
func (c *connector) dial(alive context.Context) (*websocket.Conn, error) {
	dialer := websocket.Dialer{
		Proxy:           http.ProxyFromEnvironment,
		TLSClientConfig: &tls.Config{RootCAs: c.roots},
		NetDialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := c.Dial(ctx, network, address)
			if err == nil {
				context.AfterFunc(alive, func() { conn.Close() })
			}
			return conn, err
		},
	}
	address := "ws" + strings.TrimPrefix(c.credential.Server, "http") + wire.SocketPath
	conn, response, err := dialer.DialContext(alive, address, http.Header{"Authorization": {"Bearer " + c.credential.ConnectorToken}})
	if response == nil {
		return nil, safe.ExplainTrust(err)
	}
	defer response.Body.Close()
	switch {
	case err == nil:
		conn.SetReadLimit(wire.FrameBytesMax)
		return conn, nil
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return nil, fmt.Errorf("the server refuses this connector (HTTP %d); start it with a new setup code, or update it if it is old", response.StatusCode)
	case response.StatusCode == http.StatusConflict:
		return nil, errors.New("the organization is archived (HTTP 409); the connector goes on once it is restored")
	}
	return nil, fmt.Errorf("the server did not open a socket (HTTP %d)", response.StatusCode)
}

func writeFrames(conn *websocket.Conn, s *socket) error {
	for {
		select {
		case data := <-s.queue:
			// After our goodbye, the reader ends the socket.
			if err := conn.WriteMessage(websocket.TextMessage, data); err != nil && !errors.Is(err, websocket.ErrCloseSent) {
				return err
			}
		case <-s.lost:
			return nil
		}
	}
}

func (c *connector) handshake(s *socket, read func() (*wire.Frame, error)) error {
	s.write(&wire.Frame{
		Type: wire.TypeNegotiate, Protocol: wire.Protocol, Host: wire.Host,
		Capabilities:         wire.RequiredCapabilities(),
		OptionalCapabilities: []string{wire.CapabilityTurnSilence, wire.CapabilityChannelHistory, wire.CapabilityInboundMedia, wire.CapabilityHoldfast},
		PluginVersion:        c.Version, ConnectorKind: wire.ConnectorKindGo,
	})
	welcome, err := read()
	for err == nil && welcome.Type == wire.TypePong {
		welcome, err = read()
	}
	if err != nil {
		return err
	}
	lacks := func(capability string) bool { return !slices.Contains(welcome.Capabilities, capability) }
	if welcome.Type != wire.TypeWelcome || !welcome.Compatible || welcome.Protocol != wire.Protocol || welcome.Host != wire.Host ||
		welcome.ConnectorID == "" || slices.ContainsFunc(wire.RequiredCapabilities(), lacks) {
		return fmt.Errorf("%w: its first frame is not a compatible welcome", errProtocol)
	}
	if welcome.ConnectorID != c.credential.ConnectorID {
		return fmt.Errorf("%w: %q, not %q; pair again with a new setup code", ErrWrongConnector, welcome.ConnectorID, c.credential.ConnectorID)
	}
	s.welcome = welcome
	s.write(&wire.Frame{Type: wire.TypeAnnounce, Agents: c.agentList()})
	return nil
}

func (c *connector) agentList() (list []wire.Agent) {
	for _, id := range slices.Sorted(maps.Keys(c.agents)) {
		list = append(list, wire.Agent{ID: id, Name: c.agents[id].Name})
	}
	return list
}

// route passes a frame to whoever handles it, and ignores one of an unknown type.
func route(s *socket, frame *wire.Frame, arrivals chan<- *wire.Frame) error {
	switch frame.Type {
	case wire.TypeInbound, wire.TypeTurnStop: // One queue, so that a stop cannot overtake its message.
		arrivals <- frame
	case wire.TypeOutboundReceipt:
		if frame.MessageID == "" {
			return fmt.Errorf("%w: a receipt names no message", errProtocol)
		}
		s.answer(wire.TypeOutbound, frame)
	case wire.TypeOutboundRejected:
		s.answer(wire.TypeOutbound, frame)
	case wire.TypePostReceipt, wire.TypePostRefused:
		if frame.Type == wire.TypePostReceipt && frame.MessageID == "" {
			return fmt.Errorf("%w: a post's receipt names no message", errProtocol)
		}
		s.answer(wire.TypePost, frame)
	case wire.TypeReactResult, wire.TypeReactRejected:
		s.answer(wire.TypeReact, frame)
	case wire.TypeHistoryResult, wire.TypeHistoryRejected:
		s.answer(wire.TypeHistoryRead, frame)
	case wire.TypeOutboundStatusResult:
		if frame.Status != wire.StatusNotSent && (frame.Status != wire.StatusSent || frame.MessageID == "") {
			return fmt.Errorf("%w: a status is neither sent nor not sent", errProtocol)
		}
		s.answer(wire.TypeOutboundStatus, frame)
	}
	return nil
}
