// Package web serves the web app. Its source is in app/, and `task app` builds that into bundle/, which is
// committed so that Go alone can build the binary.
package web

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"
)

// Nothing inline, nothing from another host, and no HTML made from strings.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; font-src 'self'; " +
	"connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types worker"

// routes are the app's own, beside the root. Any other path is not found.
var routes = []string{"/signin", "/setup", "/join", "/reset", "/o/"}

//go:embed bundle
var embedded embed.FS

// Mount adds the app to mux. The app knows the server only through the public API.
func Mount(mux *http.ServeMux) {
	page := file{name: "bundle/index.html", compressed: true}
	mux.Handle("GET /{$}", orSignIn(page))
	for _, route := range routes {
		mux.Handle("GET "+route, page)
	}
	// An embedded folder cannot fail to be read.
	_ = fs.WalkDir(embedded, "bundle", func(stored string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() || strings.HasSuffix(stored, brotliSuffix) {
			return nil
		}
		name, compressed := strings.CutSuffix(stored, gzipSuffix)
		if name != page.name {
			mux.Handle("GET "+strings.TrimPrefix(name, "bundle"), file{name: name, compressed: compressed})
		}
		return nil
	})
}

// orSignIn spares a visitor who has no cookie a start of the app that could only end at the sign-in page.
func orSignIn(page http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Coming from another site, a browser may hold its cookie back.
		if r.Header.Get("Sec-Fetch-Site") == "none" && r.Header.Get("Cookie") == "" {
			http.Redirect(w, r, "/signin", http.StatusSeeOther)
			return
		}
		page.ServeHTTP(w, r)
	}
}
