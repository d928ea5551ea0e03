package projections

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/words"
)

const (
	// searchBatch is how many of the index's hits are looked at before other reads get a turn.
	searchBatch = 2000
	// narrowingMax is the most conversations that are named to the index, each of which costs a look-up.
	narrowingMax = 500
)

var errEnough = errors.New("the page is full")

// Search is a search of some conversations of one organization.
type Search struct {
	Query           words.Query // Must have keys.
	OrganizationID  string
	ConversationIDs []string
	// The rest may be left out.
	AuthorID          string
	SinceMs, BeforeMs int64
	// From is the lowest sequence to look at, and Before the one at which the last page ended.
	From, Before uint64
	Limit        int
}

// match gives the index's query. It names several conversations only once the hits have proved to be mostly in others.
func (s *searcher) match() string {
	quoted := func(id string) string { return `"` + string(appendIDKey(nil, id)) + `"` }
	terms := []string{quoted(s.OrganizationID)}
	if count := len(s.ConversationIDs); count == 1 || s.batches > 0 && count <= narrowingMax {
		within := make([]string, count)
		for i, id := range s.ConversationIDs {
			within[i] = quoted(id)
		}
		terms[0] = "(" + strings.Join(within, " OR ") + ")"
	}
	if s.AuthorID != "" {
		terms = append(terms, quoted(s.AuthorID))
	}
	for _, key := range s.Query.Keys { // No key holds a quotation mark.
		if terms = append(terms, `"`+key.Text+`"`); key.Prefix {
			terms[len(terms)-1] += "*"
		}
	}
	return strings.Join(terms, " AND ")
}

// Search gives the newest messages that a search finds, oldest first.
func (m *Model) Search(ctx context.Context, s Search) (*Page, error) {
	select {
	case m.searching <- struct{}{}: // Searches leave readers for all else.
		defer func() { <-m.searching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.BeforeMs = cmp.Or(s.BeforeMs, math.MaxInt64)
	search := searcher{Search: s}
	more, err := read(m, search.start)
	for ; more && cmp.Or(err, ctx.Err()) == nil; search.batches++ {
		more, err = read(m, search.next)
	}
	if err != nil {
		return nil, err
	}
	return read(m, func(conn *connection) (_ *Page, err error) {
		page := &Page{HasOlder: search.full}
		page.Messages, err = loadListed(conn, search.found)
		return page, cmp.Or(err, ctx.Err())
	})
}

type searcher struct {
	Search
	from, before int64 // The sequences that are left to look at.
	batches      int
	found        []int64 // Newest first.
	bytes        int
	full         bool
}

func (s *searcher) start(conn *connection) (more bool, err error) {
	_, err = conn.one("SELECT ifnull(min(first), 0), ifnull(max(last), -1) + 1 FROM hours WHERE hour BETWEEN ? AND ?",
		[]any{hourOf(s.SinceMs), hourOf(s.BeforeMs)}, &s.from, &s.before)
	s.from, s.before = max(s.from, int64(s.From)), min(s.before, int64(cmp.Or(s.Before, math.MaxInt64)))
	return len(s.ConversationIDs) > 0, err
}

// next looks at one batch of hits, and reports whether another is needed.
func (s *searcher) next(conn *connection) (more bool, err error) {
	var (
		hit      Message
		eligible bool
		seen     int
		batch    = searchBatch << min(s.batches, 4) // Each batch expands a prefix anew, so they grow.
	)
	err = conn.each(`SELECT sequence, eligible, iif(eligible, life, NULL), iif(eligible, text, '') FROM (
			SELECT sequence, life, text, conversation_id IN (SELECT value FROM json_each(?3))
				AND ?4 IN ('', author_id) AND created_ms >= ?5 AND created_ms < ?6 AS eligible
			FROM search CROSS JOIN messages ON sequence = search.rowid
			WHERE search MATCH ?1 AND search.rowid < ?2 AND search.rowid >= ?8 ORDER BY search.rowid DESC LIMIT ?7)`,
		[]any{s.match(), s.before, jsonList(s.ConversationIDs), s.AuthorID, s.SinceMs, s.BeforeMs, batch, s.from}, func() error {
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
	return seen == batch, err
}
