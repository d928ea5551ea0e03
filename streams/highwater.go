package streams

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// highWater keeps the journal's last sequence outside the stream, since JetStream answers a damaged
// tail by reusing its sequences. It is written after each commit but not synced, so a power cut can
// leave it behind the journal, never ahead.
type highWater struct {
	file  *os.File
	found uint64 // The mark when the file was opened.
}

func openHighWater(dir string) (*highWater, error) {
	file, err := os.OpenFile(filepath.Join(dir, "high-water"), os.O_CREATE|os.O_RDWR, 0o600)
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
