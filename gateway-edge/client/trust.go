package client

import (
	"crypto/tls"
	"crypto/x509"
)

// WithRoots trusts these authorities, such as a server's private CA, for calls and for pushes. Nil means
// the system's. A client from [WithHTTPClient] keeps its own.
func WithRoots(roots *x509.CertPool) Option {
	return func(c *Client) { c.roots = roots }
}

// tlsConfig gives a new one each time, since net/http adds HTTP/2 to it and a WebSocket cannot use that.
func (c *Client) tlsConfig() *tls.Config { return &tls.Config{RootCAs: c.roots} }
