package streams

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// JetStream's secure delete appends a tombstone to the stream's last block, writes the message's
// block anew with noise in its place, and renames that over the old file. This file closes the holes
// that a crash leaves in that, and is the only one that knows how blocks are laid out.
const (
	shreddingName = "shredding"

	// A tombstone is a length (4), a sequence (8), a time (8), an empty subject (2) and a checksum (8).
	tombstoneBytes = 30
	tombstoneBit   = 1 << 62
)

var shreddedStreams = []string{journalStream, keyStream, uploadStream, wordingStream}

func blocksDir(dir, stream string) string {
	return filepath.Join(dir, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams", stream, "msgs")
}

// shred takes a message's bytes out of the stream's files, if it is still there.
func (j *Journal) shred(ctx context.Context, stream jetstream.Stream, sequence uint64) error {
	if _, err := stream.GetMsg(ctx, sequence); errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	name, note := stream.CachedInfo().Config.Name, filepath.Join(j.dir, shreddingName)
	if err := os.WriteFile(note, fmt.Appendln(nil, name, sequence), 0o600); err != nil {
		return err
	}
	if err := errors.Join(syncPath(note), syncPath(j.dir)); err != nil {
		return err
	}

	// JetStream does not sync its rename, so nothing may be stored in the new file before we have.
	j.storing.Lock()
	defer j.storing.Unlock()
	j.forgetFresh()
	err := stream.SecureDeleteMsg(ctx, sequence)
	if err == nil {
		err = syncPath(blocksDir(j.dir, name))
	}
	if err != nil {
		err = fmt.Errorf("erase sequence %d of %s: %w", sequence, name, err)
		j.fail(unwritable(err)) // Before the writer can bury the tombstone.
		return err
	}
	return os.Remove(note)
}

// clearShredding runs before NATS starts. It removes half-written copies of blocks, which would
// outlive any later erasure, and undoes a secure delete that got no further than its tombstone.
func clearShredding(dir string) error {
	for _, stream := range shreddedStreams {
		files, err := os.ReadDir(blocksDir(dir, stream))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, file := range files {
			if extension := filepath.Ext(file.Name()); extension == ".tmp" || extension == ".new" {
				if err := os.Remove(filepath.Join(blocksDir(dir, stream), file.Name())); err != nil {
					return err
				}
			}
		}
	}

	path := filepath.Join(dir, shreddingName)
	note, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var (
		stream   string
		sequence uint64
	)
	// After a torn note, nothing was begun.
	if _, err := fmt.Sscanln(string(note), &stream, &sequence); err == nil && slices.Contains(shreddedStreams, stream) {
		if err := undoTombstone(blocksDir(dir, stream), sequence); err != nil {
			return err
		}
	}
	return os.Remove(path)
}

// undoTombstone brings back a message whose bytes are still in a block. JetStream would count it as
// deleted, and so refuse to erase it.
func undoTombstone(dir string, sequence uint64) error {
	blocks, err := blocksNewestFirst(dir)
	if err != nil || len(blocks) == 0 {
		return err
	}
	last, err := os.ReadFile(blocks[0])
	if err != nil || len(last) < tombstoneBytes {
		return err
	}
	end := len(last) - tombstoneBytes
	tombstone := last[end:]
	if binary.LittleEndian.Uint32(tombstone) != tombstoneBytes || binary.LittleEndian.Uint64(tombstone[4:]) != sequence|tombstoneBit {
		return nil
	}
	sequenceAndTime := append(binary.LittleEndian.AppendUint64(nil, sequence), tombstone[12:20]...)
	for _, path := range blocks {
		block, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if bytes.Contains(block, sequenceAndTime) {
			// Without its index, JetStream believes only the blocks.
			return errors.Join(os.RemoveAll(filepath.Join(dir, "index.db")), syncPath(dir), os.Truncate(blocks[0], int64(end)), syncPath(blocks[0]))
		}
	}
	return syncPath(dir) // The rename was made, but perhaps not synced.
}

func blocksNewestFirst(dir string) (paths []string, err error) {
	files, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Opening the stream reports this.
	}
	var numbers []int
	for _, file := range files {
		if number, err := strconv.Atoi(strings.TrimSuffix(file.Name(), ".blk")); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	for _, number := range slices.Backward(numbers) {
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("%d.blk", number)))
	}
	return paths, err
}
