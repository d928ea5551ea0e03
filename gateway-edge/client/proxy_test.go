package client_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
)

// joinTo is a proxy that, given the password, joins every tunnel to one address.
func joinTo(address string, tunnels *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != proxiedHost+":443" || r.Header.Get("Proxy-Authorization") != "Basic bWluYTpwQHNz" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", address)
		if err != nil {
			panic(err)
		}
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			panic(err)
		}
		tunnels.Add(1)
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far); near.Close() }()
		_, _ = io.Copy(far, near)
	}
}

// proxiedHost is this machine under a name that is not exempt from proxies.
const proxiedHost = "chat.localhost"

func TestCallsAndPushesUseTheEnvironmentsProxy(t *testing.T) {
	for name, start := range map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer} {
		t.Run(name, func(t *testing.T) {
			site, roots := httptest.NewUnstartedServer(newSite(t, "")), x509.NewCertPool()
			site.TLS = selfSigned(t, proxiedHost)
			site.StartTLS()
			defer site.Close()
			roots.AddCert(site.Certificate())
			var tunnels atomic.Int32
			proxy := start(joinTo(site.Listener.Addr().String(), &tunnels))
			defer proxy.Close()
			if certificate := proxy.Certificate(); certificate != nil {
				roots.AddCert(certificate)
			}
			use := func(address string) *client.Client {
				for variable, value := range map[string]string{"HTTPS_PROXY": address, "NO_PROXY": ""} {
					t.Setenv(variable, value)
					t.Setenv(strings.ToLower(variable), value)
				}
				return client.New("https://"+proxiedHost, token, client.WithRoots(roots))
			}

			wantCallsAndPushes(t, use(strings.Replace(proxy.URL, "://", "://mina:p%40ss@", 1)))
			if tunnels.Load() != 2 {
				t.Errorf("%d tunnels, want one for calls and one for pushes", tunnels.Load())
			}
			if _, err := use(proxy.URL).Pushes(); err == nil || !strings.Contains(err.Error(), "407 Proxy Authentication Required") {
				t.Errorf("without the proxy's password: %v", err)
			}
		})
	}
}

func selfSigned(t *testing.T, host string) *tls.Config {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
}
