package streams

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var (
	erased  = &journalv1.Text{Absence: journalv1.Absence_ABSENCE_ERASED}
	expired = &journalv1.Text{Absence: journalv1.Absence_ABSENCE_EXPIRED}
)

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func midnight(day int64) time.Time { return time.UnixMilli(day * millisecondsPerDay) }

func soon() time.Time { return time.Now().Add(time.Hour) }

// on dates an entry's event and texts.
func on(day int64, entry *Entry) *Entry {
	noon := midnight(day).Add(12 * time.Hour).UnixMilli()
	entry.Record.Events = []*journalv1.Event{{AtMs: noon}}
	for _, text := range entry.Texts {
		text.CreatedMs = noon
	}
	return entry
}

func withSnapshot(entry *Entry) *Entry {
	entry.Record.Snapshot = &journalv1.Snapshot{}
	return entry
}

func withTexts(entry *Entry, texts ...*journalv1.Text) *Entry {
	return &Entry{Address: entry.Address, Record: entry.Record, Sequence: entry.Sequence, Texts: texts}
}

// history stores an actor's records of one text each, with snapshots at the given versions.
func history(t testing.TB, j *Journal, address string, length uint64, snapshots ...uint64) (entries []*Entry) {
	t.Helper()
	var last *Entry
	for version := uint64(1); version <= length; version++ {
		if last = on(int64(version), after(last, address, "text")); slices.Contains(snapshots, version) {
			withSnapshot(last)
		}
		store(t, j, last)
		entries = append(entries, last)
	}
	return entries
}

func wantRead(t *testing.T, j *Journal, want ...*Entry) {
	t.Helper()
	read, err := readAll(t, j)
	check(t, err)
	wantEntries(t, want, read)
}

func ciphertext(t testing.TB, j *Journal, sequence uint64) []byte {
	t.Helper()
	message, err := j.stream.GetMsg(t.Context(), sequence)
	check(t, err)
	sealed, err := decodeSealed("", message.Data)
	check(t, err)
	return sealed.Sealed[:min(len(sealed.Sealed), 64)]
}

func keyOf(t testing.TB, j *Journal, organization string, day int64) []byte {
	t.Helper()
	message, err := j.keys.stream.GetLastMsgForSubject(t.Context(), keyName{organization, day}.subject())
	check(t, err)
	return message.Data
}

// eachFile passes over files that vanish meanwhile, as a batch's do.
func eachFile(t testing.TB, dir string, visit func(name string, content []byte)) {
	t.Helper()
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			if content, err = os.ReadFile(filepath.Join(dir, name)); err == nil {
				visit(name, content)
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
}

func filesHolding(t testing.TB, dir string, secrets ...[]byte) (names []string) {
	t.Helper()
	eachFile(t, dir, func(name string, content []byte) {
		if slices.ContainsFunc(secrets, func(secret []byte) bool { return bytes.Contains(content, secret) }) {
			names = append(names, name)
		}
	})
	return names
}

func wantNowhere(t testing.TB, dir string, secrets ...[]byte) {
	t.Helper()
	if names := filesHolding(t, dir, secrets...); len(names) > 0 {
		t.Errorf("erased bytes are still in %v", names)
	}
}

func put(t testing.TB, path string, content []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
}

// killed gives the folder as a kill at this moment would leave it.
func killed(t testing.TB, dir string) string {
	t.Helper()
	left := t.TempDir()
	eachFile(t, dir, func(name string, content []byte) { put(t, filepath.Join(left, name), content) })
	return left
}

// nowAndAfterRestarts runs test on the open store, after a kill and after a clean stop.
func nowAndAfterRestarts(t *testing.T, s *Store, test func(*Journal)) {
	t.Helper()
	test(s.Journal)
	test(open(t, killed(t, s.Journal.dir)).Journal)
	check(t, s.Close())
	test(open(t, s.Journal.dir).Journal)
}

func TestTheWholeTextIsSealedUnderItsOwnDay(t *testing.T) {
	s := open(t, t.TempDir())
	entry := on(7, after(nil, "org.kind.one", "marker"))
	entry.Texts[0].Files = []*holdfastv1.File{{Name: "marker.pdf"}}
	store(t, s.Journal, entry)
	keyOf(t, s.Journal, "org", 7)
	wantNowhere(t, s.Journal.dir, []byte("marker"))
	wantRead(t, s.Journal, entry)
}

func TestErasedTextsAreInNoFile(t *testing.T) {
	for name, tc := range map[string]struct{ count, bytes int }{
		"written plainly":    {3, 100},
		"written as a batch": {50, 100},
		"in several blocks":  {5, 3 << 20},
		"alone in a block":   {3, 8<<20 - 150},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			var entries []*Entry
			for i := range tc.count {
				entries = append(entries, after(nil, fmt.Sprint("org.kind.", i), strings.Repeat("x", tc.bytes)))
			}
			store(t, s.Journal, entries...)
			var (
				sequences []uint64
				secrets   [][]byte
			)
			for i, entry := range entries {
				if i != 1 {
					sequences = append(sequences, entry.TextSequence(0))
					secrets = append(secrets, ciphertext(t, s.Journal, entry.TextSequence(0)))
					entries[i] = withTexts(entry, erased)
				}
			}
			if len(filesHolding(t, s.Journal.dir, secrets[0])) == 0 {
				t.Fatal("the search cannot find a text that is there")
			}
			check(t, s.Journal.EraseTexts(t.Context(), "org", sequences))
			nowAndAfterRestarts(t, s, func(j *Journal) {
				wantNowhere(t, j.dir, secrets...)
				check(t, j.EraseTexts(t.Context(), "org", sequences))
				var followed []*Entry
				_, err := j.Follow(t.Context(), 0, func(entry *Entry) error { followed = append(followed, entry); return nil })
				check(t, err)
				wantEntries(t, entries, followed)
			})
		})
	}
}

