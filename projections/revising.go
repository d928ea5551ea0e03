package projections

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// revise changes a message, unless it has expired, and pushes it again.
func (p *projector) revise(id string, change func(*Message) error) error {
	m, err := p.message(id)
	if m == nil {
		return err
	}
	if m.written {
		defer func() { m.Text = "" }()
		if _, err := p.db.one("SELECT text FROM messages WHERE sequence = ?", []any{int64(m.Sequence)}, &m.Text); err != nil {
			return err
		}
	}
	// A new message shares these with the journal's entry.
	m.Stored, m.Life = proto.CloneOf(m.Stored), cmp.Or(proto.CloneOf(m.Life), &journalv1.MessageLife{})
	if err := change(m); err != nil {
		return err
	}
	if m.written {
		if err := p.exec("UPDATE messages SET counts = ?, stored = ?, life = ?, text = ? WHERE sequence = ?",
			m.counts(), encode(m.Stored), m.encodedLife(), m.Text, int64(m.Sequence)); err != nil {
			return err
		}
	}
	return p.pushMessage(m, true)
}

// reword gives a message other content, in the search index and the mentions too.
func (p *projector) reword(m *Message, text string, files []*holdfastv1.File, mentioned *journalv1.Mentioned) error {
	list := func(add bool) error {
		if err := p.setMentions(m, add); err != nil || !m.written {
			return err
		}
		return p.index(m, add)
	}
	if err := list(false); err != nil {
		return err
	}
	m.Text, m.Life.Files, m.Stored.Mentioned = text, files, mentioned
	return list(true)
}

func (p *projector) edit(edited *journalv1.MessageEdited, atMs int64, texts *entryTexts) error {
	text, sequence, err := texts.take(edited.MessageId)
	if err != nil {
		return err
	}
	return p.revise(edited.MessageId, func(m *Message) error {
		m.Life.EditedMs, m.Life.TextSequence = atMs, sequence
		return p.reword(m, text.Text, text.Files, edited.Mentioned)
	})
}

func (p *projector) remove(id string) error {
	var leftThread string
	if err := p.revise(id, func(m *Message) error {
		if m.counts() {
			leftThread = m.Stored.ThreadId
		}
		m.Life.Removed, m.Life.Reactions, m.Life.EditedMs = true, nil, 0
		return p.reword(m, "", nil, nil)
	}); err != nil || leftThread == "" {
		return err
	}
	return p.revise(leftThread, func(first *Message) error { first.Life.ThreadReplies--; return nil })
}

func (p *projector) react(set *journalv1.ReactionSet) error {
	return p.revise(set.MessageId, func(m *Message) error {
		if !m.Life.Removed { // A part may have gone with its long message while the reaction was on its way.
			m.Life.Reactions = conversation.WithReaction(m.Life.Reactions, set)
		}
		return nil
	})
}

func (p *projector) joinThread(reply *Message) error {
	first, err := p.message(reply.Stored.ThreadId)
	if first == nil {
		return err
	}
	if reply.threadMs = first.CreatedMs; !reply.counts() {
		return nil
	}
	return p.revise(first.Stored.Id, func(first *Message) error {
		first.Life.ThreadReplies++
		first.Life.LastThreadReplyMs = reply.CreatedMs
		return nil
	})
}

// promote turns a progress message, with all its parts, into a reply.
func (p *projector) promote(promoted *journalv1.ReplyPromoted) (err error) {
	partIDs := []string{promoted.MessageId}
	if promoted.FirstPartId != "" {
		if err := p.writeMessages(); err != nil {
			return err
		}
		partIDs, err = p.db.texts("SELECT id FROM messages WHERE first_part_id = ? ORDER BY sequence", promoted.FirstPartId)
	}
	for _, id := range partIDs {
		if err := p.revise(id, func(m *Message) error { m.Stored.Kind = holdfastv1.MessageKind_MESSAGE_KIND_REPLY; return nil }); err != nil {
			return err
		}
	}
	return err
}
