package streams

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	manifestName  = "store.json"
	formatVersion = 1
	modeSingle    = "single"
)

// ErrUnsupported means that this release cannot open the store.
var ErrUnsupported = errors.New("this release cannot open the data folder")

type manifest struct {
	Format int    `json:"format"`
	Mode   string `json:"mode"`
	Epoch  string `json:"epoch"`
}

// Exists reports whether dir holds a store.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestName))
	return err == nil
}

func openManifest(dir string) (manifest, error) {
	var m manifest
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return createManifest(dir)
	} else if err != nil {
		return m, err
	}
	switch {
	case json.Unmarshal(data, &m) != nil || m.Format < 1:
		return m, damaged("%s is not a store manifest", path)
	case m.Format > formatVersion:
		return m, fmt.Errorf("%w: its format is %d and this release reads up to %d; upgrade Holdfast", ErrUnsupported, m.Format, formatVersion)
	case m.Mode != modeSingle:
		return m, fmt.Errorf("%w: its mode is %q and this release runs only %q", ErrUnsupported, m.Mode, modeSingle)
	case m.Epoch == "":
		return m, damaged("%s names no epoch", path)
	}
	return m, nil
}

func createManifest(dir string) (manifest, error) {
	m := manifest{Format: formatVersion, Mode: modeSingle, Epoch: strings.ToLower(rand.Text())}
	path := filepath.Join(dir, manifestName)
	if _, err := os.Stat(filepath.Join(dir, server.JetStreamStoreDir)); err == nil {
		return m, damaged("%s is missing", path)
	}
	data, err := json.Marshal(m)
	if err != nil {
		return m, err
	}
	file, err := os.OpenFile(path+".new", os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_SYNC, 0o600)
	if err != nil {
		return m, err
	}
	_, err = file.Write(append(data, '\n'))
	if err = errors.Join(err, file.Close()); err != nil {
		return m, err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return m, err
	}
	return m, syncPath(dir)
}