func TestOnlyTheOrganizationsTextsAreErased(t *testing.T) {
	j := open(t, t.TempDir()).Journal
	ours, theirs := after(nil, "org.kind.one", "a", "b", "c"), after(nil, "other.kind.one", "d")
	store(t, j, ours, theirs)
	for _, sequence := range []uint64{0, ours.Sequence, theirs.TextSequence(0), 1000} {
		if err := j.EraseTexts(t.Context(), "org", []uint64{sequence, ours.TextSequence(1)}); !errors.Is(err, ErrNotAText) {
			t.Errorf("sequence %d: %v", sequence, err)
		}
	}
	for _, organization := range []string{"", "*", ">", "org.kind"} {
		if j.EraseTexts(t.Context(), organization, nil) == nil || j.Expire(t.Context(), organization, midnight(9)) == nil || j.Trim(t.Context(), organization, soon()) == nil {
			t.Errorf("%q was taken for an organization", organization)
		}
	}
	if err := j.Expire(t.Context(), "org", midnight(9).Add(time.Second)); err == nil {
		t.Error("a time after midnight was accepted")
	}
	wantRead(t, j, withTexts(ours, ours.Texts[0], erased, ours.Texts[2]), theirs)
}

func TestAClosedJournalDeletesNothing(t *testing.T) {
	s := open(t, t.TempDir())
	store(t, s.Journal, many(1)...)
	check(t, s.Close())
	if err := s.Journal.EraseTexts(t.Context(), "org0", []uint64{1}); !errors.Is(err, ErrClosed) {
		t.Error(err)
	}
}

func TestExpiredKeysAreInNoFileAndNeverComeBack(t *testing.T) {
	s := open(t, t.TempDir())
	old, removed, theirs := on(1, after(nil, "org.kind.old", "a")), on(2, after(nil, "org.kind.removed", "b")), on(1, after(nil, "other.kind.old", "c"))
	earlyEdit, kept, edit := on(3, after(nil, "org.kind.early", "d")), on(3, after(nil, "org.kind.kept", "e")), on(3, after(nil, "org.kind.edit", "f"))
	earlyEdit.Texts[0].CreatedMs, edit.Texts[0].CreatedMs = old.Texts[0].CreatedMs, old.Texts[0].CreatedMs
	store(t, s.Journal, old, removed, theirs, earlyEdit, kept, edit)
	keys := [][]byte{keyOf(t, s.Journal, "org", 1), keyOf(t, s.Journal, "org", 2)}
	check(t, s.Journal.EraseTexts(t.Context(), "org", []uint64{removed.TextSequence(0)}), s.Journal.Expire(t.Context(), "org", midnight(3)))

	for entry, wantStored := range map[*Entry]bool{old: false, earlyEdit: false, theirs: true, kept: true} {
		if _, err := s.Journal.stream.GetMsg(t.Context(), entry.TextSequence(0)); (err == nil) != wantStored {
			t.Errorf("the text of %s: %v", entry.Address, err)
		}
	}
	want := []*Entry{withTexts(old, expired), withTexts(removed, expired), theirs, withTexts(earlyEdit, expired), kept, withTexts(edit, expired)}
	nowAndAfterRestarts(t, s, func(j *Journal) {
		wantNowhere(t, j.dir, keys...)
		check(t, j.Expire(t.Context(), "org", midnight(3)), j.Expire(t.Context(), "org", midnight(1)))
		wantRead(t, j, want...)
	})

	j := open(t, killed(t, s.Journal.dir)).Journal
	late, head := on(2, after(nil, "org.kind.late", "g")), j.Head()
	store(t, j, late)
	var followed []*Entry
	_, err := j.Follow(t.Context(), head, func(entry *Entry) error { followed = append(followed, entry); return nil })
	check(t, err)
	wantEntries(t, []*Entry{withTexts(late, expired)}, followed)
	if names, err := j.keys.before(t.Context(), "org", 3); len(names) > 0 || err != nil {
		t.Errorf("keys %v, error %v", names, err)
	}
}

