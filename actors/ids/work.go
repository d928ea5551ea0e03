package ids

import "strings"

// The prefixes of what people set up to happen later.
const (
	Schedule = "sch_"
	Template = "tpl_"
	Event    = "evt_"
	Task     = "task_"
	Run      = "run_"
)

// The kinds of actor behind them.
const (
	KindSchedule      = "schedule"
	KindTemplate      = "template"
	KindEvent         = "event"
	KindTask          = "task"
	KindNotifications = "notifications"
)

var workKinds = map[string]string{Schedule: KindSchedule, Template: KindTemplate, Event: KindEvent, Task: KindTask}

// WorkKind gives the kind of actor that has an id, or nothing if it is no schedule's, template's, event's or task's.
func WorkKind(id string) string {
	if prefix := id[:strings.IndexByte(id, '_')+1]; Valid(prefix, id) {
		return workKinds[prefix]
	}
	return ""
}

// WorkAddress is where a schedule, template, event or task lives.
func WorkAddress(organizationID, id string) string {
	return organizationID + "." + WorkKind(id) + "." + id
}

// NotificationsAddress is where a person's notifications in one organization live.
func NotificationsAddress(organizationID, userID string) string {
	return organizationID + "." + KindNotifications + "." + userID
}

// RunConversation gives the id of the conversation in which a task's run takes place.
func RunConversation(runID string) string { return Derive(Direct, runID) }

// IsAgent reports whether an id is an agent's rather than a person's.
func IsAgent(id string) bool { return strings.HasPrefix(id, Agent) }
