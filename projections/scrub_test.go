package projections

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/holdfast-chat/holdfast/actors/words"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// SQLite moves rows between pages as they grow and shrink, and splits the index at whole words.
func TestNoTraceOutlastsAScrub(t *testing.T) {
	const count = 3000
	f, random := newFilled(t), rand.New(rand.NewPCG(1, 2))
	id := func(i int) string { return fmt.Sprint("m", i) }
	text := func(i int) *journalv1.Text {
		list := []string{[]string{"kept", "xylo", "xylo", "xylo"}[i%4]}
		for range 1 << random.IntN(7) {
			list = append(list, fmt.Sprintf("%s%05d", list[0], random.IntN(100_000)))
		}
		return &journalv1.Text{MessageId: id(i), Text: strings.Join(list, " ")}
	}
	for i := range count {
		f.record("c0", &journalv1.Event{AtMs: 1, Body: &journalv1.Event_MessageStored{MessageStored: &journalv1.MessageStored{Id: id(i)}}}, text(i))
	}
	f.check(f.projector.flush(f.applied))
	for _, i := range random.Perm(count) {
		f.record("c0", &journalv1.Event{Body: &journalv1.Event_MessageEdited{MessageEdited: &journalv1.MessageEdited{MessageId: id(i)}}}, text(i))
	}
	f.check(f.projector.flush(f.applied))
	for n, i := range random.Perm(count) {
		if i%4 != 0 {
			f.record("c0", &journalv1.Event{Body: &journalv1.Event_MessageRemoved{MessageRemoved: &journalv1.MessageRemoved{MessageId: id(i)}}})
		}
		if n < 80 { // More often than the index can have levels.
			f.scrubNow()
		}
	}
	f.check(f.projector.flush(f.applied))
	f.scrubNow()

	for _, path := range []string{f.path, f.path + "-wal"} {
		data, err := os.ReadFile(path)
		if traces := bytes.Count(data, []byte("xylo")); traces > 0 || err != nil {
			t.Errorf("%d traces are left; error %v", traces, err)
		}
	}
	var verdict string
	_, err := f.db.writer.one("PRAGMA integrity_check", nil, &verdict)
	f.check(err)
	page, err := f.Search(t.Context(), Search{Query: words.Parse("kept"), OrganizationID: "org", ConversationIDs: []string{"c0"}, Limit: count})
	f.check(err)
	if verdict != "ok" || len(page.Messages) != count/4 {
		t.Errorf("the file is %q, and %d messages are found", verdict, len(page.Messages))
	}
}
