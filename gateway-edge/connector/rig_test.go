package connector

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// tick is the step across a boundary.
const tick = time.Millisecond

// rig is a connector and a scripted server, joined by pipes so that they can run on a fake clock.
type rig struct {
	t      *testing.T
	config Config
	stop   func() error
	ended  chan struct{}
	pipes  chan net.Conn

	mu       sync.Mutex
	server   serverScript
	conn     *websocket.Conn
	seen     []string      // What happened since the last expect.
	frames   []*wire.Frame // All that the server has read.
	dials    int
	pairings []wire.BootstrapRequest
	turns    map[string]*heldTurn
}

// serverScript is how the server behaves. The zero value is a healthy one.
type serverScript struct {
	down, hangs   bool
	upgradeStatus int
	pairingStatus int
	connectorID   string
	welcome       func(*wire.Frame)
	noPongs       bool
	noAnswers     bool
	refusal       string // For everything but notices.
	hidesWorking  bool
	files         http.HandlerFunc
}

// heldTurn is a turn that waits for the test to end it.
type heldTurn struct {
	*Turn
	result chan func() (string, error)
}

// scenario runs story on a fake clock, with a connector that is not yet started.
func scenario(t *testing.T, story func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, pipes: make(chan net.Conn), turns: map[string]*heldTurn{}, server: serverScript{connectorID: "con_1"}}
		r.config = Config{
			Server: "http://127.0.0.1:7420", SetupCode: "CODE-1", StateDir: filepath.Join(t.TempDir(), "odd ?#% name"), Version: "v1.2.3",
			Agents: []Agent{{Name: "Ada", Handler: HandlerFunc(r.hold)}}, Dial: r.dial, unreachable: true,
		}
		server := &http.Server{Handler: r}
		go func() { _ = server.Serve(pipeListener(r.pipes)) }()
		defer server.Close()
		defer func() {
			if r.stop != nil {
				_ = r.stop()
			}
		}()
		story(r)
	})
}

// connected runs story with a connector that has just announced its agents.
func connected(t *testing.T, story func(*rig)) {
	scenario(t, func(r *rig) {
		r.start()
		r.expect("announce")
		story(r)
	})
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(context.Background())
	ended, config := make(chan struct{}), r.config
	var err error
	go func() {
		defer close(ended)
		err = Run(ctx, config)
	}()
	r.ended, r.stop = ended, func() error {
		cancel()
		<-ended
		synctest.Wait()
		return err
	}
	synctest.Wait()
}

// resume starts the connector, and offers it again a message that it already has, as a server would.
func (r *rig) resume(id string) {
	r.start()
	r.offer(id, "dm_1")
}

// crash leaves the state folder as kill -9 would at this moment, and forgets the orderly stop.
func (r *rig) crash() {
	synctest.Wait()
	snapshot := r.t.TempDir()
	r.must(os.CopyFS(snapshot, os.DirFS(r.config.StateDir)))
	r.must(r.stop())
	r.config.StateDir = snapshot
	r.take()
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) script(change func(*serverScript)) {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.server)
}

func (r *rig) scripted() serverScript {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.server
}

func (r *rig) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen = append(r.seen, fmt.Sprintf(format, args...))
}

func (r *rig) take() []string {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	seen := r.seen
	r.seen = nil
	return seen
}

// expect checks all that has happened since the last check. Goroutines race, so it ignores order.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	if diff := cmp.Diff(want, r.take(), cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		r.t.Fatalf("at %s (-want +got):\n%s", time.Now().UTC().Format("Jan 2 15:04:05.000"), diff)
	}
}

// expectAfter checks that want happens after exactly wait, and nothing before.
func (r *rig) expectAfter(wait time.Duration, want ...string) {
	r.t.Helper()
	time.Sleep(wait - tick)
	r.expect()
	time.Sleep(tick)
	r.expect(want...)
}

