package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"net"
	"sync"
	"time"
)

const (
	serverLifetime = 90 * day
	renewalMargin  = 30 * day
)

type issuer struct {
	authority *tls.Certificate
	dir, host string

	mu      sync.Mutex
	current *tls.Certificate
}

// FromPrivateCA serves a certificate for host from the CA in dir, which it creates the first time.
// The server's certificate and key exist only in memory, and are replaced well before they expire.
func FromPrivateCA(dir, host string) (*tls.Config, error) {
	host, err := certifiedName(host)
	if err != nil {
		return nil, err
	}
	authority, err := openAuthority(dir, host)
	if err != nil {
		return nil, fmt.Errorf("private CA: %w", err)
	}
	i := &issuer{authority: authority, dir: dir, host: host}
	if i.current, err = i.issue(); err != nil {
		return nil, err
	}
	return serving(i.certificate), nil
}

// certificate renews at a handshake and not on a timer, which would miss a sleep or a corrected clock.
func (i *issuer) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if leaf := i.current.Leaf; time.Until(leaf.NotAfter) < renewalMargin || time.Now().Before(leaf.NotBefore) {
		renewed, err := i.issue()
		if err != nil {
			return nil, err
		}
		i.current = renewed
	}
	return i.current, nil
}

func (i *issuer) issue() (*tls.Certificate, error) {
	now, root := time.Now(), i.authority.Leaf
	if now.Before(root.NotBefore) || now.After(root.NotAfter) {
		return nil, fmt.Errorf("the private CA is valid from %s to %s; correct this machine's clock, or %s",
			root.NotBefore.Format(time.DateOnly), root.NotAfter.Format(time.DateOnly), startOver(i.dir))
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		// Not the host: some clients would hold an address there to the CA's limits on names.
		Subject:   pkix.Name{CommonName: "Holdfast server"},
		NotBefore: now.Add(-backdating), NotAfter: now.Add(serverLifetime),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	if ip := net.ParseIP(i.host); ip != nil {
		template.IPAddresses = []net.IP{ip}
	} else {
		template.DNSNames = []string{i.host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, root, key.Public(), i.authority.PrivateKey)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AddCert(root)
	if _, err := leaf.Verify(x509.VerifyOptions{Roots: roots}); err != nil {
		return nil, fmt.Errorf("the private CA cannot vouch for %s (%w); give a --public-url with its first host, "+
			"a private address or a local name such as chat.internal, or %s", i.host, err, startOver(i.dir))
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, nil
}
