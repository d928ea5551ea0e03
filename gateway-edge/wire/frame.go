package wire

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Frames that a connector sends.
const (
	TypeNegotiate      = "protocol.negotiate"
	TypeAnnounce       = "agents.announce"
	TypePing           = "ping"
	TypeAck            = "ack"
	TypeRejected       = "message.rejected"
	TypeStatus         = "status"
	TypeTurnSilent     = "turn.silent"
	TypeOutbound       = "message.outbound"
	TypeOutboundStatus = "message.outbound.status"
	TypePost           = "message.post"
	TypeReact          = "message.react"
	TypeHistoryRead    = "channel_history.read"
)

// Frames that the server sends.
const (
	TypeWelcome              = "welcome"
	TypePong                 = "pong"
	TypeInbound              = "message.inbound"
	TypeOutboundReceipt      = "message.outbound.receipt"
	TypeOutboundRejected     = "message.outbound.rejected"
	TypeOutboundStatusResult = "message.outbound.status.result"
	TypePostReceipt          = "message.post.receipt"
	TypeReactResult          = "message.react.result"
	TypeHistoryResult        = "channel_history.result"
	TypeHistoryRejected      = "channel_history.rejected"
	TypePostRefused          = "message.post.refused"
	TypeReactRejected        = "message.react.rejected"
	TypeTurnStop             = "turn.stop" // Needs [CapabilityHoldfast]. Carries event_id and channel_id.
)

// Fixed values of fields.
const (
	StateWorking     = "working"
	NoticeTurnFailed = "turn_failed"
	SilentNoReply    = "no_reply"
	StatusSent       = "sent"
	StatusNotSent    = "not_sent"
)

// Frame is any message of the protocol; Type says which fields count. Unset fields are left out,
// never written as null, which the published plugin rejects.
type Frame struct {
	Type string `json:"type"`

	// Handshake and heartbeat.
	Compatible           bool     `json:"compatible,omitzero"`
	Protocol             string   `json:"protocol,omitzero"`
	Host                 string   `json:"host,omitzero"`
	ConnectorID          string   `json:"connector_id,omitzero"`
	Capabilities         []string `json:"capabilities,omitzero"`
	OptionalCapabilities []string `json:"optional_capabilities,omitzero"`
	PluginVersion        string   `json:"plugin_version,omitzero"`
	OpenClawVersion      string   `json:"openclaw_version,omitzero"`
	ConnectorKind        string   `json:"connector_kind,omitzero"` // Needs [CapabilityHoldfast].
	HeartbeatMs          int64    `json:"heartbeat_ms,omitzero"`   // Needs [CapabilityHoldfast]. Set if the server wants heartbeats sooner.
	Machine              *Machine `json:"machine,omitzero"`        // Needs [CapabilityMachineStats].
	Agents               []Agent  `json:"agents,omitzero"`         // Only nil is left out.

	// A delivery and its turn.
	EventID   string  `json:"event_id,omitzero"`
	ChannelID string  `json:"channel_id,omitzero"`
	ThreadID  string  `json:"thread_id,omitzero"`
	AgentID   string  `json:"agent_id,omitzero"`
	Sender    *Sender `json:"sender,omitzero"`
	Body      *string `json:"body,omitzero"` // Required where it is used, even when empty.
	SentAt    string  `json:"ts,omitzero"`   // RFC 3339.
	State     string  `json:"state,omitzero"`
	Reason    string  `json:"reason,omitzero"`
	// Files needs [CapabilityInboundMedia]. It has the pictures or, with [CapabilityHoldfast], all files.
	Files []File `json:"files,omitzero"`
	// These three need [CapabilityHoldfast]. Outside a project, the last is the organization's.
	ProjectID            string `json:"project_id,omitzero"`
	AgentChannelID       string `json:"agent_channel_id,omitzero"`
	AutomationsChannelID string `json:"automations_channel_id,omitzero"`

	// What an agent sends, and the server's answers.
	OutboundID  string         `json:"outbound_id,omitzero"`
	PostID      string         `json:"post_id,omitzero"`
	ReplyID     string         `json:"reply_id,omitzero"`
	Part        int32          `json:"part,omitzero"`
	Parts       int32          `json:"parts,omitzero"`
	Progress    bool           `json:"progress,omitzero"`
	Notice      string         `json:"notice,omitzero"`
	Cause       string         `json:"cause,omitzero"`
	Attachments jsontext.Value `json:"attachments,omitzero"`
	MessageID   string         `json:"message_id,omitzero"`
	Status      string         `json:"status,omitzero"`
	Emoji       string         `json:"emoji,omitzero"`
	Remove      bool           `json:"remove,omitzero"`

	// What a turn used. Needs [CapabilityAgentUsage].
	Usage

	// A read of a conversation's history, and its result.
	Query        string        `json:"query,omitzero"`
	Before       string        `json:"before,omitzero"`
	Limit        int           `json:"limit,omitzero"`
	Conversation *Conversation `json:"conversation,omitzero"`
	Messages     []PastMessage `json:"messages,omitzero"` // Only nil is left out.
	HasMore      *bool         `json:"has_more,omitzero"`

	*Work
}

// File is one file of a delivered message.
type File struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size"`
}