// read gives the frames that the server has read, of the given types.
func (r *rig) read(types ...string) (frames []*wire.Frame) {
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, frame := range r.frames {
		for _, frameType := range types {
			if frame.Type == frameType {
				frames = append(frames, frame)
			}
		}
	}
	return frames
}

func (r *rig) lastOutbound() *wire.Frame {
	frames := r.read(wire.TypeOutbound)
	return frames[len(frames)-1]
}

func (r *rig) sendRaw(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.conn.WriteMessage(websocket.TextMessage, []byte(text))
}

func (r *rig) send(frame *wire.Frame) { r.sendRaw(string(wire.Encode(frame))) }

func offerFrame(id, conversation, text string) *wire.Frame {
	return &wire.Frame{
		Type: wire.TypeInbound, EventID: id, ChannelID: conversation, AgentID: "ada",
		Sender: &wire.Sender{ID: "user_1", Name: "Mina"}, Body: &text,
	}
}

func (r *rig) offer(id, conversation string) {
	r.send(offerFrame(id, conversation, "question "+id))
	synctest.Wait()
}

// begin offers a message whose turn starts at once.
func (r *rig) begin(id, conversation string) {
	r.t.Helper()
	r.offer(id, conversation)
	if r.scripted().hidesWorking {
		r.expect("ack "+id, "turn "+id)
	} else {
		r.expect("ack "+id, "turn "+id, "working "+id)
	}
}

func (r *rig) receipt(id string) {
	r.send(&wire.Frame{Type: wire.TypeOutboundReceipt, OutboundID: id, MessageID: "msg"})
}

func (r *rig) dropSocket() {
	synctest.Wait()
	r.conn.Close()
	synctest.Wait()
}

func (r *rig) hold(ctx context.Context, turn *Turn) (string, error) {
	held := &heldTurn{turn, make(chan func() (string, error))}
	r.mu.Lock()
	r.turns[turn.ID] = held
	r.mu.Unlock()
	r.note("turn %s", turn.ID)
	select {
	case result := <-held.result:
		return result()
	case <-ctx.Done():
		r.note("aborted %s", turn.ID)
		return "", ctx.Err()
	}
}

func (r *rig) end(id, answer string, err error) {
	synctest.Wait()
	r.turns[id].result <- func() (string, error) { return answer, err }
	synctest.Wait()
}

func (r *rig) dial(context.Context, string, string) (net.Conn, error) {
	r.mu.Lock()
	r.dials++
	r.mu.Unlock()
	script := r.scripted()
	if script.down {
		return nil, os.ErrNotExist
	}
	ours, theirs := net.Pipe()
	if !script.hangs {
		r.pipes <- theirs
	}
	return ours, nil
}

