package push

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
)

const (
	// What waits for a slow app here is bounded by these; the rest waits in the broker.
	chunkBytes        = 4 << 10
	chunksMax         = 256
	bridgeBufferBytes = 64 << 10
)

// Mount serves apps at /nats, letting in those whose token authenticate accepts. An app that gives
// NATS no token has the one in its handshake's Authorization header.
func (b *Broker) Mount(mux *http.ServeMux, authenticate Authenticator) {
	b.authenticate.Store(&authenticate)
	upgrader := websocket.Upgrader{
		WriteBufferSize: bridgeBufferBytes,
		WriteBufferPool: &sync.Pool{},
		// Any page may connect with a token. A cookie reaches the header only from the site's own pages.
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
		greeting, clientID, err := readGreeting(broker)
		if err != nil {
			_, _ = app.Close(), broker.Close()
			return
		}
		b.handshakeTokens.Store(clientID, httpx.Bearer(r.Header))
		b.bridges.Go(func() {
			defer b.handshakeTokens.Delete(clientID)
			toBroker(app, broker)
		})
		b.bridges.Go(func() { toApp(greeting, broker, app) })
	})
}

// readGreeting gives all that the broker has said so far, and the id by which it knows the connection.
func readGreeting(broker net.Conn) (greeting []byte, clientID uint64, err error) {
	var said bytes.Buffer
	line, err := bufio.NewReader(io.TeeReader(broker, &said)).ReadBytes('\n')
	var info server.Info
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(line, []byte("INFO ")), &info)
	}
	return said.Bytes(), info.CID, err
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

// toApp joins the broker's writes, which come half a kilobyte at a time, into few WebSocket messages.
func toApp(greeting []byte, broker net.Conn, app *websocket.Conn) {
	chunks := make(chan []byte, chunksMax)
	chunks <- greeting
	go func() {
		defer close(chunks)
		buffer := make([]byte, chunkBytes)
		for n, err := broker.Read(buffer); err == nil; n, err = broker.Read(buffer) {
			chunks <- bytes.Clone(buffer[:n])
		}
	}()
	for first := range chunks {
		runtime.Gosched()                                      // Lets the rest of a burst arrive.
		_ = app.SetWriteDeadline(time.Now().Add(writeTimeout)) // Never fails.
		message, err := app.NextWriter(websocket.BinaryMessage)
		if err == nil {
			_, _ = message.Write(first) // Close reports any error.
			for range len(chunks) {
				_, _ = message.Write(<-chunks)
			}
			err = message.Close()
		}
		if err != nil {
			_ = broker.Close() // Which ends the chunks.
		}
	}
	_ = app.Close()
}
