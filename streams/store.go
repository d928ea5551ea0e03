// Package streams owns the data folder: its lock and manifest, the embedded NATS server, and the
// journal with its sealed texts. What the journal reports as stored has been synced to disk.
package streams

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
)

// ErrInUse means that another process has the data folder open.
var ErrInUse = errors.New("the data folder is in use by another Holdfast process")

// Store is an open data folder.
type Store struct {
	Journal *Journal
	// Epoch names this history. A sequence means something only together with it.
	Epoch string

	lock   *flock.Flock
	server *server.Server
	conn   *nats.Conn
}

// Open opens the store in dir, and creates it if there is none.
func Open(ctx context.Context, dir string, log zerolog.Logger) (*Store, error) {
	store := &Store{lock: flock.New(filepath.Join(dir, "lock"))}
	if err := store.open(ctx, dir, log); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

func (s *Store) open(ctx context.Context, dir string, log zerolog.Logger) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return fmt.Errorf("%w: %s; stop that process or choose another folder", ErrInUse, dir)
	}
	// Before NATS starts, because it would change a store that is not meant for it.
	manifest, err := openManifest(dir)
	if err != nil {
		return err
	}
	s.Epoch = manifest.Epoch
	if err := syncPastHighWater(dir); err != nil {
		return fmt.Errorf("sync the journal: %w", err)
	}
	if err := clearShredding(dir); err != nil {
		return fmt.Errorf("clear up after an erasure: %w", err)
	}

	failed, fail := context.WithCancelCause(context.Background())
	s.server, err = startNATS(failed, fail, &server.Options{
		JetStream:  true,
		StoreDir:   dir,
		SyncAlways: true,
		// The default is a share of the space free at start, which a grown journal would already exceed.
		JetStreamMaxStore: math.MaxInt64 / 2,
		MaxPayload:        messageBytesMax,
		MaxPending:        16 * messageBytesMax,
	}, log)
	if err != nil {
		return err
	}
	if s.conn, err = Connect(s.server, log); err != nil {
		return err
	}
	s.Journal, err = openJournal(ctx, &Journal{dir: dir, conn: s.conn, failed: failed, fail: fail})
	return err
}

// Close finishes the appends under way and releases the folder.
func (s *Store) Close() error {
	var err error
	if s.Journal != nil {
		err = s.Journal.close()
	}
	if s.conn != nil {
		s.conn.Close()
	}
	if s.server != nil {
		StopNATS(s.server)
	}
	return errors.Join(err, s.lock.Unlock())
}
