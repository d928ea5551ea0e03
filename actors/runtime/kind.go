package runtime

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Kind is one kind of actor: its pure rules, and how they are tied to the world. S is its state,
// which starts empty. Only Name, Decide and Evolve are required.
type Kind[S proto.Message] struct {
	// Name is the middle part of its actors' addresses.
	Name string
	// Decide must not change the state. A hand-off arrives as a *journalv1.Handoff and must not be
	// refused. A nil decision means that nothing happens.
	Decide func(state S, command any, now time.Time) (*journalv1.Decision, error)
	// Evolve may change the state in place, but never the event or a part of it.
	Evolve func(state S, event *journalv1.Event) S

	// Deadline gives when the actor next needs a tick, or the zero time.
	Deadline func(state S) time.Time
	// Tick gives the command that lets an actor act by itself, with the facts that it needs, or nil.
	// It is decided after every other command and at every deadline, again and again until nothing happens.
	Tick func(ctx context.Context, address string, state S) (any, error)
	// OwedBy names who may hold hand-offs that must be applied before a recovered actor ticks.
	OwedBy func(address string, state S) []string

	// Patient reports whether an event starts nothing. On a crowded server, such events wait a moment
	// for the next one, with which they then share a record.
	Patient func(event *journalv1.Event) bool

	// View gives what [View] shows of the state. Later events must not change it.
	View func(state S) any
	// React carries out the effects of an event once it is stored. It must not block.
	React func(address string, event *journalv1.Event)
}

// Hostable is a [Kind] of any state.
type Hostable interface {
	name() string
	start(address string) machine
}

// machine is one actor's state, bound to its rules.
type machine interface {
	decide(command any, now time.Time) (*journalv1.Decision, error)
	evolve(event *journalv1.Event)
	deadline() time.Time
	tick(ctx context.Context) (any, error)
	owedBy() []string
	urgent(event *journalv1.Event) bool
	view() any
	react(event *journalv1.Event)
	message() proto.Message
}

func (k *Kind[S]) name() string { return k.Name }

func (k *Kind[S]) start(address string) machine {
	var none S
	state, _ := none.ProtoReflect().New().Interface().(S)
	return &bound[S]{kind: k, address: address, state: state}
}

type bound[S proto.Message] struct {
	kind    *Kind[S]
	address string
	state   S
}

func (b *bound[S]) message() proto.Message        { return b.state }
func (b *bound[S]) evolve(event *journalv1.Event) { b.state = b.kind.Evolve(b.state, event) }

func (b *bound[S]) decide(command any, now time.Time) (*journalv1.Decision, error) {
	return b.kind.Decide(b.state, command, now)
}

func (b *bound[S]) deadline() time.Time {
	if b.kind.Deadline == nil {
		return time.Time{}
	}
	return b.kind.Deadline(b.state)
}

func (b *bound[S]) tick(ctx context.Context) (any, error) {
	if b.kind.Tick == nil {
		return nil, nil
	}
	return b.kind.Tick(ctx, b.address, b.state)
}

func (b *bound[S]) owedBy() []string {
	if b.kind.OwedBy == nil {
		return nil
	}
	return b.kind.OwedBy(b.address, b.state)
}

func (b *bound[S]) urgent(event *journalv1.Event) bool {
	return b.kind.Patient == nil || !b.kind.Patient(event)
}

func (b *bound[S]) view() any {
	if b.kind.View == nil {
		return nil
	}
	return b.kind.View(b.state)
}

func (b *bound[S]) react(event *journalv1.Event) {
	if b.kind.React != nil {
		b.kind.React(b.address, event)
	}
}
