package runtime

import (
	"sync"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// A record takes no more decisions past these sizes, which keeps it well inside a journal message.
const (
	recordEventsMax = 1000
	recordTextsMax  = streams.EntryTextsMax / 2
)

// yieldsMax is how many of a crowded writer's rounds a patient record sits out.
const yieldsMax = 4

// change is what an actor decided while handling one message.
type change struct {
	events   []*journalv1.Event
	handoffs []*journalv1.Handoff
	texts    []*journalv1.Text
	applied  []*journalv1.Mark
	patient  bool
}

func (c *change) empty() bool { return len(c.events)+len(c.handoffs)+len(c.applied) == 0 }

// commit is a record on its way to the journal, and all that waits for it. It takes further changes
// until the journal's writer takes it.
type commit struct {
	host *host

	mu     sync.Mutex
	closed bool
	yields int // How many more rounds it may sit out.
	entry  streams.Entry
	record journalv1.Record

	err error // Set before the commit is posted back to its host.

	// Only the host touches these.
	view     any
	requests []*request
	confirm  []*journalv1.Mark // Repeated hand-offs, confirmed again once this is stored.
}

// add merges a change into the record, and reports false if it is too late for that.
func (c *commit) add(change *change, done []*journalv1.Mark, deadlineMs int64, snapshot *journalv1.Snapshot) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return false
	}
	if !change.patient {
		c.yields = 0
	}
	record := &c.record
	record.Events = append(record.Events, change.events...)
	record.Handoffs = append(record.Handoffs, change.handoffs...)
	record.Applied = mergeMarks(record.Applied, change.applied...)
	record.Done = mergeMarks(record.Done, done...)
	record.DeadlineMs, record.Snapshot = deadlineMs, snapshot
	c.entry.Texts = append(c.entry.Texts, change.texts...)
	c.closed = snapshot != nil || len(record.Events)+len(record.Handoffs) >= recordEventsMax || len(c.entry.Texts) >= recordTextsMax
	return true
}

// Yields implements [streams.Patient].
func (c *commit) Yields() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.yields--
	return c.yields >= 0 && !c.closed
}

// Take implements [streams.Pending].
func (c *commit) Take() *streams.Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	return &c.entry
}

// Done implements [streams.Pending].
func (c *commit) Done(err error) {
	c.err = err
	c.host.post(c)
}

// mergeMarks keeps one mark for each peer: the last, since numbers only rise.
func mergeMarks(list []*journalv1.Mark, more ...*journalv1.Mark) []*journalv1.Mark {
next:
	for _, mark := range more {
		for i := range list {
			if list[i].Peer == mark.Peer {
				list[i] = mark
				continue next
			}
		}
		list = append(list, mark)
	}
	return list
}
