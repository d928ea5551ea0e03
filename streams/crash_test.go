package streams

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

// hooked calls a function before and after each write of a deletion.
type hooked struct {
	jetstream.Stream
	hook func() error
}

func around(hook, write func() error) error {
	if err := hook(); err != nil {
		return err
	}
	return errors.Join(write(), hook())
}

func (h hooked) SecureDeleteMsg(ctx context.Context, sequence uint64) error {
	return around(h.hook, func() error { return h.Stream.SecureDeleteMsg(ctx, sequence) })
}

func (h hooked) Purge(ctx context.Context, options ...jetstream.StreamPurgeOpt) error {
	return around(h.hook, func() error { return h.Stream.Purge(ctx, options...) })
}

type hookedLedger struct {
	jetstream.JetStream
	hook func() error
}

func (h hookedLedger) Publish(ctx context.Context, subject string, data []byte, options ...jetstream.PublishOpt) (ack *jetstream.PubAck, err error) {
	err = around(h.hook, func() error { ack, err = h.JetStream.Publish(ctx, subject, data, options...); return err })
	return ack, err
}

func hook(j *Journal, hook func() error) {
	j.stream, j.keys.stream, j.ledger.js = hooked{j.stream, hook}, hooked{j.keys.stream, hook}, hookedLedger{j.ledger.js, hook}
}

func TestADeletionCutShortAtAnyStepIsNoDamageAndHidesNone(t *testing.T) {
	for name, tc := range map[string]struct {
		run    func(context.Context, *Journal) error
		secret func(*testing.T, *Journal) []byte
		want   func([]*Entry) []*Entry
	}{
		"erase": {
			func(ctx context.Context, j *Journal) error { return j.EraseTexts(ctx, "org", []uint64{3}) },
			func(t *testing.T, j *Journal) []byte { return ciphertext(t, j, 3) },
			func(e []*Entry) []*Entry { return []*Entry{e[0], withTexts(e[1], erased), e[2], e[3]} },
		},
		"expire": {
			func(ctx context.Context, j *Journal) error { return j.Expire(ctx, "org", midnight(3)) },
			func(t *testing.T, j *Journal) []byte { return keyOf(t, j, "org", 2) },
			func(e []*Entry) []*Entry {
				return []*Entry{withTexts(e[0], expired), withTexts(e[1], expired), e[2], e[3]}
			},
		},
		"trim": {
			func(ctx context.Context, j *Journal) error { return j.Trim(ctx, "org", soon()) },
			nil,
			func(e []*Entry) []*Entry { return e[2:] },
		},
	} {
		t.Run(name, func(t *testing.T) {
			for failAt := 1; ; failAt++ {
				s := open(t, t.TempDir())
				entries := history(t, s.Journal, "org.kind.one", 4, 3)
				var secrets [][]byte
				if tc.secret != nil {
					secrets = append(secrets, tc.secret(t, s.Journal))
				}
				steps, crashed := 0, ""
				hook(s.Journal, func() error {
					if steps++; steps != failAt {
						return nil
					}
					crashed = killed(t, s.Journal.dir)
					return errors.New("the disk is full")
				})
				err := tc.run(t.Context(), s.Journal)
				if crashed == "" && failAt > 8 && err == nil {
					return
				} else if !errors.Is(err, ErrUnwritable) {
					t.Fatalf("step %d: %v", failAt, err)
				}
				check(t, s.Journal.stream.DeleteMsg(t.Context(), entries[3].TextSequence(0)), s.Close())
				if _, err := Open(t.Context(), s.Journal.dir, zerolog.Nop()); !errors.Is(err, ErrDamaged) {
					t.Errorf("step %d hid a loss: %v", failAt, err)
				}

				s = open(t, crashed)
				check(t, s.Journal.Verify(t.Context()), tc.run(t.Context(), s.Journal))
				wantNowhere(t, crashed, secrets...)
				wantRead(t, s.Journal, tc.want(entries)...)
				check(t, s.Close())
			}
		})
	}
}

