package streams

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
)

const (
	// plainMessagesMax is where one sync for each message stops being quicker than a batch's fixed cost.
	plainMessagesMax = 12
	// crowdMin is how many waiting appends show that the writer, and not the disk, is what they wait for.
	crowdMin         = 64
	batchMessagesMax = 1000 // JetStream's limit.
	batchBytesMax    = 2 * messageBytesMax

	// followerPatience is the longest that one crowded round waits for the follower.
	followerPatience = 250 * time.Millisecond

	// EntryTextsMax is the most texts that one entry may carry.
	EntryTextsMax = 100

	headerBatchID       = "Nats-Batch-Id"
	headerBatchSequence = "Nats-Batch-Sequence"
	headerBatchCommit   = "Nats-Batch-Commit"
)

// Pending is an append that waits for the writer. An actor may have only one at a time.
type Pending interface {
	// Take gives the entry to write, at the last moment, so that its owner can add to it until then.
	// The record's previous sequence is the fence: the append fails with [ErrConflict] unless that is
	// still the actor's last record.
	Take() *Entry
	// Done reports the outcome and must not block. After any error but [ErrConflict] and [ErrClosed],
	// the entry may have been stored all the same.
	Done(err error)
}

// Patient is a [Pending] that may sit out a round while the writer is crowded, so that its owner's next
// change shares its record.
type Patient interface {
	// Yields reports whether it does so this time. It must not block, nor agree for ever.
	Yields() bool
}

// Append queues a write. Writes that wait together share one sync.
func (j *Journal) Append(pending Pending) {
	j.mu.Lock()
	closed := j.closed
	if !closed {
		j.waiting = append(j.waiting, pending)
	}
	j.mu.Unlock()
	if closed {
		pending.Done(ErrClosed)
		return
	}
	signal(j.appended)
}

// ObserveCommits has observe told how long each group of appends took to store. It must not block.
func (j *Journal) ObserveCommits(observe func(time.Duration)) { j.observer.Store(&observe) }

// write is an entry made ready for the stream: its texts, then its record.
type write struct {
	pending  Pending
	entry    *Entry
	messages []*nats.Msg
	// expired is set if a text was not kept, so that the entry is not what a reader would get.
	expired bool
	// stored has the sequences of the texts that were published singly.
	stored []uint64
	err    error
}

func (j *Journal) write() {
	defer close(j.stopped)
	for range j.appended {
		j.mu.Lock()
		waiting, closed := j.waiting, j.closed
		j.waiting = nil
		crowded := len(waiting) > crowdMin && !closed
		if crowded {
			waiting = j.letYield(waiting)
		}
		taken, behind := j.freshTaken, len(j.fresh)
		j.mu.Unlock()
		// A follower that falls back to reading from disk only falls further behind, so it is waited for.
		if crowded && taken != nil && behind >= freshEntriesMax/2 && behind < freshEntriesMax {
			select {
			case <-taken:
			case <-time.After(followerPatience):
			}
		}
		for len(waiting) > 0 {
			var group []*write
			began := time.Now()
			group, waiting = j.commitGroup(waiting)
			if observe := j.observer.Load(); observe != nil {
				(*observe)(time.Since(began))
			}
			j.eraseRefused(group)
		}
		if closed {
			return
		}
	}
}

// letYield leaves the appends that can wait for the next round, and gives the others. The caller holds the lock.
func (j *Journal) letYield(waiting []Pending) []Pending {
	return slices.DeleteFunc(waiting, func(pending Pending) bool {
		patient, ok := pending.(Patient)
		if ok = ok && patient.Yields(); ok {
			j.waiting = append(j.waiting, pending)
			signal(j.appended)
		}
		return ok
	})
}

// commitGroup writes as many of the waiting appends as fit into a batch, and gives the rest.
func (j *Journal) commitGroup(waiting []Pending) (group []*write, _ []Pending) {
	j.storing.Lock()
	defer j.storing.Unlock()
	var messages, bytes int
	for len(waiting) > 0 && messages+EntryTextsMax < batchMessagesMax && bytes < batchBytesMax {
		w := &write{pending: waiting[0], entry: waiting[0].Take()}
		waiting = waiting[1:]
		if err := cmp.Or(context.Cause(j.failed), j.encode(w)); err != nil {
			w.pending.Done(err)
			continue
		}
		group = append(group, w)
		for _, message := range w.messages {
			messages++
			bytes += len(message.Data)
		}
	}
	// A refused batch stores nothing and names no culprit, so its records are then tried singly.
	if messages <= plainMessagesMax || !j.publishBatch(group, messages) {
		j.publishSingly(group)
	}
	j.finish(group)
	return group, waiting
}

