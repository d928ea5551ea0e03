package runtime

import (
	"context"
	"sync"
)

// claimsMax bounds how far the read model may fall behind before requests get [ErrBusy].
const claimsMax = 1 << 16

// claims makes "store it unless it exists" safe without any actor remembering its past. An id is
// kept from its request until the read model has passed what that request stored. A new id never
// waits; a repeat waits until the read model can answer for it.
type claims struct {
	readModel ReadModel

	mu       sync.Mutex
	byID     map[string]*claim
	released []*claim // Oldest first.
}

type claim struct {
	id       string
	released bool
	sequence uint64        // What the read model must pass.
	waiters  chan struct{} // Closed on release; made only if somebody waits.
}

func (c *claims) take(ctx context.Context, id string) (*claim, error) {
	for {
		taken, busy, err := c.tryTake(id)
		if err != nil {
			return nil, err
		}
		if taken != nil {
			if err := c.readModel.WaitFor(ctx, taken.sequence); err != nil {
				c.release(taken, 0)
				return nil, err
			}
			return taken, nil
		}
		select {
		case <-busy:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *claims) tryTake(id string) (taken *claim, busy <-chan struct{}, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forgetThrough(c.readModel.Position())

	taken = &claim{id: id}
	switch earlier := c.byID[id]; {
	case earlier == nil && len(c.byID) >= claimsMax:
		return nil, nil, ErrBusy
	case earlier == nil:
	case earlier.released:
		taken.sequence = earlier.sequence
	default:
		if earlier.waiters == nil {
			earlier.waiters = make(chan struct{})
		}
		return nil, earlier.waiters, nil
	}
	c.byID[id] = taken
	return taken, nil, nil
}

func (c *claims) release(taken *claim, sequence uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken.released, taken.sequence = true, max(taken.sequence, sequence)
	if taken.waiters != nil {
		close(taken.waiters)
	}
	c.released = append(c.released, taken)
}

func (c *claims) forgetThrough(position uint64) {
	for len(c.released) > 0 && c.released[0].sequence <= position {
		if oldest := c.released[0]; c.byID[oldest.id] == oldest {
			delete(c.byID, oldest.id)
		}
		c.released[0] = nil
		c.released = c.released[1:]
	}
}
