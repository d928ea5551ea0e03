package system

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server/ats"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	serverURL  = "http://holdfast.test"
	setupToken = "setup-token"
	password   = "correct horse"
)

func TestMain(m *testing.M) {
	// NATS keeps a ten-a-second clock for its caches. Started out here, it does not slow the fake one.
	ats.Register()
	os.Exit(m.Run())
}

// world is one node and its first Owner.
type world struct {
	t      *testing.T
	config server.Config
	log    lockedBuffer

	node     *server.Node
	http     *http.Server
	mu       sync.Mutex
	listener *pipeListener

	api              *client.Client
	token, user, org string
	cleanups         []func()
}

// inWorld runs a test on a fake clock, against a node that is set up.
func inWorld(t *testing.T, test func(*world)) {
	inEmptyWorld(t, func(w *world) {
		w.start()
		setup := must(w.client("").Accounts.Setup(w.ctx(), &v1.SetupRequest{
			SetupToken: setupToken, Email: "mina@example.org", Password: password, Name: "Mina", OrganizationName: "Acme",
		}))(w.t)
		w.token, w.user, w.org = setup.Token, setup.UserId, setup.OrganizationId
		w.api = w.client(w.token)
		test(w)
	})
}

func inEmptyWorld(t *testing.T, test func(*world)) {
	// NATS pools timers, and one from another fake clock would be fatal. Two collections empty a pool.
	runtime.GC()
	runtime.GC()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t}
		w.config = server.Config{DataDir: t.TempDir(), SetupToken: setupToken, PublicURL: serverURL, Log: zerolog.New(&w.log).Level(zerolog.DebugLevel)}
		defer func() {
			for _, cleanup := range w.cleanups {
				cleanup()
			}
			w.stop()
			if t.Failed() {
				t.Logf("the server's log:\n%s", w.log.String())
			}
			time.Sleep(time.Minute) // Lets the libraries' last timers run out.
		}()
		test(w)
	})
}

func (w *world) ctx() context.Context { return w.t.Context() }

func (w *world) start() {
	w.node = must(server.Open(w.ctx(), w.config))(w.t)
	listener := &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
	w.mu.Lock()
	w.listener = listener
	w.mu.Unlock()
	site := &http.Server{Handler: w.node.Public}
	w.http = site
	go func() { _ = site.Serve(listener) }()
}

func (w *world) stop() {
	if w.node == nil {
		return
	}
	_ = w.http.Close()
	if err := w.node.Close(); err != nil {
		w.t.Errorf("close the node: %v", err)
	}
	w.node = nil
	synctest.Wait()
}

func (w *world) restart() {
	w.stop()
	w.start()
}

func (w *world) dial(context.Context, string, string) (net.Conn, error) {
	w.mu.Lock()
	listener := w.listener
	w.mu.Unlock()
	ours, theirs := net.Pipe()
	select {
	case listener.conns <- theirs:
		return ours, nil
	case <-listener.closed:
		return nil, net.ErrClosed
	}
}

func (w *world) client(token string) *client.Client {
	c := client.New(serverURL, token, client.WithDial(w.dial))
	w.cleanups = append(w.cleanups, c.Close)
	return c
}

// request makes a plain HTTP request, and gives the status and the body.
func (w *world) request(method, path, contentType, body string) (int, string) {
	request := must(http.NewRequestWithContext(w.ctx(), method, serverURL+path, bytes.NewReader([]byte(body))))(w.t)
	request.Header.Set("Content-Type", contentType)
	if w.token != "" {
		request.Header.Set("Authorization", "Bearer "+w.token)
	}
	response, err := (&http.Transport{DialContext: w.dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body))(w.t))
}

func (w *world) setupCode(request *v1.CreateSetupCodeRequest) *v1.CreateSetupCodeResponse {
	request.OrganizationId = w.org
	return must(w.api.Connectors.CreateSetupCode(w.ctx(), request))(w.t)
}

func (w *world) bootstrap(request wire.BootstrapRequest) (status int, response wire.BootstrapResponse) {
	status, body := w.request(http.MethodPost, wire.BootstrapPath, "application/json", string(must(json.Marshal(request))(w.t)))
	if err := json.Unmarshal([]byte(body), &response); err != nil {
		w.t.Fatalf("bootstrap answered %d %q", status, body)
	}
	return status, response
}

func published(code string) wire.BootstrapRequest {
	return wire.BootstrapRequest{Code: code, PluginVersion: "1.40.0", HostAPIVersion: wire.Host}
}

// pair adds a Gateway and gives its credential.
func (w *world) pair(name string) wire.BootstrapResponse {
	status, credential := w.bootstrap(published(w.setupCode(&v1.CreateSetupCodeRequest{Name: name}).Code))
	if status != http.StatusOK {
		w.t.Fatalf("pairing gave %d", status)
	}
	return credential
}

// direct gives the Owner's conversation with the agent that a Gateway announced under an id.
func (w *world) direct(connectorID, localID string) string {
	for _, agent := range must(w.api.Connectors.ListAgents(w.ctx(), &v1.ListAgentsRequest{OrganizationId: w.org, PageSize: 1000}))(w.t).Agents {
		if agent.ConnectorId == connectorID && agent.LocalId == localID {
			return must(w.api.Chat.OpenDirect(w.ctx(), &v1.OpenDirectRequest{OrganizationId: w.org, AgentId: agent.Id}))(w.t).Conversation.Id
		}
	}
	w.t.Fatalf("%s is not among the agents", localID)
	return ""
}

func (w *world) trySend(conversation, clientID, text string) (*v1.Message, error) {
	response, err := w.api.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: conversation, ClientMessageId: clientID, Text: text})
	return response.GetMessage(), err
}

func (w *world) send(conversation, text string) *v1.Message {
	message := must(w.trySend(conversation, "", text))(w.t)
	synctest.Wait()
	return message
}

func (w *world) history(conversation string) []*v1.Message {
	return must(w.api.Chat.ListMessages(w.ctx(), &v1.ListMessagesRequest{OrganizationId: w.org, ConversationId: conversation, PageSize: 1000}))(w.t).Messages
}

func (w *world) trace(messageID string) *v1.TraceMessageResponse {
	return must(w.api.Chat.TraceMessage(w.ctx(), &v1.TraceMessageRequest{OrganizationId: w.org, MessageId: messageID}))(w.t)
}

func (w *world) connectorState(id string) v1.ConnectorState {
	for _, c := range must(w.api.Connectors.ListConnectors(w.ctx(), &v1.ListConnectorsRequest{OrganizationId: w.org}))(w.t).Connectors {
		if c.Id == id {
			return c.State
		}
	}
	return v1.ConnectorState_CONNECTOR_STATE_UNSPECIFIED
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }
func (l *pipeListener) Close() error   { l.once.Do(func() { close(l.closed) }); return nil }

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
