package streams

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs/zerolog"
	"google.golang.org/protobuf/testing/protocmp"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	store, err := Open(t.Context(), dir, zerolog.Nop())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

type pending struct {
	entry *Entry
	taken func()
	done  chan error
}

func (p *pending) Done(err error) { p.done <- err }

func (p *pending) Take() *Entry {
	if p.taken != nil {
		p.taken()
	}
	return p.entry
}

// after gives the entry that follows another of the same actor, or an actor's first.
func after(previous *Entry, address string, texts ...string) *Entry {
	entry := &Entry{Address: address, Record: &journalv1.Record{Version: 1}}
	if previous != nil {
		entry.Record.Version, entry.Record.PreviousSequence = previous.Record.Version+1, previous.Sequence
	}
	for _, text := range texts {
		entry.Texts = append(entry.Texts, &journalv1.Text{MessageId: "id of " + text[:1], Text: text})
	}
	return entry
}

// together appends entries so that the writer finds all but the first waiting at once.
func together(j *Journal, entries ...*Entry) []error {
	queued, taken := make(chan struct{}), make(chan struct{})
	var all []*pending
	for i, entry := range entries {
		p := &pending{entry: entry, done: make(chan error, 1)}
		if i == 0 {
			p.taken = func() { close(taken); <-queued }
		}
		all = append(all, p)
		j.Append(p)
		<-taken
	}
	close(queued)
	errs := make([]error, len(all))
	for i, p := range all {
		errs[i] = <-p.done
	}
	return errs
}

func store(t testing.TB, j *Journal, entries ...*Entry) {
	t.Helper()
	if err := errors.Join(together(j, entries...)...); err != nil {
		t.Fatal(err)
	}
}

func readAll(t *testing.T, j *Journal) (entries []*Entry, err error) {
	err = j.Read(t.Context(), 0, j.Head(), func(entry *Entry) error {
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

func wantEntries(t *testing.T, want, got []*Entry) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("entries (-want +got):\n%s", diff)
	}
}

func many(count int) (entries []*Entry) {
	for i := range count {
		entries = append(entries, after(nil, fmt.Sprintf("org%d.kind.%d", i%3, i), fmt.Sprintf("text %d", i)))
	}
	return entries
}

func TestWhatIsAppendedComesBackFromMemoryAndFromDisk(t *testing.T) {
	for name, count := range map[string]int{"plainly": 3, "in one batch": 50, "in several batches": 1200} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s, entries := open(t, dir), many(count)
			store(t, s.Journal, entries...)

			var followed []*Entry
			position, err := s.Journal.Follow(t.Context(), 0, func(entry *Entry) error { followed = append(followed, entry); return nil })
			if err != nil || position != uint64(2*count) {
				t.Errorf("followed to %d, error %v", position, err)
			}
			wantEntries(t, entries, followed)

			epoch := s.Epoch
			if err := s.Close(); err != nil {
				t.Fatal(err)
			}
			s = open(t, dir)
			read, err := readAll(t, s.Journal)
			if err != nil || s.Epoch != epoch {
				t.Errorf("epoch %s became %s, error %v", epoch, s.Epoch, err)
			}
			wantEntries(t, entries, read)
		})
	}
}

func TestAStaleWriterIsFencedAndHarmsNobodyElse(t *testing.T) {
	for name, others := range map[string]int{"plainly": 2, "in a batch": 50} {
		t.Run(name, func(t *testing.T) {
			j := open(t, t.TempDir()).Journal
			first := after(nil, "org.kind.one")
			store(t, j, first)
			second := after(first, first.Address)
			store(t, j, second)

			bystanders := many(others)
			errs := together(j, bystanders[0], after(first, first.Address, "stale"), after(nil, first.Address))
			errs = append(errs, together(j, append([]*Entry{after(nil, first.Address), after(first, first.Address, "stale")}, bystanders[1:]...)...)...)
			for i, err := range errs {
				if stale := i >= 1 && i <= 4; stale != errors.Is(err, ErrConflict) || !stale && err != nil {
					t.Errorf("append %d: %v", i, err)
				}
			}

			// The refused records leave texts behind, which must be given to no other record.
			want := append([]*Entry{first, second}, bystanders...)
			var followed []*Entry
			if _, err := j.Follow(t.Context(), 0, func(entry *Entry) error { followed = append(followed, entry); return nil }); err != nil {
				t.Fatal(err)
			}
			wantEntries(t, want, followed)
		})
	}
}

func TestLoadReadsBackOnlyToTheLatestSnapshot(t *testing.T) {
	j := open(t, t.TempDir()).Journal
	if records, sequence, err := j.Load(t.Context(), "org.kind.one"); len(records) > 0 || sequence != 0 || err != nil {
		t.Errorf("a new actor has %v at %d, error %v", records, sequence, err)
	}
	var last *Entry
	for version := 1; version <= 6; version++ {
		if last = after(last, "org.kind.one", "text"); version == 2 || version == 4 {
			last.Record.Snapshot = &journalv1.Snapshot{}
		}
		store(t, j, last)
	}
	records, sequence, err := j.Load(t.Context(), "org.kind.one")
	if err != nil || len(records) != 3 || records[0].Version != 4 || records[2].Version != 6 || sequence != last.Sequence {
		t.Errorf("loaded %v at %d, error %v", records, sequence, err)
	}
}

