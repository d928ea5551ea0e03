// Package projections follows the journal into SQLite, answers reads from there, and says what to
// push. The file holds nothing of its own: one that is missing, damaged or outdated is rebuilt.
package projections

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/streams"
)

const (
	// FileName is the read model's name in the data folder.
	FileName = "read-model.sqlite"

	// Changes wait in memory for this long, unless a reader needs them, so that a whole turn usually
	// becomes a row once instead of five times.
	flushDelay = time.Second
	// They are written sooner once they are this large.
	flushRowsMax  = 50_000
	flushBytesMax = 32 << 20
)

// ErrStopped means that the read model will get no further.
var ErrStopped = errors.New("the read model has stopped")

// Model is one node's read model.
type Model struct {
	path    string
	epoch   string
	journal *streams.Journal
	pusher  Pusher
	log     zerolog.Logger

	// files is held for writing while the database is replaced, so no read sees half a rebuild.
	files     sync.RWMutex
	db        *database
	projector *projector
	applied   uint64 // How far the projector is; ahead of position by what is not yet flushed.

	ids       *idFilter
	position  atomic.Uint64
	hurry     chan struct{}
	chores    chan chore
	erased    chan struct{} // Wakes the scrubber.
	searching chan struct{}
	corrupt   chan *database
	stopped   chan struct{}

	// behindMs is when the journal was seen to have reached behindAt, until that is flushed.
	behindMs atomic.Int64
	behindAt uint64

	mu      sync.Mutex
	wanted  uint64        // The highest position that anyone has waited for.
	flushed chan struct{} // Closed and replaced after each flush.
}

