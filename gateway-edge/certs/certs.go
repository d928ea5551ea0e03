// Package certs gives a server its TLS certificate and keeps it current, from one of three sources:
// the operator's files, a private CA, or an ACME service.
package certs

import (
	"crypto/tls"
	"fmt"
	"net/netip"
	"strings"

	"golang.org/x/net/idna"
)

func serving(certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)) *tls.Config {
	return &tls.Config{GetCertificate: certificate, NextProtos: []string{"h2", "http/1.1"}}
}

// certifiedName spells a host as certificates do.
func certifiedName(host string) (string, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.WithZone("").Unmap().String(), nil
	}
	// Local names often hold an underscore, which the strict rules forbid.
	name, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.VerifyDNSLength(true)).ToASCII(strings.TrimSuffix(host, "."))
	if err != nil || strings.Contains(name, "*") {
		return "", fmt.Errorf("%q is neither a host name nor an IP address; correct --public-url", host)
	}
	return name, nil
}