func TestExpiryTakesManyTextsAndTheLastKey(t *testing.T) {
	s := open(t, t.TempDir())
	var entries, want []*Entry
	for i := range 400 { // More than one page of the ledger.
		entries = append(entries, after(nil, fmt.Sprint("org.kind.", i), slices.Repeat([]string{"x"}, 90)...))
	}
	store(t, s.Journal, entries...)
	for _, entry := range entries {
		want = append(want, withTexts(entry, slices.Repeat([]*journalv1.Text{expired}, 90)...))
	}
	key := keyOf(t, s.Journal, "org", 0)
	check(t, s.Journal.Expire(t.Context(), "org", midnight(1)))
	nowAndAfterRestarts(t, s, func(j *Journal) {
		wantNowhere(t, j.dir, key)
		read, err := readAll(t, j)
		if stored := j.stream.CachedInfo().State.Msgs; err != nil || len(read) != len(want) || stored > uint64(len(want)) {
			t.Fatalf("read %d entries of %d messages, error %v", len(read), stored, err)
		}
		wantEntries(t, want[355:365], read[355:365])
	})
}

func TestTrimKeepsTheLatestOldSnapshotAndAllAfterIt(t *testing.T) {
	s := open(t, t.TempDir())
	j := s.Journal
	one, ends, bare := history(t, j, "org.kind.one", 5, 2, 4), history(t, j, "org.kind.ends", 2, 2), history(t, j, "org.kind.bare", 2)
	theirs := history(t, j, "other.kind.one", 2, 2)
	young := withSnapshot(after(one[4], "org.kind.one"))
	store(t, j, young)
	stored, err := j.stream.GetMsg(t.Context(), young.Sequence)
	check(t, err, j.Trim(t.Context(), "org", stored.Time))

	nowAndAfterRestarts(t, s, func(j *Journal) {
		check(t, j.Trim(t.Context(), "org", stored.Time), j.Verify(t.Context()))
		wantRead(t, j, slices.Concat(one[3:], ends[1:], bare, theirs, []*Entry{young})...)
		if records, sequence, err := j.Load(t.Context(), "org.kind.ends"); err != nil || len(records) != 1 || sequence != ends[1].Sequence {
			t.Errorf("loaded %v at %d, error %v", records, sequence, err)
		}
		if errs := together(j, after(nil, "org.kind.ends")); !errors.Is(errs[0], ErrConflict) {
			t.Errorf("a stale writer got %v", errs[0])
		}
		for through := range one[3].Sequence { // Each of these ranges ends in a gap or a text.
			check(t, j.Read(t.Context(), 0, through, func(entry *Entry) error { return fmt.Errorf("read %v", entry) }))
		}
	})
}

func TestTheTextOfARefusedRecordIsErased(t *testing.T) {
	s := open(t, t.TempDir())
	first := after(nil, "org.kind.one")
	store(t, s.Journal, first)
	if errs := together(s.Journal, after(nil, first.Address, "a", "b")); !errors.Is(errs[0], ErrConflict) {
		t.Fatal(errs)
	}
	check(t, s.Close())
	j := open(t, s.Journal.dir).Journal
	if message, err := j.find(t.Context(), "text.org", 0); message != nil || err != nil || j.Head() != 3 {
		t.Errorf("found %v up to %d, error %v", message, j.Head(), err)
	}
	wantRead(t, j, first)
}

