package connector

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// The ids below follow from the delivery alone, so the server stores one reply for it even if the
// state folder is lost or put back from a backup.

func replyFrames(d *delivery, text string) ([]*wire.Frame, error) {
	return partFrames(wire.Frame{OutboundID: "reply:" + safe.Digest(d.id)}, d, text)
}

// progressFrames counts each attempt's messages apart, since a turn that runs again may say other things.
func progressFrames(d *delivery, attempt, number int, text string) ([]*wire.Frame, error) {
	return partFrames(wire.Frame{OutboundID: fmt.Sprintf("progress:%s.%d.%d", safe.Digest(d.id), attempt, number), Progress: true}, d, text)
}

func partFrames(base wire.Frame, d *delivery, text string) ([]*wire.Frame, error) {
	base.Type, base.EventID, base.ChannelID = wire.TypeOutbound, d.id, d.conversation
	part := func(number, of int, body string) *wire.Frame {
		frame := base
		frame.Body = &body
		if of > 1 {
			frame.ReplyID, frame.Part, frame.Parts = base.OutboundID, int32(number), int32(of)
		}
		if number > 1 {
			frame.OutboundID = fmt.Sprintf("%s:%d", base.OutboundID, number)
		}
		return &frame
	}
	envelope := len(wire.Encode(part(wire.PartsMax, wire.PartsMax, "")))
	bodies := split(strings.ToValidUTF8(text, "\uFFFD"), size{wire.PartCharactersMax, wire.ReplyFrameBytesMax - envelope})
	if len(bodies) > wire.PartsMax {
		return nil, fmt.Errorf("the text needs %d parts, and the server takes %d", len(bodies), wire.PartsMax)
	}
	frames := make([]*wire.Frame, len(bodies))
	for i, body := range bodies {
		frames[i] = part(i+1, len(bodies), body)
	}
	return frames, nil
}

func notice(d *delivery, cause string) *wire.Frame {
	const prefix = "turn-failed:"
	id := prefix + d.id
	if utf8.RuneCountInString(id) > wire.OutboundIDCharactersMax {
		id = prefix + safe.Digest(d.id)
	}
	return &wire.Frame{
		Type: wire.TypeOutbound, OutboundID: id, EventID: d.id, ChannelID: d.conversation,
		Body: new("The agent could not answer this message."), Notice: wire.NoticeTurnFailed, Cause: cause,
	}
}

func silence(offer *wire.Frame) *wire.Frame {
	return &wire.Frame{
		Type: wire.TypeTurnSilent, EventID: offer.EventID, ChannelID: offer.ChannelID, AgentID: offer.AgentID, Reason: wire.SilentNoReply,
	}
}
