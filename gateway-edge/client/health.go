package client

// AlertsSubject carries an AlertPush to an Owner or Admin whenever an alert or an incident changes.
func AlertsSubject(organizationID, userID string) string {
	return "app." + organizationID + "." + userID + ".alerts"
}

// HealthSubject carries a HealthPush whenever the state of a Gateway that the user manages changes.
func HealthSubject(organizationID, userID string) string {
	return "app." + organizationID + "." + userID + ".health"
}
