package connector

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// The ids below follow from the delivery or the post's key alone, so the server stores one message even
// if the state folder is lost or put back from a backup.

func replyFrames(d *delivery, text string, hasFiles bool) ([]*wire.Frame, error) {
	base := wire.Frame{Type: wire.TypeOutbound, EventID: d.id, ChannelID: d.conversation}
	return partFrames(base, "reply:"+safe.Digest(d.id), text, hasFiles)
}

// progressFrames counts each attempt's messages apart, since a turn that runs again may say other things.
func progressFrames(d *delivery, attempt, number int, text string) ([]*wire.Frame, error) {
	base := wire.Frame{Type: wire.TypeOutbound, EventID: d.id, ChannelID: d.conversation, Progress: true}
	return partFrames(base, fmt.Sprintf("progress:%s.%d.%d", safe.Digest(d.id), attempt, number), text, false)
}

func postFrames(message Message) ([]*wire.Frame, error) {
	base := wire.Frame{Type: wire.TypePost, AgentID: message.Agent, ChannelID: message.To}
	return partFrames(base, "post:"+safe.Digest(message.Agent+"\x00"+message.Key), message.Text, len(message.Files) > 0)
}

// sendID gives the id of a reply or a post, which share one space.
func sendID(frame *wire.Frame) string { return cmp.Or(frame.OutboundID, frame.PostID) }

func partFrames(base wire.Frame, id, text string, hasFiles bool) ([]*wire.Frame, error) {
	part := func(number, of int, body string) *wire.Frame {
		frame, partID := base, id
		frame.Body = &body
		if of > 1 {
			frame.ReplyID, frame.Part, frame.Parts = id, int32(number), int32(of)
		}
		if number > 1 {
			partID = fmt.Sprintf("%s:%d", id, number)
		}
		if base.Type == wire.TypePost {
			frame.PostID = partID
		} else {
			frame.OutboundID = partID
		}
		return &frame
	}
	limit := size{wire.PartCharactersMax, wire.ReplyFrameBytesMax - len(wire.Encode(part(wire.PartsMax, wire.PartsMax, "")))}
	if hasFiles {
		limit = size{limit.characters - filesRoom.characters, limit.bytes - filesRoom.bytes}
	}
	bodies := split(strings.ToValidUTF8(text, "\uFFFD"), limit)
	if len(bodies) > wire.PartsMax {
		return nil, fmt.Errorf("the text needs %d parts, and the server takes %d", len(bodies), wire.PartsMax)
	}
	if len(bodies) == 0 && hasFiles {
		bodies = []string{""}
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
