package connector

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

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
		refusal, err := c.deliverReply(d, out, inDoubt)
		// After a conflict the server has an earlier reply, and a notice would contradict it.
		if refusal != nil && closes && out.head().Notice == "" && refusal.Reason != wire.RefusalIdentityConflict {
			if err = c.store.replace(out, notice(d, wire.CauseUnknown)); err == nil {
				_, err = c.deliverReply(d, out, false)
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

// deliverReply gives the refusal that ended a delivery's send, if one did.
func (c *connector) deliverReply(d *delivery, out *send, inDoubt bool) (*RefusalError, error) {
	if out.head().Type == wire.TypeTurnSilent {
		s, err := c.link.await(d.ctx)
		if err == nil {
			s.write(out.head()) // It has no receipt. If it is lost, the server offers the message again.
		}
		return nil, err
	}
	log := d.log()
	_, err := c.deliver(d.ctx, log, out, inDoubt)
	if refusal, ok := errors.AsType[*RefusalError](err); ok {
		log.Error().Str("reason", refusal.Reason).Msg("the server refused the agent's message for good")
		return refusal, nil
	}
	return nil, err
}

// deliver works at a send until the server has all of it, or has given a [RefusalError] that ends it.
func (c *connector) deliver(ctx context.Context, log *zerolog.Logger, out *send, inDoubt bool) (receipt Receipt, err error) {
	var fileIDs []string
	uploaded := out.fileCount == 0
	for rest := out.frames; len(rest) > 0; {
		// The last part is simply written again, since only its receipt shows that progress has become the
		// answer. One with files is not: they may fare otherwise this time, and its text would then differ.
		inDoubt = inDoubt && (len(rest) > 1 || out.fileCount > 0)
		if !inDoubt && !uploaded {
			if fileIDs, err = c.upload(ctx, log, out); err != nil {
				return receipt, err
			}
			uploaded, receipt.FilesLost = true, out.fileCount-len(fileIDs)
		}
		part := rest[0]
		if len(rest) == 1 {
			part = out.withFiles(*part, fileIDs)
		}
		answer, err := c.sendPart(ctx, part, inDoubt)
		delay := resendDelay
		switch {
		case err != nil:
			inDoubt = true
		case answer.Status == wire.StatusNotSent:
			inDoubt, delay = false, 0
		case !isRefusal(answer):
			rest, delay, receipt.MessageID = rest[1:], 0, cmp.Or(receipt.MessageID, answer.MessageID)
		case passing(answer.Reason):
		case aboutFiles(answer.Reason) && part.Attachments != nil:
			log.Warn().Str("reason", answer.Reason).Msg("the server refused the files; the text goes without them")
			fileIDs, delay, receipt.FilesLost = nil, 0, out.fileCount
		case final(part, answer.Reason), out.refusals >= len(refusalDelays):
			return receipt, &RefusalError{answer.Reason}
		default:
			delay = refusalDelays[out.refusals]
			out.refusals++
			log.Warn().Str("reason", answer.Reason).Stringer("retry_in", delay).Msg("the server refused the agent's message")
			if err := c.store.countRefusals(out); err != nil {
				return receipt, err
			}
		}
		if delay > 0 && !sleep(ctx, delay) {
			return receipt, ctx.Err()
		}
	}
	return receipt, nil
}

// sendPart writes a part or, if it is in doubt, asks whether the server has it.
func (c *connector) sendPart(ctx context.Context, part *wire.Frame, inDoubt bool) (*wire.Frame, error) {
	if inDoubt {
		part = &wire.Frame{Type: wire.TypeOutboundStatus, OutboundID: sendID(part)}
	}
	return c.link.ask(ctx, part)
}
