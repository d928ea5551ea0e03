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

const readAheadMessages = 256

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

// Read gives apply the entries in the sequences after one and through another, from disk. It stops
// with [ErrDamaged] at the first that is missing or unreadable.
func (j *Journal) Read(ctx context.Context, after, through uint64, apply func(*Entry) error) error {
	if after >= through {
		return nil
	}
	consumer, err := j.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy:     jetstream.DeliverByStartSequencePolicy,
		OptStartSeq:       after + 1,
		AckPolicy:         jetstream.AckNonePolicy,
		MemoryStorage:     true,
		InactiveThreshold: time.Hour,
	})
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer func() { _ = j.stream.DeleteConsumer(context.WithoutCancel(ctx), consumer.CachedInfo().Name) }()
	messages, err := consumer.Messages(jetstream.PullMaxMessages(readAheadMessages))
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	defer messages.Stop()

	var sealed [][]byte // The texts since the last record.
	for sequence := after + 1; sequence <= through; sequence++ {
		message, err := j.next(ctx, messages, sequence)
		if err != nil {
			return err
		}
		address, isRecord := strings.CutPrefix(message.Subject(), recordPrefix)
		if !isRecord {
			sealed = append(sealed, message.Data())
			continue
		}
		entry, err := j.decodeEntry(ctx, &Entry{Address: address, Sequence: sequence}, message.Data(), sealed)
		if err != nil {
			return err
		}
		if err := apply(entry); err != nil {
			return err
		}
		sealed = sealed[:0]
	}
	return nil
}

// next gives the message at sequence, which must exist.
func (j *Journal) next(ctx context.Context, messages jetstream.MessagesContext, sequence uint64) (jetstream.Msg, error) {
	for ctx.Err() == nil {
		message, err := messages.Next(jetstream.NextMaxWait(time.Second))
		if err != nil {
			// A consumer passes over an unreadable tail in silence, so ask for the record by name.
			_, getErr := j.stream.GetMsg(ctx, sequence)
			if _, refused := errors.AsType[*jetstream.APIError](getErr); refused || errors.Is(getErr, jetstream.ErrMsgNotFound) {
				return nil, damaged("the record at sequence %d is missing", sequence)
			}
			if errors.Is(err, jetstream.ErrMsgIteratorClosed) {
				return nil, fmt.Errorf("read the journal: %w", err)
			}
			continue
		}
		metadata, err := message.Metadata()
		if err != nil {
			return nil, err
		}
		if metadata.Sequence.Stream != sequence {
			return nil, damaged("the record at sequence %d is missing", sequence)
		}
		return message, nil
	}
	return nil, ctx.Err()
}

func (j *Journal) decodeEntry(ctx context.Context, entry *Entry, data []byte, sealed [][]byte) (_ *Entry, err error) {
	if entry.Record, err = decodeRecord(entry.Sequence, data); err != nil {
		return nil, err
	}
	// Any earlier texts belong to a record that was refused, or cut off by a crash.
	first := len(sealed) - int(entry.Record.TextCount)
	if first < 0 {
		return nil, damaged("the texts of the record at sequence %d are missing", entry.Sequence)
	}
	for _, data := range sealed[first:] {
		text, err := j.keys.open(ctx, entry.Organization(), data)
		if err != nil {
			return nil, err
		}
		entry.Texts = append(entry.Texts, text)
	}
	return entry, nil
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
			select {
			case <-ctx.Done():
			case <-time.After(min(9*time.Since(resumed), time.Second)):
			}
			resumed = time.Now()
		}
		return nil
	})
}
