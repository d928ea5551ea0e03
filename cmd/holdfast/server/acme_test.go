package server

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"
	"github.com/miekg/dns"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/certs"
)

// loopbackDNS gives the address of a name server that resolves every name to this machine.
func loopbackDNS(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		_ = dns.ActivateAndServe(listener, nil, dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
			answer := new(dns.Msg).SetReply(query)
			if asked := query.Question[0]; asked.Qtype == dns.TypeA {
				answer.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: asked.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.IPv4(127, 0, 0, 1)}}
			}
			_ = w.WriteMsg(answer)
		}))
	}()
	return listener.Addr().String()
}

// newPebble gives an ACME service that really makes its TLS-ALPN-01 challenge, to a port on loopback.
func newPebble(t *testing.T, port int) (http.Handler, *x509.CertPool) {
	t.Setenv("PEBBLE_VA_NOSLEEP", "1")
	t.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	quiet, store := log.New(io.Discard, "", 0), db.NewMemoryStore()
	authority := ca.New(quiet, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	front := wfe.New(quiet, store, va.New(quiet, port, port, false, loopbackDNS(t), store), authority, []string{"pebble.test"}, false, false, 0, 0)
	roots := x509.NewCertPool()
	roots.AddCert(authority.GetRootCert(0).Cert)
	return front.Handler(), roots
}

func TestACMECertificateIsObtainedAndKept(t *testing.T) {
	const domain = "chat.holdfast.test"
	service := httptest.NewUnstartedServer(nil) // It starts once the server's port is known.
	defer service.Close()
	serviceDir := t.TempDir()
	serviceTLS, err := certs.FromPrivateCA(serviceDir, "127.0.0.1")
	if err != nil {
		t.Fatal(err)
	}
	service.Listener = tls.NewListener(service.Listener, &tls.Config{GetCertificate: serviceTLS.GetCertificate})
	config := Config{
		DataDir: t.TempDir(), Listen: "127.0.0.1:0", PublicURL: "https://" + domain, Log: zerolog.Nop(),
		ACME: true, ACMEService: certs.ACMEService{
			Directory: "https://" + service.Listener.Addr().String() + wfe.DirectoryPath, CAFile: certs.CAFile(serviceDir), Email: "mina@example.com",
		},
	}
	start := func() (*Server, netip.AddrPort) {
		s, err := Start(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = s.stop() })
		return s, netip.MustParseAddrPort(strings.TrimPrefix(s.URL(), "https://"))
	}
	first, address := start()
	var roots *x509.CertPool
	service.Config.Handler, roots = newPebble(t, int(address.Port()))
	service.Start()
	visit := func(name string) (*x509.Certificate, error) {
		conn, err := tls.Dial("tcp", address.String(), &tls.Config{ServerName: name, RootCAs: roots})
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0], nil
	}

	if err := first.acme.Obtain(); err != nil {
		t.Fatal(err)
	}
	issued, err := visit(domain)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := visit("other.holdfast.test"); err == nil {
		t.Error("another name got a certificate")
	}

	service.Close()
	if err := first.stop(); err != nil {
		t.Fatal(err)
	}
	_, address = start()
	if kept, err := visit(domain); err != nil || !kept.Equal(issued) {
		t.Errorf("after a restart without the service, the certificate is not the same: %v", err)
	}
}
