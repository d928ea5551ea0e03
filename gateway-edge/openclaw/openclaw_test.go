package openclaw

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"

	"github.com/go-json-experiment/json"
)

func TestThePackageHasItsEntriesAndNeedsNoOthers(t *testing.T) {
	mux, response := http.NewServeMux(), httptest.NewRecorder()
	Mount(mux)
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, Path, nil))
	files := unpack(t, response.Body)

	var manifest struct {
		Dependencies map[string]string `json:"dependencies"`
		OpenClaw     struct {
			Extensions []string `json:"extensions"`
			SetupEntry string   `json:"setupEntry"`
		} `json:"openclaw"`
	}
	if err := json.Unmarshal(files["package/package.json"], &manifest); err != nil {
		t.Fatal(err)
	}
	if len(manifest.Dependencies) > 0 || len(manifest.OpenClaw.Extensions) == 0 {
		t.Errorf("want an entry and no dependencies, got %+v", manifest)
	}
	for _, name := range append(manifest.OpenClaw.Extensions, manifest.OpenClaw.SetupEntry, "openclaw.plugin.json") {
		if len(files[path.Join("package", name)]) == 0 {
			t.Errorf("the package lacks %q", name)
		}
	}
}

func unpack(t *testing.T, packed io.Reader) map[string][]byte {
	t.Helper()
	plain, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		if err == nil {
			files[header.Name], err = io.ReadAll(archive)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
