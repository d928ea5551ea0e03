package projections

import (
	"math"
	"slices"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// pageBytesMax ends a page of long messages early.
const pageBytesMax = 8 << 20

// Window says which stretch of a conversation to give. With none of its three places, that is the newest.
type Window struct {
	ConversationID string
	// ThreadID keeps to one thread of it, and TopLevel to none but those whose first message has expired.
	ThreadID string
	TopLevel bool
	// Sequences of messages. Only Around is itself part of the page.
	Before, After, Around uint64
	// From is the lowest sequence that any page may have.
	From       uint64
	Limit      int
	KeptFromMs int64
}

// Page is a stretch of one conversation, as it stood at one position of the journal.
type Page struct {
	Messages           []*Message // Oldest first.
	HasOlder, HasNewer bool
	Position           uint64
}

// Public gives the page's messages as the API shows them.
func (p *Page) Public() []*holdfastv1.Message {
	list := make([]*holdfastv1.Message, len(p.Messages))
	for i, message := range p.Messages {
		list[i] = message.Public()
	}
	return list
}

// History gives a page of a conversation.
func (m *Model) History(w Window) (*Page, error) {
	return read(m, func(conn *connection) (*Page, error) {
		page := &Page{}
		return page, conn.consistently(func() error { return page.load(conn, w) })
	})
}

func (p *Page) load(conn *connection, w Window) (err error) {
	if _, err := conn.one("SELECT position FROM progress", nil, &p.Position); err != nil {
		return err
	}
	// The page has the older messages below the split, and the newer ones from there on.
	split, olderMax := int64(math.MaxInt64), w.Limit
	switch {
	case w.Before != 0:
		split = int64(w.Before)
	case w.After != 0:
		split, olderMax = int64(w.After)+1, 0
	case w.Around != 0:
		split, olderMax = int64(w.Around), w.Limit/2
	}
	older, hasOlder, err := w.walk(conn, "<", "DESC", split, olderMax)
	if err != nil {
		return err
	}
	newer, hasNewer, err := w.walk(conn, ">=", "ASC", split, w.Limit-olderMax)
	if err != nil {
		return err
	}
	p.HasOlder, p.HasNewer = hasOlder, hasNewer
	p.Messages, err = loadListed(conn, slices.Concat(older, newer))
	return err
}

// walk gives the sequences of up to limit messages on one side of the split, and whether more follow.
func (w Window) walk(conn *connection, side, order string, split int64, limit int) (sequences []int64, more bool, err error) {
	from := "SELECT sequence, octet_length(text) FROM messages WHERE sequence " + side + " ?1 AND created_ms >= ?2 AND "
	query, args := from+"conversation_id = ?4 AND (NOT ?5 OR thread_id IS NULL OR thread_ms < ?2)", []any{split, w.KeptFromMs, limit + 1, w.ConversationID, w.TopLevel}
	if w.ThreadID != "" {
		query = from + "+conversation_id = ?4 AND thread_id = ?5 UNION ALL " + from + "+conversation_id = ?4 AND id = ?5 AND id_key = ?6"
		args = append(args[:4], w.ThreadID, idKey(w.ThreadID))
	}
	var sequence, size, total int64
	err = conn.each(query+" ORDER BY 1 "+order+" LIMIT ?3", args, func() error {
		if sequence < int64(w.From) {
			return nil
		}
		if more = len(sequences) == limit || total >= pageBytesMax; !more {
			sequences, total = append(sequences, sequence), total+size
		}
		return nil
	}, &sequence, &size)
	return sequences, more, err
}
