package runtime

import (
	"errors"
	"fmt"
	"slices"
	"time"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// activation is an actor in memory. It keeps deciding while a commit is in flight, so its state runs
// ahead of the journal by the commits that are listed here.
type activation struct {
	host    *host
	machine machine
	outbox  outbox

	// The last stored record.
	version, sequence uint64
	loadedSequence    uint64
	// Only the first is with the journal.
	commits []*commit

	done       []*journalv1.Mark // Confirmations that will ride on the next record.
	awaiting   []*request        // Stored, and waiting for their hand-offs to be confirmed.
	resendAt   time.Time
	collecting int
	tickAt     time.Time // Set while a tick is outstanding.
	deadlineMs int64     // As the newest record has it.

	recordsSinceSnapshot, snapshotBytes int
}

func (a *activation) awaits(c *commit) bool { return len(a.commits) > 0 && a.commits[0] == c }

func (a *activation) blank() bool { return a.version == 0 && len(a.commits) == 0 }

// due gives when the activation next needs waking, or the zero time.
func (a *activation) due() time.Time {
	switch {
	case a.collecting > 0:
		return a.resendAt
	case !a.tickAt.IsZero():
		return earlier(a.tickAt, a.resendAt)
	}
	return earlier(a.machine.deadline(), a.resendAt)
}

func (a *activation) handle(message any, now time.Time) error {
	var change change
	switch message := message.(type) {
	case *commit:
		return a.committed(message, now)
	case confirmation:
		a.confirmed(message, now)
		return nil
	case collect:
		a.resend(message.from)
		a.host.runtime.send(message.from, collected{})
		return nil
	case *request:
		if err := a.request(message, &change, now); err != nil {
			return err
		}
	case handoff:
		if err := a.receive(message, &change, now); err != nil {
			return err
		}
	case collected:
		a.collecting = max(a.collecting-1, 0)
	case wake:
		if !a.resendAt.IsZero() && !now.Before(a.resendAt) {
			a.resend("")
			a.answerAwaiting(func(*request) bool { return true })
		}
	}
	if err := a.tick(&change, now); err != nil {
		return err
	}
	if !change.empty() {
		a.record(&change, a.snapshotAfter(snapshotEveryRecords), now)
	}
	if req, ok := message.(*request); ok {
		if req.AwaitHandoffs {
			req.handoffs = slices.Clone(a.outbox.owed)
		}
		// Even a refusal may rest on a decision that is not stored yet.
		if len(a.commits) > 0 {
			last := a.commits[len(a.commits)-1]
			last.requests, req.entry = append(last.requests, req), &last.entry
		} else {
			a.answerOrAwait(req)
		}
	}
	return nil
}

func (a *activation) request(req *request, change *change, now time.Time) error {
	r := a.host.runtime
	if req.LookUp != nil && req.lookedUpAt < a.loadedSequence {
		// Claims cover only what this node saw being stored, not what recovery found.
		if err := r.ReadModel.WaitFor(r.ctx, a.loadedSequence); err != nil {
			return err
		}
		req.Command, req.refusal = req.LookUp(r.ctx)
	}
	if req.Command == nil || req.refusal != nil {
		return nil
	}
	req.refusal = a.decide(req.Command, change, now)
	req.events = slices.Clip(change.events)
	return nil
}

func (a *activation) receive(message handoff, change *change, now time.Time) error {
	mark := &journalv1.Mark{Peer: message.from, Number: a.outbox.applied[message.from]}
	switch number := message.handoff.Number; {
	case number == mark.Number+1:
		if err := a.decide(message.handoff, change, now); err != nil {
			return fmt.Errorf("apply hand-off %d of %s: %w", number, message.from, err)
		}
		mark.Number = number
		a.outbox.applied.raise(mark)
		change.applied = append(change.applied, mark)
	case number > mark.Number:
		// An earlier one was lost in a reload. The sender will repeat both.
	case len(a.commits) > 0:
		last := a.commits[len(a.commits)-1]
		last.confirm = mergeMarks(last.confirm, mark)
	default:
		a.confirm(mark)
	}
	return nil
}

// decide runs one command through the rules and applies the outcome to the state in memory.
func (a *activation) decide(command any, change *change, now time.Time) error {
	decision, err := a.machine.decide(command, now)
	if err != nil || decision == nil {
		return err
	}
	for _, event := range decision.Events {
		event.AtMs = now.UnixMilli()
		a.machine.evolve(event)
	}
	for _, handoff := range decision.Handoffs {
		a.outbox.issue(handoff)
	}
	change.events = append(change.events, decision.Events...)
	change.handoffs = append(change.handoffs, decision.Handoffs...)
	change.texts = append(change.texts, decision.Texts...)
	return nil
}

func (a *activation) tick(change *change, now time.Time) error {
	if a.collecting > 0 || a.host.stopping {
		if !change.empty() {
			a.tickAt = now
		}
		return nil
	}
	a.tickAt = time.Time{}
	r := a.host.runtime
	command, err := a.machine.tick(r.ctx)
	if err != nil {
		if r.ctx.Err() == nil && !errors.Is(err, ErrUnavailable) {
			r.Log.Warn().Err(err).Str("actor", a.host.address).Msg("an actor lacks the facts for its tick and will try again")
		}
		a.tickAt = now.Add(retryDelay)
		return nil
	}
	for command != nil {
		before := len(change.events)
		if err := a.decide(command, change, now); err != nil {
			return err
		}
		if len(change.events) == before {
			break
		}
		if len(change.events) >= recordEventsMax {
			a.tickAt = now // The rest goes into another record.
			break
		}
	}
	return nil
}

// record adds a change to the newest commit, or to a new one if the journal has taken that.
func (a *activation) record(change *change, snapshot *journalv1.Snapshot, now time.Time) {
	a.deadlineMs = a.deadlineToStore(now)
	change.patient = len(change.events) > 0 && len(change.handoffs) == 0 && !slices.ContainsFunc(change.events, a.machine.urgent)
	if len(a.commits) == 0 || !a.commits[len(a.commits)-1].add(change, a.done, a.deadlineMs, snapshot) {
		c := &commit{host: a.host, yields: yieldsMax}
		c.entry = streams.Entry{Address: a.host.address, Record: &c.record}
		c.add(change, a.done, a.deadlineMs, snapshot)
		if snapshot == nil {
			a.recordsSinceSnapshot++
		}
		if a.commits = append(a.commits, c); len(a.commits) == 1 {
			a.appendFirst()
		}
	}
	a.commits[len(a.commits)-1].view = a.machine.view()
	a.done = nil
}

// deadlineToStore gives what will wake this actor after a restart. Unfinished work is due at once.
func (a *activation) deadlineToStore(now time.Time) (ms int64) {
	deadline := a.machine.deadline()
	if len(a.outbox.owed) > 0 || !a.tickAt.IsZero() {
		if a.deadlineMs != 0 && a.deadlineMs <= now.UnixMilli() {
			return a.deadlineMs
		}
		deadline = earlier(deadline, now)
	}
	if deadline.IsZero() {
		return 0
	}
	return deadline.UnixMilli()
}

func (a *activation) appendFirst() {
	c := a.commits[0]
	c.record.Version, c.record.PreviousSequence = a.version+1, a.sequence
	a.host.runtime.Journal.Append(c)
}

// committed lets out all that waited for a record.
func (a *activation) committed(c *commit, now time.Time) error {
	if c.err != nil {
		return fmt.Errorf("commit: %w", c.err)
	}
	a.version, a.sequence = c.record.Version, c.entry.Sequence
	view := c.view
	a.host.view.Store(&view)
	for _, event := range c.record.Events {
		a.machine.react(event)
	}
	if a.commits = slices.Delete(a.commits, 0, 1); len(a.commits) > 0 {
		a.appendFirst()
	}
	for _, owed := range c.record.Handoffs {
		a.host.runtime.send(owed.To, handoff{a.host.address, owed})
	}
	if len(c.record.Handoffs) > 0 && a.resendAt.IsZero() {
		a.resendAt = now.Add(retryDelay)
	}
	a.confirm(c.record.Applied...)
	a.confirm(c.confirm...)
	for _, req := range c.requests {
		a.answerOrAwait(req)
	}
	return nil
}

func (a *activation) confirm(applied ...*journalv1.Mark) {
	for _, mark := range applied {
		a.host.runtime.send(mark.Peer, confirmation{a.host.address, mark.Number})
	}
}

func (a *activation) confirmed(message confirmation, now time.Time) {
	if !a.outbox.settle(message.from, message.number) {
		return
	}
	a.done = mergeMarks(a.done, &journalv1.Mark{Peer: message.from, Number: message.number})
	if len(a.outbox.owed) == 0 {
		a.resendAt = time.Time{}
	} else if a.resendAt.IsZero() {
		a.resendAt = now.Add(retryDelay)
	}
	a.answerAwaiting(func(req *request) bool { return !slices.ContainsFunc(req.handoffs, a.outbox.owes) })
}

// resend repeats the stored hand-offs that are owed to one receiver, or to all.
func (a *activation) resend(receiver string) {
	unstored := 0
	for _, c := range a.commits {
		unstored += len(c.record.Handoffs)
	}
	stored := a.outbox.owed[:len(a.outbox.owed)-unstored]
	for _, owed := range stored {
		if receiver == "" || owed.To == receiver {
			a.host.runtime.send(owed.To, handoff{a.host.address, owed})
		}
	}
	if receiver == "" {
		a.resendAt = time.Time{}
		if len(stored) > 0 {
			a.resendAt = time.Now().Add(retryDelay)
		}
	}
}

func (a *activation) answer(req *request) {
	if req.view != nil {
		*req.view = *a.host.view.Load()
	}
	a.host.answer(req, Result{Events: req.events, Sequence: a.sequence, entry: req.entry}, req.refusal)
}

func (a *activation) answerOrAwait(req *request) {
	if slices.ContainsFunc(req.handoffs, a.outbox.owes) && !a.host.stopping {
		a.awaiting = append(a.awaiting, req)
	} else {
		a.answer(req)
	}
}

func (a *activation) answerAwaiting(ready func(*request) bool) {
	a.awaiting = slices.DeleteFunc(a.awaiting, func(req *request) bool {
		if !ready(req) {
			return false
		}
		a.answer(req)
		return true
	})
}

// abandon answers all who wait on an activation that is being dropped.
func (a *activation) abandon() {
	a.answerAwaiting(func(*request) bool { return true })
	for _, c := range a.commits {
		for _, req := range c.requests {
			a.host.answer(req, Result{}, ErrUnavailable)
		}
	}
}
