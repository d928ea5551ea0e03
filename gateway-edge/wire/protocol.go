// Package wire is the connector protocol: its names, limits and JSON frames. The server's socket and
// the Go connector both speak through it.
package wire

import "time"

// Paths under the server's URL.
const (
	BootstrapPath = "/api/connector/bootstrap"
	SocketPath    = "/api/connector/ws"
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
)

// Reasons for refusing a reply. Connectors retry any reason that [FinalRefusal] does not name.
const (
	RefusalInvalidReply       = "invalid_reply"
	RefusalDeliveryUnknown    = "delivery_unknown"
	RefusalChannelUnavailable = "channel_unavailable"
	RefusalIdentityConflict   = "identity_conflict"
	RefusalInvalidAttachments = "invalid_attachments"
	RefusalRateLimited        = "rate_limited"
	RefusalBusy               = "server_busy"
	RefusalUnsupported        = "unsupported"
)

// FinalRefusal reports whether sending the same frame again cannot succeed.
func FinalRefusal(reason string) bool {
	switch reason {
	case RefusalInvalidReply, RefusalDeliveryUnknown, RefusalChannelUnavailable,
		"session_archived", "source_expired", "source_retention_expired", "agent_posting_closed":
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
}
