package push

import (
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const bridgeBufferBytes = 32 << 10

// Mount serves apps at /nats, letting in those whose token authenticate accepts.
func (b *Broker) Mount(mux *http.ServeMux, authenticate Authenticator) {
	b.authenticate.Store(&authenticate)
	upgrader := websocket.Upgrader{
		WriteBufferSize: bridgeBufferBytes,
		WriteBufferPool: &sync.Pool{},
		// The token travels in the NATS protocol, never in a cookie, so any page may connect.
		CheckOrigin: func(*http.Request) bool { return true },
	}
	mux.HandleFunc("GET /nats", func(w http.ResponseWriter, r *http.Request) {
		b.bridges.Add(1)
		defer b.bridges.Done()
		app, err := upgrader.Upgrade(w, r, nil)
		if err != nil {
			return // The upgrader has answered.
		}
		broker, err := b.server.InProcessConn()
		if err != nil {
			_ = app.Close()
			return
		}
		b.bridges.Go(func() { toBroker(app, broker) })
		b.bridges.Go(func() { toApp(broker, app) })
	})
}

func toBroker(app *websocket.Conn, broker net.Conn) {
	defer func() { _ = broker.Close() }()
	buffer := make([]byte, 512) // Apps only subscribe and ping.
	for {
		_, message, err := app.NextReader()
		if err != nil {
			return
		}
		if _, err := io.CopyBuffer(broker, message, buffer); err != nil {
			return
		}
	}
}

func toApp(broker net.Conn, app *websocket.Conn) {
	defer func() { _ = app.Close() }()
	buffer := make([]byte, bridgeBufferBytes)
	for {
		n, err := broker.Read(buffer)
		if err != nil {
			return
		}
		_ = app.SetWriteDeadline(time.Now().Add(writeTimeout)) // Never fails.
		if app.WriteMessage(websocket.BinaryMessage, buffer[:n]) != nil {
			return
		}
	}
}
