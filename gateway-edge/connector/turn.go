package connector

import (
	"context"
	"io"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// Turn is one message for an agent to answer. Its functions give [ErrTurnEnded] once it is over,
// and a [RefusalError] if the server says no.
type Turn struct {
	ID             string // The delivery's id, the same on every attempt.
	Attempt        int    // From 1.
	AgentID        string
	ConversationID string
	MessageID      string
	ThreadID       string // Empty outside a thread.
	// ProjectID and AgentChannelID, the project's Agent To Agent channel, are empty outside a project.
	ProjectID, AgentChannelID string
	// AutomationsChannelID is the project's #automations, or else the organization's.
	AutomationsChannelID string
	Sender               wire.Sender
	SentAt               time.Time // Zero if the server gave none.
	Text                 string    // It may be empty if there are files.
	Files                []File

	// Dir names a private folder that is removed after the turn. It need not exist yet.
	Dir string
	// StateDir and Token let another process act in the turn: see [Turn.Dial].
	StateDir, Token string

	// Progress posts a message while the turn goes on. It returns once the message is on disk.
	Progress func(text string) error
	// Attach adds a file to the answer, which may then be blank. A file that it or the server refuses is
	// counted in a note at the end of the answer.
	Attach func(name string, content io.Reader) error
	// React gives the message a reaction or, with remove, takes it back. The server counts a reaction as
	// an answer, though the turn may go on and reply.
	React func(ctx context.Context, emoji string, remove bool) error
	// History reads the turn's own conversation, which has the turn's message too.
	History func(ctx context.Context, query HistoryQuery) (*HistoryPage, error)
	// ReportUsage tells the server what the turn used of a model. Only the first report counts. It is nil
	// after [Turn.Dial].
	ReportUsage func(wire.Usage)
	// Post is [Post] with the turn's agent and conversation as defaults, and the project's channels. If the
	// turn runs again and makes the same post, that is not doubled. It also works after the turn.
	Post func(ctx context.Context, message Message) (Receipt, error)
}

// File is a file of a turn's message.
type File struct {
	wire.File // The name is the sender's, and not safe in a path.
	// Path is the copy in [Turn.FilesDir], or empty if there is none.
	Path string
	// Err says why the file could not be fetched.
	Err error
}

// FileChooser is a [Handler] that has no use for some files. Those are listed, but not fetched.
type FileChooser interface {
	WantsFile(wire.File) bool
}

// HistoryQuery selects a page of a conversation. The zero value is the newest 50 messages.
type HistoryQuery struct {
	Query  string `json:"query"`  // Words to search for.
	Before string `json:"before"` // From the last page.
	Limit  int    `json:"limit"`  // Up to 200.
}

// HistoryPage is a stretch of a conversation.
type HistoryPage struct {
	Conversation wire.Conversation  `json:"conversation"`
	Messages     []wire.PastMessage `json:"messages"` // Oldest first.
	// Before leads to the page of earlier messages, and is empty if there are none.
	Before string `json:"before"`
}
