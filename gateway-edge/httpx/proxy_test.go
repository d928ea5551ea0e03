package httpx_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
)

func TestACallerBehindAProxyCountsByItsAddressAlone(t *testing.T) {
	for forwarded, want := range map[string]string{
		"10.0.0.1, 203.0.113.8": "203.0.113.8",
		"203.0.113.8:4711":      "203.0.113.8",
		"2001:db8::1":           "2001:db8::/64",
		"[2001:db8::1]:4711":    "2001:db8::/64",
		"unknown":               "192.0.2.1", // The proxy itself.
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		request.Header.Set("X-Forwarded-For", forwarded)
		var got string
		httpx.BehindProxy(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { got = httpx.Peer(r.RemoteAddr) })).ServeHTTP(nil, request)
		if got != want {
			t.Errorf("%s counts as %s", forwarded, got)
		}
	}
}
