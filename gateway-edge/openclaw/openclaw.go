// Package openclaw hands out Holdfast's plugin for OpenClaw. Its source is in plugin/, and
// `test/openclaw/run pack` packs that into the file embedded here, so that Go alone can build the binary.
package openclaw

import (
	"bytes"
	_ "embed"
	"net/http"
	"time"
)

// Path is where the server has the plugin's package. It holds no secret, so anyone may fetch it.
const Path = "/openclaw/holdfast-openclaw.tgz"

//go:embed holdfast-openclaw.tgz
var packed []byte

// Mount adds the package to mux.
func Mount(mux *http.ServeMux) {
	mux.HandleFunc("GET "+Path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/gzip")
		w.Header().Set("Cache-Control", "no-cache") // It changes with the server.
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(packed))
	})
}
