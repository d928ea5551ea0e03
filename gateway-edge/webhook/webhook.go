// Package webhook makes signed calls to addresses that Owners supply. It checks the very address that it
// is about to dial, and follows no redirect. No error holds the URL, which is often a secret itself.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	urlBytesMax = 2048
	secretBytes = 32
	timeout     = 10 * time.Second
)

// ErrRefused marks a failure that waiting is unlikely to mend.
var ErrRefused = errors.New("refused")

type refused struct{ error }

func (refused) Is(target error) bool { return target == ErrRefused }

// Sender makes calls.
type Sender struct {
	allowPrivate bool
	transport    *http.Transport
}

// NewSender gives a sender for public HTTPS addresses or, if allowed, also for private ones and plain HTTP.
func NewSender(allowPrivate bool) *Sender {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		resolved, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return permit(resolved.Addr(), allowPrivate)
	}}
	// No proxy: it would resolve the name itself, past the check.
	return &Sender{allowPrivate, &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10}}
}

// Check gives a URL as it is to be stored, or says what can already be seen to be wrong with it.
func (s *Sender) Check(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	address, err := url.Parse(typed)
	switch {
	case len(typed) > urlBytesMax:
		return "", fmt.Errorf("it is longer than %d bytes", urlBytesMax)
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http":
		return "", errors.New("it must start with https:// and name a host")
	case address.User != nil:
		return "", errors.New("it must not hold a user name or password")
	}
	if literal, err := netip.ParseAddr(address.Hostname()); err == nil {
		if err := permit(literal, s.allowPrivate); err != nil {
			return "", err
		}
	}
	if address.Scheme == "http" && !s.allowPrivate {
		return "", errors.New("it must start with https://, unless the server's operator sets --webhook-allow-private")
	}
	return address.String(), nil
}

// NewSecret gives a key for signing, and the form in which its owner is shown it.
func NewSecret() (key []byte, shown string) {
	key = make([]byte, secretBytes)
	_, _ = rand.Read(key) // It never fails.
	return key, "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// Send posts a JSON body once. The error's words are fit to show to the webhook's owner.
func (s *Sender) Send(ctx context.Context, address string, key []byte, id string, body []byte) error {
	address, err := s.Check(address) // The operator may have changed the setting since it was stored.
	if err != nil {
		return refused{err}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return explain(err)
	}
	sentAt := strconv.FormatInt(time.Now().Unix(), 10)
	signature := hmac.New(sha256.New, key)
	signature.Write(append([]byte(id+"."+sentAt+"."), body...))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Holdfast")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", sentAt)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(signature.Sum(nil)))

	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status/100 == 2:
		return nil
	case status/100 == 3:
		return refused{fmt.Errorf("it answered with a redirect (%d), which is not followed", status)}
	case status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests:
		return refused{fmt.Errorf("it answered with status %d", status)}
	default:
		return fmt.Errorf("it answered with status %d", status)
	}
}

// explain uses only words of our own: the error's may quote the URL, the peer or the local network.
func explain(err error) error {
	for _, guarded := range []error{errPrivate, errForbidden} {
		if errors.Is(err, guarded) {
			return refused{guarded}
		}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("its host name cannot be resolved")
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("its certificate is not trusted")
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it did not answer within %s", timeout)
	}
	return errors.New("the connection failed")
}
