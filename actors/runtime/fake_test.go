package runtime

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

var (
	errDisk    = errors.New("disk")
	errRefused = errors.New("refused")
)

// disk is a journal and its read model in memory. Appends wait while it is paused.
type disk struct {
	mu      sync.Mutex
	entries []*streams.Entry
	paused  bool
	waiting []streams.Pending
	// fate decides whether an entry is stored, and what its writer is told.
	fate       func(*streams.Entry) (stored bool, err error)
	lagging    bool // The read model stays at projected until somebody waits for it.
	projected  uint64
	loaded     int
	distrusted bool
}

func (d *disk) with(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *disk) Append(p streams.Pending) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.waiting = append(d.waiting, p); !d.paused {
		d.write()
	}
}

// step writes the appends that are waiting now.
func (d *disk) step() {
	synctest.Wait()
	d.with(d.write)
	synctest.Wait()
}

func (d *disk) resume() {
	d.with(func() { d.paused = false })
	d.step()
}

func (d *disk) write() {
	for _, p := range d.waiting {
		entry := p.Take()
		stored, err := true, error(nil)
		if last := d.last(entry.Address, len(d.entries)); last.Sequence != entry.Record.PreviousSequence {
			stored, err = false, streams.ErrConflict
		} else if d.fate != nil {
			stored, err = d.fate(entry)
		}
		if stored {
			entry.Sequence = uint64(len(d.entries) + 1)
			d.entries = append(d.entries, &streams.Entry{Address: entry.Address, Sequence: entry.Sequence, Record: proto.CloneOf(entry.Record)})
		}
		if !d.lagging {
			d.projected = uint64(len(d.entries))
		}
		p.Done(err)
	}
	d.waiting = nil
}

func (d *disk) last(address string, within int) *streams.Entry {
	for _, entry := range slices.Backward(d.entries[:within]) {
		if entry.Address == address {
			return entry
		}
	}
	return &streams.Entry{}
}

func (d *disk) records(address string) (records []*journalv1.Record) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, entry := range d.entries {
		if entry.Address == address {
			records = append(records, proto.CloneOf(entry.Record))
		}
	}
	return records
}

