package streams

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Load gives an actor's records from its latest snapshot on, oldest first and without texts, and
// the sequence of the last. An actor that has never written has none.
func (j *Journal) Load(ctx context.Context, address string) (records []*journalv1.Record, lastSequence uint64, err error) {
	subject := recordPrefix + address
	message, err := j.stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, 0, nil
	} else if err != nil {
		return nil, 0, fmt.Errorf("load %s: %w", address, err)
	}
	lastSequence = message.Sequence
	for {
		record, err := decodeRecord(message.Sequence, message.Data)
		if err != nil {
			return nil, 0, err
		}
		if len(records) > 0 && record.Version != records[len(records)-1].Version-1 {
			return nil, 0, VersionGap(address, records[len(records)-1].Version-1, record.Version)
		}
		records = append(records, record)
		if record.Snapshot != nil || record.Version == 1 {
			break
		}
		message, err = j.stream.GetMsg(ctx, record.PreviousSequence)
		if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && message.Subject != subject {
			// A newer snapshot may have been stored and trimmed to since we began.
			if last, err := j.stream.GetLastMsgForSubject(ctx, subject); err == nil && last.Sequence > lastSequence {
				return j.Load(ctx, address)
			}
			return nil, 0, damaged("version %d of %s is missing", record.Version-1, address)
		} else if err != nil {
			return nil, 0, fmt.Errorf("load %s: %w", address, err)
		}
	}
	slices.Reverse(records)
	j.advance(lastSequence, nil) // It may be a write whose outcome was unknown.
	return records, lastSequence, nil
}

// Grown signals that [Journal.Follow] has something new.
func (j *Journal) Grown() <-chan struct{} { return j.grown }

// Follow gives apply every entry from after a position up to the head, in order, and returns the
// new position. A journal has one follower. What this process just wrote comes from memory.
func (j *Journal) Follow(ctx context.Context, position uint64, apply func(*Entry) error) (uint64, error) {
	j.mu.Lock()
	fresh, head := j.fresh, j.head
	if j.freshTaken != nil {
		close(j.freshTaken)
	}
	j.freshTaken = make(chan struct{})
	j.fresh = nil
	j.mu.Unlock()

	for _, entry := range fresh {
		if entry.Sequence <= position {
			continue
		}
		if entry.TextSequence(0) != position+1 {
			break
		}
		if err := apply(entry); err != nil {
			return 0, err
		}
		position = entry.Sequence
	}
	return head, j.Read(ctx, position, head, apply)
}

// Read gives apply the entries in the sequences after one and through another, from disk. It passes
// over what was deleted on purpose, so an actor's versions may leap, but only to a snapshot. It stops
// with [ErrDamaged] at the first entry that is otherwise missing or unreadable.
func (j *Journal) Read(ctx context.Context, after, through uint64, apply func(*Entry) error) error {
	var texts []storedText // Since the last record.
	gaps := &gaps{ledger: j.ledger}
	return j.scan(ctx, after, through, func(sequence uint64, message jetstream.Msg) error {
		address, isRecord := strings.CutPrefix(message.Subject(), recordPrefix)
		if !isRecord {
			// Trimming can leave any number in a row, and no record has more than fit into a batch.
			texts = append(texts[max(0, len(texts)-batchMessagesMax):], storedText{sequence, message.Data()})
			return nil
		}
		record, err := decodeRecord(sequence, message.Data())
		if err != nil {
			return err
		}
		entry := &Entry{Address: address, Record: record, Sequence: sequence}
		if err := j.openTexts(ctx, entry, texts, gaps); err != nil {
			return err
		}
		texts = texts[:0]
		return apply(entry)
	})
}

type storedText struct {
	sequence uint64
	data     []byte
}

// openTexts fills the places before the entry's record. Earlier texts have lost their own record.
func (j *Journal) openTexts(ctx context.Context, entry *Entry, stored []storedText, gaps *gaps) error {
	for back := uint64(entry.Record.TextCount); back > 0; back-- {
		sequence := entry.Sequence - back
		for len(stored) > 0 && stored[0].sequence < sequence {
			stored = stored[1:]
		}
		var (
			text *journalv1.Text
			err  error
		)
		if len(stored) > 0 && stored[0].sequence == sequence {
			text, err = j.keys.open(ctx, entry.Organization(), stored[0].data)
		} else {
			text, err = j.absentText(ctx, entry, sequence, gaps)
		}
		if err != nil {
			return err
		}
		entry.Texts = append(entry.Texts, text)
	}
	return nil
}

func (j *Journal) absentText(ctx context.Context, entry *Entry, sequence uint64, gaps *gaps) (*journalv1.Text, error) {
	reason, err := gaps.reason(ctx, sequence)
	if err != nil {
		return nil, err
	} else if reason != gapErased && reason != gapExpired {
		return nil, damaged("the texts of the record at sequence %d are missing", entry.Sequence)
	}
	horizon, err := j.ledger.horizon(ctx, entry.Organization())
	if err != nil {
		return nil, err
	}
	kept := func(event *journalv1.Event) bool { return dayOf(event.AtMs) >= horizon.ExpiredBeforeDay }
	if events := entry.Record.Events; reason == gapExpired || len(events) > 0 && !slices.ContainsFunc(events, kept) {
		return &journalv1.Text{Absence: journalv1.Absence_ABSENCE_EXPIRED}, nil
	}
	return &journalv1.Text{Absence: journalv1.Absence_ABSENCE_ERASED}, nil
}

func decodeRecord(sequence uint64, data []byte) (*journalv1.Record, error) {
	record := &journalv1.Record{}
	if proto.Unmarshal(data, record) != nil || record.Version == 0 {
		return nil, damaged("the record at sequence %d is unreadable", sequence)
	}
	return record, nil
}

// Verify reads the whole journal back, to find damage in records that nothing else is reading. It
// rests nine times as long as it works.
func (j *Journal) Verify(ctx context.Context) error {
	const entriesPerRest = 2000
	entries, resumed := 0, time.Now()
	return j.Read(ctx, 0, j.Head(), func(*Entry) error {
		if entries++; entries%entriesPerRest == 0 {
			rest(ctx, 9*time.Since(resumed))
			resumed = time.Now()
		}
		return nil
	})
}
