package certs

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

// ACME gets and renews one domain's certificate. It answers TLS-ALPN-01 challenges on the server's own port.
type ACME struct {
	manager *autocert.Manager
	domain  string
}

// ACMEService says where certificates come from. The zero value is Let's Encrypt.
type ACMEService struct {
	Directory string
	// CAFile names the authority of the directory's own certificate, if the system does not trust it.
	CAFile string
	// Email is an optional contact for the account.
	Email string
}

// NewACME keeps its account and certificates in dir, and accepts the service's terms. It contacts nobody
// before a certificate is asked for.
func NewACME(dir, host string, service ACMEService) (*ACME, error) {
	domain, err := certifiedName(host)
	if err != nil {
		return nil, err
	}
	if net.ParseIP(domain) != nil || !strings.Contains(domain, ".") {
		return nil, fmt.Errorf("--acme needs a domain such as chat.example.org in --public-url; for %s, use --private-ca", host)
	}
	directory := cmp.Or(strings.TrimSpace(service.Directory), autocert.DefaultACMEDirectory)
	address, err := safe.ParseURL(directory)
	if err != nil || address.Scheme != "https" {
		return nil, fmt.Errorf("--acme-directory must be an https:// URL, such as %s", autocert.DefaultACMEDirectory)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if service.CAFile != "" {
		ca, err := safe.ReadCA(service.CAFile)
		if err != nil {
			return nil, fmt.Errorf("%w; give --acme-ca-file the ACME service's root certificate", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: safe.Roots(ca)}
	}
	return &ACME{domain: domain, manager: &autocert.Manager{
		Prompt:     autocert.AcceptTOS,
		HostPolicy: autocert.HostWhitelist(domain),
		Email:      strings.TrimSpace(service.Email),
		Client:     &acme.Client{DirectoryURL: directory, HTTPClient: &http.Client{Transport: transport}},
		// One folder for each service, or a staging certificate would outlive the move to production.
		Cache: autocert.DirCache(filepath.Join(dir, safe.Digest(address.String())[:16])),
	}}, nil
}

// TLS gives the configuration to listen with.
func (a *ACME) TLS() *tls.Config { return a.manager.TLSConfig() }

// Obtain gets the certificate, from the folder or the service, so that the first visitor need not wait
// for it. The server must be listening. It takes at most five minutes.
func (a *ACME) Obtain() error {
	// The suite asks for the ECDSA certificate, which is the one that current clients get.
	hello := &tls.ClientHelloInfo{ServerName: a.domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}}
	if _, err := a.manager.GetCertificate(hello); err != nil {
		return fmt.Errorf("%w; check that the ACME service can be reached, and that port 443 of %s leads to this server", err, a.domain)
	}
	return nil
}
