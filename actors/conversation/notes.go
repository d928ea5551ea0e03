package conversation

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var noteWords = map[journalv1.NoteKind]string{
	journalv1.NoteKind_NOTE_KIND_WRONG_CHANNEL: "Agents only wake each other in #Agent To Agent.",
	journalv1.NoteKind_NOTE_KIND_WAKES_PAUSED: "Agents have woken each other as often in a row as this organization allows, so their mentions wake nobody for now. " +
		"A message from a person, or an hour without such a mention, lets them go on.",
	journalv1.NoteKind_NOTE_KIND_AMBIGUOUS_POST: "A post was refused, because several agents of its Gateway are in this channel and it did not say which of them wrote it.",
}

// Note leaves a note from Holdfast, unless one of its kind has been left this day in UTC.
type Note struct{ Kind journalv1.NoteKind }

func note(c *journalv1.Conversation, kind journalv1.NoteKind, now time.Time) *journalv1.Decision {
	today := now.UTC().Format(time.DateOnly)
	if c.Settings.GetArchived() || time.UnixMilli(c.NotedMs[int32(kind)]).UTC().Format(time.DateOnly) >= today {
		return nil
	}
	return storeNote(c, kind, today, now)
}

func storeNote(c *journalv1.Conversation, kind journalv1.NoteKind, cause string, now time.Time) *journalv1.Decision {
	draft := Draft{MessageID: ids.Derive(ids.Message, "note", c.Id, kind.String(), cause), Text: noteWords[kind]}
	return store(c, draft, &journalv1.MessageStored{Kind: holdfastv1.MessageKind_MESSAGE_KIND_SYSTEM, Note: kind}, now)
}
