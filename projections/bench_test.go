package projections

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/words"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// fill stores messages of 40 words, of which w1 is in most and w19000 in few.
func fill(b *testing.B, messages int) *filled {
	f := newFilled(b)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range messages {
		var text []byte
		for range 40 {
			text = fmt.Appendf(text, "w%d ", int(math.Pow(20_000, random.Float64())))
		}
		stored := &journalv1.MessageStored{Id: fmt.Sprint("m", i), AuthorId: fmt.Sprint("u", i%997)}
		f.record(fmt.Sprint("c", i%filledConversations), &journalv1.Event{AtMs: int64(i+1) * 10_000, Body: &journalv1.Event_MessageStored{MessageStored: stored}},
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
			for i := range filledConversations {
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
					f.record(fmt.Sprint("c", next%filledConversations), &journalv1.Event{Body: &journalv1.Event_MessageRemoved{MessageRemoved: removed}})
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
					longest = max(longest, f.scrubNow())
				}
				b.ReportMetric(float64(longest.Milliseconds()), "ms/longest-step")
			})
		})
	}
}
