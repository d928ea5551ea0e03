// Package safe holds the precautions that the connector and its back ends share, for files that
// must survive a power cut and requests that carry a secret.
package safe

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Digest turns any text into a name of fixed length that is harmless in a path or an id.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// WriteFile replaces a file whole or not at all, readable by this user only. One path must have one
// writer at a time.
func WriteFile(path string, data []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil || runtime.GOOS == "windows" { // It cannot sync a folder.
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// ParseURL reads an http or https URL, and drops what makes two spellings of it differ. Its errors
// do not quote the URL, which may hold a password.
func ParseURL(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("it must start with https:// or http:// and name a host")
	}
	if address.User != nil {
		return nil, errors.New("it must not hold a user name or password")
	}
	defaultPort := map[string]string{"https": ":443", "http": ":80"}[address.Scheme]
	address.Host = strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
	address.Path = strings.TrimRight(address.Path, "/")
	return address, nil
}

// Private reports whether a request to address is hidden from the network.
func Private(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme == "https" || address.Hostname() == "localhost" || ip.IsLoopback()
}

// Client gives a client that follows no redirect, so a secret goes only where it was sent.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