// Open opens the read model in the store's folder, and catches it up with the journal.
func Open(ctx context.Context, dir string, store *streams.Store, pusher Pusher, log zerolog.Logger) (*Model, error) {
	m := &Model{
		path: filepath.Join(dir, FileName), epoch: store.Epoch, journal: store.Journal, pusher: pusher, log: log, ids: &idFilter{},
		hurry: make(chan struct{}, 1), chores: make(chan chore), erased: make(chan struct{}, 1), searching: make(chan struct{}, readersMax/2),
		corrupt: make(chan *database, 1), stopped: make(chan struct{}), flushed: make(chan struct{}),
	}
	err := m.catchUp(ctx)
	if errors.Is(err, errOutdated) || isCorrupt(err) {
		err = m.rebuild(ctx, err)
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// catchUp opens the file and brings it up to the journal's head. It pushes nothing.
func (m *Model) catchUp(ctx context.Context) (err error) {
	if m.db, m.applied, err = openDatabase(m.path, m.epoch); err != nil {
		return fmt.Errorf("open the read model: %w", err)
	}
	if head := m.journal.Head(); m.applied > head {
		return streams.LostTail(head, m.applied)
	}
	m.projector = newProjector(m.db.writer, m.ids, m.epoch)
	if err := m.follow(ctx); err != nil {
		return err
	}
	m.projector.pusher = m.pusher
	return m.flush()
}

func (m *Model) rebuild(ctx context.Context, cause error) error {
	m.log.Warn().Err(cause).Msg("rebuilding the read model from the journal")
	m.files.Lock()
	defer m.files.Unlock()
	if m.db != nil {
		_ = m.db.close() // It is being thrown away.
	}
	err := removeDatabase(m.path)
	if err == nil {
		err = m.catchUp(ctx)
	}
	if errors.Is(err, errUnreadable) {
		err = streams.Damaged(err) // The rows are new, so what does not fit came from the journal.
	}
	if err != nil && m.db != nil {
		_ = m.db.close() // Reads must fail, not see a shorter history.
	}
	return err
}

// Run follows the journal until ctx ends, or until it cannot go on.
func (m *Model) Run(ctx context.Context) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer close(m.stopped)
	helping, stopHelping := context.WithCancel(ctx)
	defer stopHelping()
	helpers.Go(func() { m.fillFilter(helping) })
	helpers.Go(func() { m.keepScrubbed(helping) })

	timer := time.NewTimer(flushDelay)
	defer timer.Stop()
	for timing := true; ; {
		var (
			err error
			due bool
		)
		select {
		case <-ctx.Done():
			if err := m.follow(context.WithoutCancel(ctx)); err != nil {
				return err
			}
			return m.flush()
		case <-m.journal.Grown():
		case <-m.hurry:
		case c := <-m.chores:
			err = m.do(ctx, c)
			c.done <- err
		case <-timer.C:
			due, timing = true, false
		case db := <-m.corrupt:
			if db == m.db {
				err = errUnreadable
			}
		}
		if err == nil {
			err = m.follow(ctx)
		}
		if err == nil && (due || m.awaited()) {
			err = m.flush()
		}
		if isCorrupt(err) {
			err = m.rebuild(ctx, err)
		}
		if err != nil {
			return err
		}
		if !timing && m.applied > m.Position() {
			timing = true
			timer.Reset(flushDelay)
		}
	}
}

// chore is a change to the file that no record brings.
type chore struct {
	change func(*projector) error
	done   chan error
}

// maintain makes a change between two flushes, once all that is stored has been applied.
func (m *Model) maintain(ctx context.Context, change func(*projector) error) error {
	c := chore{change, make(chan error, 1)}
	select {
	case m.chores <- c:
		return <-c.done
	case <-m.stopped:
		return ErrStopped
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *Model) do(ctx context.Context, c chore) error {
	if err := m.follow(ctx); err != nil {
		return err
	}
	if err := m.flush(); err != nil {
		return err
	}
	if err := c.change(m.projector); err != nil || !m.projector.inTransaction {
		return err
	}
	return m.flush()
}

func (m *Model) follow(ctx context.Context) error {
	m.noteLag()
	head, err := m.journal.Follow(ctx, m.applied, func(entry *streams.Entry) error {
		if err := m.projector.apply(entry); err != nil {
			return fmt.Errorf("project the record at sequence %d: %w", entry.Sequence, err)
		}
		if m.applied = entry.Sequence; m.projector.full() {
			return m.flush()
		}
		return nil
	})
	if err == nil {
		m.applied = max(m.applied, head)
	}
	return err
}

func (m *Model) flush() error {
	if err := m.projector.flush(m.applied); err != nil {
		return fmt.Errorf("write the read model: %w", err)
	}
	if m.projector.erased {
		m.projector.erased = false
		m.wakeScrubber()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.position.Store(max(m.position.Load(), m.applied)) // A rebuild passes old ground again.
	if m.applied >= m.behindAt {
		m.behindMs.Store(0)
		m.noteLag()
	}
	close(m.flushed)
	m.flushed = make(chan struct{})
	return nil
}

func (m *Model) awaited() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.wanted > m.Position()
}

// Position gives the journal sequence up to which reads are complete.
func (m *Model) Position() uint64 { return m.position.Load() }

func (m *Model) noteLag() {
	if m.behindMs.Load() != 0 {
		return
	}
	if m.behindAt = m.Head(); m.behindAt > m.Position() {
		m.behindMs.Store(time.Now().UnixMilli())
	}
}

// Lag gives about how long ago the oldest record was stored that reads do not show yet.
func (m *Model) Lag() time.Duration {
	if ms := m.behindMs.Load(); ms != 0 {
		return time.Since(time.UnixMilli(ms))
	}
	return 0
}

// WaitFor returns once reads are complete up to a sequence that is already stored.
func (m *Model) WaitFor(ctx context.Context, sequence uint64) error {
	for m.Position() < sequence {
		m.mu.Lock()
		m.wanted = max(m.wanted, sequence)
		flushed, reached := m.flushed, m.Position() >= sequence
		m.mu.Unlock()
		if reached {
			break
		}
		select {
		case m.hurry <- struct{}{}:
		default:
		}
		select {
		case <-flushed:
		case <-m.stopped:
			return ErrStopped
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Head gives the sequence that reads must reach to show everything that is stored.
func (m *Model) Head() uint64 { return m.journal.Head() }

// Sync returns once reads show everything that was stored before the call.
func (m *Model) Sync(ctx context.Context) error { return m.WaitFor(ctx, m.Head()) }

// Check reads the whole file, and has it rebuilt if it is damaged.
func (m *Model) Check(ctx context.Context) {
	_, _ = read(m, func(conn *connection) (verdict string, err error) {
		if err = conn.pool.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err == nil && verdict != "ok" {
			err = errUnreadable
		}
		return verdict, err
	})
}

// Distrust has the file rebuilt.
func (m *Model) Distrust() {
	_, _ = read(m, func(*connection) (any, error) { return nil, errUnreadable })
}

// Close releases the file, once [Model.Run] has returned.
func (m *Model) Close() error {
	if m.db == nil {
		return nil
	}
	return m.db.close()
}

// read runs queries on a reader's connection, and reports a damaged file for rebuilding.
func read[T any](m *Model, queries func(*connection) (T, error)) (T, error) {
	m.files.RLock()
	defer m.files.RUnlock()
	if m.db == nil {
		return *new(T), ErrStopped
	}
	reader := <-m.db.readers
	defer func() { m.db.readers <- reader }()
	result, err := queries(reader)
	if isCorrupt(err) {
		select {
		case m.corrupt <- m.db:
		default:
		}
	}
	return result, err
}
