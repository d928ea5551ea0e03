package connector

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const idBytesMax = 1024 // Every part of a reply repeats the ids, and needs room for text.

// admit stores the offers and stops of one socket, and only then acts on them.
func (c *connector) admit(ctx context.Context, s *socket, arrivals chan *wire.Frame) {
	for first := range arrivals {
		frames := slices.DeleteFunc(gather(first, arrivals), func(frame *wire.Frame) bool { return c.reject(s, frame) })
		now := time.Now()
		effects, err := c.store.apply(frames, now)
		if err != nil {
			continue // The connector is halting, and acknowledges nothing more.
		}
		for i, frame := range frames {
			ack := &wire.Frame{Type: wire.TypeAck, EventID: frame.EventID}
			switch {
			case effects[i] == effectQueued:
				s.write(ack)
				c.queueTurn(ctx, &message{id: frame.EventID, conversation: frame.ChannelID, frame: frame, received: now})
			case effects[i] == effectSilent:
				s.write(silence(frame))
				s.write(ack)
			case effects[i] == effectStopped:
				c.Log.Info().Str("delivery", frame.EventID).Msg("turn stopped by a person")
				c.open.find(frame.EventID).end()
			case frame.Type == wire.TypeInbound:
				s.write(ack)
				c.open.find(frame.EventID).offeredAgain()
			}
		}
	}
}

// reject refuses an offer that no turn can be made of.
func (c *connector) reject(s *socket, frame *wire.Frame) bool {
	var reason string
	switch {
	case frame.Type != wire.TypeInbound:
		return false
	case !wellFormed(frame):
		reason = "A field of the message is missing or malformed."
	case c.agents[frame.AgentID] == nil:
		reason = "This connector has not announced that agent."
	default:
		return false
	}
	c.Log.Warn().Str("delivery", frame.EventID).Str("reason", reason).Msg("message rejected")
	s.write(&wire.Frame{Type: wire.TypeRejected, EventID: frame.EventID, Reason: reason})
	return true
}

func wellFormed(offer *wire.Frame) bool {
	isID := func(id string) bool { return strings.TrimSpace(id) != "" && len(id) <= idBytesMax }
	return isID(offer.EventID) && isID(offer.ChannelID) && offer.Body != nil && offer.Sender != nil && offer.Sender.ID != ""
}
