package projections

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/words"
)

// searchBatch is how many of the index's hits are looked at before other reads get a turn.
const searchBatch = 5000

var errEnough = errors.New("the page is full")

// searchable gives all of a message that a search looks at.
func (m *Message) searchable() string {
	text := m.Text
	for _, file := range m.Life.GetFiles() {
		text += "\n" + file.Name
	}
	return text
}

// organizationKey is a key that no text gives, since none has a character from the private-use area.
func organizationKey(organizationID string) string {
	return "\uE000" + strings.ReplaceAll(organizationID, "_", "")
}

// index puts a message into the search index, or takes it out. It must then be as it was put in.
func (p *projector) index(m *Message, add bool) error {
	if p.words = words.AppendKeys(p.words[:0], m.searchable()); len(p.words) == 0 {
		return nil
	}
	c, err := p.conversation(m.ConversationID)
	if err != nil {
		return err
	}
	query := "INSERT INTO search (search, rowid, words) VALUES ('delete', ?, ?)"
	if add {
		query = "INSERT INTO search (rowid, words) VALUES (?, ?)"
	}
	return p.exec(query, int64(m.Sequence), string(append(p.words, organizationKey(c.OrganizationId)...)))
}

// Search is a search of some conversations of one organization.
type Search struct {
	Query           words.Query // Must have keys.
	OrganizationID  string
	ConversationIDs []string
	// The rest may be left out.
	AuthorID          string
	SinceMs, BeforeMs int64
	// Before is the sequence at which the last page ended.
	Before uint64
	Limit  int
}

func (s Search) match() string {
	match := `"` + organizationKey(s.OrganizationID) + `"`
	for _, key := range s.Query.Keys { // No key holds a quotation mark.
		if match += ` AND "` + key.Text + `"`; key.Prefix {
			match += "*"
		}
	}
	return match
}

// Search gives the newest messages that a search finds, oldest first.
func (m *Model) Search(ctx context.Context, s Search) (*Page, error) {
	search := searcher{Search: s, before: int64(cmp.Or(s.Before, math.MaxInt64))}
	for more := true; more && ctx.Err() == nil; {
		var err error
		if more, err = read(m, search.next); err != nil {
			return nil, err
		}
	}
	return read(m, func(conn *connection) (_ *Page, err error) {
		page := &Page{HasOlder: search.full}
		page.Messages, err = loadListed(conn, search.found)
		return page, cmp.Or(err, ctx.Err())
	})
}

type searcher struct {
	Search
	before int64
	found  []int64 // Newest first.
	bytes  int
	full   bool
}

// next looks at one batch of hits, and reports whether another is needed.
func (s *searcher) next(conn *connection) (more bool, err error) {
	var (
		hit      Message
		eligible bool
		seen     int
	)
	err = conn.each(`SELECT sequence, eligible, iif(eligible, life, NULL), iif(eligible, text, '') FROM (
			SELECT sequence, life, text, conversation_id IN (SELECT value FROM json_each(?3))
				AND ?4 IN ('', author_id) AND created_ms >= ?5 AND created_ms < ?6 AS eligible
			FROM search CROSS JOIN messages ON sequence = search.rowid
			WHERE search MATCH ?1 AND search.rowid < ?2 ORDER BY search.rowid DESC LIMIT ?7)`,
		[]any{s.match(), s.before, jsonList(s.ConversationIDs), s.AuthorID, s.SinceMs, cmp.Or(s.BeforeMs, math.MaxInt64), searchBatch}, func() error {
			if seen++; !eligible || !s.Query.Matches(hit.searchable()) {
				return nil
			}
			if s.full = len(s.found) == s.Limit || s.bytes >= pageBytesMax; s.full {
				return errEnough
			}
			s.found, s.bytes = append(s.found, s.before), s.bytes+len(hit.Text)
			return nil
		}, &s.before, &eligible, decode(&hit.Life), &hit.Text)
	if s.full {
		return false, nil
	}
	return seen == searchBatch, err
}
