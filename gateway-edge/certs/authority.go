package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

const (
	// authorityFile holds the key and the certificate together, so that a crash cannot part them.
	authorityFile     = "ca-key.pem"
	authorityLifetime = 20 * 365 * day
	day               = 24 * time.Hour
	// backdating allows for a client whose clock is behind.
	backdating = day
)

// A CA may vouch for these besides its first host, so a server can move within a local network and stay
// trusted, while a stolen key is of no use against public sites.
var (
	localDomains  = []string{"localhost", "local", "internal", "home.arpa", "lan"}
	localNetworks = []string{"127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "::1/128", "fc00::/7"}
)

// CAFile gives the path of the certificate that clients trust, for the private CA in dir.
func CAFile(dir string) string { return filepath.Join(dir, "ca.pem") }

// openAuthority reads the CA in dir, or creates it. It never replaces one, since clients trust it.
func openAuthority(dir, host string) (*tls.Certificate, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock")) // The store's own lock is taken later.
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()

	path := filepath.Join(dir, authorityFile)
	if missing(path) && missing(CAFile(dir)) {
		if err := createAuthority(path, host); err != nil {
			return nil, err
		}
	}
	authority, err := tls.LoadX509KeyPair(path, path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s (%w); restore it from a backup, or %s", path, err, startOver(dir))
	}
	return &authority, safe.WriteFile(CAFile(dir), certificatePEM(authority.Leaf.Raw))
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func startOver(dir string) string {
	return "remove " + dir + " to get a new CA, which every client must then trust"
}

func createAuthority(path, host string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		// The suffix tells two servers' CAs apart in a trust store.
		Subject:   pkix.Name{CommonName: "Holdfast private CA " + rand.Text()[:8]},
		NotBefore: time.Now().Add(-backdating), NotAfter: time.Now().Add(authorityLifetime),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true,
		KeyUsage: x509.KeyUsageCertSign, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	constrain(template, host)
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	return safe.WriteFile(path, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), certificatePEM(certificate)...))
}

// constrain limits both names and addresses, since a kind with no limit would be open entirely.
func constrain(authority *x509.Certificate, host string) {
	authority.PermittedDNSDomainsCritical = true
	authority.PermittedDNSDomains = slices.Clone(localDomains)
	for _, text := range localNetworks {
		_, network, _ := net.ParseCIDR(text)
		authority.PermittedIPRanges = append(authority.PermittedIPRanges, network)
	}
	if ip := net.ParseIP(host); ip != nil {
		if short := ip.To4(); short != nil {
			ip = short
		}
		authority.PermittedIPRanges = append(authority.PermittedIPRanges, &net.IPNet{IP: ip, Mask: net.CIDRMask(8*len(ip), 8*len(ip))})
	} else if !isLocalName(host) {
		// A permitted name includes those below it, and a machine called "dev" must not bring in all of .dev.
		authority.PermittedDNSDomains = append(authority.PermittedDNSDomains, host)
		authority.ExcludedDNSDomains = []string{"." + host}
	}
}

func isLocalName(host string) bool {
	return slices.ContainsFunc(localDomains, func(domain string) bool { return strings.HasSuffix("."+host, "."+domain) })
}

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}
