package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/test/process"
)

const socketBufferBytes = 64 << 10

// agent answers one conversation. It counts through the texts in step with its person, so a lost or
// repeated question shows as a wrong one.
type agent struct {
	nextText int
	receipts chan string // The message id of each stored reply.
}

// gateway answers every question at once, all in one goroutine.
type gateway struct {
	texts    corpus
	agents   map[string]*agent
	awaiting map[string]*agent // By outbound id.
	socket   *websocket.Conn
	pingAt   time.Time
	sending  []byte
}

func newGateway(texts corpus) *gateway {
	return &gateway{texts: texts, agents: map[string]*agent{}, awaiting: map[string]*agent{}}
}

func (g *gateway) connect(ctx context.Context, void context.CancelCauseFunc, owner *process.Owner, name string, agents []wire.Agent) (err error) {
	var conn *batchingConn
	dialer := &websocket.Dialer{
		ReadBufferSize: socketBufferBytes,
		NetDialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			plain, err := new(net.Dialer).DialContext(ctx, network, address)
			conn = &batchingConn{plain, bufio.NewWriterSize(plain, socketBufferBytes)}
			return conn, err
		},
	}
	if g.socket, err = owner.DialGateway(ctx, dialer, name, agents); err != nil {
		return err
	}
	g.pingAt = time.Now().Add(wire.HeartbeatInterval)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	go func() { void(fmt.Errorf("%s: %w", name, g.serve())) }()
	return nil
}

// serve runs until the socket closes or brings anything that a healthy turn does not.
func (g *gateway) serve() error {
	var data bytes.Buffer
	var frame wire.Frame
	for {
		_, reader, err := g.socket.NextReader()
		if err != nil {
			return err
		}
		data.Reset()
		if _, err := data.ReadFrom(reader); err != nil {
			return err
		}
		frame = wire.Frame{}
		if err := json.Unmarshal(data.Bytes(), &frame); err != nil {
			return err
		}
		asked, receipted := g.agents[frame.AgentID], g.awaiting[frame.OutboundID]
		switch {
		case frame.Type == wire.TypeInbound && asked != nil && frame.Text() == g.texts.question(asked.nextText):
			if err := g.answer(&frame, asked); err != nil {
				return err
			}
		case frame.Type == wire.TypeOutboundReceipt && receipted != nil && frame.MessageID != "":
			delete(g.awaiting, frame.OutboundID)
			receipted.receipts <- frame.MessageID
		case frame.Type != wire.TypePong:
			return fmt.Errorf("unexpected frame %s", &data)
		}
	}
}

func (g *gateway) answer(question *wire.Frame, a *agent) error {
	outboundID, text := randomID(), g.texts.answer(a.nextText)
	g.awaiting[outboundID] = a
	a.nextText++
	if now := time.Now(); now.After(g.pingAt) {
		g.pingAt = now.Add(wire.HeartbeatInterval)
		if err := g.write(`{"type":"ping"}`); err != nil {
			return err
		}
	}
	if err := g.write(`{"type":"ack","event_id":"`, question.EventID, `"}`); err != nil {
		return err
	}
	if err := g.write(`{"type":"status","state":"working","event_id":"`, question.EventID, `"}`); err != nil {
		return err
	}
	return g.write(`{"type":"message.outbound","outbound_id":"`, outboundID, `","event_id":"`, question.EventID,
		`","channel_id":"`, question.ChannelID, `","body":"`, text, `"}`)
}

// write joins a frame from pieces, since neither ids nor texts need escaping.
func (g *gateway) write(pieces ...string) error {
	g.sending = g.sending[:0]
	for _, piece := range pieces {
		g.sending = append(g.sending, piece...)
	}
	return g.socket.WriteMessage(websocket.TextMessage, g.sending)
}

// batchingConn holds writes back until the next read, so that one system call answers all that one
// read brought. It is for a single goroutine.
type batchingConn struct {
	net.Conn
	writer *bufio.Writer
}

func (c *batchingConn) Write(data []byte) (int, error) { return c.writer.Write(data) }

func (c *batchingConn) Read(data []byte) (int, error) {
	if err := c.writer.Flush(); err != nil {
		return 0, err
	}
	return c.Conn.Read(data)
}
