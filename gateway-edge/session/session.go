// Package session keeps a browser's token in a cookie that scripts cannot read and other origins cannot use.
package session

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
)

// lifetime is the longest that browsers keep a cookie.
const lifetime = 400 * 24 * time.Hour

const cookieName = "session"

// userHeader names the person whom a page shows. Tabs share the cookie, which a sign-in elsewhere may have replaced.
const userHeader = "Holdfast-User"

// Mount adds POST /session, which trades a token for the cookie.
func (s Site) Mount(mux *http.ServeMux, accounts *service.Service, log zerolog.Logger) {
	// Another origin cannot sign a browser in as someone else here, since it may not send the header.
	mux.HandleFunc("POST /session", func(w http.ResponseWriter, r *http.Request) {
		token := httpx.Bearer(r.Header)
		if _, err := accounts.Authenticate(r.Context(), token); err != nil {
			status, code, err := httpx.Tell(err, log)
			httpx.JSON(w, status, map[string]string{"code": code.String(), "message": err.Error()})
			return
		}
		s.Begin(w, token)
		w.WriteHeader(http.StatusNoContent)
	})
}

// Begin signs a browser in.
func (s Site) Begin(w http.ResponseWriter, token string) {
	s.SetCookie(w.Header(), cookieName, token, lifetime)
}

type siteKey struct{}

// Authorize gives a request with no token of its own the one in its cookie, unless another origin caused it
// or it is meant for another person.
func (s Site) Authorize(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, own := s.Cookie(r, cookieName), httpx.Bearer(r.Header)
		if token != "" && isExpected(r, token) && (own == token || own == "" && (s.SameOrigin(r) || opensFile(r))) {
			r = r.Clone(context.WithValue(r.Context(), siteKey{}, s))
			r.Header.Set("Authorization", "Bearer "+token)
		}
		next.ServeHTTP(w, r)
	})
}

// isExpected goes by the user id in a token's middle. A token with a false one fails later.
func isExpected(r *http.Request, token string) bool {
	expected := r.Header.Get(userHeader)
	_, rest, _ := strings.Cut(token, ".")
	return expected == "" || strings.HasPrefix(rest, expected+".")
}

// opensFile reports whether a person is opening a file's link in a tab, which no other page can read.
func opensFile(r *http.Request) bool {
	if r.Method != http.MethodGet || !strings.HasPrefix(r.URL.Path, "/files/") {
		return false
	}
	return r.Header.Get("Sec-Fetch-Site") == "none" || r.Header.Get("Sec-Fetch-Dest") == "document" && r.Header.Get("Sec-Fetch-User") == "?1"
}

// End clears the cookie, if it holds the token of the request that ctx belongs to.
func End(ctx context.Context, response http.Header) {
	if s, ok := ctx.Value(siteKey{}).(Site); ok {
		s.ClearCookie(response, cookieName)
	}
}
