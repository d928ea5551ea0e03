package projections

import (
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/words"
)

// searchable gives all of a message that a search looks at.
func (m *Message) searchable() string {
	parts := []string{m.Text}
	for _, file := range m.Life.GetFiles() {
		parts = append(parts, file.Name)
	}
	return strings.Join(parts, "\n")
}

// appendIDKey adds the key of an organization, a conversation or an author. No text gives such a key,
// since none keeps a character from the private-use area.
func appendIDKey(keys []byte, id string) []byte {
	keys = append(keys, "\uE000"...)
	for _, c := range []byte(id) {
		if c >= 'a' && c <= 'z' || c >= '0' && c <= '9' {
			keys = append(keys, c)
		}
	}
	return keys
}

// index puts a message into the search index, or takes it out. It must then be as it was put in.
func (p *projector) index(m *Message, add bool) error {
	text := m.searchable()
	if !add && text != "" {
		if err := p.oweScrub(); err != nil {
			return err
		}
	}
	if p.words = words.AppendKeys(p.words[:0], text); len(p.words) == 0 {
		return nil
	}
	c, err := p.conversation(m.ConversationID)
	if err != nil {
		return err
	}
	for _, id := range []string{c.OrganizationId, c.Id, m.Stored.AuthorId} {
		p.words = append(appendIDKey(p.words, id), ' ')
	}
	query := "INSERT INTO search (search, rowid, words) VALUES ('delete', ?, ?)"
	if add {
		query = "INSERT INTO search (rowid, words) VALUES (?, ?)"
	}
	return p.exec(query, int64(m.Sequence), string(p.words))
}

func hourOf(ms int64) int64 { return ms / time.Hour.Milliseconds() }

// noteHours records between which sequences each hour's messages lie. The clock may have stepped back, so they can overlap.
func (p *projector) noteHours(messages []*Message) error {
	spans := map[int64][2]int64{}
	for _, m := range messages {
		hour, sequence := hourOf(m.CreatedMs), int64(m.Sequence)
		if span, ok := spans[hour]; ok {
			spans[hour] = [2]int64{min(span[0], sequence), max(span[1], sequence)}
		} else {
			spans[hour] = [2]int64{sequence, sequence}
		}
	}
	for hour, span := range spans {
		if err := p.exec("INSERT INTO hours VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET first = min(first, ?2), last = max(last, ?3)", hour, span[0], span[1]); err != nil {
			return err
		}
	}
	return nil
}
