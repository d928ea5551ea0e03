package program

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
)

func outbox(turn *connector.Turn) string { return filepath.Join(turn.Dir, "outbox") }

func makeFolders(turn *connector.Turn) error {
	if err := os.MkdirAll(turn.Dir, 0o700); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(turn.FilesDir(), 0o700), os.MkdirAll(outbox(turn), 0o700))
}

// attachOutbox offers the turn all that the program left, by name. The turn counts what it cannot take.
func attachOutbox(turn *connector.Turn) error {
	entries, err := os.ReadDir(outbox(turn))
	for _, entry := range entries {
		file, err := openPlain(filepath.Join(outbox(turn), entry.Name()))
		if err != nil {
			_ = turn.Attach(entry.Name(), unreadable{err})
			continue
		}
		_ = turn.Attach(entry.Name(), file)
		file.Close()
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// openPlain follows a link, but opens no pipe, which would wait for a writer for ever.
func openPlain(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("the outbox holds a folder, or something else that is no file")
	}
	return os.Open(path)
}

type unreadable struct{ err error }

func (u unreadable) Read([]byte) (int, error) { return 0, u.err }