// Conversation says whose history a result holds.
type Conversation struct {
	Name string `json:"name,omitzero"`
	Kind string `json:"kind"` // "channel" or "dm".
}

// PastMessage is one entry of a history.
type PastMessage struct {
	ID          string   `json:"id"`
	Time        string   `json:"time"`
	Sender      string   `json:"sender"`
	SenderKind  string   `json:"sender_kind"` // "person", "agent" or "system".
	Text        string   `json:"text"`
	Trimmed     bool     `json:"trimmed,omitzero"`
	Attachments []string `json:"attachments,omitzero"` // File names.
	ThreadID    string   `json:"thread_id,omitzero"`
}

// Agent is one entry of an agent list.
type Agent struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Sender is who wrote a delivered message.
type Sender struct {
	ID   string `json:"id"`
	Name string `json:"name,omitzero"`
	// These two need [CapabilityHoldfast].
	IsAgent bool `json:"is_agent,omitzero"`
	IsOwner bool `json:"is_owner,omitzero"` // The person who connected this Gateway.
}

// Decoding errors. They quote nothing of the frame, so they are safe to log.
var (
	ErrNotAFrame = errors.New("the message is not a JSON object")
	ErrBadField  = errors.New("a field of the frame has the wrong type")
)

// JavaScript strings may hold lone surrogates, which become U+FFFD rather than an error.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Encode gives the frame's bytes.
func Encode(frame *Frame) []byte {
	data, err := json.Marshal(frame, lenient)
	if err != nil {
		panic(err) // Every Frame has an encoding.
	}
	return data
}

// fieldsOf lists the fields that count in the frames that carry any.
var fieldsOf = map[string]string{
	TypeNegotiate:            "protocol host capabilities optional_capabilities plugin_version openclaw_version connector_kind",
	TypeWelcome:              "compatible protocol host connector_id capabilities heartbeat_ms",
	TypePing:                 "openclaw_version machine",
	TypeUsage:                "event_id provider model input_tokens output_tokens cache_read_tokens cache_write_tokens cost_usd",
	TypeAnnounce:             "agents",
	TypeInbound:              "event_id channel_id thread_id agent_id sender body ts files project_id agent_channel_id automations_channel_id",
	TypeAck:                  "event_id",
	TypeRejected:             "event_id",
	TypeStatus:               "event_id state",
	TypeTurnSilent:           "event_id",
	TypeTurnStop:             "event_id channel_id",
	TypeOutbound:             "outbound_id event_id channel_id body reply_id part parts progress notice cause attachments",
	TypeOutboundReceipt:      "outbound_id message_id",
	TypeOutboundRejected:     "outbound_id reason",
	TypeOutboundStatus:       "outbound_id",
	TypeOutboundStatusResult: "outbound_id status message_id",
	TypePost:                 "post_id channel_id agent_id body reply_id part parts attachments",
	TypePostReceipt:          "post_id message_id channel_id",
	TypePostRefused:          "post_id reason",
	TypeReact:                "outbound_id event_id emoji remove agent_id",
	TypeReactResult:          "outbound_id message_id",
	TypeReactRejected:        "outbound_id reason",
	TypeHistoryRead:          "outbound_id channel_id agent_id event_id query before limit",
	TypeHistoryResult:        "outbound_id conversation messages has_more before query",
	TypeHistoryRejected:      "outbound_id reason",
	TypeWorkRequest:          "outbound_id channel_id agent_id event_id tool action args",
	TypeWorkResult:           "outbound_id task tasks task_id message_id event events response start end project projects truncated",
	TypeWorkRejected:         "outbound_id reason detail",
}

// Decode reads a frame and ignores unknown fields. With [ErrBadField] it still gives the frame's
// type and ids, so that the caller can address a refusal.
func Decode(data []byte) (*Frame, error) {
	var frame *Frame
	if json.Unmarshal(data, &frame, lenient) == nil && frame != nil {
		return frame, nil
	}
	var fields map[string]jsontext.Value
	if json.Unmarshal(data, &fields, lenient) != nil || fields == nil {
		return nil, ErrNotAFrame
	}
	text := func(name string) (value string) {
		_ = json.Unmarshal(fields[name], &value, lenient) // Anything but a string counts as missing.
		return value
	}
	// The field that did not fit may be one that only other types of frame know.
	own := map[string]jsontext.Value{"type": fields["type"]}
	for name := range strings.FieldsSeq(fieldsOf[text("type")]) {
		if value, ok := fields[name]; ok {
			own[name] = value
		}
	}
	frame = &Frame{}
	if data, err := json.Marshal(own, lenient); err == nil && json.Unmarshal(data, frame, lenient) == nil {
		return frame, nil
	}
	return &Frame{Type: text("type"), EventID: text("event_id"), OutboundID: text("outbound_id"), PostID: text("post_id")}, ErrBadField
}

// Text gives the frame's body, or nothing if it has none.
func (f *Frame) Text() string {
	if f.Body == nil {
		return ""
	}
	return *f.Body
}

// FileIDs gives the frame's attachments. They are read apart, since a malformed list has a refusal of its own.
func (f *Frame) FileIDs() (ids []string, err error) {
	if len(f.Attachments) > 0 {
		err = json.Unmarshal(f.Attachments, &ids, lenient)
	}
	return ids, err
}