func (j *Journal) eraseRefused(group []*write) {
	for _, w := range group {
		if errors.Is(w.err, ErrConflict) && len(w.stored) > 0 {
			if err := j.eraseOrphans(j.failed, w.messages[0].Subject, w.stored); err != nil {
				j.fail(unwritable(err))
			}
		}
	}
}

func (j *Journal) encode(w *write) error {
	entry, organization := w.entry, w.entry.Organization()
	w.messages = make([]*nats.Msg, 0, len(entry.Texts)+1)
	for _, text := range entry.Texts {
		sealed, err := j.keys.seal(j.failed, organization, text)
		if err != nil {
			return err
		}
		data, err := proto.Marshal(sealed)
		if err != nil {
			return err
		}
		w.expired = w.expired || sealed.Sealed == nil
		w.messages = append(w.messages, &nats.Msg{Subject: textPrefix + organization, Data: data, Header: nats.Header{}})
	}
	entry.Record.TextCount = uint32(len(entry.Texts))
	data, err := proto.Marshal(entry.Record)
	if err != nil {
		return err
	}
	if len(data) >= messageBytesMax-1024 { // Headers count too.
		return fmt.Errorf("a record of %d bytes is too large", len(data))
	}
	w.messages = append(w.messages, &nats.Msg{Subject: recordPrefix + entry.Address, Data: data, Header: nats.Header{
		jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(entry.Record.PreviousSequence, 10)},
	}})
	return nil
}

// publishBatch writes the group atomically. It gives false if JetStream refused it.
func (j *Journal) publishBatch(group []*write, count int) bool {
	last, err := j.sendBatch(group, count)
	if _, refused := errors.AsType[*jetstream.APIError](err); refused {
		for _, w := range group {
			for _, message := range w.messages {
				delete(message.Header, headerBatchID)
				delete(message.Header, headerBatchSequence)
				delete(message.Header, headerBatchCommit)
			}
		}
		return false
	}
	sequence := last - uint64(count)
	for _, w := range group {
		sequence += uint64(len(w.messages))
		w.entry.Sequence, w.err = sequence, err
	}
	return true
}

func (j *Journal) sendBatch(group []*write, count int) (lastSequence uint64, err error) {
	id, sent := []string{rand.Text()[:12]}, 0
	var commit *nats.Msg
	for _, w := range group {
		for _, message := range w.messages {
			sent++
			message.Header[headerBatchID] = id
			message.Header[headerBatchSequence] = []string{strconv.Itoa(sent)}
			if sent == count {
				commit = message
			} else if err := j.conn.PublishMsg(message); err != nil {
				return 0, err
			}
		}
	}
	commit.Header[headerBatchCommit] = []string{"1"}
	ctx, cancel := context.WithTimeout(j.failed, natsTimeout)
	defer cancel()
	reply, err := j.conn.RequestMsgWithContext(ctx, commit)
	if err != nil {
		return 0, err
	}
	var ack struct {
		Error    *jetstream.APIError `json:"error"`
		Sequence uint64              `json:"seq"`
	}
	if err := json.Unmarshal(reply.Data, &ack); err != nil {
		return 0, err
	}
	if ack.Error != nil {
		return 0, ack.Error
	}
	return ack.Sequence, nil
}

func (j *Journal) publishSingly(group []*write) {
	acks := make([]jetstream.PubAckFuture, len(group))
	for i, w := range group {
		for _, message := range w.messages {
			// A record goes out only once its texts are safe.
			if acks[i] != nil {
				var sequence uint64
				if sequence, w.err = j.await(acks[i]); w.err != nil {
					break
				}
				w.stored = append(w.stored, sequence)
			}
			if acks[i], w.err = j.js.PublishMsgAsync(message); w.err != nil {
				break
			}
		}
	}
	for i, w := range group {
		if w.err == nil {
			w.entry.Sequence, w.err = j.await(acks[i])
		}
	}
}

func (j *Journal) await(future jetstream.PubAckFuture) (sequence uint64, err error) {
	select {
	case <-j.failed.Done():
		return 0, context.Cause(j.failed)
	case ack := <-future.Ok():
		return ack.Sequence, nil
	case err := <-future.Err():
		if isConflict(err) {
			return 0, ErrConflict
		}
		return 0, err
	}
}

func isConflict(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence
}

func (j *Journal) finish(group []*write) {
	var last uint64
	fresh := make([]*Entry, 0, len(group))
	for _, w := range group {
		if w.err == nil {
			if last = w.entry.Sequence; !w.expired {
				fresh = append(fresh, w.entry)
			}
		} else if !errors.Is(w.err, ErrConflict) {
			j.fail(unwritable(w.err))
		}
	}
	var markErr error
	if last > 0 {
		if markErr = j.highWater.raise(last); markErr != nil {
			j.fail(unwritable(markErr))
		}
		j.advance(last, fresh)
	}
	for _, w := range group {
		w.pending.Done(errors.Join(w.err, markErr))
	}
}
