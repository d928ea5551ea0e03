package runtime

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/holdfast-chat/holdfast/streams"
)

type (
	wake     struct{}
	load     struct{} // Only activates. It is no use of the actor, so it does not keep it in memory.
	alarm    struct{}
	shutDown struct{}
)

// host is the Proto.Actor actor behind one address. It outlives a failed commit: only its
// activation is thrown away, and the next message loads a new one.
type host struct {
	runtime *Runtime
	address string
	kind    Hostable
	pid     *actor.PID

	held     atomic.Int32 // Messages delivered or about to be, and not yet handled.
	admitted atomic.Int32 // Requests not yet answered.
	view     atomic.Pointer[any]
	viewed   atomic.Bool

	// Only Receive touches the rest.
	active   *activation
	usedAt   time.Time
	retryAt  time.Time // When to load again after a failure.
	timer    *time.Timer
	alarmAt  time.Time
	stopping bool
	stopped  bool
}

// delivered wraps the message that a [Runtime.hold] was for.
type delivered struct{ message any }

func (h *host) deliver(message any) { h.post(delivered{message}) }
func (h *host) post(message any)    { h.runtime.system.Root.Send(h.pid, message) }

func (h *host) answer(req *request, result Result, err error) {
	h.admitted.Add(-1)
	h.runtime.finish(req, result, err)
}

// Receive implements [actor.Actor].
func (h *host) Receive(ctx actor.Context) {
	if h.stopped {
		return
	}
	now := time.Now()
	switch message := ctx.Message().(type) {
	case delivered:
		h.held.Add(-1)
		if _, isLoad := message.message.(load); !isLoad || h.usedAt.IsZero() {
			h.usedAt = now
		}
		if message.message != nil {
			h.handle(message.message, now)
		}
	case *commit:
		// After a reload, the outcome of a dropped activation's commit no longer matters.
		if h.active != nil && h.active.awaits(message) {
			h.handle(message, now)
		}
	case alarm:
		h.alarmAt = time.Time{}
		if h.viewed.Swap(false) {
			h.usedAt = now
		}
		if !h.stopping && (h.active != nil || !now.Before(h.retryAt)) {
			h.handle(wake{}, now)
		}
	case shutDown:
		h.stopping = true
	default:
		return
	}
	if h.retire(now) {
		h.stopped = true
		ctx.Stop(h.pid)
		h.runtime.running.Done()
	}
}

func (h *host) handle(message any, now time.Time) {
	err := h.attempt(message, now)
	if err == nil {
		return
	}
	if errors.Is(err, streams.ErrDamaged) {
		h.runtime.Damaged(err)
	} else if h.runtime.ctx.Err() == nil {
		h.runtime.Log.Error().Err(err).Str("actor", h.address).Msg("an actor failed and will be reloaded")
	}
	// Whatever was decided on top of the failure goes with it.
	h.view.Store(nil)
	if h.active != nil {
		h.active.abandon()
	}
	h.active, h.retryAt = nil, now.Add(retryDelay)
	switch message := message.(type) {
	case *request:
		h.answer(message, Result{}, ErrUnavailable)
	case collect:
		h.runtime.send(message.from, collected{})
	}
}

// attempt leaves a request unanswered if it fails.
func (h *host) attempt(message any, now time.Time) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if h.active == nil {
		if h.active, err = activate(h); err != nil {
			return err
		}
		now = time.Now()
	}
	return h.active.handle(message, now)
}

// retire takes the host out of service if it is time, and otherwise sets its alarm.
func (h *host) retire(now time.Time) bool {
	a := h.active
	idleAt := h.usedAt.Add(idleTimeout)
	if a != nil && a.blank() {
		// Anyone can name an actor that does not exist, so such actors must not pile up.
		idleAt = h.usedAt.Add(time.Second)
	}
	due := h.retryAt
	if a != nil {
		due = a.due()
	}
	idle := !now.Before(idleAt) && (due.IsZero() || due.Sub(now) > wakeHorizon)
	switch {
	case !idle && !h.stopping:
		if now.Before(idleAt) {
			due = earlier(due, idleAt)
		}
		h.setAlarm(due, now)
		return false
	case a != nil && !a.park(now):
		return false // The commit's outcome brings us back here.
	case !h.runtime.release(h):
		return false
	}
	if h.timer != nil {
		h.timer.Stop()
	}
	return true
}

// setAlarm only ever moves the alarm forward: one that rings too early costs less than resetting
// the timer for every message.
func (h *host) setAlarm(at, now time.Time) {
	if !h.alarmAt.IsZero() && !at.Before(h.alarmAt) {
		return
	}
	h.alarmAt = at
	if h.timer == nil {
		h.timer = time.AfterFunc(at.Sub(now), func() { h.post(alarm{}) })
	} else {
		h.timer.Reset(at.Sub(now))
	}
}

// earlier gives the first of two times, where the zero time means never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
