// Package socket is the edge that connectors dial: the setup code exchange and the WebSocket. A peer
// that misbehaves loses its own socket and costs nobody else anything.
package socket

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync"

	"github.com/gorilla/websocket"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const bootstrapBytesMax = 16 << 10

// Handler serves the connectors' two endpoints.
type Handler struct {
	service  *service.Service
	log      zerolog.Logger
	upgrader websocket.Upgrader

	ctx      context.Context
	cancel   context.CancelCauseFunc
	mu       sync.Mutex // Orders new sessions against Close.
	sessions sync.WaitGroup
}

// New makes a handler.
func New(s *service.Service, log zerolog.Logger) *Handler {
	h := &Handler{service: s, log: log, upgrader: websocket.Upgrader{
		WriteBufferPool: &sync.Pool{},
		// The credential is a header that no page can set, so the origin says nothing.
		CheckOrigin: func(*http.Request) bool { return true },
	}}
	h.ctx, h.cancel = context.WithCancelCause(context.Background())
	return h
}

// Mount adds the endpoints to mux.
func (h *Handler) Mount(mux *http.ServeMux) {
	mux.HandleFunc("POST "+wire.BootstrapPath, h.bootstrap)
	mux.HandleFunc("GET "+wire.SocketPath, h.connect)
}

// Close closes every socket with the code for a restart, and waits for them.
func (h *Handler) Close() {
	h.mu.Lock()
	h.cancel(errRestart)
	h.mu.Unlock()
	h.sessions.Wait()
}

func (h *Handler) bootstrap(w http.ResponseWriter, r *http.Request) {
	var request wire.BootstrapRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, bootstrapBytesMax)).Decode(&request); err != nil {
		h.refuse(w, refusal.New(refusal.ErrInvalid, "the body is not a JSON object with a setup code"))
		return
	}
	response, err := h.service.Pair(r.Context(), httpx.Peer(r.RemoteAddr), request)
	if err != nil {
		h.refuse(w, err)
		return
	}
	httpx.JSON(w, http.StatusOK, response)
}

func (h *Handler) connect(w http.ResponseWriter, r *http.Request) {
	gateway, err := h.service.AuthenticateGateway(r.Context(), httpx.Bearer(r.Header))
	if err != nil {
		h.refuse(w, err)
		return
	}
	cork := newCork()
	conn, err := h.upgrader.Upgrade(corking{w, cork}, r, nil)
	if err != nil {
		return // The upgrader has answered.
	}
	s := newSession(h.ctx, conn, cork, gateway, h.log)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() != nil {
		_ = conn.Close()
		return
	}
	// On a goroutine of its own, so that the request and its buffers are not held for days.
	h.sessions.Go(s.run)
}

func (h *Handler) refuse(w http.ResponseWriter, err error) {
	status := http.StatusUpgradeRequired
	if !errors.Is(err, service.ErrPluginTooOld) {
		status, _, err = httpx.Tell(err, h.log)
	}
	h.service.Metrics().Refused("handshake", strconv.Itoa(status))
	httpx.JSON(w, status, wire.Problem{Detail: err.Error()})
}
