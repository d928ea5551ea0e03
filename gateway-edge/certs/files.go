package certs

import (
	"crypto/tls"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"
)

// rereadInterval bounds the reading that handshakes cause. Modification times are not used, since a
// copy or a swapped link can keep them.
const rereadInterval = 5 * time.Second

type files struct {
	certFile, keyFile, host string
	log                     zerolog.Logger

	mu        sync.Mutex
	current   *tls.Certificate
	readAt    time.Time
	complaint string // The last one logged.
}

// FromFiles serves the certificate in two PEM files, and follows changes to them. While they are
// unusable, as in the middle of a renewal, the last good certificate stays. An empty host is not checked.
func FromFiles(certFile, keyFile, host string, log zerolog.Logger) (config *tls.Config, err error) {
	f := &files{certFile: certFile, keyFile: keyFile, log: log, readAt: time.Now()}
	if host != "" {
		if f.host, err = certifiedName(host); err != nil {
			return nil, err
		}
	}
	if f.current, err = f.read(); err != nil {
		return nil, err
	}
	return serving(f.certificate), nil
}

func (f *files) read() (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s and %s (%w); --tls-cert takes a PEM chain that starts with the server's certificate, "+
			"and --tls-key its PEM key without a passphrase", f.certFile, f.keyFile, err)
	}
	switch now, leaf := time.Now(), pair.Leaf; {
	case now.After(leaf.NotAfter):
		return nil, fmt.Errorf("the certificate in %s expired at %s; renew it", f.certFile, leaf.NotAfter.Format(time.RFC3339))
	case now.Before(leaf.NotBefore):
		return nil, fmt.Errorf("the certificate in %s is not valid until %s; check this machine's clock", f.certFile, leaf.NotBefore.Format(time.RFC3339))
	case f.host == "":
	default:
		if err := leaf.VerifyHostname(f.host); err != nil {
			return nil, fmt.Errorf("%s does not fit the server's address (%w); give a certificate for %s, or a --public-url that this one names",
				f.certFile, err, f.host)
		}
	}
	return &pair, nil
}

func (f *files) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.readAt) >= rereadInterval {
		f.reread()
	}
	return f.current, nil
}

func (f *files) reread() {
	f.readAt = time.Now()
	latest, err := f.read()
	if err != nil {
		if err.Error() != f.complaint {
			f.log.Warn().Err(err).Msg("still serving the previous certificate")
		}
		f.complaint = err.Error()
		return
	}
	if !latest.Leaf.Equal(f.current.Leaf) {
		f.log.Info().Time("expires", latest.Leaf.NotAfter).Msg("serving a new certificate")
	}
	f.current, f.complaint = latest, ""
}
