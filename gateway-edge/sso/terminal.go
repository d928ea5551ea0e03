package sso

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/crypto/nacl/box"
)

const keyBytes = 32

var urlSafe = base64.RawURLEncoding

// terminal is a command that waits on the browser's machine. Its token travels sealed to its key, so the
// browser's history holds nothing of use.
type terminal struct {
	Port uint16
	Key  [keyBytes]byte
}

func terminalOf(query url.Values) *terminal {
	port, portErr := strconv.ParseUint(query.Get("port"), 10, 16)
	key, keyErr := urlSafe.DecodeString(query.Get("key"))
	if portErr != nil || keyErr != nil || len(key) != keyBytes {
		return nil
	}
	return &terminal{uint16(port), [keyBytes]byte(key)}
}

func (t *terminal) address(token string) string {
	sealed, _ := box.SealAnonymous(nil, []byte(token), &t.Key, rand.Reader) // Randomness never fails.
	return fmt.Sprintf("http://127.0.0.1:%d/?token=%s", t.Port, urlSafe.EncodeToString(sealed))
}

// AwaitToken signs a command in through a browser on this machine. show is given the address to open there.
func AwaitToken(ctx context.Context, serverURL string, show func(address string)) (string, error) {
	public, private, _ := box.GenerateKey(rand.Reader) // Randomness never fails.
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	tokens := make(chan string, 1)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sealed, _ := urlSafe.DecodeString(r.URL.Query().Get("token"))
		token, ok := box.OpenAnonymous(nil, sealed, public, private)
		if !ok {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, "You can close this tab, and go back to the terminal.\n")
		select {
		case tokens <- string(token):
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	defer func() { _ = server.Close() }()

	port := netip.MustParseAddrPort(listener.Addr().String()).Port()
	show(fmt.Sprintf("%s%s?port=%d&key=%s", serverURL, startPath, port, urlSafe.EncodeToString(public[:])))
	select {
	case token := <-tokens:
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_ = server.Shutdown(ctx) // Only lets the browser have its answer.
		return token, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
