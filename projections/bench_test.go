package projections

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/words"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const benchConversations = 1000

// filled is a read model that was given its records directly, with no journal behind it.
type filled struct {
	*Model
	b        *testing.B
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

// fill stores messages of 40 words, of which w1 is in most and w19000 in few.
func fill(b *testing.B, messages int) *filled {
	f := &filled{Model: &Model{ids: &idFilter{}}, b: b, versions: map[string]uint64{}}
	var err error
	f.db, _, err = openDatabase(filepath.Join(b.TempDir(), FileName), "epoch")
	f.check(err)
	b.Cleanup(func() { f.check(f.Close()) })
	f.projector = newProjector(f.db.writer, f.ids, "epoch")
	for i := range benchConversations {
		c := &journalv1.Conversation{OrganizationId: "org", Id: fmt.Sprint("c", i)}
		f.record(c.Id, &journalv1.Event{Body: &journalv1.Event_ConversationOpened{ConversationOpened: c}})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range messages {
		var text []byte
		for range 40 {
			text = fmt.Appendf(text, "w%d ", int(math.Pow(20_000, random.Float64())))
		}
		stored := &journalv1.MessageStored{Id: fmt.Sprint("m", i), AuthorId: fmt.Sprint("u", i%997)}
		f.record(fmt.Sprint("c", i%benchConversations), &journalv1.Event{AtMs: int64(i+1) * 10_000, Body: &journalv1.Event_MessageStored{MessageStored: stored}},
			&journalv1.Text{MessageId: stored.Id, Text: string(text)})
		if i%10_000 == 0 {
			f.check(f.projector.flush(f.applied))
		}
	}
	f.check(f.projector.flush(f.applied))
	return f
}

func BenchmarkSearchAndErasure(b *testing.B) {
	for _, messages := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			f := fill(b, messages)
			var all []string
			for i := range benchConversations {
				all = append(all, fmt.Sprint("c", i))
			}
			for _, tc := range []struct {
				name, query string
				search      Search
			}{
				{"common word", "w1", Search{ConversationIDs: all}},
				{"rare word", "w19000", Search{ConversationIDs: all}},
				{"no hit", "w19000 w18000 w17000", Search{ConversationIDs: all}},
				{"phrase", `"w20 w30"`, Search{ConversationIDs: all}},
				{"prefix", "w190*", Search{ConversationIDs: all}},
				{"common word in one conversation", "w1", Search{ConversationIDs: all[:1]}},
				{"common word by one author", "w1", Search{ConversationIDs: all, AuthorID: "u1"}},
				{"common word long ago", "w1", Search{ConversationIDs: all, BeforeMs: 10_000_000}},
				{"common word that is never readable", "w1", Search{ConversationIDs: []string{"none", "other"}}},
			} {
				b.Run(tc.name, func(b *testing.B) {
					tc.search.Query, tc.search.OrganizationID, tc.search.Limit = words.Parse(tc.query), "org", 20
					for b.Loop() {
						_, err := f.Search(b.Context(), tc.search)
						f.check(err)
					}
				})
			}
			next := 0
			b.Run("removal", func(b *testing.B) {
				for b.Loop() {
					next += 101
					removed := &journalv1.MessageRemoved{MessageId: fmt.Sprint("m", next)}
					f.record(fmt.Sprint("c", next%benchConversations), &journalv1.Event{Body: &journalv1.Event_MessageRemoved{MessageRemoved: removed}})
					f.check(f.projector.flush(f.applied))
				}
			})
			b.Run("expiry of a batch", func(b *testing.B) {
				for b.Loop() {
					oldest, err := loadMessages(f.db.writer, "sequence IN (SELECT sequence FROM messages ORDER BY 1 LIMIT ?)", expiryBatch)
					f.check(errors.Join(err, f.projector.forget(oldest), f.projector.flush(f.applied)))
				}
			})
			b.Run("scrub", func(b *testing.B) {
				var longest time.Duration
				for b.Loop() {
					for _, step := range scrubSteps() {
						for done, err := false, error(nil); !done; {
							began := time.Now()
							done, err = step(f.projector)
							f.check(errors.Join(err, f.projector.flush(f.applied)))
							longest = max(longest, time.Since(began))
						}
					}
				}
				b.ReportMetric(float64(longest.Milliseconds()), "ms/longest-step")
			})
		})
	}
}
