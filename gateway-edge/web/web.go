// Package web serves the web app. Its source is in app/, and `task app` builds that into bundle/, which is
// committed so that Go alone can build the binary.
package web

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/service"
)

// Nothing inline, nothing from another host, and no HTML made from strings.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types worker"

// pages are the app's own routes. Any other path is not found.
var pages = []string{"/{$}", "/signin", "/setup", "/join", "/reset", "/o/"}

//go:embed bundle
var embedded embed.FS

// Mount adds the app to mux. The app knows the server only through the public API.
func Mount(mux *http.ServeMux, _ *service.Service, _ string, _ zerolog.Logger) {
	// An embedded folder cannot fail to be read.
	_ = fs.WalkDir(embedded, "bundle", func(stored string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() || strings.HasSuffix(stored, brotliSuffix) {
			return nil
		}
		name, compressed := strings.CutSuffix(stored, gzipSuffix)
		patterns := []string{strings.TrimPrefix(name, "bundle")}
		if name == "bundle/index.html" {
			patterns = pages
		}
		for _, pattern := range patterns {
			mux.Handle("GET "+pattern, file{name: name, compressed: compressed})
		}
		return nil
	})
}