func TestACrashInsideASecureDeleteLeavesNoCopy(t *testing.T) {
	for _, stream := range []string{journalStream, keyStream} {
		t.Run(stream, func(t *testing.T) {
			j := open(t, t.TempDir()).Journal
			entries := history(t, j, "org.kind.one", 2)
			secret, want := ciphertext(t, j, 1), withTexts(entries[0], erased)
			run := func(j *Journal) error { return j.EraseTexts(t.Context(), "org", []uint64{1}) }
			if stream == keyStream {
				secret, want = keyOf(t, j, "org", 1), withTexts(entries[0], expired)
				run = func(j *Journal) error { return j.Expire(t.Context(), "org", midnight(2)) }
			}
			var moments []string
			kill := func() error { moments = append(moments, killed(t, j.dir)); return nil }
			j.stream, j.keys.stream = hooked{j.stream, kill}, hooked{j.keys.stream, kill}
			check(t, run(j))

			// The old block has got its tombstone, and copies of it were being written.
			crashed, path := moments[0], filepath.Join(blocksDir(moments[0], stream), "1.blk")
			before, beforeErr := os.ReadFile(path)
			rewritten, err := os.ReadFile(filepath.Join(blocksDir(moments[1], stream), "1.blk"))
			check(t, beforeErr, err)
			put(t, path, append(before, rewritten[len(before):]...))
			put(t, path+".tmp", before)
			put(t, strings.TrimSuffix(path, "blk")+"new", before)

			s := open(t, crashed)
			check(t, run(s.Journal))
			nowAndAfterRestarts(t, s, func(j *Journal) {
				wantNowhere(t, j.dir, secret)
				wantRead(t, j, want, entries[1])
			})
		})
	}
}

func TestTextsCutOffFromTheirRecordAreErasedAtStart(t *testing.T) {
	j := open(t, t.TempDir()).Journal
	entries := history(t, j, "org.kind.one", 1)
	cutOff := &write{entry: after(entries[0], "org.kind.one", "a", "b")}
	check(t, j.encode(cutOff))
	for _, message := range cutOff.messages[:2] {
		_, err := j.js.PublishMsg(t.Context(), message)
		check(t, err)
	}
	crashed := killed(t, j.dir)
	put(t, filepath.Join(blocksDir(crashed, journalStream), "../batches/abandoned/msgs/1.blk"), cutOff.messages[0].Data)

	nowAndAfterRestarts(t, open(t, crashed), func(j *Journal) {
		wantNowhere(t, j.dir, cutOff.messages[0].Data, cutOff.messages[1].Data)
		wantRead(t, j, entries...)
		if j.Head() != 4 {
			t.Errorf("the head is %d", j.Head())
		}
	})
}

func TestAPurgeThatACrashUndoesIsMadeAgain(t *testing.T) {
	j := open(t, t.TempDir()).Journal
	large := strings.Repeat("x", 5<<20)
	first := after(nil, "org.kind.one", large)
	store(t, j, after(nil, "org.kind.bystander"), first)
	// The second block gets this record and a tombstone for the first block, and nothing else.
	second := withSnapshot(after(first, first.Address))
	second.Record.Snapshot.State = []byte(large)
	store(t, j, second)
	check(t, j.EraseTexts(t.Context(), "org", []uint64{first.TextSequence(0)}))
	third := withSnapshot(after(second, first.Address))
	third.Record.Snapshot.State = []byte(large)
	store(t, j, third)
	check(t, j.Trim(t.Context(), "org", soon()))

	read, err := readAll(t, open(t, killed(t, j.dir)).Journal)
	if err != nil || len(read) != 2 || read[1].Sequence != third.Sequence {
		t.Errorf("read %d entries, error %v", len(read), err)
	}
}
