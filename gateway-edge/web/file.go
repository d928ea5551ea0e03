package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

const (
	brotliSuffix = ".br"
	gzipSuffix   = ".gz"
)

// Package mime would ask the machine, which may not know these or may be wrong about them.
var contentTypes = map[string]string{
	".css":         "text/css; charset=utf-8",
	".html":        "text/html; charset=utf-8",
	".js":          "text/javascript; charset=utf-8",
	".md":          "text/plain; charset=utf-8",
	".png":         "image/png",
	".svg":         "image/svg+xml",
	".webmanifest": "application/manifest+json",
	".woff2":       "font/woff2",
}

// file is one file of the bundle. A compressed one is stored as Brotli and as gzip, and not plainly.
type file struct {
	name       string
	compressed bool
}

func (f file) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	content, encoding, err := f.read(r.Header.Get("Accept-Encoding"))
	if err != nil {
		http.Error(w, "this binary's copy of the web app is damaged", http.StatusInternalServerError)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(f.name)])
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	// Links carry setup tokens and invitation codes.
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Vary", "Accept-Encoding")
	if encoding != "" {
		header.Set("Content-Encoding", encoding)
	}
	if strings.HasPrefix(f.name, "bundle/assets/") {
		header.Set("Cache-Control", "public, max-age=31536000, immutable") // Their names hold a hash.
	} else {
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", fmt.Sprintf(`"%.12x"`, sha256.Sum256(content)))
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func (f file) read(acceptEncoding string) (content []byte, encoding string, err error) {
	switch {
	case !f.compressed:
		content, err = embedded.ReadFile(f.name)
		return content, "", err
	case accepts(acceptEncoding, "br"):
		content, err = embedded.ReadFile(f.name + brotliSuffix)
		return content, "br", err
	}
	if content, err = embedded.ReadFile(f.name + gzipSuffix); err != nil || accepts(acceptEncoding, "gzip") {
		return content, "gzip", err
	}
	plain, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, "", err
	}
	content, err = io.ReadAll(plain)
	return content, "", err
}

func accepts(acceptEncoding, encoding string) bool {
	for offer := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(acceptEncoding, " ", "")), ",") {
		if name, quality, weighed := strings.Cut(offer, ";q="); name == encoding {
			weight, _ := strconv.ParseFloat(quality, 64)
			return !weighed || weight > 0
		}
	}
	return false
}
