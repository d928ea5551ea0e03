package conversation

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Draft is a new message, from a person or an agent, with what routing made of it.
type Draft struct {
	MessageID, ThreadID, Text string
	Files                     []*holdfastv1.File
	Mentioned                 *journalv1.Mentioned
	Routes                    []*journalv1.Route
	// Owes is what it owes to tasks, once it is stored.
	Owes []*journalv1.Handoff
}

// Send stores a person's new message.
type Send struct {
	Draft
	By                         *journalv1.Member
	ClientMessageID, ReplyToID string
	// Automatic means that the person did not send it by hand.
	Automatic bool
}

// MayPost checks that a member may write in the conversation.
func MayPost(c *journalv1.Conversation, m *journalv1.Member) error {
	switch {
	case !MayRead(c, m):
		return ErrNotFound
	case c.Settings.GetArchived():
		return ErrArchived
	case m.Role < c.Settings.GetPostingRole():
		return refusal.New(refusal.ErrDenied, "your role may not post in #%s", c.Settings.Name)
	}
	return nil
}

func send(c *journalv1.Conversation, command Send, now time.Time) (*journalv1.Decision, error) {
	if err := MayPost(c, command.By); err != nil {
		return nil, err
	}
	return store(c, command.Draft, &journalv1.MessageStored{
		Kind:            holdfastv1.MessageKind_MESSAGE_KIND_PERSON,
		AuthorId:        command.By.UserId,
		ClientMessageId: command.ClientMessageID,
		ReplyToId:       command.ReplyToID,
		Automatic:       command.Automatic,
	}, now), nil
}

// store is the one way in which a message comes to be: its text, its event and what its lanes are owed.
func store(c *journalv1.Conversation, draft Draft, message *journalv1.MessageStored, now time.Time) *journalv1.Decision {
	message.Id, message.ThreadId, message.Mentioned, message.Routes = draft.MessageID, draft.ThreadID, draft.Mentioned, draft.Routes
	for _, file := range draft.Files {
		message.FileIds = append(message.FileIds, file.Id)
	}
	stored := decision.Of(&journalv1.Event{Body: &journalv1.Event_MessageStored{MessageStored: message}})
	stored.Texts = []*journalv1.Text{{MessageId: message.Id, Text: draft.Text, Files: draft.Files, CreatedMs: now.UnixMilli()}}
	for _, route := range message.Routes {
		route.CreatedMs = now.UnixMilli()
		stored.Handoffs = append(stored.Handoffs, queue(c, route))
	}
	for _, owed := range draft.Owes {
		stored.Handoffs = append(stored.Handoffs, proto.CloneOf(owed))
	}
	return stored
}
