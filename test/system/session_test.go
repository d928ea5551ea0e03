package system

import (
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats.go"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const getSelfPath = "/holdfast.v1.AccountService/GetSelf"

// headers are what a browser adds to a request. Host stands for the address that it was sent to.
type headers map[string]string

func (h headers) with(name, value string) headers {
	more := maps.Clone(h)
	more[name] = value
	return more
}

func (h headers) http() http.Header {
	header := http.Header{}
	for name, value := range h {
		header.Set(name, value)
	}
	return header
}

type visited struct {
	status  int
	body    string
	cookies []*http.Cookie
}

func (w *world) visit(method, path string, h headers) visited {
	var body io.Reader
	if method == http.MethodPost {
		body, h = strings.NewReader("{}"), h.with("Content-Type", "application/json")
	}
	request := must(http.NewRequestWithContext(w.ctx(), method, serverURL+path, body))(w.t)
	request.Header, request.Host = h.http(), h["Host"]
	response, err := (&http.Transport{DialContext: w.dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer response.Body.Close()
	return visited{response.StatusCode, string(must(io.ReadAll(response.Body))(w.t)), response.Cookies()}
}

func (w *world) sessionCookie(token string) *http.Cookie {
	got := w.visit(http.MethodPost, "/session", headers{"Authorization": "Bearer " + token})
	if got.status != http.StatusNoContent || len(got.cookies) != 1 {
		w.t.Fatalf("/session gave %+v", got)
	}
	return got.cookies[0]
}

func cookieHeader(cookie *http.Cookie) string { return cookie.Name + "=" + cookie.Value }

// pushesWith connects as a page does: with no token.
func (w *world) pushesWith(h headers) (*nats.Conn, error) {
	app, err := w.client("").Pushes(nats.NoReconnect(), nats.WebSocketConnectionHeaders(h.http()))
	if err == nil {
		w.cleanups = append(w.cleanups, app.Close)
	}
	return app, err
}

func TestTheSessionCookieIsHiddenFromScriptsAndOtherSites(t *testing.T) {
	for public, name := range map[string]string{
		"http://127.0.0.1:7420": "holdfast-session-7420", "https://chat.example.org": "__Host-holdfast-session",
	} {
		inWorld(t, func(w *world) {
			w.config.PublicURL = public
			w.restart()
			c := w.sessionCookie(w.token)
			if c.Name != name || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Secure != strings.HasPrefix(public, "https") || c.Path != "/" || c.Domain != "" {
				w.t.Errorf("%s set %s", public, c)
			}
			if got := w.visit(http.MethodPost, "/session", headers{"Authorization": "Bearer " + w.token + "x"}); got.status != http.StatusUnauthorized || len(got.cookies) > 0 {
				w.t.Errorf("a wrong token got %+v", got)
			}
		})
	}
}

func TestOnlyTheSitesOwnPagesCanUseTheCookie(t *testing.T) {
	inWorld(t, func(w *world) {
		general := w.channels()["general"]
		_, uploaded := w.request(http.MethodPost, "/files/"+w.org+"?name=a.txt&conversationId="+general, "text/plain", "content")
		fileID := regexp.MustCompile(`file_\w+`).FindString(uploaded)
		must(w.api.Chat.SendMessage(w.ctx(), &v1.SendMessageRequest{OrganizationId: w.org, ConversationId: general, FileIds: []string{fileID}}))(w.t)
		file := "/files/" + w.org + "/" + fileID

		const local, proxied = "http://127.0.0.1:7420", "https://chat.example.org"
		link := headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
		for _, tc := range []struct {
			name, public string
			headers      headers
			api, file    bool
		}{
			{"the app", local, headers{"Sec-Fetch-Site": "same-origin"}, true, true},
			{"the app, by its Origin", local, headers{"Origin": local}, true, true},
			{"the app as localhost", local, headers{"Origin": "http://localhost:7420", "Host": "localhost:7420"}, true, true},
			{"another port", local, headers{"Origin": "http://127.0.0.1:3000", "Host": "127.0.0.1:7420"}, false, false},
			{"a picture on another port", local, headers{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, false, false},
			{"a sandboxed page", local, headers{"Origin": "null"}, false, false},
			{"a browser that does not say", local, headers{}, false, false},
			{"a typed address", local, headers{"Sec-Fetch-Site": "none"}, false, true},
			{"a clicked link", local, link.with("Sec-Fetch-User", "?1"), false, true},
			{"a script that opens a tab", local, link, false, false},
			{"a frame", local, headers{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe", "Sec-Fetch-User": "?1"}, false, false},
			{"the app behind a proxy that changes Host", proxied, headers{"Origin": proxied, "Host": "127.0.0.1:7420"}, true, true},
			{"a sibling subdomain", proxied, headers{"Origin": "https://blog.example.org", "Host": "chat.example.org"}, false, false},
			{"plain HTTP on the same host", proxied, headers{"Origin": "http://chat.example.org", "Host": "chat.example.org"}, false, false},
		} {
			if w.config.PublicURL != tc.public {
				w.config.PublicURL = tc.public
				w.restart()
			}
			h := tc.headers.with("Cookie", cookieHeader(w.sessionCookie(w.token)))
			for _, try := range []struct {
				method, path string
				allowed      bool
			}{
				{http.MethodPost, getSelfPath, tc.api},
				{http.MethodGet, getSelfPath + "?encoding=json&message={}", tc.api},
				{http.MethodGet, file, tc.file},
			} {
				want := map[bool]int{true: http.StatusOK, false: http.StatusUnauthorized}[try.allowed]
				if got := w.visit(try.method, try.path, h); got.status != want {
					w.t.Errorf("%s: %s %s gave %+v", tc.name, try.method, try.path, got)
				}
			}
			if got := w.visit(http.MethodPost, "/files/"+w.org, h); (got.status != http.StatusUnauthorized) != tc.api {
				w.t.Errorf("%s: an upload gave %+v", tc.name, got)
			}
			if h["Host"] != "localhost:7420" { // The NATS client sends a Host of its own.
				if _, err := w.pushesWith(h); (err == nil) != tc.api {
					w.t.Errorf("%s: /nats gave %v", tc.name, err)
				}
			}
		}
	})
}

func TestSigningOutEndsTheCookieAndItsSockets(t *testing.T) {
	inWorld(t, func(w *world) {
		omar := w.join("omar", v1.Role_ROLE_MEMBER)
		page := headers{"Origin": serverURL, "Cookie": cookieHeader(w.sessionCookie(omar.token))}
		app := must(w.pushesWith(page))(w.t)
		pushes := must(app.SubscribeSync("app.*." + omar.id + ".messages"))(w.t)
		synctest.Wait()
		w.send(w.channels()["general"], "hello")
		must(pushes.NextMsg(time.Second))(w.t)

		const signOut = "/holdfast.v1.AccountService/SignOut"
		if got := w.visit(http.MethodPost, signOut, page.with("Authorization", "Bearer "+w.token)); got.status != http.StatusOK || len(got.cookies) > 0 || !app.IsConnected() {
			w.t.Errorf("ending another token gave %+v", got)
		}
		got := w.visit(http.MethodPost, signOut, page)
		synctest.Wait()
		if len(got.cookies) != 1 || got.cookies[0].MaxAge >= 0 || app.IsConnected() {
			w.t.Errorf("signing out gave %+v; connected: %t", got, app.IsConnected())
		}
		if _, err := w.pushesWith(page); err == nil || w.visit(http.MethodPost, getSelfPath, page).status != http.StatusUnauthorized {
			w.t.Error("a copy of the cookie still works")
		}
	})
}
