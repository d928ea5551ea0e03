package connector

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// delivery is a message that the server still expects something for. The server fails one that shows
// no progress for 120 s, so the working signal goes on from the ack until the result has its receipt:
// also while the message waits for its turn, a free place or a retry.
type delivery struct {
	id, conversation string
	ctx              context.Context // Ends with the delivery, or at shutdown.
	cancel           func()
	confirm          func() // Set if the last process left the message; lets its turn start.
	beat             *time.Timer
	owner            *connector
}

type openDeliveries struct {
	mu   sync.Mutex
	byID map[string]*delivery
}

// find gives nil for a delivery that is not open, which signal, offeredAgain and end accept.
func (o *openDeliveries) find(id string) *delivery {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.byID[id]
}

// track gives the open delivery with that id, opening it if need be.
func (c *connector) track(ctx context.Context, id, conversation string) *delivery {
	c.open.mu.Lock()
	defer c.open.mu.Unlock()
	if d := c.open.byID[id]; d != nil {
		return d
	}
	d := &delivery{id: id, conversation: conversation, owner: c}
	d.ctx, d.cancel = context.WithCancel(ctx)
	d.beat = time.AfterFunc(wire.WorkingInterval, func() { c.open.find(id).signal() })
	if c.open.byID == nil {
		c.open.byID = map[string]*delivery{}
	}
	c.open.byID[id] = d
	return d
}

// signalAll makes up for the signals that were lost with the last socket.
func (c *connector) signalAll() {
	c.open.mu.Lock()
	open := slices.Collect(maps.Values(c.open.byID))
	c.open.mu.Unlock()
	for _, d := range open {
		d.signal()
	}
}

// signal says "working" now, if there is a socket, and again after each interval.
func (d *delivery) signal() {
	if d == nil || d.ctx.Err() != nil {
		return
	}
	d.beat.Reset(wire.WorkingInterval)
	if s, _ := d.owner.link.current(); s != nil {
		s.write(&wire.Frame{Type: wire.TypeStatus, EventID: d.id, State: wire.StateWorking})
	}
}

// offeredAgain takes note that the server still waits for the delivery.
func (d *delivery) offeredAgain() {
	d.signal() // A repeated ack is not progress.
	if d != nil && d.confirm != nil {
		d.confirm()
	}
}

// end aborts whatever still runs for the delivery.
func (d *delivery) end() {
	if d == nil {
		return
	}
	d.cancel()
	d.beat.Stop()
	d.owner.open.mu.Lock()
	defer d.owner.open.mu.Unlock()
	delete(d.owner.open.byID, d.id)
}

func (d *delivery) log() *zerolog.Logger {
	return new(d.owner.Log.With().Str("delivery", d.id).Logger())
}
