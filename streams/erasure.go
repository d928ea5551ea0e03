package streams

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// A purge holds writers up while it loads each block that it touches, so these bound one.
const (
	purgeTextsMax = 1000
	purgeSpanMax  = 1 << 16
)

// ErrNotAText means that a sequence to be erased holds no text of that organization.
var ErrNotAText = errors.New("not a text of this organization")

// EraseTexts takes texts out of the data folder's files. Those already gone are passed over. Any
// other sequence is left alone and reported with [ErrNotAText], once the rest are erased.
func (j *Journal) EraseTexts(ctx context.Context, organization string, sequences []uint64) error {
	if err := checkOrganization(organization); err != nil {
		return err
	}
	var refusals error
	for _, sequence := range sequences {
		err := j.paced(ctx, func() error { return j.eraseText(ctx, textPrefix+organization, sequence) })
		if errors.Is(err, ErrNotAText) {
			refusals = errors.Join(refusals, fmt.Errorf("erase sequence %d of %s: %w", sequence, organization, err))
		} else if err != nil {
			return err
		}
	}
	return refusals
}

func (j *Journal) eraseText(ctx context.Context, subject string, sequence uint64) error {
	if sequence == 0 || sequence > j.Head() {
		return ErrNotAText
	}
	message, err := j.stream.GetMsg(ctx, sequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		reason, err := (&gaps{ledger: j.ledger}).explain(ctx, sequence)
		if reason == gapTrimmed {
			return ErrNotAText
		}
		return err
	} else if err != nil {
		return err
	}
	if message.Subject != subject {
		return ErrNotAText
	}
	return j.delete(&journalv1.Deletion{Reason: gapErased, Subject: subject, Sequences: []uint64{sequence}})
}

// eraseOrphans erases texts whose record was never stored. Nobody else knows of them, and they would
// outlive the removal of the message that was sent again in their place.
func (j *Journal) eraseOrphans(ctx context.Context, subject string, sequences []uint64) error {
	return j.inTurn(ctx, func() error {
		deletion := &journalv1.Deletion{Reason: gapErased, Subject: subject}
		for _, sequence := range sequences {
			// One may have expired while we waited for the turn.
			if reason, err := (&gaps{ledger: j.ledger}).reason(ctx, sequence); err != nil {
				return err
			} else if reason == noGap {
				deletion.Sequences = append(deletion.Sequences, sequence)
			}
		}
		return j.delete(deletion)
	})
}

// eraseCutOff erases the texts at the journal's end, whose record a crash cut off.
func (j *Journal) eraseCutOff(ctx context.Context) error {
	var (
		subject   string
		sequences []uint64
	)
	for sequence := j.head; sequence > j.highWater.found; sequence-- {
		message, err := j.stream.GetMsg(ctx, sequence)
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
		if err != nil || !strings.HasPrefix(message.Subject, textPrefix) {
			break
		}
		subject, sequences = message.Subject, append(sequences, sequence)
	}
	slices.Reverse(sequences)
	return j.eraseOrphans(ctx, subject, sequences)
}

// Expire makes an organization's texts from before a UTC midnight unreadable for good, by taking
// their keys out of the data folder's files. After an error or a crash, call it again.
func (j *Journal) Expire(ctx context.Context, organization string, before time.Time) error {
	if err := checkOrganization(organization); err != nil {
		return err
	}
	day := dayOf(before.UnixMilli())
	if !before.Equal(time.UnixMilli(day * millisecondsPerDay)) {
		return fmt.Errorf("expire before %s: that is no UTC midnight since 1970", before.Format(time.RFC3339Nano))
	}
	if err := j.inTurn(ctx, func() error { return j.closeDays(ctx, organization, day) }); err != nil {
		return err
	}
	names, err := j.keys.before(ctx, organization, day)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := j.paced(ctx, func() error { return j.eraseKey(ctx, name) }); err != nil {
			return err
		}
	}
	for more := true; more; {
		if err := j.paced(ctx, func() (err error) { more, err = j.purgeExpired(ctx, organization, day); return err }); err != nil {
			return err
		}
	}
	return nil
}

// closeDays ends all use of the keys before a day, so that their absence will be no damage.
func (j *Journal) closeDays(ctx context.Context, organization string, day int64) error {
	horizon, err := j.ledger.horizon(ctx, organization)
	if err != nil || horizon.ExpiredBeforeDay >= day {
		return err
	}
	horizon.ExpiredBeforeDay = day
	j.storing.Lock()
	defer j.storing.Unlock()
	if err := j.change(func(ctx context.Context) error { return j.ledger.put(ctx, horizonPrefix+organization, horizon) }); err != nil {
		return err
	}
	j.keys.forget(organization, day)
	j.forgetFresh()
	return nil
}

func (j *Journal) eraseKey(ctx context.Context, name keyName) error {
	stored, err := j.keys.stream.GetLastMsgForSubject(ctx, name.subject())
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil // Another call was first.
	} else if err != nil {
		return err
	}
	return j.change(func(ctx context.Context) error { return j.shred(ctx, j.keys.stream, stored.Sequence) })
}

// purgeExpired frees the space of some of the organization's first texts, up to one that still has a key.
func (j *Journal) purgeExpired(ctx context.Context, organization string, day int64) (more bool, err error) {
	deletion := &journalv1.Deletion{Reason: gapExpired, Subject: textPrefix + organization}
	for last := uint64(0); !more; {
		message, err := j.find(ctx, deletion.Subject, last)
		if err != nil {
			return false, err
		} else if message == nil {
			break
		}
		sealed, err := decodeSealed(organization, message.Data)
		if err != nil {
			return false, err
		} else if sealed.KeyDay >= day {
			break
		}
		last = message.Sequence
		deletion.Sequences = append(deletion.Sequences, last)
		more = len(deletion.Sequences) == purgeTextsMax || last-deletion.Sequences[0] >= purgeSpanMax
	}
	return more, j.delete(deletion)
}

// checkOrganization keeps a name from matching other organizations' subjects.
func checkOrganization(organization string) error {
	if organization == "" || strings.ContainsAny(organization, ".*> \t\r\n") {
		return fmt.Errorf("%q is not an organization's id", organization)
	}
	return nil
}
