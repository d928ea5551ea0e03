package socket

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	negotiationTimeout  = 5 * time.Second
	negotiationBytesMax = 64 << 10
	idleTimeout         = 3 * wire.HeartbeatInterval // One lost ping must not cost a reconnect.
	closeTimeout        = time.Second
	// unansweredMax bounds a socket's frames that are with the actors. At the bound it is not read.
	unansweredMax   = 512
	historyReadsMax = 16
)

var frameBuffers = sync.Pool{New: func() any { return &bytes.Buffer{} }}

// closure is a reason to close a socket, as the peer is told it.
type closure struct {
	code   int
	reason string
}

func (c closure) Error() string { return c.reason }

var (
	errIncompatible  = closure{wire.CloseIncompatible, "incompatible protocol"}
	errCredential    = closure{4403, "the credential was replaced"}
	errSuperseded    = closure{4409, "replaced by a newer socket or credential, revoked, or archived"}
	errNoNegotiation = closure{4408, "no negotiation in time"}
	errIdle          = closure{4408, "no frame in time"}
	errSlowReader    = closure{4429, "the connector is not reading"}
	errOutOfOrder    = closure{websocket.CloseProtocolError, "negotiate first, and once"}
	errAgentList     = closure{websocket.CloseProtocolError, "the agent list is malformed or too long"}
	errNotText       = closure{websocket.CloseUnsupportedData, "frames must be text"}
	// Not 1002, which the published plugin would report as a refused agent list.
	errNotJSON     = closure{websocket.CloseInvalidFramePayloadData, "a frame must be one JSON object"}
	errRestart     = closure{websocket.CloseServiceRestart, "the server is restarting"}
	errUnavailable = closure{websocket.CloseTryAgainLater, "the server cannot do this right now"}
)

// session is one socket, from its upgrade to its close.
type session struct {
	conn    *websocket.Conn
	cork    *cork
	gateway *service.Gateway
	log     zerolog.Logger
	ctx     context.Context
	end     context.CancelCauseFunc

	wants      service.Wants
	reading    chan struct{} // Has an entry for each page of history that is not yet written.
	readers    sync.WaitGroup
	unanswered chan struct{}

	mu      sync.Mutex
	queue   []outgoing
	writing bool
	writer  sync.WaitGroup
}

func newSession(ctx context.Context, conn *websocket.Conn, cork *cork, gateway *service.Gateway, log zerolog.Logger) *session {
	s := &session{conn: conn, cork: cork, gateway: gateway, log: log, unanswered: make(chan struct{}, unansweredMax), reading: make(chan struct{}, historyReadsMax)}
	s.ctx, s.end = context.WithCancelCause(ctx)
	return s
}

func (s *session) run() {
	// Whoever ends the session, the peer is told why, and the reader gets a moment to see its answer.
	told := make(chan struct{})
	context.AfterFunc(s.ctx, func() {
		defer close(told)
		if c, ok := errors.AsType[closure](context.Cause(s.ctx)); ok {
			_ = s.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(c.code, c.reason), time.Now().Add(closeTimeout))
		}
		_ = s.conn.NetConn().SetReadDeadline(time.Now().Add(closeTimeout))
	})

	err := s.negotiate()
	if err == nil {
		s.log.Debug().Str("connector", s.gateway.ConnectorID).Msg("a connector's socket opened")
		err = s.serve()
		s.end(err)
		s.gateway.Close(s.parting())
	}
	s.end(err)
	<-told
	s.logEnd()
	// Closing with input unread would reset the connection, and the peer might never see the reason.
	_, _ = io.Copy(io.Discard, s.conn.NetConn())
	_ = s.conn.Close()
	s.readers.Wait()
	s.awaitWriter()
}

func (s *session) parting() service.Parting {
	switch cause := context.Cause(s.ctx); {
	case errors.Is(cause, errRestart):
		return service.Restarting
	case s.wants.Holdfast && websocket.IsCloseError(cause, websocket.CloseGoingAway):
		return service.Left
	}
	return service.Lost
}

func (s *session) logEnd() {
	cause, level := context.Cause(s.ctx), zerolog.DebugLevel
	if c, ok := errors.AsType[closure](cause); ok && c != errRestart {
		level = zerolog.InfoLevel
	} else if peer, ok := errors.AsType[*websocket.CloseError](cause); ok {
		cause = &websocket.CloseError{Code: peer.Code} // Its text is the peer's, and could be anything.
	}
	s.log.WithLevel(level).Str("connector", s.gateway.ConnectorID).AnErr("reason", cause).Msg("a connector's socket closed")
}

