package sso_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rs/zerolog"
	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/sso"
	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const password = "correct horse"

// people are the provider's users, by user name and subject.
type people map[string]*storage.User

func (p people) GetUserByID(id string) *storage.User         { return p[id] }
func (p people) GetUserByUsername(name string) *storage.User { return p[name] }
func (people) ExampleClientID() string                       { return storage.ServiceUserID }

// rig is a Holdfast, whose Owner is mina@example.org, and ZITADEL's OpenID provider, both on loopback.
type rig struct {
	t      *testing.T
	config server.Config
	stop   func()
	url    string
	owner  *client.Client
	org    string

	people people
	down   atomic.Bool
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, people: people{}}
	provider := httptest.NewUnstartedServer(nil)
	issuer := "http://" + provider.Listener.Addr().String()
	r.config = server.Config{
		DataDir: t.TempDir(), Listen: "127.0.0.1:0", SetupToken: "setup", Log: zerolog.New(zerolog.NewTestWriter(t)).Level(zerolog.WarnLevel),
		SSO: sso.Config{Issuer: issuer, ClientID: "holdfast", ClientSecret: "secret", Name: "Acme ID"},
	}
	r.start()
	t.Cleanup(func() { r.stop() })

	clients := map[string]*storage.Client{"holdfast": storage.WebClient("holdfast", "secret", r.url+"/sso/callback")}
	op := exampleop.SetupServer(issuer, storage.NewStorageWithClients(r.people, clients), slog.New(slog.DiscardHandler), false)
	provider.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.down.Load() {
			http.Error(w, "down", http.StatusBadGateway)
		} else {
			op.ServeHTTP(w, request)
		}
	})
	provider.Start()
	t.Cleanup(provider.Close)

	setup := must(r.client("").Accounts.Setup(t.Context(), &v1.SetupRequest{
		SetupToken: "setup", Email: "mina@example.org", Password: password, Name: "Mina", OrganizationName: "Acme",
	}))(t)
	r.owner, r.org = r.client(setup.Token), setup.OrganizationId
	return r
}

func (r *rig) start() {
	running := must(server.Start(r.t.Context(), r.config))(r.t)
	r.url = running.URL()
	r.config.Listen = strings.TrimPrefix(r.url, "http://")
	r.stop = func() {
		ended, end := context.WithCancel(context.Background())
		end()
		if err := running.Wait(ended); err != nil {
			r.t.Error(err)
		}
	}
}

// restart also has the read model rebuilt.
func (r *rig) restart() {
	r.owner.Close()
	r.stop()
	for _, file := range must(filepath.Glob(filepath.Join(r.config.DataDir, "read-model.sqlite*")))(r.t) {
		must(0, os.Remove(file))(r.t)
	}
	r.start()
}

func (r *rig) client(token string) *client.Client {
	c := client.New(r.url, token)
	r.t.Cleanup(c.Close)
	return c
}

func (r *rig) enrol(name, email string, verified bool) {
	r.people[name] = &storage.User{ID: name, Username: name, Password: password, FirstName: name, LastName: "Doe", Email: email, EmailVerified: verified}
}

func (r *rig) invite() string {
	return must(r.owner.Organizations.CreateInvite(r.t.Context(), &v1.CreateInviteRequest{OrganizationId: r.org}))(r.t).Code
}

// browser keeps cookies, and follows one redirect at a time.
type browser struct {
	*rig
	http *http.Client
	// site is what it says of where a request comes from.
	site string
}

func (r *rig) browser() *browser {
	transport := &http.Transport{DisableKeepAlives: true}
	return &browser{rig: r, site: "same-origin", http: &http.Client{
		Transport: transport, Jar: must(cookiejar.New(nil))(r.t), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (b *browser) Do(request *http.Request) (*http.Response, error) {
	request.Header.Set("Sec-Fetch-Site", b.site)
	return b.http.Do(request)
}

// step gives where a request leads next, or nil.
func (b *browser) step(address string, form url.Values, referrer ...string) *url.URL {
	b.t.Helper()
	method, body := http.MethodGet, io.Reader(nil)
	if form != nil {
		method, body = http.MethodPost, strings.NewReader(form.Encode())
	}
	request := must(http.NewRequestWithContext(b.t.Context(), method, address, body))(b.t)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header["Referer"] = referrer
	response, err := b.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	next, _ := response.Location()
	return next
}

// atProvider signs in there, and gives the address that it sends the browser back to.
func (b *browser) atProvider(authorize *url.URL, name string) string {
	b.t.Helper()
	login := b.step(authorize.String(), nil)
	if login == nil {
		b.t.Fatalf("%s is no sign-in at the provider", authorize)
	}
	done := b.step(login.String(), url.Values{"id": {login.Query().Get("authRequestID")}, "username": {name}, "password": {password}})
	return b.step(done.String(), nil).String()
}

func (b *browser) begin(query string) *url.URL {
	return b.step(b.url+"/sso/start?"+query, nil, b.url+"/join?code=x")
}

// signOn goes the whole way, and gives where it ends.
func (b *browser) signOn(name, query string) *url.URL {
	b.t.Helper()
	return b.step(b.atProvider(b.begin(query), name), nil)
}
