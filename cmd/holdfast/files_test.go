package main

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func writeTestFile(t *testing.T, path string, size int) []byte {
	t.Helper()
	content := make([]byte, size)
	_, _ = rand.Read(content)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return content
}

func wantContent(t *testing.T, path string, want []byte) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s holds %d bytes, not the %d expected; error %v", path, len(got), len(want), err)
	}
}

func TestSendingAndSavingFiles(t *testing.T) {
	newSite(t)
	report, profile := writeTestFile(t, "q3, final&ü.tar.gz", 1<<20), writeTestFile(t, ".profile", 0)
	send := []string{"send", "--to", "#general", "--client-message-id", "once", "--file", "q3, final&ü.tar.gz", "--file", ".profile"}
	id := holdfastReading(t, "not for the message", send...).line()
	holdfast(t, send...).prints(id)
	holdfast(t, send[:len(send)-2]...).fails("has other files")
	holdfast(t, "history", "#general").prints(`^[^\n]*\n\+ file q3, final&ü.tar.gz \(1.0 MiB\)\n\+ file .profile \(0 B\)\n$`)

	holdfast(t, "download", id, "--into", "in/box").succeeds()
	wantContent(t, "in/box/q3, final&ü.tar.gz", report)
	wantContent(t, "in/box/_.profile", profile)
	newer := writeTestFile(t, "q3, final&ü.tar.gz", 10)
	holdfast(t, "download", id).prints(`^q3, final&ü-2.tar.gz\n_.profile\n$`)
	wantContent(t, "q3, final&ü.tar.gz", newer)
	wantContent(t, "q3, final&ü-2.tar.gz", report)

	captioned := holdfastReading(t, "a caption", "send", "--to", "#general", "--file", ".profile", "-").line()
	holdfastReading(t, "", "edit", captioned).fails("empty")
	holdfast(t, "history", "#general").prints(`  a caption\n\+ file`)
	holdfast(t, "edit", captioned, "").succeeds()
	holdfast(t, "history", "#general").omits("a caption")

	holdfast(t, "remove", id).succeeds()
	holdfast(t, "download", id).fails("has been removed")
	holdfast(t, send...).fails("has been removed")
	holdfast(t, "download", holdfast(t, "send", "--to", "#general", "words").line()).fails("has no files")
}

func TestFilesThatCannotBeSent(t *testing.T) {
	newSite(t)
	writeTestFile(t, "small", 1)
	writeTestFile(t, "huge", 0)
	if err := os.Truncate("huge", 1<<30); err != nil {
		t.Fatal(err)
	}
	send := func(paths ...string) *invocation {
		args := []string{"send", "--to", "#general", "see these"}
		for _, path := range paths {
			args = append(args, "--file", path)
		}
		return holdfast(t, args...)
	}
	send("small", "typo").fails("nothing was sent, because typo cannot be attached")
	send(".").fails("it is a folder")
	send("small", "huge").fails("huge cannot be attached: the file is too large; the most is 100 MB\n$")
	send(slices.Repeat([]string{"small"}, messageFilesMax+1)...).fails("can have 10 files")
	holdfast(t, "history", "#general").says("No messages")
	send(slices.Repeat([]string{"small"}, messageFilesMax)...).succeeds()
}

func TestATransferThatBreaksOffStartsAgain(t *testing.T) {
	target, _ := url.Parse(newSite(t).url)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var transfers atomic.Int32
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/files/") || transfers.Add(1)%2 == 0 {
			proxy.ServeHTTP(w, r)
			return
		}
		if r.Method == http.MethodGet {
			_, _ = w.Write(make([]byte, 1<<16))
		} else {
			_, _ = r.Body.Read(make([]byte, 100))
		}
		panic(http.ErrAbortHandler)
	}))
	defer lossy.Close()
	owner, _ := savedLogin()
	t.Setenv("HOLDFAST_SERVER", lossy.URL)
	t.Setenv("HOLDFAST_TOKEN", owner.Token)
	content := writeTestFile(t, "data", 1<<20)
	holdfast(t, "download", holdfast(t, "send", "--to", "#general", "--file", "data").line(), "--into", "out").succeeds()
	wantContent(t, "out/data", content)
	if saved, _ := os.ReadDir("out"); len(saved) != 1 || transfers.Load() != 4 {
		t.Errorf("saved %v in %d transfers", saved, transfers.Load())
	}
}

func TestLocalNames(t *testing.T) {
	for name, want := range map[string]string{
		"../../notes.txt": "notes.txt", `C:\x\a:b?.txt`: "a_b_.txt", "..": "file", ". .": "_", "-rf": "_-rf", ".bashrc": "_.bashrc",
		"a\u202etxt.exe": "atxt.exe", "end. ": "end", strings.Repeat("語", 250) + ".pdf": strings.Repeat("語", 66) + ".pdf",
	} {
		stem, extension := localName(name)
		wantResult(t, want, stem+extension, nil)
	}
	rapid.Check(t, func(t *rapid.T) {
		stem, extension := localName(rapid.OneOf(rapid.String(), rapid.StringMatching(`[./\\ a語-]{0,300}`)).Draw(t, "name"))
		if name := stem + extension; !filepath.IsLocal(name) || filepath.Base(name) != name || name[0] == '.' || len(name) > 240 ||
			!utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
			t.Errorf("got %q", name)
		}
	})
}