func (r *rig) expectDialAfter(wait time.Duration) {
	r.t.Helper()
	count := func() (dials int) {
		r.script(func(*serverScript) { dials = r.dials })
		return dials
	}
	before := count()
	time.Sleep(wait - tick)
	early := count()
	time.Sleep(tick)
	if early != before || count() != before+1 {
		r.t.Fatalf("want one dial after exactly %s; got %d before and %d then", wait, early-before, count()-early)
	}
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	script := r.scripted()
	if request.URL.Path == wire.BootstrapPath {
		var pairing wire.BootstrapRequest
		_ = json.UnmarshalRead(request.Body, &pairing)
		r.mu.Lock()
		r.pairings = append(r.pairings, pairing)
		r.mu.Unlock()
		if script.pairingStatus != 0 {
			w.Header().Set("Location", wire.BootstrapPath)
			w.WriteHeader(script.pairingStatus)
			return
		}
		_ = json.MarshalWrite(w, wire.BootstrapResponse{ConnectorToken: "token-" + pairing.Code, ConnectorID: script.connectorID, OrganizationID: "org"})
		return
	}
	r.mu.Lock()
	token := "Bearer token-" + r.pairings[len(r.pairings)-1].Code
	r.mu.Unlock()
	if request.Header.Get("Authorization") == token && strings.HasPrefix(request.URL.Path, wire.FilesPath) {
		script.files(w, request)
		return
	}
	if request.Header.Get("Authorization") != token || request.URL.RequestURI() != wire.SocketPath {
		r.t.Errorf("the socket was opened at %s with %q, want %q", request.URL, request.Header.Get("Authorization"), token)
	}
	if script.upgradeStatus != 0 {
		w.Header().Set("Location", wire.SocketPath)
		w.WriteHeader(script.upgradeStatus)
		return
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, request, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	conn.SetCloseHandler(func(code int, _ string) error {
		r.note("close %d", code)
		return nil
	})
	r.mu.Lock()
	r.conn = conn
	r.mu.Unlock()
	for {
		_, data, err := conn.ReadMessage()
		if err != nil {
			return
		}
		frame, err := wire.Decode(data)
		if err != nil {
			r.t.Errorf("the connector wrote a bad frame: %v", err)
			return
		}
		r.react(frame)
	}
}

func welcomeFrame(connectorID string) *wire.Frame {
	return &wire.Frame{
		Type: wire.TypeWelcome, Compatible: true, Protocol: wire.Protocol, Host: wire.Host, ConnectorID: connectorID,
		Capabilities: append(wire.RequiredCapabilities(), wire.CapabilityTurnSilence, wire.CapabilityHoldfast, "from-the-future"),
	}
}

func (r *rig) react(frame *wire.Frame) {
	r.mu.Lock()
	r.frames = append(r.frames, frame)
	script := r.server
	r.mu.Unlock()
	switch frame.Type {
	case wire.TypeNegotiate:
		welcome := welcomeFrame(script.connectorID)
		if script.welcome != nil {
			script.welcome(welcome)
		}
		r.send(welcome)
	case wire.TypePing:
		if !script.noPongs {
			r.send(&wire.Frame{Type: wire.TypePong})
		}
	case wire.TypeAnnounce:
		r.note("announce")
	case wire.TypeStatus:
		if !script.hidesWorking {
			r.note("%s %s", frame.State, frame.EventID)
		}
	case wire.TypeOutboundStatus:
		_, part, _ := strings.Cut(strings.TrimPrefix(frame.OutboundID, "reply:"), ":")
		r.note("query %s", strings.TrimSpace("part "+part))
	case wire.TypeOutbound:
		switch {
		case frame.Notice != "":
			r.note("notice %s %s", frame.EventID, frame.Cause)
		case frame.Progress:
			r.note("progress %s %.20s", frame.EventID, frame.Text())
		case frame.Parts > 0:
			r.note("reply %s %d/%d", frame.EventID, frame.Part, frame.Parts)
		default:
			r.note("reply %s %s", frame.EventID, frame.Text())
		}
		if script.refusal != "" && frame.Notice == "" {
			r.send(&wire.Frame{Type: wire.TypeOutboundRejected, OutboundID: frame.OutboundID, Reason: script.refusal})
		} else if !script.noAnswers {
			r.receipt(frame.OutboundID)
		}
	case wire.TypePost:
		r.note("post %.20s", frame.Text())
		if script.refusal != "" {
			r.send(&wire.Frame{Type: wire.TypePostRefused, PostID: frame.PostID, Reason: script.refusal})
		} else if !script.noAnswers {
			r.send(&wire.Frame{Type: wire.TypePostReceipt, PostID: frame.PostID, MessageID: "msg"})
		}
	default:
		r.note("%s %s", frame.Type, frame.EventID)
	}
}

type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }
func (pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

// startFunc is a handler whose hand-off can be slow or fail. Once started, it answers "done".
type startFunc func(context.Context, *Turn) error

func (f startFunc) Start(ctx context.Context, turn *Turn) (func() (string, error), error) {
	return func() (string, error) { return "done", nil }, f(ctx, turn)
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
