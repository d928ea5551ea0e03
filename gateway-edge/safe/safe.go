// Package safe holds the precautions that the commands, the client and the connector share, for files
// that must survive a power cut and requests that carry a secret.
package safe

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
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

// WriteFile replaces a file whole or not at all, readable by this user only. It creates the folder
// if need be.
func WriteFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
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

// ServerURL gives a Holdfast server's address in one spelling, so that addresses can be compared. It
// refuses one to which a secret would travel unencrypted. With no scheme it is https, or http to this machine.
func ServerURL(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if !strings.Contains(typed, "://") {
		scheme := "https://"
		if plain, err := ParseURL("http://" + typed); err == nil && Private(plain) {
			scheme = "http://"
		}
		typed = scheme + typed
	}
	address, err := ParseURL(typed)
	switch {
	case err != nil:
	case strings.ContainsAny(typed, "?#"):
		err = errors.New("it must not hold a ? or a #")
	case !Private(address):
		err = errors.New("plain http would expose passwords and tokens, and is allowed only to this machine; use https")
	default:
		return address.String(), nil
	}
	return "", fmt.Errorf("cannot use the server's address: %w", err)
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
