// Package runtime hosts event-sourced actors on Proto.Actor. It recovers them from the journal,
// commits what their rules decide, wakes them at their deadlines, carries their hand-offs, and lets
// them go when they are idle. No answer, view, effect or hand-off shows a fact before it is stored.
package runtime

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const (
	// An actor is let go after this long without a message, unless its deadline is within wakeHorizon.
	idleTimeout = 5 * time.Minute
	// Every half horizon, actors with a deadline inside it are activated, and then keep their own time.
	wakeHorizon = time.Minute
	// retryDelay is the wait before repeating an unconfirmed hand-off, or a load or tick that failed.
	retryDelay = 2 * time.Second
)

var (
	// ErrBusy refuses a request that would overfill a queue. Nothing was stored; try again.
	ErrBusy = errors.New("the server is busy; try again")
	// ErrUnavailable means that a request may or may not have been stored. Repeating it is harmless.
	ErrUnavailable = errors.New("the server cannot store anything right now; try again")
)

// Journal is where actors are stored; see [streams.Journal].
type Journal interface {
	Append(pending streams.Pending)
	Load(ctx context.Context, address string) ([]*journalv1.Record, uint64, error)
}

// ReadModel is what the runtime looks up in the projections.
type ReadModel interface {
	// Position gives the journal sequence up to which look-ups are complete.
	Position() uint64
	// WaitFor returns once Position has reached sequence.
	WaitFor(ctx context.Context, sequence uint64) error
	// Version gives the last version seen of an actor, or 0.
	Version(ctx context.Context, address string) (uint64, error)
	// Distrust has the read model rebuilt, which also finds any damage to the journal.
	Distrust()
	// Due lists the actors whose last record has a deadline no later than by.
	Due(ctx context.Context, by time.Time) ([]string, error)
}

// Config is what a runtime needs.
type Config struct {
	Journal   Journal
	ReadModel ReadModel
	Log       zerolog.Logger
	// Damaged is told when recovery finds that history is missing.
	Damaged func(err error)
}

// Runtime is the actors of one node.
type Runtime struct {
	Config
	system *actor.ActorSystem
	kinds  map[string]Hostable
	claims claims
	// ctx ends when the runtime closes, and with it any load or look-up inside an actor.
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
	admitted atomic.Int32

	mu      sync.RWMutex
	hosts   map[string]*host
	closing bool
}

// New makes a runtime with no kinds.
func New(config Config) *Runtime {
	r := &Runtime{Config: config, kinds: map[string]Hostable{}, hosts: map[string]*host{}}
	r.claims = claims{readModel: config.ReadModel, byID: map[string]*claim{}}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	// Proto.Actor would log the whole of a dead letter, text included.
	r.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	return r
}

// Host adds kinds of actor. It must come before any request.
func (r *Runtime) Host(kinds ...Hostable) {
	for _, kind := range kinds {
		r.kinds[kind.name()] = kind
	}
}

// KeepDeadlines starts waking the actors that are due and not in memory. The read model must have caught up.
func (r *Runtime) KeepDeadlines() {
	r.running.Go(func() {
		for {
			due, err := r.ReadModel.Due(r.ctx, time.Now().Add(wakeHorizon))
			if err != nil && r.ctx.Err() == nil {
				r.Log.Error().Err(err).Msg("cannot list the actors that are due")
			}
			for _, address := range due {
				r.send(address, load{})
			}
			select {
			case <-r.ctx.Done():
				return
			case <-time.After(wakeHorizon / 2):
			}
		}
	})
}

// Wake gives an actor a tick, for when a fact that it acts on has changed.
func (r *Runtime) Wake(address string) { r.send(address, wake{}) }

// Close lets every actor finish its commits and leave a snapshot. Hand-offs that are still under
// way are taken up at the next start.
func (r *Runtime) Close() {
	r.mu.Lock()
	r.closing = true
	for _, h := range r.hosts {
		h.post(shutDown{})
	}
	r.mu.Unlock()
	r.cancel()
	r.running.Wait()
	r.system.Shutdown()
}

// Active gives how many actors are in memory.
func (r *Runtime) Active() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.hosts)
}

// send delivers a message that is never refused. It is dropped while the runtime closes.
func (r *Runtime) send(address string, message any) {
	if h, err := r.hold(address); err == nil {
		h.deliver(message)
	} else if !errors.Is(err, ErrUnavailable) {
		r.Log.Error().Err(err).Msg("cannot deliver to an actor")
	}
}

// hold gives the actor's host, activated if need be, which then stays until it has handled one
// more delivered message.
func (r *Runtime) hold(address string) (*host, error) {
	r.mu.RLock()
	h := r.hosts[address]
	if h != nil && !r.closing {
		h.held.Add(1)
		r.mu.RUnlock()
		return h, nil
	}
	r.mu.RUnlock()

	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing {
		return nil, ErrUnavailable
	}
	if h = r.hosts[address]; h == nil {
		parts := strings.Split(address, ".")
		if len(parts) != 3 || r.kinds[parts[1]] == nil {
			return nil, fmt.Errorf("no kind of actor has the address %q", address)
		}
		h = &host{runtime: r, address: address, kind: r.kinds[parts[1]]}
		props := actor.PropsFromProducer(func() actor.Actor { return h }, actor.WithMailbox(actor.UnboundedLockfree()))
		h.pid = r.system.Root.Spawn(props)
		r.hosts[address] = h
		r.running.Add(1)
	}
	h.held.Add(1)
	return h, nil
}

// release takes a host out of service, unless a message is on its way to it.
func (r *Runtime) release(h *host) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if h.held.Load() > 0 {
		return false
	}
	delete(r.hosts, h.address)
	return true
}
