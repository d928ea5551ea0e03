package streams

import (
	"context"
	"time"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Trim deletes each of an organization's actors' records below its latest snapshot that was stored
// before a time. It looks only at the records that have passed that time since the last call.
func (j *Journal) Trim(ctx context.Context, organization string, before time.Time) error {
	if err := checkOrganization(organization); err != nil {
		return err
	}
	horizon, err := j.ledger.horizon(ctx, organization)
	if err != nil {
		return err
	}
	position := horizon.TrimmedThrough
	for head := j.Head(); position < head; {
		message, err := j.find(ctx, recordPrefix+organization+".>", position)
		if err != nil {
			return err
		} else if message == nil {
			position = head
			break
		} else if !message.Time.Before(before) {
			position = message.Sequence - 1
			break
		}
		position = message.Sequence
		record, err := decodeRecord(position, message.Data)
		if err != nil {
			return err
		}
		// One snapshot at a time, so that a history begins with one wherever this is cut short.
		if record.Snapshot != nil && record.Version > 1 {
			if err := j.paced(ctx, func() error { return j.trimBelow(ctx, message.Subject, position) }); err != nil {
				return err
			}
		}
	}
	return j.inTurn(ctx, func() error {
		horizon, err := j.ledger.horizon(ctx, organization)
		if err != nil || horizon.TrimmedThrough >= position {
			return err
		}
		horizon.TrimmedThrough = position
		return j.change(func(ctx context.Context) error { return j.ledger.put(ctx, horizonPrefix+organization, horizon) })
	})
}

func (j *Journal) trimBelow(ctx context.Context, subject string, snapshot uint64) error {
	deletion := &journalv1.Deletion{Reason: gapTrimmed, Subject: subject}
	for last := uint64(0); ; {
		message, err := j.find(ctx, subject, last)
		if err != nil {
			return err
		} else if message == nil {
			return damaged("%s is unreadable after sequence %d", subject, last)
		} else if message.Sequence >= snapshot {
			return j.delete(deletion)
		}
		last = message.Sequence
		deletion.Sequences = append(deletion.Sequences, last)
	}
}
