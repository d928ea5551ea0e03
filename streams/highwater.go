package streams

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nats-io/nats-server/v2/server"
)

const highWaterName = "high-water"

// highWater keeps the journal's last sequence outside the stream, since JetStream answers a damaged
// tail by reusing its sequences. It is written after each commit but not synced, so a power cut can
// leave it behind the journal, never ahead.
type highWater struct {
	file  *os.File
	found uint64 // The mark when the file was opened.
}

func openHighWater(dir string) (*highWater, error) {
	file, err := os.OpenFile(filepath.Join(dir, highWaterName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	mark := &highWater{file: file}
	if err := binary.Read(file, binary.BigEndian, &mark.found); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(fmt.Errorf("read %s: %w", file.Name(), err), file.Close())
	}
	return mark, nil
}

func (h *highWater) raise(sequence uint64) error {
	_, err := h.file.WriteAt(binary.BigEndian.AppendUint64(nil, sequence), 0)
	return err
}

func (h *highWater) close() error {
	return errors.Join(h.file.Sync(), h.file.Close())
}

// syncPastHighWater syncs the stream files that changed since the mark was last raised. A killed
// process can leave writes there that it never synced, and from now on they will count as stored.
func syncPastHighWater(dir string) error {
	mark, err := os.Stat(filepath.Join(dir, highWaterName))
	if err == nil {
		err = filepath.Walk(filepath.Join(dir, server.JetStreamStoreDir), func(path string, info fs.FileInfo, err error) error {
			if err != nil || info.ModTime().Before(mark.ModTime()) {
				return err
			}
			return syncPath(path)
		})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
