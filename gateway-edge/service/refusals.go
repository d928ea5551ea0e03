package service

import (
	"errors"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// refused is an error that is told to a connector as it stands.
type refused string

func (r refused) Error() string { return string(r) }

var wireReasons = map[error]string{
	ErrDeliveryUnknown:               wire.RefusalDeliveryUnknown,
	conversation.ErrIdentityConflict: wire.RefusalIdentityConflict,
	conversation.ErrNotFound:         wire.RefusalChannelUnavailable,
	conversation.ErrArchived:         wire.RefusalArchived,
	conversation.ErrClosedToAgents:   wire.RefusalPostingClosed,
	conversation.ErrRemoved:          wire.RefusalMessageRemoved,
	conversation.ErrTooManyReactions: wire.RefusalTooManyReactions,
	organization.ErrArchived:         wire.RefusalOrganizationUnavailable,
	organization.ErrSuspended:        wire.RefusalOrganizationUnavailable,
	errUploadUnusable:                wire.RefusalAttachmentsUnavailable,
}

// reasonFor gives the protocol's word for why a frame was refused.
func reasonFor(err error) string {
	if r, ok := errors.AsType[refused](err); ok {
		return string(r)
	}
	for cause, reason := range wireReasons {
		if errors.Is(err, cause) {
			return reason
		}
	}
	return wire.RefusalBusy
}
