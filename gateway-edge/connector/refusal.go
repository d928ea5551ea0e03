package connector

import (
	"cmp"
	"fmt"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// RefusalError is the server's no to a post, a reaction or a read of history.
type RefusalError struct {
	Reason string // One of the Refusal constants of package wire.
}

var refusalWords = map[string]string{
	wire.RefusalNotParticipant:          "the agent takes no part in that conversation; someone must @mention it there once",
	wire.RefusalChannelUnavailable:      "there is no such conversation, or the agent may not write there",
	wire.RefusalPostingClosed:           "only people may write there",
	wire.RefusalArchived:                "the conversation is archived",
	wire.RefusalOrganizationUnavailable: "the organization is archived or suspended",
	wire.RefusalUnknownAgent:            "this connector does not have that agent",
	wire.RefusalIdentityConflict:        "the key already belongs to another post",
	wire.RefusalInvalidEmoji:            "a reaction must be one emoji",
	wire.RefusalTooManyReactions:        "the message can take no more reactions",
	wire.RefusalMessageRemoved:          "the message was removed",
	wire.RefusalSourceExpired:           "the message has expired",
	wire.RefusalDeliveryUnknown:         "the agent no longer has access to the message",
	wire.RefusalUnavailable:             "the agent no longer has access to the conversation",
	wire.RefusalTurnedOff:               "the channel's history is closed to agents",
	wire.RefusalInvalidRequest:          "the query or the page's cursor is not valid",
}

func (r *RefusalError) Error() string {
	return fmt.Sprintf("%s (%.64s)", cmp.Or(refusalWords[r.Reason], "the server refused"), r.Reason)
}

// passing reports whether the server only had no time for a request.
func passing(reason string) bool {
	return reason == wire.RefusalRateLimited || reason == wire.RefusalBusy || reason == wire.RefusalHistoryBusy
}

// final reports whether a send is given up at once. That includes what only a person can put right,
// since a script may be waiting to hear about its post.
func final(sent *wire.Frame, reason string) bool {
	switch reason {
	case wire.RefusalIdentityConflict, wire.RefusalInvalidPost, wire.RefusalUnknownAgent, wire.RefusalNotParticipant:
		return true
	case wire.RefusalOrganizationUnavailable:
		return sent.Type == wire.TypePost
	}
	return wire.FinalRefusal(reason)
}

func aboutFiles(reason string) bool {
	return reason == wire.RefusalTooManyAttachments || reason == wire.RefusalInvalidAttachments || reason == wire.RefusalAttachmentsUnavailable
}
