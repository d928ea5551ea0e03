package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// CapabilityAgentWork lets agents manage tasks, events and projects for the person whom they are answering.
const CapabilityAgentWork = "agent-work"

// The frames of [CapabilityAgentWork].
const (
	TypeWorkRequest  = "work.request"
	TypeWorkResult   = "work.result"
	TypeWorkRejected = "work.rejected"
)

// Further reasons for refusing a work request.
const (
	RefusalNoPerson    = "no_person"
	RefusalStaleTurn   = "stale_turn"
	RefusalNotAllowed  = "not_allowed"
	RefusalNotFound    = "not_found"
	RefusalNotOwnEvent = "not_own_event"
	RefusalNoThread    = "no_thread"
	RefusalRefused     = "refused"
)

// Work is the part of a frame that only work requests and their answers have.
type Work struct {
	Tool   string `json:"tool,omitzero"`
	Action string `json:"action,omitzero"`
	Args   Args   `json:"args,omitzero"`

	// Of the lists, only nil is left out.
	Task      *Task     `json:"task,omitzero"`
	Tasks     []Task    `json:"tasks,omitzero"`
	TaskID    string    `json:"task_id,omitzero"`
	Event     *Event    `json:"event,omitzero"`
	Events    []Event   `json:"events,omitzero"`
	Response  string    `json:"response,omitzero"`
	Start     string    `json:"start,omitzero"`
	End       string    `json:"end,omitzero"`
	Project   *Project  `json:"project,omitzero"`
	Projects  []Project `json:"projects,omitzero"`
	Truncated bool      `json:"truncated,omitzero"`
	// Detail is a refusal's sentence for the agent.
	Detail string `json:"detail,omitzero"`
}

// Args are a request's arguments. One that is absent differs from one that is null.
type Args map[string]jsontext.Value

// Read decodes an argument, and reports whether it was given. Null gives the zero value.
func (a Args) Read(name string, into any) (given bool, err error) {
	value, given := a[name]
	if given {
		err = json.Unmarshal(value, into, lenient)
	}
	return given, err
}

// Named is a person, an agent or a channel in a work result.
type Named struct {
	Name     string `json:"name"`
	Type     string `json:"type,omitzero"`
	Response string `json:"response,omitzero"`
}

// Task is a task as an agent is shown it.
type Task struct {
	ID       string `json:"task_id"`
	Title    string `json:"title"`
	Notes    string `json:"notes,omitzero"`
	Status   string `json:"status"`
	Assignee Named  `json:"assignee"`
	DueAt    string `json:"due_at,omitzero"`
	Overdue  bool   `json:"overdue,omitzero"`
	Priority string `json:"priority"`
	Category string `json:"category,omitzero"`
	// Repeats is null for none. The published plugin takes a missing one for a server without repeats.
	Repeats        *string `json:"repeats"`
	CreatedByAgent *Named  `json:"created_by_agent,omitzero"`
	ChannelID      string  `json:"channel_id,omitzero"`
	ProjectID      string  `json:"project_id,omitzero"`
}

// Event is an event, or one occurrence of it, as an agent is shown it.
type Event struct {
	ID          string   `json:"event_id"`
	Title       string   `json:"title"`
	AllDay      bool     `json:"all_day"`
	StartLocal  string   `json:"start_local"`
	EndLocal    string   `json:"end_local"`
	Timezone    string   `json:"timezone"`
	Start       string   `json:"start"`
	End         string   `json:"end"`
	Repeats     *string  `json:"repeats"`
	Location    string   `json:"location,omitzero"`
	MeetingLink string   `json:"meeting_link,omitzero"`
	People      []Named  `json:"people"`
	Agents      []string `json:"agents"`
	Cancelled   bool     `json:"cancelled,omitzero"`
	ChannelID   string   `json:"channel_id,omitzero"`
	ProjectID   string   `json:"project_id,omitzero"`
}

// Project is a project as an agent is shown it.
type Project struct {
	ID         string  `json:"project_id"`
	Name       string  `json:"name"`
	Channels   []Named `json:"channels"`
	AgentAdded *bool   `json:"agent_added,omitzero"`
	WasOnHold  *bool   `json:"was_on_hold,omitzero"`
}
