package streams

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"pgregory.net/rapid"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// model is what a journal should answer.
type model struct {
	entries       []*Entry
	last          map[string]*Entry
	erased        map[uint64]bool
	trimmed       map[*Entry]bool
	expiredBefore map[string]int64
}

func (m *model) read() (entries []*Entry) {
	for _, entry := range m.entries {
		if m.trimmed[entry] {
			continue
		}
		texts := slices.Clone(entry.Texts)
		for i, text := range texts {
			if dayOf(text.CreatedMs) < m.expiredBefore[entry.Organization()] {
				texts[i] = expired
			} else if m.erased[entry.TextSequence(i)] {
				texts[i] = erased
			}
		}
		entries = append(entries, withTexts(entry, texts...))
	}
	return entries
}

func (m *model) trim(organization string, count int) {
	covered := map[string]bool{}
	for _, entry := range slices.Backward(m.entries[:count]) {
		if covered[entry.Address] {
			m.trimmed[entry] = true
		} else if entry.Organization() == organization && entry.Record.Snapshot != nil {
			covered[entry.Address] = true
		}
	}
}

func TestAnyMixOfDeletionsAndRestartsMatchesAModel(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "15"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			check(t, f.Value.Set(value))
		}
	}
	organizations := rapid.SampledFrom([]string{"a", "b"})
	rapid.Check(t, func(r *rapid.T) {
		s := open(t, t.TempDir())
		defer func() { _ = s.Close() }()
		m := &model{last: map[string]*Entry{}, erased: map[uint64]bool{}, trimmed: map[*Entry]bool{}, expiredBefore: map[string]int64{}}
		var storedAt []time.Time
		must := func(err error) {
			if err != nil {
				r.Fatal(err)
			}
		}
		appendSome := func(r *rapid.T) {
			var group []*Entry
			for actor := range rapid.IntRange(1, 7).Draw(r, "actors") {
				address := fmt.Sprint(organizations.Draw(r, "organization"), ".kind.", actor)
				texts := slices.Repeat([]string{fmt.Sprint(len(m.entries), address)}, rapid.IntRange(0, 3).Draw(r, "texts"))
				entry := on(rapid.Int64Range(0, 9).Draw(r, "day"), after(m.last[address], address, texts...))
				if rapid.Bool().Draw(r, "snapshot") {
					withSnapshot(entry)
				}
				m.last[address], group = entry, append(group, entry)
			}
			store(t, s.Journal, group...)
			for _, entry := range group {
				stored, err := s.Journal.stream.GetMsg(t.Context(), entry.Sequence)
				must(err)
				m.entries, storedAt = append(m.entries, entry), append(storedAt, stored.Time)
			}
		}
		appendSome(r)
		r.Repeat(map[string]func(*rapid.T){
			"append":      appendSome,
			"append more": appendSome,
			"erase": func(r *rapid.T) {
				entry := m.entries[rapid.IntRange(0, len(m.entries)-1).Draw(r, "entry")]
				var sequences []uint64
				for i := range entry.Texts {
					if rapid.Bool().Draw(r, "erase") {
						sequences, m.erased[entry.TextSequence(i)] = append(sequences, entry.TextSequence(i)), true
					}
				}
				must(s.Journal.EraseTexts(t.Context(), entry.Organization(), sequences))
			},
			"expire": func(r *rapid.T) {
				organization, day := organizations.Draw(r, "organization"), rapid.Int64Range(0, 8).Draw(r, "day")
				m.expiredBefore[organization] = max(m.expiredBefore[organization], day)
				must(s.Journal.Expire(t.Context(), organization, midnight(day)))
			},
			"trim": func(r *rapid.T) {
				organization, before := organizations.Draw(r, "organization"), storedAt[len(storedAt)-1-rapid.IntRange(0, len(storedAt)-1).Draw(r, "age")]
				m.trim(organization, slices.IndexFunc(storedAt, before.Equal))
				must(s.Journal.Trim(t.Context(), organization, before))
			},
			"restart": func(r *rapid.T) {
				dir := s.Journal.dir
				if rapid.Bool().Draw(r, "killed") {
					dir = killed(t, dir)
				}
				must(s.Close())
				s = open(t, dir)
			},
			"": func(r *rapid.T) {
				read, err := readAll(t, s.Journal)
				must(err)
				if want := m.read(); !slices.EqualFunc(want, read, sameEntry) {
					r.Fatalf("entries (-want +got):\n%s", cmp.Diff(want, read, protocmp.Transform()))
				}
				for address, last := range m.last {
					if _, sequence, err := s.Journal.Load(t.Context(), address); err != nil || sequence != last.Sequence {
						r.Fatalf("%s loads at %d, error %v", address, sequence, err)
					}
				}
			},
		})
	})
}

func sameEntry(a, b *Entry) bool {
	return a.Address == b.Address && a.Sequence == b.Sequence && proto.Equal(a.Record, b.Record) &&
		slices.EqualFunc(a.Texts, b.Texts, func(a, b *journalv1.Text) bool { return proto.Equal(a, b) })
}
