package client_test

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect"
	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
)

const token = "secret"

// mirror answers GetSelf with the Authorization header that it received.
type mirror struct {
	holdfastv1connect.UnimplementedAccountServiceHandler
}

func (mirror) GetSelf(ctx context.Context, _ *holdfastv1.GetSelfRequest) (*holdfastv1.GetSelfResponse, error) {
	call, _ := connect.CallInfoForHandlerContext(ctx)
	return &holdfastv1.GetSelfResponse{Name: call.RequestHeader().Get("Authorization")}, nil
}

// newSite serves the mirror, and a real NATS server at /nats, under a path prefix.
func newSite(t *testing.T, prefix string) http.Handler {
	t.Helper()
	broker, err := natsserver.NewServer(&natsserver.Options{
		Host: "127.0.0.1", Port: -1, NoSigs: true, Authorization: token,
		Websocket: natsserver.WebsocketOpts{Host: "127.0.0.1", Port: -1, NoTLS: true},
	})
	if err != nil {
		t.Fatal(err)
	}
	broker.Start()
	t.Cleanup(broker.Shutdown)
	if !broker.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	sockets, err := url.Parse(broker.WebsocketURL())
	if err != nil {
		t.Fatal(err)
	}
	sockets.Scheme = "http"
	site := http.NewServeMux()
	site.Handle(holdfastv1connect.NewAccountServiceHandler(mirror{}))
	site.Handle("/nats", httputil.NewSingleHostReverseProxy(sockets))
	return http.StripPrefix(prefix, site)
}

func wantCallsAndPushes(t *testing.T, c *client.Client, options ...nats.Option) {
	t.Helper()
	defer c.Close()
	self, err := c.Accounts.GetSelf(t.Context(), &holdfastv1.GetSelfRequest{})
	if err != nil || self.GetName() != "Bearer "+token {
		t.Errorf("the server saw %q, error %v", self.GetName(), err)
	}
	pushes, err := c.Pushes(options...)
	if err != nil {
		t.Fatal(err)
	}
	defer pushes.Close()
	if err := pushes.Flush(); err != nil {
		t.Error(err)
	}
}

func TestReachesAServerUnderAPathPrefix(t *testing.T) {
	site := httptest.NewServer(newSite(t, "/team/chat"))
	defer site.Close()
	wantCallsAndPushes(t, client.New(site.URL+"/team/chat/", token))

	if _, err := client.New(site.URL+"/team/chat", "wrong").Pushes(); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("pushes with a wrong token: %v", err)
	}
}

func TestReachesAServerOverTLS(t *testing.T) {
	site := httptest.NewTLSServer(newSite(t, ""))
	defer site.Close()
	roots := x509.NewCertPool()
	roots.AddCert(site.Certificate())
	wantCallsAndPushes(t, client.New(site.URL, token, client.WithHTTPClient(site.Client())),
		nats.ClientTLSConfig(nil, func() (*x509.CertPool, error) { return roots, nil }))

	if _, err := client.New(site.URL, token).Pushes(); !errors.Is(err, nats.ErrTLS) {
		t.Errorf("pushes with an untrusted certificate: %v", err)
	}
}

func TestOpensEveryConnectionWithTheGivenDial(t *testing.T) {
	site := httptest.NewServer(newSite(t, ""))
	defer site.Close()
	wantCallsAndPushes(t, client.New("http://holdfast.invalid", token,
		client.WithDial(func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", site.Listener.Addr().String())
		})))
}

func TestFollowsNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the password went to another server")
	}))
	defer elsewhere.Close()
	site := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer site.Close()
	if _, err := client.New(site.URL, "").Accounts.SignIn(t.Context(), &holdfastv1.SignInRequest{Password: "p"}); err == nil {
		t.Error("a redirect counted as success")
	}
}

func TestDecodePushIgnoresNewerFields(t *testing.T) {
	var push holdfastv1.ChipPush
	err := client.DecodePush([]byte(`{"chip":"CHIP_OFFLINE","addedLater":1}`), &push)
	if err != nil || push.GetChip() != holdfastv1.Chip_CHIP_OFFLINE {
		t.Errorf("chip %v, error %v", push.GetChip(), err)
	}
}

func TestGivesUpOnAFrozenServerAfterAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := client.New("http://localhost", token, client.WithDial(func(context.Context, string, string) (net.Conn, error) {
			ours, theirs := net.Pipe()
			go func() { _, _ = io.Copy(io.Discard, theirs) }()
			return ours, nil
		}))
		began := time.Now()
		if _, err := c.Accounts.GetSelf(t.Context(), &holdfastv1.GetSelfRequest{}); err == nil || time.Since(began) != time.Minute {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
	})
}