func TestAMissingRecordIsDamageToLoadReadAndOpen(t *testing.T) {
	for name, lost := range map[string]uint64{"a text": 3, "a record": 4, "the last record": 6} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := open(t, dir)
			var last *Entry
			for range 3 {
				last = after(last, "org.kind.one", "text")
				store(t, s.Journal, last)
			}
			if err := s.Journal.stream.DeleteMsg(t.Context(), lost); err != nil {
				t.Fatal(err)
			}
			if _, _, err := s.Journal.Load(t.Context(), last.Address); errors.Is(err, ErrDamaged) != (lost == 4) {
				t.Errorf("load: %v", err)
			}
			if err := s.Journal.Verify(t.Context()); !errors.Is(err, ErrDamaged) {
				t.Errorf("verify: %v", err)
			}
			_ = s.Close()
			if _, err := Open(t.Context(), dir, zerolog.Nop()); !errors.Is(err, ErrDamaged) {
				t.Errorf("open: %v", err)
			}
		})
	}
}

func TestTextIsUnreadableWithoutItsKey(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	store(t, s.Journal, after(nil, "org.kind.one", "marker"))
	if err := s.Journal.keys.stream.SecureDeleteMsg(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	_ = s.Close()
	block, err := os.ReadFile(filepath.Join(dir, "jetstream/$G/streams/JOURNAL/msgs/1.blk"))
	if err != nil || bytes.Contains(block, []byte("marker")) {
		t.Errorf("the text is in the clear, or: %v", err)
	}
	if _, err := readAll(t, open(t, dir).Journal); !errors.Is(err, ErrDamaged) {
		t.Errorf("read: %v", err)
	}
}

func TestOpenRefusesWhatItMustNotTouch(t *testing.T) {
	write := func(name, content string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600) }
	}
	remove := func(name string) func(string) error {
		return func(dir string) error { return os.RemoveAll(filepath.Join(dir, name)) }
	}
	for name, tc := range map[string]struct {
		change func(dir string) error
		want   error
		words  string
	}{
		"a newer format":     {write(manifestName, `{"format":2,"mode":"single","epoch":"e"}`), ErrUnsupported, "upgrade"},
		"a cluster's folder": {write(manifestName, `{"format":1,"mode":"cluster","epoch":"e"}`), ErrUnsupported, "cluster"},
		"a broken manifest":  {write(manifestName, `{`), ErrDamaged, manifestName},
		"no manifest":        {remove(manifestName), ErrDamaged, manifestName},
		"no streams":         {remove("jetstream"), ErrDamaged, "JOURNAL"},
		"no blocks":          {remove("jetstream/$G/streams/JOURNAL/msgs"), ErrDamaged, "was stored"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := open(t, dir)
			store(t, s.Journal, many(2)...)
			if _, err := Open(t.Context(), dir, zerolog.Nop()); !errors.Is(err, ErrInUse) {
				t.Errorf("a second open: %v", err)
			}
			if err := errors.Join(s.Close(), tc.change(dir)); err != nil {
				t.Fatal(err)
			}
			for range 2 { // Being refused must not make the folder look new.
				if _, err := Open(t.Context(), dir, zerolog.Nop()); !errors.Is(err, tc.want) || !strings.Contains(err.Error(), tc.words) {
					t.Errorf("open: %v", err)
				}
			}
		})
	}
}

func TestEveryWriteIsSynced(t *testing.T) {
	if !open(t, t.TempDir()).server.JetStreamConfig().SyncAlways {
		t.Error("JetStream would acknowledge writes before they are on disk")
	}
}

func BenchmarkCommit(b *testing.B) {
	for _, size := range []int{1, 6, 16, 128, 400} {
		b.Run(fmt.Sprintf("%d records with texts", size), func(b *testing.B) {
			j, entries := open(b, b.TempDir()).Journal, many(size)
			for b.Loop() {
				store(b, j, entries...)
				for i, entry := range entries {
					entries[i] = after(entry, entry.Address, strings.Repeat("x", 200))
				}
			}
		})
	}
}

func TestAWriteTornByAPowerCutIsNoDamage(t *testing.T) {
	dir := t.TempDir()
	s, entries := open(t, dir), many(3)
	store(t, s.Journal, entries...)
	block, mark := filepath.Join(dir, "jetstream/$G/streams/JOURNAL/msgs/1.blk"), filepath.Join(dir, "high-water")
	whole, blockErr := os.ReadFile(block)
	marked, markErr := os.ReadFile(mark)
	store(t, s.Journal, after(nil, "org.kind.torn", strings.Repeat("x", 1000)))
	if err := errors.Join(blockErr, markErr, s.Close(), os.Truncate(block, int64(len(whole)+500)), os.WriteFile(mark, marked, 0o600),
		os.Remove(filepath.Join(filepath.Dir(block), "index.db"))); err != nil {
		t.Fatal(err)
	}

	j := open(t, dir).Journal
	entries = append(entries, after(nil, "org.kind.torn", "again"))
	store(t, j, entries[3])
	read, err := readAll(t, j)
	if err != nil {
		t.Fatal(err)
	}
	wantEntries(t, entries, read)
}
