package streams

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// restPerWork leaves busy writers four fifths of the time.
const restPerWork = 4

// inTurn runs one short step of deleting, while no other runs.
func (j *Journal) inTurn(ctx context.Context, step func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case _, open := <-j.deleteTurn:
		if !open {
			return ErrClosed
		}
	}
	defer func() { j.deleteTurn <- struct{}{} }()
	if err := context.Cause(j.failed); err != nil {
		return err
	}
	return step()
}

// paced is [Journal.inTurn] with a rest after the step, unless nobody is writing. The rest is part of
// the turn, so that many callers together hold writers up no more than one.
func (j *Journal) paced(ctx context.Context, step func() error) error {
	return j.inTurn(ctx, func() error {
		began, head := time.Now(), j.Head()
		if err := step(); err != nil {
			return err
		}
		worked := time.Since(began)
		j.storing.Lock() // A write that the step held up ends first, and moves the head.
		busy := j.Head() != head
		j.storing.Unlock()
		if busy {
			rest(ctx, restPerWork*worked)
		}
		return nil
	})
}

func rest(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(min(duration, time.Second)):
	}
}

// change makes writes that no caller may cut short. If one fails its outcome is unknown, so only a
// new start can go on.
func (j *Journal) change(write func(context.Context) error) error {
	if err := write(j.failed); err != nil {
		j.fail(unwritable(err))
		return context.Cause(j.failed)
	}
	return nil
}

// delete removes messages that the caller has found in this same turn.
func (j *Journal) delete(deletion *journalv1.Deletion) error {
	if len(deletion.Sequences) == 0 {
		return nil
	}
	return j.change(func(ctx context.Context) error {
		tally, err := j.ledger.tally(ctx)
		if err != nil {
			return err
		}
		tally.Deleted += uint64(len(deletion.Sequences))
		tally.Unfinished = deletion
		if err := j.ledger.put(ctx, tallySubject, tally); err != nil {
			return err
		}
		return j.finishDeletion(ctx, tally)
	})
}

// finishDeletion may be repeated from any point.
func (j *Journal) finishDeletion(ctx context.Context, tally *journalv1.Tally) error {
	deletion := tally.Unfinished
	if err := j.ledger.markGaps(ctx, deletion); err != nil {
		return err
	}
	if deletion.Reason == gapErased {
		for _, sequence := range deletion.Sequences {
			if err := j.shred(ctx, j.stream, sequence); err != nil {
				return err
			}
		}
	} else {
		end := deletion.Sequences[len(deletion.Sequences)-1] + 1
		if err := j.stream.Purge(ctx, jetstream.WithPurgeSubject(deletion.Subject), jetstream.WithPurgeSequence(end)); err != nil {
			return fmt.Errorf("purge %s: %w", deletion.Subject, err)
		}
	}
	return j.ledger.put(ctx, tallySubject, &journalv1.Tally{Deleted: tally.Deleted})
}

// settleDeletions finishes what a crash cut short, and checks that just as much is missing as was
// deleted. JetStream drops what it cannot read without an error.
func (j *Journal) settleDeletions(ctx context.Context) error {
	tally, err := j.ledger.tally(ctx)
	if err != nil {
		return err
	}
	if tally.Unfinished != nil {
		if err := j.finishDeletion(ctx, tally); err != nil {
			return err
		}
	}
	missing, err := j.countMissing(ctx)
	if err == nil && missing < tally.Deleted {
		if err := j.deleteAgain(ctx); err != nil {
			return err
		}
		missing, err = j.countMissing(ctx)
	}
	if err == nil && missing != tally.Deleted {
		return damaged("%d of its %d records are unreadable, where %d were deleted", missing, j.head, tally.Deleted)
	}
	return err
}

func (j *Journal) countMissing(ctx context.Context) (uint64, error) {
	info, err := j.stream.Info(ctx)
	if err != nil {
		return 0, err
	}
	return info.State.LastSeq - info.State.Msgs, nil
}

// deleteAgain removes what a crash brought back. A purge that empties a block writes no tombstones
// for it, yet keeps the file until the next compaction if it holds tombstones for other blocks.
func (j *Journal) deleteAgain(ctx context.Context) error {
	gaps := &gaps{ledger: j.ledger}
	return j.scan(ctx, 0, j.head, func(sequence uint64, _ jetstream.Msg) error {
		if reason, err := gaps.reason(ctx, sequence); err != nil || reason == noGap {
			return err
		}
		return j.stream.DeleteMsg(ctx, sequence)
	})
}

// find gives the first message on a subject, which may have wildcards, after a sequence; or nil.
func (j *Journal) find(ctx context.Context, subject string, after uint64) (*jetstream.RawStreamMsg, error) {
	message, err := j.stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(subject))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return message, err
}