func (d *disk) Load(_ context.Context, address string) ([]*journalv1.Record, uint64, error) {
	records := d.records(address)
	for i, record := range slices.Backward(records) {
		if record.Snapshot != nil {
			records = records[i:]
			break
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.loaded += len(records)
	return records, d.last(address, len(d.entries)).Sequence, nil
}

func (d *disk) Position() (position uint64) {
	d.with(func() { position = d.projected })
	return position
}

func (d *disk) WaitFor(_ context.Context, sequence uint64) error {
	d.with(func() { d.projected = max(d.projected, sequence) })
	return nil
}

func (d *disk) Version(_ context.Context, address string) (version uint64, _ error) {
	d.with(func() { version = d.last(address, int(d.projected)).Record.GetVersion() })
	return version, nil
}

func (d *disk) Distrust() { d.with(func() { d.distrusted = true }) }

func (d *disk) Due(_ context.Context, by time.Time) (due []string, _ error) {
	d.with(func() {
		for _, entry := range d.entries {
			if ms := entry.Record.DeadlineMs; ms != 0 && ms <= by.UnixMilli() && entry == d.last(entry.Address, len(d.entries)) {
				due = append(due, entry.Address)
			}
		}
	})
	return due, nil
}

// notes gives what an actor has stored, as far as the read model knows if projected is set.
func (d *disk) notes(address string, projected bool) (notes []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, entry := range d.entries {
		if entry.Address == address && (!projected || entry.Sequence <= d.projected) {
			for _, event := range entry.Record.Events {
				notes = append(notes, event.GetStep().DeliveryId)
			}
		}
	}
	return notes
}

// The one kind in these tests is a notebook, made of a lane's messages: it keeps notes, passes
// notes on, and rings once at a set time.
type (
	note struct {
		text, passTo string
		ringAt       time.Time
	}
	tick    struct{}
	refuse  struct{}
	explode struct{}
)

const rang = "rang"

func noted(text string, dueMs int64) *journalv1.Decision {
	return &journalv1.Decision{Events: []*journalv1.Event{{Body: &journalv1.Event_Step{Step: &journalv1.Step{DeliveryId: text, DueMs: dueMs}}}}}
}

func notebook(react func(string)) Hostable {
	return &Kind[*journalv1.Lane]{
		Name: "notebook",
		Decide: func(l *journalv1.Lane, command any, now time.Time) (*journalv1.Decision, error) {
			switch command := command.(type) {
			case note:
				decision := noted(command.text, max(command.ringAt.UnixMilli(), 0))
				if command.passTo != "" {
					report := &journalv1.Handoff_Report{Report: &journalv1.Step{DeliveryId: command.text}}
					decision.Handoffs = []*journalv1.Handoff{{To: command.passTo, Body: report}}
				}
				return decision, nil
			case *journalv1.Handoff:
				return noted(command.GetReport().DeliveryId, 0), nil
			case tick:
				if l.Link != nil && now.UnixMilli() >= l.Link.GraceUntilMs {
					return noted(rang, 0), nil
				}
				return nil, nil
			case explode:
				panic("a bug")
			}
			return nil, errRefused
		},
		Evolve: func(l *journalv1.Lane, event *journalv1.Event) *journalv1.Lane {
			l.Queue = append(l.Queue, &journalv1.Delivery{})
			if step := event.GetStep(); step.DueMs != 0 {
				l.Link = &journalv1.Link{GraceUntilMs: step.DueMs}
			} else if step.DeliveryId == rang {
				l.Link = nil
			}
			return l
		},
		Deadline: func(l *journalv1.Lane) time.Time {
			if l.Link == nil {
				return time.Time{}
			}
			return time.UnixMilli(l.Link.GraceUntilMs)
		},
		Tick:  func(context.Context, string, *journalv1.Lane) (any, error) { return tick{}, nil },
		View:  func(l *journalv1.Lane) any { return len(l.Queue) },
		React: func(_ string, event *journalv1.Event) { react(event.GetStep().DeliveryId) },
	}
}

type rig struct {
	*Runtime
	t    *testing.T
	disk *disk

	mu               sync.Mutex
	answers, effects []string
}

func inRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, &disk{})
		defer func() {
			r.disk.resume()
			r.Close()
			time.Sleep(time.Minute) // Proto.Actor keeps a timer after a dead letter.
		}()
		test(r)
	})
}

func newRig(t *testing.T, d *disk) *rig {
	r := &rig{t: t, disk: d}
	r.start()
	return r
}

func (r *rig) start() {
	r.Runtime = New(Config{Journal: r.disk, ReadModel: r.disk, Log: zerolog.Nop(), Damaged: func(err error) { r.t.Error(err) }})
	r.Host(notebook(func(text string) { r.add(&r.effects, text) }))
	r.KeepDeadlines()
}

func (r *rig) add(list *[]string, item string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	*list = append(*list, item)
}

// submit sends a request, whose answer will be listed under a name.
func (r *rig) submit(name string, request Request) {
	r.Submit(r.t.Context(), request, func(_ Result, err error) {
		for suffix, kind := range map[string]error{"?": ErrUnavailable, " busy": ErrBusy, " refused": errRefused} {
			if errors.Is(err, kind) {
				name += suffix
			}
		}
		r.add(&r.answers, name)
	})
}

func (r *rig) write(to string, n note) {
	r.submit(n.text, Request{To: to, Command: n})
	synctest.Wait()
}

// want checks a list, and empties it.
func (r *rig) want(list *[]string, want ...string) {
	r.t.Helper()
	synctest.Wait()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(*list, want) {
		r.t.Errorf("got %q, want %q", *list, want)
	}
	*list = nil
}

func (r *rig) wantStored(address string, want ...string) {
	r.t.Helper()
	synctest.Wait()
	stored := r.disk.notes(address, false)
	r.want(&stored, want...)
}

func (r *rig) view(address string) int {
	count, err := View[int](r.t.Context(), r.Runtime, address)
	if err != nil {
		r.t.Fatal(err)
	}
	return count
}

func numbers(count int) (texts []string) {
	for i := range count {
		texts = append(texts, strconv.Itoa(i))
	}
	return texts
}
