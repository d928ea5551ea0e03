package connector

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// BenchmarkTurns takes 200-byte questions to 600-byte replies through a real socket and a synced
// queue. As on the server, each conversation has one message in flight.
func BenchmarkTurns(b *testing.B) {
	for _, conversations := range []int{1, 20, 1000} {
		b.Run(fmt.Sprint("conversations=", conversations), func(b *testing.B) {
			conn := benchConnection(b)
			question, offered := strings.Repeat("q", 200), 0
			write := func(frame *wire.Frame) { _ = conn.WriteMessage(websocket.TextMessage, wire.Encode(frame)) }
			offer := func(conversation string) {
				if offered++; offered <= b.N {
					write(offerFrame(conversation+"."+safe.Digest(fmt.Sprint(offered)), conversation, question))
				}
			}
			b.ResetTimer()
			for i := range conversations {
				offer(fmt.Sprint("dm_", i))
			}
			for answered := 0; answered < b.N; {
				_, data, err := conn.ReadMessage()
				if err != nil {
					b.Fatal(err)
				}
				if frame, _ := wire.Decode(data); frame.Type == wire.TypeOutbound {
					if frame.Notice != "" {
						b.Fatal("a turn failed")
					}
					answered++
					write(&wire.Frame{Type: wire.TypeOutboundReceipt, OutboundID: frame.OutboundID, MessageID: "msg"})
					offer(frame.ChannelID)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "turns/s")
		})
	}
}

// benchConnection starts a connector, and gives the server's end of its socket once that is ready.
func benchConnection(b *testing.B) *websocket.Conn {
	sockets := make(chan *websocket.Conn, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == wire.BootstrapPath {
			_ = json.MarshalWrite(w, wire.BootstrapResponse{ConnectorToken: "token", ConnectorID: "con_1"})
		} else if conn, err := new(websocket.Upgrader).Upgrade(w, request, nil); err == nil {
			_, _, _ = conn.ReadMessage()
			_ = conn.WriteMessage(websocket.TextMessage, wire.Encode(welcomeFrame("con_1")))
			_, _, _ = conn.ReadMessage()
			sockets <- conn
		}
	}))
	b.Cleanup(server.Close)
	answer, ended := strings.Repeat("a", 600), make(chan error, 1)
	config := Config{Server: server.URL, SetupCode: "code", StateDir: b.TempDir(), Agents: []Agent{{
		Name: "Ada", Handler: HandlerFunc(func(context.Context, *Turn) (string, error) { return answer, nil }),
	}}}
	go func() { ended <- Run(b.Context(), config) }()
	select {
	case err := <-ended:
		b.Fatal(err)
		return nil
	case conn := <-sockets:
		b.Cleanup(func() {
			conn.Close()
			if err := <-ended; err != nil {
				b.Error(err)
			}
		})
		return conn
	}
}
