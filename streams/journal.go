package streams

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	journalStream = "JOURNAL"
	recordPrefix  = "journal."
	textPrefix    = "text."

	messageBytesMax = 8 << 20
	// natsTimeout is far above any healthy sync, since a write that times out has an unknown outcome.
	natsTimeout = 30 * time.Second
	// freshEntriesMax bounds the entries kept for [Journal.Follow]. Past it, they are read from disk.
	freshEntriesMax = 1 << 15
)

var (
	// ErrDamaged means that stored history is missing or altered. Nothing may be served past it.
	ErrDamaged = errors.New("the journal is damaged")
	// ErrConflict means that another writer appended to the actor's history first.
	ErrConflict = errors.New("the actor's history has moved on")
	// ErrUnwritable means that a write failed, as on a full disk. Only a new start can write again.
	ErrUnwritable = errors.New("the journal cannot be written")
	// ErrClosed means that the journal takes no more appends.
	ErrClosed = errors.New("the journal is closed")
)

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s; restore the data folder from a backup", ErrDamaged, fmt.Sprintf(format, args...))
}

func unwritable(cause error) error {
	return fmt.Errorf("%w: %w; check the disk and start the server again", ErrUnwritable, cause)
}

// Damaged marks an error as damage to the journal.
func Damaged(cause error) error { return damaged("%v", cause) }

// VersionGap is the error for an actor whose records do not count up by one.
func VersionGap(address string, want, got uint64) error {
	return damaged("%s is at version %d where %d was expected", address, got, want)
}

// LostTail is the error for a journal that ends before a sequence that is known to have been stored.
func LostTail(end, stored uint64) error {
	return damaged("it ends at sequence %d, but %d was stored", end, stored)
}

// Entry is one record with the texts that it names. Nobody may change it once it is appended.
type Entry struct {
	// Address is <organization>.<kind>.<id>.
	Address string
	Record  *journalv1.Record
	// Texts has one in each place. One that is gone holds nothing but its absence.
	Texts []*journalv1.Text
	// Sequence is the record's place in the stream. Its texts take the places just before it.
	Sequence uint64
}

// Organization gives the first part of the entry's address.
func (e *Entry) Organization() string {
	organization, _, _ := strings.Cut(e.Address, ".")
	return organization
}

// TextSequence gives the place in the stream of the entry's i-th text.
func (e *Entry) TextSequence(i int) uint64 {
	return e.Sequence - uint64(len(e.Texts)-i)
}

// Journal is the one ordered history of all actors.
type Journal struct {
	dir       string
	conn      *nats.Conn
	js        jetstream.JetStream
	stream    jetstream.Stream
	keys      *keyring
	ledger    *ledger
	highWater *highWater
	failed    context.Context
	fail      context.CancelCauseFunc

	observer atomic.Pointer[func(time.Duration)]

	appended chan struct{} // Wakes the writer.
	grown    chan struct{} // Wakes the follower.
	stopped  chan struct{}

	// deleteTurn holds one token, without which nothing is deleted. It is taken before storing.
	deleteTurn chan struct{}
	// storing is held from sealing a group's texts until its outcome is reported.
	storing sync.Mutex

	mu      sync.Mutex
	waiting []Pending
	closed  bool
	head    uint64
	fresh   []*Entry // Appended by this process and not yet followed.
	// freshTaken is closed and replaced when the follower takes those. It is nil until there is one.
	freshTaken chan struct{}
}

func openJournal(ctx context.Context, j *Journal) (_ *Journal, err error) {
	j.appended, j.grown, j.stopped = make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{})
	j.deleteTurn = make(chan struct{}, 1)
	j.deleteTurn <- struct{}{}
	j.js, err = jetstream.New(j.conn, jetstream.WithDefaultTimeout(natsTimeout), jetstream.WithPublishAsyncTimeout(natsTimeout))
	if err != nil {
		return nil, err
	}
	if j.highWater, err = openHighWater(j.dir); err != nil {
		return nil, err
	}
	if err := j.openStreams(ctx); err != nil {
		return nil, errors.Join(err, j.highWater.close())
	}
	go j.write()
	return j, nil
}

func (j *Journal) openStreams(ctx context.Context) (err error) {
	j.stream, err = j.openStream(ctx, jetstream.StreamConfig{
		Name:               journalStream,
		Subjects:           []string{recordPrefix + ">", textPrefix + ">"},
		AllowAtomicPublish: true,
	})
	if err != nil {
		return err
	}
	keys, err := j.openStream(ctx, jetstream.StreamConfig{Name: keyStream, Subjects: []string{keyPrefix + ">"}})
	if err != nil {
		return err
	}
	ledger, err := j.openStream(ctx, jetstream.StreamConfig{Name: ledgerStream, Subjects: []string{ledgerPrefix + ">"}, MaxMsgsPerSubject: 1})
	if err != nil {
		return err
	}
	j.ledger = newLedger(j.js, ledger)
	j.keys = newKeyring(j.js, keys, j.ledger)

	if j.head = j.stream.CachedInfo().State.LastSeq; j.head < j.highWater.found {
		return LostTail(j.head, j.highWater.found)
	}
	if err := j.settleDeletions(ctx); err != nil {
		return err
	}
	if err := j.eraseCutOff(ctx); err != nil {
		return err
	}
	return j.highWater.raise(j.head)
}

func (j *Journal) openStream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := j.js.Stream(ctx, config.Name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	if j.highWater.found > 0 {
		return nil, damaged("the stream %s is missing or unreadable", config.Name)
	}
	config.Storage = jetstream.FileStorage
	config.Duplicates = time.Second // Unused, and a long window slows every start.
	return j.js.CreateStream(ctx, config)
}

// Failed ends, with [ErrUnwritable] as its cause, once no more can be appended.
func (j *Journal) Failed() context.Context { return j.failed }

// Head gives the highest sequence that this process knows to be stored.
func (j *Journal) Head() uint64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.head
}

// advance notes that the stream has reached sequence, with entries that were just written.
func (j *Journal) advance(sequence uint64, entries []*Entry) {
	j.mu.Lock()
	j.head = max(j.head, sequence)
	if len(j.fresh) < freshEntriesMax {
		j.fresh = append(j.fresh, entries...)
	}
	j.mu.Unlock()
	signal(j.grown)
}

// forgetFresh makes the follower read from disk, where a text that is gone shows as such.
func (j *Journal) forgetFresh() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.fresh = nil
}

func (j *Journal) close() error {
	j.mu.Lock()
	j.closed = true
	j.mu.Unlock()
	signal(j.appended)
	<-j.stopped
	if _, open := <-j.deleteTurn; open {
		close(j.deleteTurn)
	}
	return j.highWater.close()
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
