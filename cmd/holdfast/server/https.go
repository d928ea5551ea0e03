package server

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/holdfast-chat/holdfast/gateway-edge/certs"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

const (
	privateCADir = "private-ca"
	acmeDir      = "acme"
	// inUseFile tells operator commands that the last start served from the private CA.
	inUseFile = "in-use"

	httpsChoices = "--acme for a public domain, --private-ca for a local network, --tls-cert and --tls-key for your own certificate, " +
		"or --behind-proxy if a proxy ends TLS"
)

// certificateSources gives the flag of each source that is chosen.
func (c Config) certificateSources() (flags []string) {
	if c.TLSCert != "" {
		flags = append(flags, "--tls-cert")
	}
	if c.PrivateCA {
		flags = append(flags, "--private-ca")
	}
	if c.ACME {
		flags = append(flags, "--acme")
	}
	return flags
}

// checkHTTPS refuses settings that contradict each other, or would put secrets on the network in the clear.
func (c Config) checkHTTPS(listen *net.TCPAddr) error {
	sources := c.certificateSources()
	switch {
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("give both --tls-cert and --tls-key, or neither")
	case len(sources) > 1:
		return fmt.Errorf("%s each supply the certificate; keep one", strings.Join(sources, " and "))
	case c.BehindProxy && (c.PrivateCA || c.ACME):
		return fmt.Errorf("with --behind-proxy, the proxy holds the public certificate; leave out %s or --behind-proxy", sources[0])
	case !c.ACME && c.ACMEService != (certs.ACMEService{}):
		return errors.New("--acme-directory, --acme-ca-file and --acme-email go with --acme; add it, or leave them out")
	}
	if c.BehindProxy {
		sources = append(sources, "--behind-proxy")
	}
	switch {
	case len(sources) == 0 && !listen.IP.IsLoopback():
		return fmt.Errorf("plain HTTP on %s would expose passwords and messages; give %s", listen, httpsChoices)
	case c.PublicURL != "":
		return checkPublicURL(c.PublicURL, sources)
	case listen.IP == nil || listen.IP.IsUnspecified() || c.BehindProxy || c.ACME:
		return errors.New("give --public-url, since the address that others reach this server at cannot be told from --listen")
	}
	return nil
}

func checkPublicURL(typed string, httpsFlags []string) error {
	switch public, err := safe.ParseURL(typed); {
	case err != nil:
		return fmt.Errorf("cannot use --public-url: %w; give an address such as https://chat.example.org", err)
	case strings.ContainsAny(typed, "?#"):
		return errors.New("cannot use --public-url: it must not hold a ? or a #")
	case len(httpsFlags) > 0 && public.Scheme != "https":
		return fmt.Errorf("with %s, others reach the server over HTTPS; start --public-url with https://", httpsFlags[0])
	case len(httpsFlags) == 0 && public.Scheme == "https":
		return fmt.Errorf("--public-url starts with https://, but the server would speak plain HTTP; give %s", httpsChoices)
	case !safe.Private(public):
		return fmt.Errorf("plain HTTP to %s would expose passwords and messages; start --public-url with https://, and give %s", public.Host, httpsChoices)
	}
	return nil
}

// openCertificates gives nil for plain HTTP.
func (s *Server) openCertificates() (*tls.Config, error) {
	config := s.config
	public, err := safe.ParseURL(config.PublicURL)
	if err != nil {
		return nil, fmt.Errorf("give --public-url, since --listen makes no URL: %w", err)
	}
	switch host := public.Hostname(); {
	case config.TLSCert != "" && config.BehindProxy: // The proxy may know this server by any name.
		return certs.FromFiles(config.TLSCert, config.TLSKey, "", config.Log)
	case config.TLSCert != "":
		return certs.FromFiles(config.TLSCert, config.TLSKey, host, config.Log)
	case config.PrivateCA:
		return certs.FromPrivateCA(filepath.Join(config.DataDir, privateCADir), host)
	case config.ACME:
		if s.acme, err = certs.NewACME(filepath.Join(config.DataDir, acmeDir), host, config.ACMEService); err != nil {
			return nil, err
		}
		return s.acme.TLS(), nil
	}
	return nil, nil
}

func (s *Server) obtainCertificate() {
	if err := s.acme.Obtain(); err != nil {
		s.config.Log.Error().Err(err).Msg("no certificate yet; a connection after a minute tries again")
	} else {
		s.config.Log.Info().Msg("the certificate is ready")
	}
}

func (s *Server) recordPrivateCA() error {
	path := filepath.Join(s.config.DataDir, privateCADir, inUseFile)
	if s.config.PrivateCA {
		return os.WriteFile(path, nil, 0o600)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// CAFile gives the certificate that clients must trust, if a data folder was last served from its private CA.
func CAFile(dataDir string) string {
	dir := filepath.Join(dataDir, privateCADir)
	if _, err := os.Stat(filepath.Join(dir, inUseFile)); err != nil {
		return ""
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return certs.CAFile(dir)
}