// read gives the next frame, or late if none comes in time. With [wire.ErrBadField] it gives a frame too.
func (s *session) read(timeout time.Duration, late closure) (*wire.Frame, error) {
	_ = s.conn.SetReadDeadline(time.Now().Add(timeout)) // If it fails, so will the read.
	// Checked after, since that deadline may have replaced the one that ends the session.
	if s.ctx.Err() != nil {
		_ = s.conn.SetReadDeadline(time.Now().Add(closeTimeout))
		return nil, context.Cause(s.ctx)
	}
	kind, message, err := s.conn.NextReader()
	data, _ := frameBuffers.Get().(*bytes.Buffer) // Only now, so that an idle socket holds none.
	defer frameBuffers.Put(data)
	if data.Reset(); err == nil {
		_, err = data.ReadFrom(message)
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return nil, late
	} else if err != nil {
		return nil, err
	}
	if kind != websocket.TextMessage {
		return nil, errNotText
	}
	frame, err := wire.Decode(data.Bytes())
	if errors.Is(err, wire.ErrNotAFrame) {
		return nil, errNotJSON
	}
	return frame, err
}

func (s *session) negotiate() error {
	if s.gateway.Host != wire.Host {
		return s.incompatible()
	}
	s.conn.SetReadLimit(negotiationBytesMax)
	frame, err := s.read(negotiationTimeout, errNoNegotiation)
	if frame == nil {
		return err
	}
	if frame.Type != wire.TypeNegotiate {
		return errOutOfOrder
	}
	capabilities := wire.RequiredCapabilities()
	lacks := func(capability string) bool { return !slices.Contains(frame.Capabilities, capability) }
	if frame.Protocol != wire.Protocol || frame.Host != wire.Host || slices.ContainsFunc(capabilities, lacks) {
		return s.incompatible()
	}
	capabilities = append(capabilities, wire.CapabilityTurnSilence, wire.CapabilityMachineStats, wire.CapabilityAgentUsage)
	for _, optional := range []string{wire.CapabilityChannelHistory, wire.CapabilityAgentWork, wire.CapabilityInboundMedia, wire.CapabilityHoldfast} {
		if slices.Contains(frame.OptionalCapabilities, optional) {
			capabilities = append(capabilities, optional)
		}
	}
	s.wants = service.Wants{Holdfast: slices.Contains(capabilities, wire.CapabilityHoldfast), Media: slices.Contains(capabilities, wire.CapabilityInboundMedia)}
	heartbeat := s.gateway.Heartbeat()
	if !s.wants.Holdfast {
		frame.ConnectorKind, heartbeat = "", 0
	}

	// Held back until the socket is the live one, but queued first so that nothing can get ahead of it.
	s.queue, s.writing = []outgoing{{frame: &wire.Frame{
		Type: wire.TypeWelcome, Compatible: true, Protocol: wire.Protocol, Host: wire.Host,
		ConnectorID: s.gateway.ConnectorID, Capabilities: capabilities, HeartbeatMs: heartbeat.Milliseconds(),
	}}}, true
	if err := s.gateway.Open(s.ctx, frame, s); errors.Is(err, connector.ErrCredential) {
		return errCredential
	} else if err != nil {
		return errUnavailable
	}
	s.writer.Go(s.write)
	s.conn.SetReadLimit(wire.FrameBytesMax)
	return nil
}

func (s *session) incompatible() error {
	if err := s.gateway.MarkIncompatible(s.ctx); err != nil {
		s.log.Warn().Err(err).Str("connector", s.gateway.ConnectorID).Msg("cannot mark a connector as incompatible")
	}
	return errIncompatible
}

func (s *session) serve() error {
	for {
		frame, err := s.read(idleTimeout, errIdle)
		switch {
		case frame == nil:
		case s.ctx.Err() != nil:
			err = context.Cause(s.ctx) // A replaced socket may say no more.
		case err != nil:
			err = s.refuseMalformed(frame)
		default:
			err = s.dispatch(frame)
		}
		if err != nil {
			return err
		}
	}
}

// Supersede implements [service.Socket].
func (s *session) Supersede() { s.end(errSuperseded) }
