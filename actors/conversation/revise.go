package conversation

import (
	"cmp"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/janitor"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// ErrRemoved refuses to do anything more to a removed message.
var ErrRemoved = refusal.New(refusal.ErrNotNow, "this message has been removed")

// Message is a stored message as it now stands.
type Message struct {
	// Sequence orders messages. It is the place of the first text in the journal.
	Sequence       uint64
	ConversationID string
	CreatedMs      int64
	Stored         *journalv1.MessageStored
	// Life is nil until the message has files or something happens to it.
	Life *journalv1.MessageLife
	Text string
}

func (m *Message) textSequence() uint64 { return cmp.Or(m.Life.GetTextSequence(), m.Sequence) }

// Edit changes the text of a person's own message, and has the old one erased. It never routes anew.
type Edit struct {
	By        *journalv1.Member
	Message   *Message
	Text      string
	Mentioned *journalv1.Mentioned
}

// Remove takes out one message, or all parts of a long one.
type Remove struct {
	By    *journalv1.Member
	Parts []*Message
	// Deliveries are those of all parts, oldest first.
	Deliveries []*journalv1.Delivery
}

func edit(c *journalv1.Conversation, command Edit) (*journalv1.Decision, error) {
	m := command.Message
	switch err := MayPost(c, command.By); {
	case err != nil:
		return nil, err
	case m.Stored.AuthorId != command.By.UserId:
		return nil, refusal.New(refusal.ErrDenied, "only its author may edit a message")
	case m.Life.GetRemoved():
		return nil, ErrRemoved
	case m.Text == command.Text:
		return nil, nil
	}
	edited := &journalv1.MessageEdited{MessageId: m.Stored.Id, Mentioned: command.Mentioned}
	return &journalv1.Decision{
		Events:   []*journalv1.Event{{Body: &journalv1.Event_MessageEdited{MessageEdited: edited}}},
		Texts:    []*journalv1.Text{{MessageId: m.Stored.Id, Text: command.Text, Files: m.Life.GetFiles(), CreatedMs: m.CreatedMs}},
		Handoffs: []*journalv1.Handoff{janitor.Owe(c.OrganizationId, &journalv1.Chore{TextSequences: []uint64{m.textSequence()}})},
	}, nil
}

// moderates reports whether a reader may remove what others wrote. In a conversation with an agent, all is theirs.
func moderates(c *journalv1.Conversation, m *journalv1.Member) bool {
	return c.AgentId != "" || c.Channel != nil && m.Role >= holdfastv1.Role_ROLE_ADMIN
}

func remove(c *journalv1.Conversation, command Remove) (*journalv1.Decision, error) {
	by, removed, chore := command.By, &journalv1.Decision{}, &journalv1.Chore{}
	if !MayRead(c, by) {
		return nil, ErrNotFound
	}
	for _, m := range command.Parts {
		if m.Stored.AuthorId != by.UserId && !moderates(c, by) {
			return nil, refusal.New(refusal.ErrDenied, "only its author or, in a channel, an Owner or an Admin may remove a message")
		}
		if !m.Life.GetRemoved() {
			event := &journalv1.Event_MessageRemoved{MessageRemoved: &journalv1.MessageRemoved{MessageId: m.Stored.Id, ById: by.UserId}}
			removed.Events = append(removed.Events, &journalv1.Event{Body: event})
			chore.TextSequences, chore.FileIds = append(chore.TextSequences, m.textSequence()), append(chore.FileIds, m.Stored.FileIds...)
		}
	}
	if len(removed.Events) == 0 {
		return nil, nil
	}
	// Newest first, or a lane that is freed of one would offer the next before it hears of that too.
	for _, d := range slices.Backward(command.Deliveries) {
		if d.State != delivery.Responded && d.State != delivery.Cancelled {
			removed.Handoffs = append(removed.Handoffs, report(c, d.Route, &journalv1.Step{Kind: delivery.Removed, UserId: by.UserId}))
		}
	}
	removed.Handoffs = append(removed.Handoffs, janitor.Owe(c.OrganizationId, chore))
	return removed, nil
}
