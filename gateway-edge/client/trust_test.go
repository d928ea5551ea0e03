package client_test

import (
	"crypto/x509"
	"net/http/httptest"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
)

func TestTrustsTheGivenRootsForCallsAndPushes(t *testing.T) {
	site := httptest.NewTLSServer(newSite(t, ""))
	defer site.Close()
	roots := x509.NewCertPool()
	roots.AddCert(site.Certificate())
	wantCallsAndPushes(t, client.New(site.URL, token, client.WithRoots(roots)))
}
