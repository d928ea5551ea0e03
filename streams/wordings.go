package streams

import (
	"context"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	wordingStream = "WORDINGS"
	wordingPrefix = "wording."

	wordingsCachedMax     = 1 << 14
	cachedWordingBytesMax = 2 << 10
)

// ErrNoWording means that a wording has been erased, or was never stored.
var ErrNoWording = errors.New("the wording is missing")

// Wordings holds what people wrote for schedules, templates, events and tasks. Unlike a message's text, a
// wording lives as long as its owner, so it is kept outside the journal and its daily keys, and nowhere else.
type Wordings struct {
	journal *Journal
	stream  jetstream.Stream
	cache   *lru.Cache[wordingName, *journalv1.Wording]
}

type wordingName struct {
	subject  string
	sequence uint64
}

// OpenWordings opens a store's wordings. They close with it.
func OpenWordings(ctx context.Context, store *Store) (*Wordings, error) {
	// Creating what exists in the same form only opens it.
	stream, err := store.Journal.js.CreateStream(ctx, jetstream.StreamConfig{Name: wordingStream, Subjects: []string{wordingPrefix + ">"}})
	if err != nil {
		return nil, fmt.Errorf("open the wordings: %w", err)
	}
	cache, _ := lru.New[wordingName, *journalv1.Wording](wordingsCachedMax) // Fails only for a size below one.
	return &Wordings{journal: store.Journal, stream: stream, cache: cache}, nil
}

func wordingSubject(organization, ownerID string) string {
	return wordingPrefix + organization + "." + ownerID
}

// Put stores one more wording of an owner, and gives its sequence. Nobody may change it afterwards.
func (w *Wordings) Put(ctx context.Context, organization, ownerID string, wording *journalv1.Wording) (uint64, error) {
	data, err := proto.Marshal(wording)
	if err != nil {
		return 0, err
	}
	subject := wordingSubject(organization, ownerID)
	w.journal.storing.Lock() // Keeps it apart from the erasure of another, which is why no caller may cut it short.
	defer w.journal.storing.Unlock()
	stored, err := w.journal.js.Publish(context.WithoutCancel(ctx), subject, data)
	if err != nil {
		return 0, fmt.Errorf("store the wording of %s: %w", ownerID, err)
	}
	w.remember(wordingName{subject, stored.Sequence}, wording)
	return stored.Sequence, nil
}

func (w *Wordings) remember(name wordingName, wording *journalv1.Wording) {
	if proto.Size(wording) <= cachedWordingBytesMax {
		w.cache.Add(name, wording)
	}
}

// Get gives a wording, which the caller must not change.
func (w *Wordings) Get(ctx context.Context, organization, ownerID string, sequence uint64) (*journalv1.Wording, error) {
	name := wordingName{wordingSubject(organization, ownerID), sequence}
	if wording, ok := w.cache.Get(name); ok {
		return wording, nil
	}
	message, err := w.stream.GetMsg(ctx, sequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && message.Subject != name.subject {
		err = ErrNoWording
	}
	wording := &journalv1.Wording{}
	if err == nil {
		err = proto.Unmarshal(message.Data, wording)
	}
	if err != nil {
		return nil, fmt.Errorf("read the wording of %s: %w", ownerID, err)
	}
	w.remember(name, wording)
	return wording, nil
}

// Erase takes an owner's wordings out of the data folder's files, except one and those stored after a time.
func (w *Wordings) Erase(ctx context.Context, organization, ownerID string, except uint64, through time.Time) error {
	subject := wordingSubject(organization, ownerID)
	for last := uint64(0); ; {
		message, err := w.stream.GetMsg(ctx, last+1, jetstream.WithGetMsgSubject(subject))
		if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && message.Time.After(through) {
			return nil
		} else if err != nil {
			return err
		}
		if last = message.Sequence; last == except {
			continue
		}
		if err := w.journal.paced(ctx, func() error { return w.journal.shred(w.journal.failed, w.stream, last) }); err != nil {
			return err
		}
		w.cache.Remove(wordingName{subject, last})
	}
}
