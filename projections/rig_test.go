package projections

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const filledConversations = 1000

// filled is a read model that was given its records directly, with no journal behind it.
type filled struct {
	*Model
	b        testing.TB
	versions map[string]uint64
}

func (f *filled) check(err error) {
	if err != nil {
		f.b.Fatal(err)
	}
}

func (f *filled) record(conversationID string, event *journalv1.Event, texts ...*journalv1.Text) {
	address := ids.ConversationAddress("org", conversationID)
	f.versions[address]++
	f.applied += uint64(len(texts) + 1)
	record := &journalv1.Record{Version: f.versions[address], Events: []*journalv1.Event{event}}
	f.check(f.projector.apply(&streams.Entry{Address: address, Record: record, Texts: texts, Sequence: f.applied}))
}

func newFilled(b testing.TB) *filled {
	f := &filled{Model: &Model{ids: &idFilter{}, searching: make(chan struct{}, 1), path: filepath.Join(b.TempDir(), FileName)}, b: b, versions: map[string]uint64{}}
	var err error
	f.db, _, err = openDatabase(f.path, "epoch")
	f.check(err)
	b.Cleanup(func() { f.check(f.Close()) })
	f.projector = newProjector(f.db.writer, f.ids, "epoch")
	for i := range filledConversations {
		c := &journalv1.Conversation{OrganizationId: "org", Id: fmt.Sprint("c", i)}
		f.record(c.Id, &journalv1.Event{Body: &journalv1.Event_ConversationOpened{ConversationOpened: c}})
	}
	return f
}

// scrubNow gives how long its longest step took.
func (f *filled) scrubNow() (longest time.Duration) {
	for _, step := range scrubSteps() {
		for done, err := false, error(nil); !done; {
			began := time.Now()
			done, err = step(f.projector)
			f.check(errors.Join(err, f.projector.flush(f.applied)))
			longest = max(longest, time.Since(began))
		}
	}
	_, err := f.projector.emptyLog()
	f.check(err)
	return longest
}
