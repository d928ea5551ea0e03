package streams

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const readAheadMessages = 256

// scan gives visit the stream's messages after one sequence and through another. It stops with
// [ErrDamaged] at a gap that the ledger does not explain.
func (j *Journal) scan(ctx context.Context, after, through uint64, visit func(sequence uint64, message jetstream.Msg) error) error {
	gaps := &gaps{ledger: j.ledger}
	// No message need follow a deleted text, so a consumer might wait there. One follows any trimmed record.
	for ; through > after; through-- {
		if reason, err := gaps.reason(ctx, through); err != nil {
			return err
		} else if reason == noGap || reason == gapTrimmed {
			break
		}
	}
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

	for sequence := after + 1; sequence <= through; sequence++ {
		message, found, err := j.next(ctx, messages, sequence, through, gaps)
		if err != nil {
			return err
		}
		for ; sequence < found && sequence <= through; sequence++ {
			if _, err := gaps.explain(ctx, sequence); err != nil {
				return err
			}
		}
		if found > through {
			break
		}
		if err := visit(found, message); err != nil {
			return err
		}
	}
	return nil
}

// next gives the first message from a sequence on, or a sequence past through if none is left.
func (j *Journal) next(ctx context.Context, messages jetstream.MessagesContext, sequence, through uint64, gaps *gaps) (jetstream.Msg, uint64, error) {
	for ctx.Err() == nil {
		message, err := messages.Next(jetstream.NextMaxWait(time.Second))
		if err == nil {
			metadata, err := message.Metadata()
			if err != nil {
				return nil, 0, err
			}
			return message, metadata.Sequence.Stream, nil
		}
		// A consumer passes over an unreadable tail in silence, so ask for the next record by name.
		for ; sequence <= through; sequence++ {
			if reason, err := gaps.reason(ctx, sequence); err != nil {
				return nil, 0, err
			} else if reason == noGap {
				break
			}
		}
		if sequence > through {
			return nil, sequence, nil
		}
		_, getErr := j.stream.GetMsg(ctx, sequence)
		if _, refused := errors.AsType[*jetstream.APIError](getErr); refused || errors.Is(getErr, jetstream.ErrMsgNotFound) {
			if _, err := gaps.explain(ctx, sequence); err != nil {
				return nil, 0, err
			}
		}
		if errors.Is(err, jetstream.ErrMsgIteratorClosed) {
			return nil, 0, fmt.Errorf("read the journal: %w", err)
		}
	}
	return nil, 0, ctx.Err()
}
