// Package inbox is how far one person has read in each conversation, and what they want to be notified of.
package inbox

import (
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// MarkRead moves a read mark forward.
type MarkRead struct {
	ConversationID string
	Sequence       uint64
}

// SetLevel chooses a notification level or, with none, goes back to the conversation's default.
type SetLevel struct {
	ConversationID string
	Level          holdfastv1.NotificationLevel
}

// Decide takes [MarkRead] or [SetLevel].
func Decide(i *journalv1.Inbox, command any, _ time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case MarkRead:
		old := i.Entries[command.ConversationID]
		return change(old, command.ConversationID, max(old.GetReadSequence(), command.Sequence), old.GetLevel()), nil
	case SetLevel:
		if holdfastv1.NotificationLevel_name[int32(command.Level)] == "" {
			return nil, refusal.New(refusal.ErrInvalid, "the level must be NOTIFICATION_LEVEL_ALL, _MENTIONS or _NONE")
		}
		old := i.Entries[command.ConversationID]
		return change(old, command.ConversationID, old.GetReadSequence(), command.Level), nil
	}
	return decision.Unknown(command)
}

func change(old *journalv1.InboxEntry, conversationID string, read uint64, level holdfastv1.NotificationLevel) *journalv1.Decision {
	if read == old.GetReadSequence() && level == old.GetLevel() {
		return nil
	}
	entry := &journalv1.InboxEntry{ConversationId: conversationID, ReadSequence: read, Level: level}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_InboxChanged{InboxChanged: entry}})
}

// Evolve applies one event.
func Evolve(i *journalv1.Inbox, event *journalv1.Event) *journalv1.Inbox {
	if i.Entries == nil {
		i.Entries = map[string]*journalv1.InboxEntry{}
	}
	i.Entries[event.GetInboxChanged().ConversationId] = event.GetInboxChanged()
	return i
}

// Level gives the level that holds for someone who has chosen this one, or none.
func Level(c *journalv1.Conversation, chosen holdfastv1.NotificationLevel) holdfastv1.NotificationLevel {
	switch {
	case chosen != holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_UNSPECIFIED:
		return chosen
	case c.Channel.GetPurpose() == holdfastv1.ChannelPurpose_CHANNEL_PURPOSE_AUTOMATIONS:
		return holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_MENTIONS
	}
	return holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_ALL
}

// Counts reports whether a message is news of its own. A long reply is news once.
func Counts(m *journalv1.MessageStored) bool { return m.Part <= 1 }

// Notifies reports whether a reader is to be notified of a new message.
func Notifies(m *journalv1.MessageStored, userID string, level holdfastv1.NotificationLevel) bool {
	switch {
	case m.AuthorId == userID && !m.Automatic, level == holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_NONE:
		return false
	case m.Mentioned.GetAll() || slices.Contains(m.Mentioned.GetUserIds(), userID):
		return true
	}
	return level == holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_ALL && Counts(m)
}
