package server

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/certs"
)

// Only the settings are checked: nothing listens on these addresses.
func TestHTTPSSettings(t *testing.T) {
	const local, everywhere, secure, plain = "127.0.0.1:7420", "0.0.0.0:443", "https://chat.example.org", "http://chat.example.org"
	for _, tc := range []struct {
		given Config
		then  string // Empty if it is accepted.
	}{
		{Config{Listen: local}, ""},
		{Config{Listen: "[::1]:7420", PublicURL: "http://localhost:7420"}, ""},
		{Config{Listen: everywhere}, "plain HTTP on"},
		{Config{Listen: "[::]:80", PublicURL: secure}, "plain HTTP on"},
		{Config{Listen: "192.168.1.5:7420"}, "plain HTTP on"},
		{Config{Listen: "192.168.1.5:7420", PrivateCA: true}, ""},
		{Config{Listen: everywhere, PublicURL: secure, BehindProxy: true}, ""},
		{Config{Listen: everywhere, PublicURL: " HTTPS://Chat.example.org/ ", ACME: true}, ""},
		{Config{Listen: everywhere, PublicURL: secure, BehindProxy: true, TLSCert: "c", TLSKey: "k"}, ""},
		{Config{Listen: everywhere, PrivateCA: true}, "give --public-url"},
		{Config{Listen: local, ACME: true}, "give --public-url"},
		{Config{Listen: local, BehindProxy: true}, "give --public-url"},
		{Config{Listen: local, TLSCert: "c"}, "give both"},
		{Config{Listen: local, PrivateCA: true, ACME: true}, "--private-ca and --acme each"},
		{Config{Listen: local, PrivateCA: true, TLSCert: "c", TLSKey: "k"}, "keep one"},
		{Config{Listen: local, ACME: true, BehindProxy: true}, "leave out --acme or"},
		{Config{Listen: local, ACMEService: certs.ACMEService{Email: "a@example.org"}}, "go with --acme"},
		{Config{Listen: local, PublicURL: secure}, "would speak plain HTTP"},
		{Config{Listen: local, PublicURL: plain}, "plain HTTP to"},
		{Config{Listen: local, PublicURL: plain, PrivateCA: true}, "with --private-ca, others"},
		{Config{Listen: local, PublicURL: plain, BehindProxy: true}, "with --behind-proxy, others"},
		{Config{Listen: local, PublicURL: "chat.example.org", ACME: true}, "an address such as"},
		{Config{Listen: local, PublicURL: secure + "?a", ACME: true}, "a ? or a #"},
	} {
		err := tc.given.checkHTTPS(net.TCPAddrFromAddrPort(netip.MustParseAddrPort(tc.given.Listen)))
		if (err == nil) != (tc.then == "") || err != nil && !strings.Contains(err.Error(), tc.then) {
			t.Errorf("%+v: got %v, want %q", tc.given, err, tc.then)
		}
	}
	if err := (Config{}).checkHTTPS(&net.TCPAddr{Port: 7420}); err == nil || !strings.Contains(err.Error(), "plain HTTP on :7420") {
		t.Errorf("with only a port: %v", err)
	}
}
