// Package ids derives identifiers and actor addresses. Whatever may happen twice gets an id derived
// from its cause, so that the second attempt finds the first one's record.
package ids

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"strings"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// The prefix of an id says what it names.
const (
	Organization = "org_"
	User         = "user_"
	Connector    = "con_"
	Agent        = "agt_"
	Direct       = "dm_"
	Channel      = "ch_"
	Message      = "msg_"
	Token        = "tok_"
	Project      = "prj_"
	File         = "file_"
	Invite       = "inv_"
)

const (
	// Lower case only, since OpenClaw lower-cases the ids in its session keys.
	alphabet   = "abcdefghijklmnopqrstuvwxyz234567"
	hashBytes  = 12
	hashLength = 20
	// attemptLength is how much of the end of a delivery id differs between its retries.
	attemptLength = 10
)

var encoding = base32.NewEncoding(alphabet).WithPadding(base32.NoPadding)

// Derive gives the id that these parts, and only these, always lead to. It is safe in a NATS subject
// whatever the parts hold.
func Derive(prefix string, parts ...string) string {
	input := make([]byte, 0, 256)
	for _, part := range parts {
		input = append(binary.AppendUvarint(input, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(input)
	return prefix + encoding.EncodeToString(sum[:hashBytes])
}

// Valid reports whether id has the shape of one that [Derive] gives for prefix.
func Valid(prefix, id string) bool {
	hash, ok := strings.CutPrefix(id, prefix)
	return ok && len(hash) == hashLength && strings.Trim(hash, alphabet) == ""
}

// AgentOf gives Holdfast's id for an agent. Two Gateways that announce the same id have two agents.
func AgentOf(connectorID, localID string) string { return Derive(Agent, connectorID, localID) }

// DirectOf gives the id of a person's direct conversation with an agent.
func DirectOf(userID, agentID string) string { return Derive(Direct, userID, agentID) }

// DirectBetween gives the id of two people's direct conversation, whichever of them asks.
func DirectBetween(organizationID, a, b string) string {
	return Derive(Direct, organizationID, min(a, b), max(a, b))
}

// BuiltInChannel gives the id of a channel that comes with an organization or a project.
func BuiltInChannel(ownerID string, purpose holdfastv1.ChannelPurpose) string {
	return Derive(Channel, ownerID, purpose.String())
}

// ValidConversation reports whether id has the shape of a conversation's.
func ValidConversation(id string) bool { return Valid(Direct, id) || Valid(Channel, id) }

// PersonMessage gives the id of the message that a person sent under a client message id.
func PersonMessage(conversationID, userID, clientMessageID string) string {
	return Derive(Message, "person", conversationID, userID, clientMessageID)
}

// AgentMessage gives the id of the message that a connector sent under an outbound id.
func AgentMessage(connectorID, outboundID string) string {
	return Derive(Message, "agent", connectorID, outboundID)
}

// Delivery gives the id of a message's delivery to an agent: the conversation, a dot, and hashes of
// the message, the route and the attempt. Most frames carry nothing else, so it must lead to its owner.
func Delivery(conversationID, messageID, agentID, connectorID string) string {
	route := Derive("", messageID, agentID, connectorID)
	return conversationID + "." + strings.TrimPrefix(messageID, Message) + route
}

// Retry gives the id of a delivery's retry. The epoch keeps it apart from one that a Gateway
// remembers from before a restore.
func Retry(deliveryID, epoch string) string {
	return withoutAttempt(deliveryID) + Derive("", deliveryID, epoch)[:attemptLength]
}

// SameRoute reports whether two deliveries are attempts to bring one message to one agent.
func SameRoute(a, b string) bool { return withoutAttempt(a) == withoutAttempt(b) }

func withoutAttempt(deliveryID string) string {
	return deliveryID[:max(len(deliveryID)-attemptLength, 0)]
}

// SplitDelivery gives the conversation and message that a delivery id names, or nothing if it is
// not shaped like one.
func SplitDelivery(deliveryID string) (conversationID, messageID string) {
	conversationID, hashes, _ := strings.Cut(deliveryID, ".")
	if len(hashes) != 2*hashLength {
		return "", ""
	}
	return conversationID, Message + hashes[:hashLength]
}
