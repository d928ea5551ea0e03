package runtime

import (
	"context"
	"fmt"
	"slices"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// Requests that have been admitted and not yet answered. More are refused with [ErrBusy].
const (
	admittedMax         = 16_384
	admittedPerActorMax = 1_024
)

// Request is a command for one actor.
type Request struct {
	To      string
	Command any

	// LookUp, in place of Command, builds the command from the read model. It may be called twice.
	LookUp func(ctx context.Context) (command any, err error)
	// UniqueID names what the request would create. LookUp then sees what any earlier request with
	// this id stored, at whichever actor.
	UniqueID string

	// AwaitHandoffs holds the answer until what the actor owes so far has been applied, or for a few
	// seconds at most. Such a request needs no command.
	AwaitHandoffs bool
	// Essential requests are never refused as busy. The caller must bound how many it has open.
	Essential bool
	// Stored, if set, sees a successful result first, inside the actor. It must not block.
	Stored func(Result)
}

// Result is what a command brought about. It and all that the actor decided before it are stored.
type Result struct {
	Events []*journalv1.Event
	// Sequence is that of the actor's last record.
	Sequence uint64

	entry *streams.Entry
}

// TextSequence gives the place in the journal of a text that the command stored.
func (r Result) TextSequence(messageID string) uint64 {
	return r.entry.TextSequence(slices.IndexFunc(r.entry.Texts, func(text *journalv1.Text) bool { return text.MessageId == messageID }))
}

// request is a Request on its way through an actor.
type request struct {
	Request
	lookedUpAt uint64
	claim      *claim
	done       func(Result, error)

	entry    *streams.Entry // The record that it waited for.
	events   []*journalv1.Event
	handoffs []*journalv1.Handoff
	refusal  error
	view     *any // Receives the actor's view.
}

// Ask sends a request and waits for its result. If ctx ends first, the request may still take effect.
func (r *Runtime) Ask(ctx context.Context, req Request) (Result, error) {
	return r.ask(ctx, &request{Request: req})
}

func (r *Runtime) ask(ctx context.Context, req *request) (Result, error) {
	var (
		result   Result
		err      error
		answered = make(chan struct{})
	)
	req.done = func(got Result, gotErr error) {
		result, err = got, gotErr
		close(answered)
	}
	r.submit(ctx, req)
	select {
	case <-answered:
		return result, err
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

// Submit sends a request without waiting for the actor. Requests from one goroutine to one actor
// keep their order. done is called exactly once and must not block.
func (r *Runtime) Submit(ctx context.Context, req Request, done func(Result, error)) {
	r.submit(ctx, &request{Request: req, done: done})
}

func (r *Runtime) submit(ctx context.Context, req *request) {
	var err error
	if r.admitted.Add(1) > admittedMax && !req.Essential {
		err = ErrBusy
	}
	if err == nil && req.UniqueID != "" {
		req.claim, err = r.claims.take(ctx, req.UniqueID)
	}
	if err == nil && req.LookUp != nil {
		req.lookedUpAt = r.ReadModel.Position()
		req.Command, err = req.LookUp(ctx)
	}
	var h *host
	if err == nil {
		h, err = r.hold(req.To)
	}
	if err != nil {
		r.finish(req, Result{}, err)
		return
	}
	if h.admitted.Add(1) > admittedPerActorMax && !req.Essential {
		h.deliver(nil)
		h.answer(req, Result{}, ErrBusy)
		return
	}
	h.deliver(req)
}

func (r *Runtime) finish(req *request, result Result, err error) {
	r.admitted.Add(-1)
	if req.claim != nil {
		r.claims.release(req.claim, result.Sequence)
	}
	if err == nil && req.Stored != nil {
		req.Stored(result)
	}
	req.done(result, err)
}

// Settle returns once the read model shows whatever earlier requests with this unique id stored.
func (r *Runtime) Settle(ctx context.Context, uniqueID string) error {
	claim, err := r.claims.take(ctx, uniqueID)
	if err == nil {
		r.claims.release(claim, 0)
	}
	return err
}

// View gives an actor's stored state, as its kind shows it. It is current: a change is in the view
// before anyone is told of it. For an active actor it costs no message.
func View[V any](ctx context.Context, r *Runtime, address string) (V, error) {
	r.mu.RLock()
	h := r.hosts[address]
	r.mu.RUnlock()

	var view *any
	if h != nil {
		h.viewed.Store(true)
		view = h.view.Load()
	}
	if view == nil {
		view = new(any)
		if _, err := r.ask(ctx, &request{Request: Request{To: address}, view: view}); err != nil {
			return *new(V), err
		}
	}
	typed, ok := (*view).(V)
	if !ok {
		return typed, fmt.Errorf("the view of %s is not a %T", address, typed)
	}
	return typed, nil
}
