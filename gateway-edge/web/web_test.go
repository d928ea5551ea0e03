package web

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"
)

func get(t *testing.T, target string, header ...string) *httptest.ResponseRecorder {
	t.Helper()
	mux := http.NewServeMux()
	Mount(mux)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, target, nil)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, request)
	return answer
}

func TestTheAppIsServedAtItsOwnRoutesOnly(t *testing.T) {
	for _, target := range []string{"/", "/setup?token=t", "/join?code=c", "/reset?code=c", "/signin", "/o/org_1/c/ch_1"} {
		page := get(t, target)
		if page.Code != http.StatusOK || !strings.Contains(page.Body.String(), `<div id="app">`) {
			t.Errorf("%s gave %d:\n%s", target, page.Code, page.Body)
		}
		if policy := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", target, policy)
		}
	}
	for _, target := range []string{"/debug/pprof/", "/holdfast.v1.ChatService/Nothing", "/assets/", "/assets/gone.js", "/index.html.gz", "/signin/x"} {
		if status := get(t, target).Code; status != http.StatusNotFound {
			t.Errorf("%s gave %d, want 404", target, status)
		}
	}
}

func TestOnlyAVisitorWithNoCookieIsSentToSignIn(t *testing.T) {
	if got := get(t, "/", "Sec-Fetch-Site", "none").Header().Get("Location"); got != "/signin" {
		t.Errorf("a visitor was sent to %q", got)
	}
	for _, header := range [][]string{{"Sec-Fetch-Site", "none", "Cookie", "a=b"}, {"Sec-Fetch-Site", "cross-site"}} {
		if status := get(t, "/", header...).Code; status != http.StatusOK {
			t.Errorf("%q gave %d", header, status)
		}
	}
}

func TestTheBestAcceptedEncodingIsChosen(t *testing.T) {
	for accepted, want := range map[string]string{
		"gzip, deflate, br, zstd": "br",
		"GZIP":                    "gzip",
		"br;q=0, gzip; q=0.5":     "gzip",
		"identity":                "",
		"":                        "",
	} {
		if got := get(t, "/", "Accept-Encoding", accepted).Header().Get("Content-Encoding"); got != want {
			t.Errorf("%q got the encoding %q, want %q", accepted, got, want)
		}
	}
}

func TestThePageIsCheckedEachTimeAndItsAssetsNever(t *testing.T) {
	page := get(t, "/")
	if got := page.Header().Get("Cache-Control"); got != "no-cache" {
		t.Errorf("the page has Cache-Control %q", got)
	}
	if status := get(t, "/", "If-None-Match", page.Header().Get("ETag")).Code; status != http.StatusNotModified {
		t.Errorf("an unchanged page gave %d", status)
	}
	assets := regexp.MustCompile(`/assets/[^"]+`).FindAllString(page.Body.String(), -1)
	if len(assets) == 0 {
		t.Fatal("the page names no assets")
	}
	for _, asset := range assets {
		if answer := get(t, asset); answer.Code != http.StatusOK || !strings.Contains(answer.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s gave %d with %v", asset, answer.Code, answer.Header())
		}
	}
}

func TestEveryFileOfTheBundleHasAContentType(t *testing.T) {
	err := fs.WalkDir(embedded, ".", func(stored string, entry fs.DirEntry, err error) error {
		name := strings.TrimSuffix(strings.TrimSuffix(stored, gzipSuffix), brotliSuffix)
		if err == nil && !entry.IsDir() && contentTypes[path.Ext(name)] == "" {
			t.Errorf("%s has none", stored)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
