package ids

// The kinds of actor that watch health.
const (
	KindHealth = "health"
	KindWatch  = "watch"
	KindFleet  = "fleet"
)

// The prefixes of their ids.
const (
	Incident = "inc_"
	Alert    = "alr_"
	Call     = "call_"
)

// FleetAddress is where the one actor lives that watches all Gateways together.
const FleetAddress = reserved + "." + KindFleet + ".main"

// HealthAddress is where a Gateway's health lives.
func HealthAddress(organizationID, connectorID string) string {
	return organizationID + "." + KindHealth + "." + connectorID
}

// WatchAddress is where an organization's alerts and its webhook live.
func WatchAddress(organizationID string) string {
	return organizationID + "." + KindWatch + "." + organizationID
}
