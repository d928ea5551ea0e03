// Package web serves the pages that the server's links lead to.
package web

import (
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
	// Form is set while there is no Owner.
	Form    *holdfastv1.SetupRequest
	Problem string
}

// Mount adds the pages to mux.
func Mount(mux *http.ServeMux, s *service.Service, publicURL string, log zerolog.Logger) {
	serve := func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, formBytesMax)
		form := &holdfastv1.SetupRequest{
			SetupToken: r.FormValue("token"), Email: r.PostFormValue("email"), Password: r.PostFormValue("password"),
			Name: r.PostFormValue("name"), OrganizationName: r.PostFormValue("organization"),
		}
		needed, err := s.NeedsSetup(r.Context())
		if err == nil && r.Method == http.MethodPost {
			_, err = s.SetUpWithToken(r.Context(), httpx.Peer(r.RemoteAddr), form)
			needed = needed && err != nil
		}
		shown, status := content{URL: publicURL}, http.StatusOK
		if needed {
			shown.Form = form
		}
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
	for _, pattern := range []string{"GET /{$}", "GET /signin", "GET /setup", "POST /setup"} {
		mux.HandleFunc(pattern, serve)
	}
}
