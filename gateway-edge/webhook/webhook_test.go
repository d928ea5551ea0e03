package webhook

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// This is arithmetic on addresses. Nothing is dialled.
func TestPermit(t *testing.T) {
	for want, addresses := range map[error]string{
		nil: "203.0.113.7 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7",
		errPrivate: "127.0.0.1 127.8.8.8 ::1 ::ffff:127.0.0.1 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 " +
			"fc00::1 fd12::1%eth0 64:ff9b::10.0.0.1",
		errForbidden: "169.254.0.1 169.254.169.254 ::ffff:169.254.0.1 64:ff9b::169.254.0.1 fe80::1 fe80::1%eth0 fd00:ec2::254 fd00:ec2::254%eth0 " +
			"100.100.100.200 168.63.129.16 192.0.0.192 0.0.0.0 0.1.2.3 :: 224.0.0.1 ff02::1 255.255.255.255 240.0.0.1 " +
			"2002:7f00:1:: 2001::1 ::127.0.0.1 fec0::1 64:ff9b:1::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := permit(netip.MustParseAddr(address), false); !errors.Is(got, want) {
				t.Errorf("%s by default: %v", address, got)
			}
			if got := permit(netip.MustParseAddr(address), true); (got != nil) != errors.Is(want, errForbidden) {
				t.Errorf("%s with private ones allowed: %v", address, got)
			}
		}
	}
}

func TestCheck(t *testing.T) {
	for typed, want := range map[string]string{
		"\tHTTPS://localhost/a?b=c\r\n": "https://localhost/a?b=c",
		"":                              "must start with https://",
		"localhost/hook":                "must start with https://",
		"ftp://localhost":               "must start with https://",
		"https:///hook":                 "name a host",
		"http://localhost":              "--webhook-allow-private",
		"https://127.0.0.1":             "private network",
		"https://[::1]:8443":            "private network",
		"https://me:hunter2@localhost":  "user name or password",
		"https://localhost/" + strings.Repeat("a", urlBytesMax): "longer than",
	} {
		got, err := NewSender(false).Check(typed)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%.40q gives %q, want %q", typed, got, want)
		}
	}
}

func counting(calls *atomic.Int32) http.Handler {
	return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { calls.Add(1) })
}

func TestANameCannotLeadToThisMachine(t *testing.T) {
	var calls atomic.Int32
	mock := httptest.NewTLSServer(counting(&calls))
	defer mock.Close()
	named := strings.Replace(mock.URL, "127.0.0.1", "localhost", 1)
	for _, address := range []string{mock.URL, named} {
		if err := NewSender(false).Send(t.Context(), address, nil, "id", nil); !errors.Is(err, ErrRefused) || err.Error() != errPrivate.Error() {
			t.Errorf("%s gave %v", address, err)
		}
	}
	// Once allowed, it gets as far as the mock's own certificate.
	if err := NewSender(true).Send(t.Context(), mock.URL, nil, "id", nil); err == nil || !strings.Contains(err.Error(), "certificate") || calls.Load() != 0 {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
}

func TestAnswers(t *testing.T) {
	var redirected atomic.Int32
	elsewhere := httptest.NewServer(counting(&redirected))
	defer elsewhere.Close()
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		w.Header().Set("Location", elsewhere.URL)
		w.WriteHeader(status)
		_, _ = w.Write([]byte("hunter2"))
	}))
	defer mock.Close()
	send := func(status int) error {
		err := NewSender(true).Send(t.Context(), mock.URL+"/hunter2?status="+strconv.Itoa(status), nil, "id", []byte("{}"))
		if err != nil && (strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "127.0.0.1")) {
			t.Errorf("%q quotes the URL or the answer", err)
		}
		return err
	}
	for status, want := range map[int]string{200: "taken", 204: "taken", 302: "refused", 307: "refused", 404: "refused", 408: "again", 429: "again", 503: "again"} {
		got := "taken"
		if err := send(status); errors.Is(err, ErrRefused) {
			got = "refused"
		} else if err != nil {
			got = "again"
		}
		if got != want {
			t.Errorf("status %d: %s, want %s", status, got, want)
		}
	}
	if redirected.Load() != 0 {
		t.Error("a redirect was followed")
	}
}