func TestErasureGoesOnBesideReadersAndWriters(t *testing.T) {
	j := open(t, t.TempDir()).Journal
	const address = "org.kind.one"
	last := withSnapshot(after(nil, address))
	store(t, j, last)
	ctx, stop := context.WithCancel(t.Context())
	var all sync.WaitGroup
	defer all.Wait()
	defer stop()
	repeat := func(work func() error) {
		all.Go(func() {
			for ctx.Err() == nil {
				if err := work(); err != nil && ctx.Err() == nil {
					t.Error(err)
					return
				}
			}
		})
	}
	repeat(func() error { _, _, err := j.Load(ctx, address); return err })
	repeat(func() error { return j.Trim(ctx, "org", soon()) })
	repeat(func() error {
		var version uint64
		return j.Read(ctx, 0, j.Head(), func(entry *Entry) error {
			if entry.Record.Version != version+1 && entry.Record.Snapshot == nil {
				return VersionGap(address, version+1, entry.Record.Version)
			}
			version = entry.Record.Version
			return nil
		})
	})
	for day := range int64(40) {
		if last = on(day, after(last, address, "a", "b")); day%4 == 0 {
			withSnapshot(last)
		}
		store(t, j, last)
		sequence := last.TextSequence(1)
		all.Go(func() {
			if err := errors.Join(j.EraseTexts(t.Context(), "org", []uint64{sequence}), j.Expire(t.Context(), "org", midnight(day))); err != nil {
				t.Error(err)
			}
		})
		check(t, j.Expire(t.Context(), "org", midnight(day/2)))
	}
	stop()
	all.Wait()
	check(t, open(t, killed(t, j.dir)).Journal.Verify(t.Context()))
}

func TestDamageIsStillFoundAmongGaps(t *testing.T) {
	lose := func(sequence uint64) func(*testing.T, *Store) {
		return func(t *testing.T, s *Store) { check(t, s.Journal.stream.DeleteMsg(t.Context(), sequence)) }
	}
	rewrite := func(stream string, change func(block []byte) []byte) func(*testing.T, *Store) {
		return func(t *testing.T, s *Store) {
			check(t, s.Close())
			path := filepath.Join(blocksDir(s.Journal.dir, stream), "1.blk")
			block, err := os.ReadFile(path)
			check(t, err)
			put(t, path, change(block))
		}
	}
	for name, tc := range map[string]struct {
		harm    func(*testing.T, *Store)
		atStart bool
	}{
		"the text after a trimmed record": {lose(5), true},
		"the snapshot":                    {lose(6), true},
		"the record of an erased text":    {lose(8), true},
		"the last record":                 {lose(10), true},
		"the tail":                        {rewrite(journalStream, func(block []byte) []byte { return block[:len(block)/2] }), true},
		"the ledger":                      {rewrite(ledgerStream, func([]byte) []byte { return nil }), true},
		"a bit of a text": {rewrite(journalStream, func(block []byte) []byte {
			block[bytes.LastIndex(block, []byte("id of t"))+20] ^= 1
			return block
		}), false},
		"a key that has not expired": {func(t *testing.T, s *Store) { check(t, s.Journal.keys.stream.DeleteMsg(t.Context(), 3)) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, t.TempDir())
			history(t, s.Journal, "org.kind.one", 5, 3)
			check(t, s.Journal.EraseTexts(t.Context(), "org", []uint64{7}), s.Journal.Expire(t.Context(), "org", midnight(2)), s.Journal.Trim(t.Context(), "org", soon()))
			tc.harm(t, s)
			if !s.conn.IsClosed() && tc.atStart {
				if err := s.Journal.Verify(t.Context()); !errors.Is(err, ErrDamaged) {
					t.Errorf("verify: %v", err)
				}
			}
			_ = s.Close() // The harm may have closed it.
			s, err := Open(t.Context(), s.Journal.dir, zerolog.Nop())
			if err == nil {
				defer s.Close()
				if !tc.atStart {
					err = s.Journal.Verify(t.Context())
				}
			}
			if !errors.Is(err, ErrDamaged) {
				t.Errorf("got %v", err)
			}
		})
	}
}
