package session

import (
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

// Site is this server as browsers know it.
type Site struct{ public *url.URL }

// NewSite gives the site at a public URL.
func NewSite(publicURL string) (Site, error) {
	public, err := safe.ParseURL(publicURL)
	if err != nil {
		return Site{}, fmt.Errorf("cannot use the public URL: %w", err)
	}
	return Site{public}, nil
}

// URL gives the public URL.
func (s Site) URL() *url.URL { return new(*s.public) }

// SameOrigin reports whether a browser says that one of this site's own pages made a request.
func (s Site) SameOrigin(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site == "same-origin"
	}
	// A WebSocket's handshake has only Origin. Host is another name of this machine, or a proxy's choice.
	origin, scheme := r.Header.Get("Origin"), s.public.Scheme+"://"
	return origin == scheme+s.public.Host || origin == scheme+r.Host
}

func (s Site) secure() bool { return s.public.Scheme == "https" }

// fullName keeps a sibling subdomain from setting the cookie, and two servers on one host from sharing it.
func (s Site) fullName(name string) string {
	if name = "holdfast-" + name; s.public.Port() != "" {
		name += "-" + s.public.Port()
	}
	if s.secure() {
		return "__Host-" + name
	}
	return name
}

// Cookie gives the value of one of the site's cookies, or nothing.
func (s Site) Cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(s.fullName(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// SetCookie adds a cookie to a response.
func (s Site) SetCookie(response http.Header, name, value string, lifetime time.Duration) {
	cookie := http.Cookie{ //nolint:gosec // Plain HTTP is served only on loopback.
		Name: s.fullName(name), Value: value, Path: "/", MaxAge: int(lifetime.Seconds()), HttpOnly: true, Secure: s.secure(),
		SameSite: http.SameSiteLaxMode, // Strict would leave it out of a followed link, and of the way back from single sign-on.
	}
	response.Add("Set-Cookie", cookie.String())
	response.Set("Cache-Control", "no-store")
}

// ClearCookie has the browser drop a cookie.
func (s Site) ClearCookie(response http.Header, name string) {
	s.SetCookie(response, name, "", -time.Second)
}
