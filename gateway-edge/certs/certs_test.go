package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func served(config *tls.Config) *tls.Certificate {
	return must(config.GetCertificate(&tls.ClientHelloInfo{}))
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

func TestPrivateCARenewsWhileRunning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		config := must(FromPrivateCA(dir, "chat.internal"))
		roots, seen := safe.Roots(must(safe.ReadCA(CAFile(dir)))), map[string]bool{}
		for range 365 {
			leaf := served(config).Leaf
			seen[leaf.SerialNumber.String()] = true
			if _, err := leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "chat.internal", CurrentTime: time.Now().Add(29 * day)}); err != nil {
				t.Fatalf("on %s: %v", time.Now(), err)
			}
			time.Sleep(day)
		}
		if len(seen) != 6 {
			t.Errorf("%d certificates in a year, want 6", len(seen))
		}
		time.Sleep(authorityLifetime)
		_, err := FromPrivateCA(dir, "chat.internal")
		wantError(t, err, "to get a new CA")
	})
}

func TestPrivateCAFollowsTheHostWithinItsLimits(t *testing.T) {
	for _, tc := range []struct {
		first, later string
		vouches      bool
	}{
		{"192.168.1.5", "10.0.0.7", true},
		{"192.168.1.5", "chat.local", true},
		{"localhost", "fd00::5", true},
		{"Chat.Example.org.", "chat.example.org", true},
		{"bücher.example", "xn--bcher-kva.example", true},
		{"my_nas", "my_nas", true},
		{"203.0.113.5", "203.0.113.5", true},
		{"2001:db8::1", "2001:db8::1", true},
		{"203.0.113.5", "203.0.113.6", false},
		{"192.168.1.5", "example.org", false},
		{"chat.example.org", "example.org", false},
		{"chat.example.org", "2001:db8::1", false},
		{"example", "bank.example", false},
	} {
		t.Run(tc.first+" to "+tc.later, func(t *testing.T) {
			dir := t.TempDir()
			must(FromPrivateCA(dir, tc.first))
			trusted := must(safe.ReadCA(CAFile(dir)))
			config, err := FromPrivateCA(dir, tc.later)
			if !tc.vouches {
				wantError(t, err, "cannot vouch for "+tc.later)
			} else if _, err := served(must(config, err)).Leaf.Verify(x509.VerifyOptions{Roots: safe.Roots(trusted), DNSName: tc.later}); err != nil {
				t.Error(err)
			}
			if must(safe.ReadCA(CAFile(dir))) != trusted {
				t.Error("the CA was replaced")
			}
		})
	}
}

func TestPrivateCAKeepsItsKey(t *testing.T) {
	dir := t.TempDir()
	key := filepath.Join(dir, authorityFile)
	must(FromPrivateCA(dir, "localhost"))
	if mode := must(os.Stat(key)).Mode(); mode.Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the key's mode is %s", mode)
	}
	if strings.Contains(string(must(os.ReadFile(CAFile(dir))))+must(safe.ReadCA(key)), "KEY-") {
		t.Error("the key is in what clients copy")
	}
	write(t, key, []byte("damaged"))
	_, err := FromPrivateCA(dir, "localhost")
	wantError(t, err, "restore it from a backup")
	if err := os.Remove(key); err != nil {
		t.Fatal(err)
	}
	_, err = FromPrivateCA(dir, "localhost")
	wantError(t, err, "restore it from a backup")
}

func newPair(t *testing.T, host string) (certificate, key []byte) {
	pair := served(must(FromPrivateCA(t.TempDir(), host)))
	return certificatePEM(pair.Leaf.Raw), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})
}

func TestFilesAreFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		certFile, keyFile := filepath.Join(t.TempDir(), "chain.pem"), filepath.Join(t.TempDir(), "key.pem")
		old, oldKey := newPair(t, "localhost")
		renewed, renewedKey := newPair(t, "localhost")
		other, otherKey := newPair(t, "other.local")
		write(t, certFile, old)
		write(t, keyFile, oldKey)
		var log strings.Builder
		config := must(FromFiles(certFile, keyFile, "localhost", zerolog.New(&log)))
		for _, step := range []struct {
			when                   string
			certificate, key, then []byte
			warnings               int
		}{
			{"only the certificate is new", renewed, oldKey, old, 1},
			{"that lasts", renewed, oldKey, old, 1},
			{"the key follows", renewed, renewedKey, renewed, 1},
			{"the pair is for another host", other, otherKey, renewed, 2},
			{"the files are empty", nil, nil, renewed, 3},
		} {
			write(t, certFile, step.certificate)
			write(t, keyFile, step.key)
			time.Sleep(rereadInterval)
			if !bytes.Equal(certificatePEM(served(config).Leaf.Raw), step.then) || strings.Count(log.String(), `"warn"`) != step.warnings {
				t.Errorf("when %s: the wrong certificate, or not %d warnings:\n%s", step.when, step.warnings, &log)
			}
		}
	})
}

func TestBadFilesNameTheFix(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		certFile, keyFile := filepath.Join(t.TempDir(), "chain.pem"), filepath.Join(t.TempDir(), "key.pem")
		expired, expiredKey := newPair(t, "localhost")
		time.Sleep(serverLifetime + day)
		good, key := newPair(t, "localhost")
		for _, tc := range []struct {
			certificate, key []byte
			host, then       string
		}{
			{key, good, "localhost", "--tls-cert takes a PEM chain"},
			{good, expiredKey, "localhost", "does not match"},
			{expired, expiredKey, "localhost", "renew it"},
			{good, key, "chat.local", "give a certificate for chat.local"},
		} {
			write(t, certFile, tc.certificate)
			write(t, keyFile, tc.key)
			_, err := FromFiles(certFile, keyFile, tc.host, zerolog.Nop())
			wantError(t, err, tc.then)
		}
	})
}

func TestACMERefusesWhatCannotWork(t *testing.T) {
	for _, tc := range []struct{ host, directory, then string }{
		{"192.168.1.5", "", "use --private-ca"},
		{"nas", "", "use --private-ca"},
		{"*.example.org", "", "correct --public-url"},
		{"chat.example.org", "staging", "must be an https:// URL"},
		{"chat.example.org", "http://acme.example.org", "must be an https:// URL"},
	} {
		_, err := NewACME(t.TempDir(), tc.host, ACMEService{Directory: tc.directory})
		wantError(t, err, tc.then)
	}
}
