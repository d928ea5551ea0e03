package runtime

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	// Recovery reads at most this many records of a busy actor, and a few of one that was let go.
	snapshotEveryRecords  = 32
	snapshotOnParkRecords = 4
	// A large state is saved less often, so that snapshots never outweigh the records between them.
	snapshotBytesPerRecord = 256
	snapshotBytesMax       = 4 << 20
)

// activate rebuilds an actor from its latest snapshot and the records after it.
func activate(h *host) (*activation, error) {
	r := h.runtime
	// Asked first: the read model can only be behind a journal that is read after it.
	projected, err := r.ReadModel.Version(r.ctx, h.address)
	if err != nil {
		return nil, err
	}
	records, sequence, err := r.Journal.Load(r.ctx, h.address)
	if err != nil {
		return nil, err
	}
	a := &activation{host: h, machine: h.kind.start(h.address), outbox: newOutbox(), sequence: sequence, loadedSequence: sequence}
	for _, record := range records {
		if err := a.replay(record); err != nil {
			return nil, fmt.Errorf("recover %s: %w", h.address, err)
		}
	}
	if a.version < projected {
		r.ReadModel.Distrust() // Either of the two may be the damaged one.
		return nil, fmt.Errorf("its journal ends at version %d, but the read model has seen %d", a.version, projected)
	}
	if now := time.Now(); a.deadlineMs != 0 && a.deadlineMs <= now.UnixMilli() {
		a.tickAt = now
	}
	view := a.machine.view()
	h.view.Store(&view)

	a.resend("")
	for _, debtor := range a.machine.owedBy() {
		a.collecting++
		r.send(debtor, collect{h.address})
	}
	return a, nil
}

func (a *activation) replay(record *journalv1.Record) error {
	a.version, a.deadlineMs = record.Version, record.DeadlineMs
	a.outbox.replay(record)
	if record.Snapshot != nil {
		a.snapshotBytes = len(record.Snapshot.State)
		return proto.Unmarshal(record.Snapshot.State, a.machine.message())
	}
	a.recordsSinceSnapshot++
	for _, event := range record.Events {
		a.machine.evolve(event)
	}
	return nil
}

// snapshotAfter gives a snapshot if that many records have been written since the last.
func (a *activation) snapshotAfter(records int) *journalv1.Snapshot {
	if a.recordsSinceSnapshot < max(records, a.snapshotBytes/snapshotBytesPerRecord) {
		return nil
	}
	state, err := proto.Marshal(a.machine.message())
	snapshot := a.outbox.snapshot(state)
	a.recordsSinceSnapshot, a.snapshotBytes = 0, proto.Size(snapshot)
	if err != nil || a.snapshotBytes > snapshotBytesMax {
		return nil // The records alone still give the state.
	}
	return snapshot
}

// park stores what has been waiting for a record to ride on, such as a deadline that no longer
// holds, and reports whether nothing is left to store.
func (a *activation) park(now time.Time) bool {
	a.answerAwaiting(func(*request) bool { return true })
	if len(a.commits) == 0 {
		if snapshot := a.snapshotAfter(snapshotOnParkRecords); snapshot != nil || len(a.done) > 0 || a.deadlineMs != a.deadlineToStore(now) {
			a.record(&change{}, snapshot, now)
		}
	}
	return len(a.commits) == 0
}
