package connector

import (
	"context"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// resendDelay follows an attempt that the server missed or had no time for. Those are never counted.
const resendDelay = 5 * time.Second

// refusalDelays lie between the five attempts at a send that the server keeps refusing.
var refusalDelays = [...]time.Duration{5 * time.Second, 25 * time.Second, 2 * time.Minute, 10 * time.Minute}

// queueSend puts a stored send at the end of its conversation. It is in doubt if the server may
// already have some of its parts.
func (c *connector) queueSend(d *delivery, out *send, inDoubt bool) {
	c.sends.push(d.conversation, func() {
		closes := !out.head().Progress
		refusal, err := c.deliver(d, out, inDoubt)
		// After a conflict the server has an earlier reply, and a notice would contradict it.
		if refusal != nil && closes && out.head().Notice == "" && refusal.Reason != wire.RefusalIdentityConflict {
			if err = c.store.replace(out, notice(d, wire.CauseUnknown)); err == nil {
				_, err = c.deliver(d, out, false)
			}
		}
		if err != nil {
			return // Stopped, or left for the next start.
		}
		if closes {
			d.end()
		}
		_ = c.store.remove(out)
	})
}

// deliver works at a send until the server has all of it, or gives the refusal that ended it.
func (c *connector) deliver(d *delivery, out *send, inDoubt bool) (*wire.Frame, error) {
	if out.head().Type == wire.TypeTurnSilent {
		s, err := c.link.await(d.ctx)
		if err == nil {
			s.write(out.head()) // It has no receipt. If it is lost, the server offers the message again.
		}
		return nil, err
	}
	for rest := out.frames; len(rest) > 0; {
		// The last part is simply written again: only its receipt shows that the delivery is settled.
		inDoubt = inDoubt && len(rest) > 1
		answer, err := c.sendPart(d.ctx, rest[0], inDoubt)
		delay := resendDelay
		switch {
		case err != nil:
			inDoubt = true
		case answer.Status == wire.StatusNotSent:
			inDoubt, delay = false, 0
		case answer.Type != wire.TypeOutboundRejected:
			rest, delay = rest[1:], 0
		case answer.Reason == wire.RefusalRateLimited, answer.Reason == wire.RefusalBusy:
		case wire.FinalRefusal(answer.Reason), answer.Reason == wire.RefusalIdentityConflict, out.refusals >= len(refusalDelays):
			d.log().Error().Str("reason", answer.Reason).Msg("the server refused the agent's message for good")
			return answer, nil
		default:
			delay = refusalDelays[out.refusals]
			out.refusals++
			d.log().Warn().Str("reason", answer.Reason).Stringer("retry_in", delay).Msg("the server refused the agent's message")
			if err := c.store.countRefusals(out); err != nil {
				return nil, err
			}
		}
		if delay > 0 && !sleep(d.ctx, delay) {
			return nil, d.ctx.Err()
		}
	}
	return nil, nil
}

// sendPart writes a part or, if it is in doubt, asks whether the server has it.
func (c *connector) sendPart(ctx context.Context, part *wire.Frame, inDoubt bool) (*wire.Frame, error) {
	if inDoubt {
		part = &wire.Frame{Type: wire.TypeOutboundStatus, OutboundID: part.OutboundID}
	}
	return c.link.ask(ctx, part)
}
