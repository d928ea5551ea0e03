// Package web serves the pages that the server's links lead to.
package web

import (
	"cmp"
	_ "embed" // For the page.
	"html/template"
	"net/http"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const formBytesMax = 32 << 10

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Parse(pageSource))

type content struct {
	URL string
	// Form is "setup" or "join" while there is one to fill in.
	Form, Secret, Name, Email, Organization string
	Problem                                 string
}

// Mount adds the pages to mux.
func Mount(mux *http.ServeMux, s *service.Service, publicURL string, log zerolog.Logger) {
	// handle shows a page's form until submit has taken it.
	handle := func(form func(*http.Request) (name string, err error), submit func(r *http.Request, typed content) error, patterns ...string) {
		serve := func(w http.ResponseWriter, r *http.Request) {
			r.Body = http.MaxBytesReader(w, r.Body, formBytesMax)
			shown := content{
				URL: publicURL, Secret: cmp.Or(r.FormValue("token"), r.FormValue("code")),
				Name: r.PostFormValue("name"), Email: r.PostFormValue("email"), Organization: r.PostFormValue("organization"),
			}
			var err error
			if shown.Form, err = form(r); err == nil && r.Method == http.MethodPost {
				if err = submit(r, shown); err == nil {
					shown.Form = ""
				}
			}
			render(w, shown, err, log)
		}
		for _, pattern := range patterns {
			mux.HandleFunc(pattern, serve)
		}
	}
	handle(func(r *http.Request) (string, error) {
		if needed, err := s.NeedsSetup(r.Context()); !needed {
			return "", err
		}
		return "setup", nil
	}, func(r *http.Request, typed content) error {
		_, err := s.SetUpWithToken(r.Context(), httpx.Peer(r.RemoteAddr), &holdfastv1.SetupRequest{
			SetupToken: typed.Secret, Email: typed.Email, Password: r.PostFormValue("password"), Name: typed.Name, OrganizationName: typed.Organization,
		})
		return err
	}, "GET /{$}", "GET /signin", "GET /setup", "POST /setup")

	handle(func(*http.Request) (string, error) { return "join", nil }, func(r *http.Request, typed content) error {
		_, err := s.AcceptInvite(r.Context(), httpx.Peer(r.RemoteAddr), &holdfastv1.AcceptInviteRequest{
			Code: typed.Secret, Email: typed.Email, Password: r.PostFormValue("password"), Name: typed.Name,
		})
		return err
	}, "GET /join", "POST /join")
}

func render(w http.ResponseWriter, shown content, err error, log zerolog.Logger) {
	status := http.StatusOK
	if err != nil {
		status, _, err = httpx.Tell(err, log)
		shown.Problem = err.Error()
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = page.Execute(w, shown) // Only the peer can fail this.
}
