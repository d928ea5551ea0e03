package system

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// frame is plain JSON, so that these tests do not lean on the server's own codec.
type frame map[string]any

// gateway is one socket of a connector, driven by hand.
type gateway struct {
	w       *world
	conn    *websocket.Conn
	writing sync.Mutex
	closed  chan struct{}

	mu        sync.Mutex
	frames    []frame
	closeCode int
	stalled   chan struct{} // While set, the next frame is the last one read.
}

func (w *world) tryDial(token, query string) (*gateway, int) {
	header := http.Header{}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	conn, response, err := (&websocket.Dialer{NetDialContext: w.dial}).DialContext(w.ctx(), "ws://holdfast.test"+wire.SocketPath+query, header)
	if response == nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	if err != nil {
		return nil, response.StatusCode
	}
	g := &gateway{w: w, conn: conn, closed: make(chan struct{})}
	w.cleanups = append(w.cleanups, g.drop)
	go g.read()
	return g, response.StatusCode
}

func (w *world) socket(token string) *gateway {
	g, status := w.tryDial(token, "")
	if g == nil {
		w.t.Fatalf("the socket was refused with %d", status)
	}
	return g
}

func negotiation(optional ...string) frame {
	return frame{
		"type": "protocol.negotiate", "protocol": "octopus-immutable-intents-v1", "host": "2026.9.7",
		"capabilities":          []string{"outbound-receipt", "durable-ingress"},
		"optional_capabilities": append([]string{"log-book", "turn-silence"}, optional...),
		"plugin_version":        "1.40.0", "openclaw_version": "2026.9.8",
	}
}

// connect gives a socket that is ready and keeps its heartbeat.
func (w *world) connect(token string, optional []string, agents ...string) *gateway {
	g := w.socket(token)
	g.say(negotiation(optional...))
	if got := g.heard(); len(got) != 1 || got[0]["type"] != "welcome" {
		w.t.Fatalf("negotiation gave %v, close code %d", got, g.code())
	}
	g.announce(agents...)
	go g.beat()
	return g
}

func (g *gateway) announce(ids ...string) {
	agents := []frame{}
	for _, id := range ids {
		agents = append(agents, frame{"id": id, "name": id})
	}
	g.say(frame{"type": "agents.announce", "agents": agents})
}

func (g *gateway) beat() {
	for {
		select {
		case <-g.closed:
			return
		case <-time.After(25 * time.Second):
			g.write(websocket.TextMessage, []byte(`{"type":"ping"}`))
		}
	}
}

func (g *gateway) read() {
	defer close(g.closed)
	for {
		_, data, err := g.conn.ReadMessage()
		var f frame
		g.mu.Lock()
		if closing, ok := errors.AsType[*websocket.CloseError](err); ok {
			g.closeCode = closing.Code
		} else if err != nil {
			g.closeCode = websocket.CloseAbnormalClosure
		} else if err = json.Unmarshal(data, &f); err == nil {
			g.frames = append(g.frames, f)
		}
		stalled := g.stalled
		g.mu.Unlock()
		if err != nil {
			_ = g.conn.Close()
			return
		}
		if stalled != nil {
			<-stalled
		}
	}
}

// stall makes the peer stop reading after its next frame, until resume is called.
func (g *gateway) stall() (resume func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	stalled := make(chan struct{})
	g.stalled = stalled
	resume = sync.OnceFunc(func() { close(stalled); synctest.Wait() })
	g.w.cleanups = append(g.w.cleanups, resume)
	return resume
}

func (g *gateway) write(kind int, data []byte) {
	g.writing.Lock()
	defer g.writing.Unlock()
	_ = g.conn.WriteMessage(kind, data) // The tests look at the close code instead.
}

// say sends frames, and returns once the server has done all that it can.
func (g *gateway) say(frames ...frame) {
	for _, f := range frames {
		g.write(websocket.TextMessage, must(json.Marshal(f))(g.w.t))
	}
	synctest.Wait()
}

func (g *gateway) sayRaw(text string) {
	g.write(websocket.TextMessage, []byte(text))
	synctest.Wait()
}

// heard gives the frames that have come since the last call.
func (g *gateway) heard() []frame {
	synctest.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	frames := g.frames
	g.frames = nil
	return frames
}

// only gives the one frame that has come.
func (g *gateway) only() frame {
	g.w.t.Helper()
	frames := g.heard()
	if len(frames) != 1 {
		g.w.t.Fatalf("want one frame, got %v and close code %d", frames, g.code())
	}
	return frames[0]
}

// code gives the socket's close code, or 0 while it is open.
func (g *gateway) code() int {
	synctest.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.closeCode
}

func (g *gateway) drop() {
	_ = g.conn.Close()
	synctest.Wait()
}

func (g *gateway) leave() {
	g.write(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, ""))
	g.drop()
}

func answer(offer frame, id, body string) frame {
	return frame{"type": "message.outbound", "outbound_id": id, "event_id": offer["event_id"], "channel_id": offer["channel_id"], "body": body}
}

// verdict shortens the answer to a request.
func verdict(f frame) string {
	if f["type"] == "message.outbound.receipt" {
		return "receipt"
	}
	return fmt.Sprint(f["reason"])
}
