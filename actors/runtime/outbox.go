package runtime

import (
	"maps"
	"slices"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Messages between hosts.
type (
	handoff struct {
		from    string
		handoff *journalv1.Handoff
	}
	// confirmation says that a receiver has stored all hand-offs up to a number.
	confirmation struct {
		from   string
		number uint64
	}
	// collect asks for everything owed to an actor, followed by collected.
	collect   struct{ from string }
	collected struct{}
)

// outbox is what an actor owes, and how far it has applied what others owed it.
type outbox struct {
	owed    []*journalv1.Handoff // Oldest first.
	issued  marks                // By receiver.
	applied marks                // By sender.
}

// marks holds the highest hand-off number for each peer.
type marks map[string]uint64

func (m marks) raise(list ...*journalv1.Mark) {
	for _, mark := range list {
		m[mark.Peer] = max(m[mark.Peer], mark.Number)
	}
}

func (m marks) list() []*journalv1.Mark {
	list := make([]*journalv1.Mark, 0, len(m))
	for _, peer := range slices.Sorted(maps.Keys(m)) {
		list = append(list, &journalv1.Mark{Peer: peer, Number: m[peer]})
	}
	return list
}

func newOutbox() outbox { return outbox{issued: marks{}, applied: marks{}} }

// issue numbers a new hand-off and owes it.
func (o *outbox) issue(handoff *journalv1.Handoff) {
	o.issued[handoff.To]++
	handoff.Number = o.issued[handoff.To]
	o.owed = append(o.owed, handoff)
}

// settle drops what a receiver has confirmed, and reports whether that was news.
func (o *outbox) settle(receiver string, number uint64) bool {
	before := len(o.owed)
	o.owed = slices.DeleteFunc(o.owed, func(owed *journalv1.Handoff) bool {
		return owed.Number <= number && owed.To == receiver
	})
	return len(o.owed) < before
}

func (o *outbox) owes(handoff *journalv1.Handoff) bool { return slices.Contains(o.owed, handoff) }

// replay applies a stored record, or its snapshot.
func (o *outbox) replay(record *journalv1.Record) {
	if snapshot := record.Snapshot; snapshot != nil {
		o.owed = snapshot.Owed
		o.issued.raise(snapshot.Issued...)
		o.applied.raise(snapshot.Applied...)
		return
	}
	for _, handoff := range record.Handoffs {
		o.issue(handoff)
	}
	o.applied.raise(record.Applied...)
	for _, done := range record.Done {
		o.settle(done.Peer, done.Number)
	}
}

func (o *outbox) snapshot(state []byte) *journalv1.Snapshot {
	return &journalv1.Snapshot{State: state, Owed: slices.Clone(o.owed), Issued: o.issued.list(), Applied: o.applied.list()}
}
