package connector

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	handOffsMax        = 8
	adoptionTimeout    = 300 * time.Second
	handOffDelayMax    = 180 * time.Second
	deadLetterAttempts = 8
	deadLetterAge      = 24 * time.Hour
	interruptionsMax   = 3 // The turn itself may be what ends the process.
)

var errNotAdopted = fmt.Errorf("the agent did not take the turn within %s", adoptionTimeout)

// queueTurn puts a stored message at the end of its conversation.
func (c *connector) queueTurn(ctx context.Context, m *message) {
	d := c.track(ctx, m.id, m.conversation)
	c.turns.push(m.conversation, func() {
		// The delay is capped in case the clock was set back.
		for sleep(d.ctx, min(time.Until(m.due), handOffDelayMax)) {
			if retry := (&attempt{connector: c, delivery: d, message: m}).run(); !retry {
				return
			}
		}
	})
}

// attempt is one claim on a message. If it is cut short the claim stays, and the next start counts
// it as an interruption.
type attempt struct {
	*connector
	delivery *delivery
	message  *message

	mu            sync.Mutex // Keeps what the turn sends in order.
	ended         bool
	progressCount int
	lastProgress  *wire.Frame
	files         []Attachment
	fileCount     int // With those that were refused.
	postCounts    map[string]int
}

func (a *attempt) run() (retry bool) {
	d, m := a.delivery, a.message
	agent, err := a.agent()
	if err != nil {
		if a.store.claim(m) == nil {
			a.fail(stateFailed, err)
		}
		return false
	}
	if !agent.places.acquire(d.ctx) {
		return false
	}
	free := sync.OnceFunc(agent.places.release)
	defer free()
	turn, remove := a.open()
	defer remove()
	a.fetch(d.ctx, turn, agent.Handler) // Before the claim: a stop during a download interrupts no agent.
	if d.ctx.Err() != nil || a.store.claim(m) != nil {
		return false
	}
	ctx, cancel := context.WithCancelCause(d.ctx)
	defer cancel(nil)
	wait, err := a.handOff(ctx, cancel, agent.Handler, turn)
	if err != nil {
		return d.ctx.Err() == nil && a.postpone(err)
	}

	d.signal()
	started := time.Now()
	answer, err := guarded(wait)
	free()
	if err != nil && d.ctx.Err() != nil {
		return false
	}
	if err == nil {
		err = a.answer(answer, d.ctx.Err() != nil)
	}
	if err != nil {
		a.fail(stateCompleted, err)
	} else {
		d.log().Debug().Str("agent", agent.ID).Dur("ms", time.Since(started)).Msg("turn ended")
	}
	return false
}

// agent gives the agent that takes the turn, or the reason why none will.
func (a *attempt) agent() (*host, error) {
	switch m := a.message; {
	case m.frame == nil:
		return nil, errors.New("the stored message is damaged")
	case m.interruptions >= interruptionsMax:
		return nil, Fail(wire.CauseTemporary, "the connector ended %d times during this turn", m.interruptions)
	case a.agents[m.frame.AgentID] == nil:
		return nil, Fail(wire.CauseSetup, "agent %q is no longer configured", m.frame.AgentID)
	default:
		return a.agents[m.frame.AgentID], nil
	}
}

func (a *attempt) handOff(ctx context.Context, cancel context.CancelCauseFunc, handler Handler, turn *Turn) (func() (string, error), error) {
	if !a.handOffs.acquire(ctx) {
		return nil, ctx.Err()
	}
	defer a.handOffs.release()
	deadline := time.AfterFunc(adoptionTimeout, func() { cancel(errNotAdopted) })
	wait, err := guarded(func() (func() (string, error), error) { return handler.Start(ctx, turn) })
	if deadline.Stop() {
		return wait, err
	}
	if err == nil {
		_, _ = guarded(wait) // It began too late; let it clean up.
	}
	return nil, errNotAdopted
}

// postpone deals with a failed hand-off, and reports whether there will be another.
func (a *attempt) postpone(err error) bool {
	a.close()
	m := a.message
	delay := doubled(time.Second, m.failures, handOffDelayMax)
	m.failures, m.due = m.failures+1, time.Now().Add(delay)
	if m.failures >= deadLetterAttempts && time.Since(m.received) >= deadLetterAge {
		a.fail(stateFailed, Fail(wire.CauseTemporary, "gave up after %d attempts to start it: %w", m.failures, err))
		return false
	}
	a.delivery.log().Warn().Err(err).Stringer("retry_in", delay).Msg("turn could not start")
	return a.store.release(m) == nil
}

// close waits for a progress message that is being stored, and refuses any more.
func (a *attempt) close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ended = true
}

func (a *attempt) answer(text string, aborted bool) error {
	a.close()
	switch {
	case strings.TrimSpace(text) != "", a.fileCount > 0 && !aborted:
		frames, err := replyFrames(a.delivery, text, a.fileCount > 0)
		if err != nil {
			return err
		}
		a.finish(stateCompleted, &send{frames: frames, files: a.files, fileCount: a.fileCount})
	case aborted: // Giving way to a shutdown is no choice to stay silent.
	case a.lastProgress != nil:
		closing := *a.lastProgress
		closing.Progress = false
		a.finish(stateCompleted, sendOf(&closing))
	default:
		a.finish(stateCompleted, sendOf(silence(a.message.frame)))
	}
	return nil
}

func (a *attempt) fail(state string, err error) {
	a.close()
	a.delivery.log().Error().Err(err).Str("cause", causeOf(err)).Msg("turn failed")
	a.finish(state, sendOf(notice(a.delivery, causeOf(err))))
}

func (a *attempt) finish(state string, out *send) {
	if a.store.finish(a.message, state, out, time.Now()) == nil {
		out.files = nil // They wait on disk.
		a.queueSend(a.delivery, out, false)
	}
}

// guarded keeps a handler's panic from ending every other turn. The panic's value may quote the
// message, so only its type is kept.
func guarded[T any](call func() (T, error)) (result T, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the handler panicked with a %T:\n%s", value, debug.Stack())
		}
	}()
	return call()
}
