package safe

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestServerURL(t *testing.T) {
	for typed, want := range map[string]string{
		"HTTPS://Chat.Example.com:443/\n": "https://chat.example.com",
		"chat.example.com/Team/":          "https://chat.example.com/Team",
		"chat.example.com:80":             "https://chat.example.com:80",
		"https://chat.example.com:8443":   "https://chat.example.com:8443",
		"LocalHost:7420":                  "http://localhost:7420",
		"http://[::1]:7420":               "http://[::1]:7420",
		"http://127.0.0.1:8080":           "http://127.0.0.1:8080",
	} {
		if got, err := ServerURL(typed); got != want {
			t.Errorf("%q gave %q and error %v, want %q", typed, got, err, want)
		}
	}
	for typed, words := range map[string]string{
		"http://192.0.2.1:7420":                        "plain http",
		"http://localhost.example.com":                 "plain http",
		"http://localhost:secret@example.com":          "password",
		"ws://127.0.0.1:7420":                          "must start with",
		"https://chat.example.com/signin#token=secret": "a ? or a #",
		"": "name a host",
	} {
		if _, err := ServerURL(typed); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q gave error %v, want one with %q", typed, err, words)
		}
	}
}

func TestRivalWritersLeaveOneWholeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "file")
	var writers sync.WaitGroup
	for _, text := range []string{"short", "a longer text"} {
		writers.Go(func() {
			if err := WriteFile(path, []byte(text)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	text, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || string(text) != "short" && string(text) != "a longer text" {
		t.Errorf("got %q among %v", text, files)
	}
}
