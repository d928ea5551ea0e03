package ids

import "strings"

// Kinds of actor. An address is <organization>.<kind>.<id>.
const (
	KindInstallation = "installation"
	KindAccount      = "account"
	KindOrganization = "organization"
	KindConnector    = "connector"
	KindConversation = "conversation"
	KindLane         = "lane"
	KindInbox        = "inbox"
	KindJanitor      = "janitor"
)

// reserved is the organization of the actors that belong to none.
const reserved = "_"

// InstallationAddress is where the one installation actor lives.
const InstallationAddress = reserved + "." + KindInstallation + ".main"

// AccountAddress is where a person's account lives.
func AccountAddress(userID string) string { return reserved + "." + KindAccount + "." + userID }

// OrganizationAddress is where an organization's membership lives.
func OrganizationAddress(organizationID string) string {
	return organizationID + "." + KindOrganization + "." + organizationID
}

// ConnectorAddress is where the record of a Gateway lives.
func ConnectorAddress(organizationID, connectorID string) string {
	return organizationID + "." + KindConnector + "." + connectorID
}

// ConversationAddress is where a conversation lives.
func ConversationAddress(organizationID, conversationID string) string {
	return organizationID + "." + KindConversation + "." + conversationID
}

// LaneAddress is where the deliveries of one conversation on one connector are ordered.
func LaneAddress(organizationID, connectorID, conversationID string) string {
	return organizationID + "." + KindLane + "." + connectorID + "-" + conversationID
}

// InboxAddress is where a person's read marks and notification levels in one organization live.
func InboxAddress(organizationID, userID string) string {
	return organizationID + "." + KindInbox + "." + userID
}

// JanitorAddress is where an organization's erasures wait.
func JanitorAddress(organizationID string) string {
	return organizationID + "." + KindJanitor + "." + organizationID
}

// KindOf gives the middle part of an address.
func KindOf(address string) string {
	_, rest, _ := strings.Cut(address, ".")
	kind, _, _ := strings.Cut(rest, ".")
	return kind
}

// SplitAddress gives an address's organization and id.
func SplitAddress(address string) (organizationID, id string) {
	organizationID, rest, _ := strings.Cut(address, ".")
	_, id, _ = strings.Cut(rest, ".")
	return organizationID, id
}

// SplitLaneAddress undoes [LaneAddress].
func SplitLaneAddress(address string) (organizationID, connectorID, conversationID string) {
	organizationID, id := SplitAddress(address)
	connectorID, conversationID, _ = strings.Cut(id, "-")
	return organizationID, connectorID, conversationID
}
