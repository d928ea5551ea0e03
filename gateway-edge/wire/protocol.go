// Package wire is the connector protocol: its names, limits and JSON frames. The server's socket and
// the Go connector both speak through it.
package wire

import "time"

// Paths under the server's URL.
const (
	BootstrapPath = "/api/connector/bootstrap"
	SocketPath    = "/api/connector/ws"
	// FilesPath takes an upload. With a slash and a file's id, it gives that file.
	FilesPath = "/api/connector/files"
)

// The protocol's name and identifier are frozen: published plugins compare them exactly.
const (
	Protocol = "octopus-immutable-intents-v1"
	Host     = "2026.9.7"
)

// Capabilities, as negotiated at the start of a socket.
const (
	CapabilityOutboundReceipt = "outbound-receipt"
	CapabilityDurableIngress  = "durable-ingress"
	CapabilityTurnSilence     = "turn-silence"
	CapabilityChannelHistory  = "channel-history"
	CapabilityInboundMedia    = "inbound-media"
	// CapabilityHoldfast marks Holdfast's own connectors. They name their kind, learn more about each
	// sender, get [TypeTurnStop], and end their close grace by closing with code 1001.
	CapabilityHoldfast = "holdfast-connector"
)

// RequiredCapabilities lists what both sides must support.
func RequiredCapabilities() []string {
	return []string{CapabilityOutboundReceipt, CapabilityDurableIngress}
}

// ConnectorKindGo is how the Go connector names itself.
const ConnectorKindGo = "holdfast-go"

// CloseIncompatible is the close code for a wrong protocol, identifier or capability list.
const CloseIncompatible = 4426

// Intervals that connectors keep and the server's timeouts count on.
const (
	HeartbeatInterval = 25 * time.Second
	WorkingInterval   = 60 * time.Second
)

// Limits. A character is a Unicode code point.
const (
	PartCharactersMax       = 20_000
	ReplyFrameBytesMax      = 60_000
	PartsMax                = 1_000
	OutboundIDCharactersMax = 128
	FrameBytesMax           = 4 << 20
	AttachmentsMax          = 5
	AttachmentBytesMax      = 5 << 20
	AttachmentIndexMax      = 999
	HistoryLimitDefault     = 50
	HistoryLimitMax         = 200
)

// Reasons for refusing a reply or a post. Connectors retry any reason that [FinalRefusal] does not name.
const (
	RefusalInvalidReply            = "invalid_reply"
	RefusalDeliveryUnknown         = "delivery_unknown"
	RefusalChannelUnavailable      = "channel_unavailable"
	RefusalIdentityConflict        = "identity_conflict"
	RefusalInvalidAttachments      = "invalid_attachments"
	RefusalRateLimited             = "rate_limited"
	RefusalBusy                    = "server_busy"
	RefusalArchived                = "session_archived"
	RefusalSourceExpired           = "source_expired"
	RefusalPostingClosed           = "agent_posting_closed"
	RefusalTooManyAttachments      = "too_many_attachments"
	RefusalAttachmentsUnavailable  = "attachments_unavailable"
	RefusalOrganizationUnavailable = "organization_unavailable"
	RefusalInvalidPost             = "invalid_post"
	RefusalUnknownAgent            = "unknown_agent"
	RefusalNotParticipant          = "not_participant"
	RefusalAmbiguousAgent          = "ambiguous_agent"
)

// Further reasons for refusing a reaction, a read of history or an upload.
const (
	RefusalInvalidEmoji     = "invalid_emoji"
	RefusalTooManyReactions = "too_many_reactions"
	RefusalMessageRemoved   = "message_removed"
	RefusalInvalidRequest   = "invalid_request"
	RefusalUnavailable      = "unavailable"
	RefusalTurnedOff        = "turned_off"
	RefusalHistoryBusy      = "busy"
	RefusalFileTooLarge     = "file_too_large"
	RefusalUploadConflict   = "upload_conflict"
	RefusalStorageFull      = "storage_full"
	RefusalSuspended        = "subscription_inactive"
	RefusalUnauthorized     = "connector_unauthorized"
)

// FinalRefusal reports whether sending the same frame again cannot succeed.
func FinalRefusal(reason string) bool {
	switch reason {
	case RefusalInvalidReply, RefusalDeliveryUnknown, RefusalChannelUnavailable,
		RefusalArchived, RefusalSourceExpired, "source_retention_expired", RefusalPostingClosed:
		return true
	}
	return false
}

// Causes of a failed turn.
const (
	CauseTemporary   = "temporary"
	CauseAIAccount   = "ai_account"
	CauseRateLimit   = "rate_limit"
	CauseSetup       = "setup"
	CauseBusy        = "busy"
	CauseContextFull = "context_full"
	CauseUnknown     = "unknown"
)

// BootstrapRequest trades a setup code for a credential.
type BootstrapRequest struct {
	Code           string `json:"code"`
	PluginVersion  string `json:"plugin_version"`
	HostAPIVersion string `json:"host_api_version"`
	ConnectorKind  string `json:"connector_kind,omitzero"` // Holdfast's own connectors only.
}

// BootstrapResponse is the credential and the identity that the connector pins.
type BootstrapResponse struct {
	ConnectorToken string `json:"connector_token"`
	ConnectorID    string `json:"connector_id"`
	OrganizationID string `json:"org_id"`
}

// Problem is the body of a refused HTTP request.
type Problem struct {
	Detail string `json:"detail"`
	Code   string `json:"code,omitzero"` // For an upload.
}

// Uploaded is the answer to an upload.
type Uploaded struct {
	FileID string `json:"file_id"`
}

// IsPicture reports whether a file's type is one that the published plugin hands to a model.
func IsPicture(contentType string) bool {
	switch contentType {
	case "image/jpeg", "image/png", "image/webp", "image/gif", "image/heic", "image/heif":
		return true
	}
	return false
}

// Time gives Unix milliseconds as frames write a time.
func Time(ms int64) string { return time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z") }
