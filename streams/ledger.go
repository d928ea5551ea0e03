package streams

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	ledgerStream  = "LEDGER"
	ledgerPrefix  = "ledger."
	tallySubject  = ledgerPrefix + "tally"
	gapsPrefix    = ledgerPrefix + "gaps."
	horizonPrefix = ledgerPrefix + "horizon."

	pageSequences   = 1 << 15
	reasonBits      = 2
	reasonsPerByte  = 8 / reasonBits
	ledgerCachedMax = 1024

	noGap      = journalv1.GapReason_GAP_REASON_UNSPECIFIED
	gapErased  = journalv1.GapReason_GAP_REASON_ERASED
	gapExpired = journalv1.GapReason_GAP_REASON_EXPIRED
	gapTrimmed = journalv1.GapReason_GAP_REASON_TRIMMED
)

// ledger tells what was deleted on purpose from what was lost, since JetStream shows both alike.
// A start needs only its tally. Readers need the very sequences, because a record with a bad
// checksum is passed over while it still counts as stored. It has one writer at a time.
type ledger struct {
	js     jetstream.JetStream
	stream jetstream.Stream

	mu    sync.Mutex // Keeps a slow read from caching a value over a newer one.
	cache *lru.Cache[string, []byte]
}

func newLedger(js jetstream.JetStream, stream jetstream.Stream) *ledger {
	cache, _ := lru.New[string, []byte](ledgerCachedMax) // Fails only for a size below one.
	return &ledger{js: js, stream: stream, cache: cache}
}

// get leaves value empty if nothing was ever put.
func (l *ledger) get(ctx context.Context, subject string, value proto.Message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	data, ok := l.cache.Get(subject)
	if !ok {
		if stored, err := l.stream.GetLastMsgForSubject(ctx, subject); err == nil {
			data = stored.Data
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return fmt.Errorf("read %s: %w", subject, err)
		}
		l.cache.Add(subject, data)
	}
	if proto.Unmarshal(data, value) != nil {
		return damaged("%s is unreadable", subject)
	}
	return nil
}

func (l *ledger) put(ctx context.Context, subject string, value proto.Message) error {
	data, err := proto.Marshal(value)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := l.js.Publish(ctx, subject, data); err != nil {
		l.cache.Remove(subject)
		return fmt.Errorf("write %s: %w", subject, err)
	}
	l.cache.Add(subject, data)
	return nil
}

func (l *ledger) tally(ctx context.Context) (*journalv1.Tally, error) {
	tally := &journalv1.Tally{}
	return tally, l.get(ctx, tallySubject, tally)
}

func (l *ledger) horizon(ctx context.Context, organization string) (*journalv1.Horizon, error) {
	horizon := &journalv1.Horizon{}
	return horizon, l.get(ctx, horizonPrefix+organization, horizon)
}

// markGaps notes why the deletion's sequences will hold nothing.
func (l *ledger) markGaps(ctx context.Context, deletion *journalv1.Deletion) error {
	for rest := deletion.Sequences; len(rest) > 0; {
		number, page := rest[0]/pageSequences, &journalv1.GapPage{}
		if err := l.get(ctx, pageSubject(number), page); err != nil {
			return err
		}
		for ; len(rest) > 0 && rest[0]/pageSequences == number; rest = rest[1:] {
			index, shift := placeInPage(rest[0])
			page.Reasons = append(page.Reasons, make([]byte, max(0, index+1-len(page.Reasons)))...)
			page.Reasons[index] |= byte(deletion.Reason) << shift
		}
		if err := l.put(ctx, pageSubject(number), page); err != nil {
			return err
		}
	}
	return nil
}

func pageSubject(number uint64) string { return gapsPrefix + strconv.FormatUint(number, 10) }

func placeInPage(sequence uint64) (index, shift int) {
	return int(sequence % pageSequences / reasonsPerByte), int(sequence % reasonsPerByte * reasonBits)
}

// gaps looks up sequences that lie close together, for one goroutine.
type gaps struct {
	ledger *ledger
	number uint64
	page   journalv1.GapPage
}

// reason tells why a sequence was deleted, or gives [noGap].
func (g *gaps) reason(ctx context.Context, sequence uint64) (journalv1.GapReason, error) {
	// A mark is never taken back, so only its absence can be out of date.
	if reason := g.held(sequence); reason != noGap {
		return reason, nil
	}
	g.number = sequence / pageSequences
	g.page.Reset()
	err := g.ledger.get(ctx, pageSubject(g.number), &g.page)
	return g.held(sequence), err
}

func (g *gaps) held(sequence uint64) journalv1.GapReason {
	index, shift := placeInPage(sequence)
	if sequence/pageSequences != g.number || index >= len(g.page.Reasons) {
		return noGap
	}
	return journalv1.GapReason(g.page.Reasons[index] >> shift & (1<<reasonBits - 1))
}

// explain gives the reason for a sequence that was found to hold nothing, or else [ErrDamaged].
func (g *gaps) explain(ctx context.Context, sequence uint64) (journalv1.GapReason, error) {
	reason, err := g.reason(ctx, sequence)
	if err == nil && reason == noGap {
		err = damaged("the record at sequence %d is missing", sequence)
	}
	return reason, err
}
