package connector

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	dedupeWindow  = 30 * 24 * time.Hour
	dedupeRowsMax = 20_000 // Of completed rows, and again of failed ones.
)

// The states in which a message ends. Before, it is pending or claimed.
const (
	stateCompleted = "completed"
	stateFailed    = "failed" // A dead letter: its turn could not be run to an end.
)

// migrations each take the schema to its next version.
//
// State has no index: every commit would write it, and only a start and the hourly prune would read it.
var migrations = []string{`
CREATE TABLE inbound (
	position      INTEGER PRIMARY KEY,
	id            TEXT NOT NULL UNIQUE,
	conversation  TEXT NOT NULL,
	frame         BLOB,                        -- Dropped when the row is finished.
	state         TEXT NOT NULL DEFAULT 'pending',
	token         TEXT,                        -- Only while claimed.
	failures      INTEGER NOT NULL DEFAULT 0,  -- Of hand-offs.
	interruptions INTEGER NOT NULL DEFAULT 0,
	silent        INTEGER NOT NULL DEFAULT 0,
	received_ms   INTEGER NOT NULL,
	due_ms        INTEGER NOT NULL DEFAULT 0,
	finished_ms   INTEGER
);
CREATE TABLE outbound (
	position INTEGER PRIMARY KEY AUTOINCREMENT,
	delivery TEXT NOT NULL,
	frames   BLOB NOT NULL,                    -- One part a line.
	refusals INTEGER NOT NULL DEFAULT 0
);
PRAGMA user_version = 1;`, `
ALTER TABLE outbound ADD COLUMN file_count INTEGER NOT NULL DEFAULT 0;
CREATE TABLE attachment (
	send     INTEGER NOT NULL,
	position INTEGER NOT NULL,
	name     TEXT NOT NULL,
	content  BLOB,
	PRIMARY KEY (send, position)
);
CREATE TRIGGER drop_attachments AFTER DELETE ON outbound WHEN old.file_count > 0
BEGIN DELETE FROM attachment WHERE send = old.position; END;
PRAGMA user_version = 2;`}

// store is the two durable queues. Any error but ErrTurnEnded has already halted the connector.
type store struct{ *database }

// message is an unfinished row of the inbound queue.
type message struct {
	id, conversation        string
	frame                   *wire.Frame // Nil if the stored one is damaged.
	token                   string
	failures, interruptions int
	received, due           time.Time
}

// send is the parts of one reply, progress message, notice or silence, as a row of the outbound queue,
// or else of a post.
type send struct {
	position int64 // Zero for a post.
	frames   []*wire.Frame
	refusals int
	// files is dropped once a row has them. fileCount includes those that were never taken.
	files     []Attachment
	fileCount int
}

func sendOf(frame *wire.Frame) *send { return &send{frames: []*wire.Frame{frame}} }

func (s *send) head() *wire.Frame { return s.frames[0] }

// Each connector has its own file, so a reply never goes out under another one's credential.
func queuePath(stateDir, connectorID string) string {
	return filepath.Join(stateDir, "queue-"+safe.Digest(connectorID)[:16]+".db")
}

func openStore(path string, onFail func(error)) (*store, error) {
	db, err := openDatabase(path, onFail)
	if err != nil {
		return nil, fmt.Errorf("cannot open the queue %s: %w", path, err)
	}
	err = db.write(func() {
		var version int
		db.query(func(row *sql.Rows) error { return row.Scan(&version) }, "PRAGMA user_version")
		if version > len(migrations) {
			db.ok(errors.New("a newer connector wrote it; update this one"))
			return
		}
		for _, migration := range migrations[version:] {
			db.exec(migration)
		}
	})
	if err != nil {
		db.close()
		return nil, err
	}
	return &store{db}, nil
}

// unfinished frees the claims of the last process, and gives both queues, oldest first.
func (s *store) unfinished() (messages []*message, sends []*send, err error) {
	err = s.write(func() {
		s.exec("UPDATE inbound SET state = 'pending', token = NULL, interruptions = interruptions + 1 WHERE state = 'claimed'")
		s.query(func(row *sql.Rows) error {
			var m message
			var frame []byte
			var received, due int64
			err := row.Scan(&m.id, &m.conversation, &frame, &m.failures, &m.interruptions, &received, &due)
			m.received, m.due = time.UnixMilli(received), time.UnixMilli(due)
			if decoded, err := wire.Decode(frame); err == nil && wellFormed(decoded) {
				m.frame = decoded
			}
			messages = append(messages, &m)
			return err
		}, "SELECT id, conversation, frame, failures, interruptions, received_ms, due_ms FROM inbound WHERE state = 'pending' ORDER BY position")
		s.query(func(row *sql.Rows) error {
			var out send
			var lines []byte
			if err := row.Scan(&out.position, &lines, &out.refusals, &out.fileCount); err != nil {
				return err
			}
			for line := range bytes.SplitSeq(lines, []byte("\n")) {
				frame, err := wire.Decode(line)
				if err != nil {
					return fmt.Errorf("outbound row %d is damaged: %w", out.position, err)
				}
				out.frames = append(out.frames, frame)
			}
			sends = append(sends, &out)
			return nil
		}, "SELECT position, frames, refusals, file_count FROM outbound ORDER BY position")
	})
	return messages, sends, err
}

// effect is what an offer or a stop did to the inbound queue.
type effect int

const (
	effectNone   effect = iota // A repeat, or a stop of nothing.
	effectQueued               // A new message.
	effectSilent               // A repeat of a message that the agent chose not to answer.
	effectStopped
)

// apply stores offers and stops, in order.
func (s *store) apply(frames []*wire.Frame, now time.Time) ([]effect, error) {
	effects := make([]effect, len(frames))
	return effects, s.write(func() {
		for i, frame := range frames {
			if frame.Type == wire.TypeTurnStop {
				effects[i] = s.stop(frame.EventID, now)
			} else {
				effects[i] = s.admit(frame, now)
			}
		}
	})
}

func (s *store) admit(offer *wire.Frame, now time.Time) effect {
	if added, _ := s.exec("INSERT OR IGNORE INTO inbound (id, conversation, frame, received_ms) VALUES (?, ?, ?, ?)",
		offer.EventID, offer.ChannelID, wire.Encode(offer), now.UnixMilli()); added {
		return effectQueued
	}
	var silent bool
	s.query(func(row *sql.Rows) error { return row.Scan(&silent) }, "SELECT silent FROM inbound WHERE id = ?", offer.EventID)
	if silent {
		return effectSilent
	}
	return effectNone
}

func (s *store) stop(id string, now time.Time) effect {
	if stopped, _ := s.exec("UPDATE inbound SET state = 'completed', token = NULL, frame = NULL, finished_ms = ? WHERE id = ? AND finished_ms IS NULL",
		now.UnixMilli(), id); !stopped {
		return effectNone
	}
	s.exec("DELETE FROM outbound WHERE delivery = ?", id)
	return effectStopped
}

// transition runs an update that matches only while the caller owns the row and, if it did match,
// queues out (unless nil) in the same transaction.
func (s *store) transition(out *send, update string, args ...any) error {
	var owned bool
	lines := encodeLines(out)
	err := s.write(func() {
		if owned, _ = s.exec(update, args...); owned && out != nil {
			_, out.position = s.exec("INSERT INTO outbound (delivery, frames, file_count) VALUES (?, ?, ?)", out.head().EventID, lines, out.fileCount)
			for i, file := range out.files {
				s.exec("INSERT INTO attachment VALUES (?, ?, ?, ?)", out.position, i, file.Name, file.Content)
			}
		}
	})
	if err == nil && !owned {
		return ErrTurnEnded
	}
	return err
}

func (s *store) claim(m *message) error {
	m.token = rand.Text()
	return s.transition(nil, "UPDATE inbound SET state = 'claimed', token = ? WHERE id = ? AND state = 'pending'", m.token, m.id)
}

// release gives a claim back, to be tried again when m is due.
func (s *store) release(m *message) error {
	return s.transition(nil, "UPDATE inbound SET state = 'pending', token = NULL, failures = ?, due_ms = ? WHERE id = ? AND token = ?",
		m.failures, m.due.UnixMilli(), m.id, m.token)
}

func (s *store) addProgress(m *message, out *send) error {
	return s.transition(out, "UPDATE inbound SET due_ms = due_ms WHERE id = ? AND token = ?", m.id, m.token)
}

// finish ends a message and queues its result at once, so no crash can separate or repeat the two.
func (s *store) finish(m *message, state string, out *send, now time.Time) error {
	return s.transition(out, "UPDATE inbound SET state = ?, token = NULL, frame = NULL, silent = ?, finished_ms = ? WHERE id = ? AND token = ?",
		state, out.head().Type == wire.TypeTurnSilent, now.UnixMilli(), m.id, m.token)
}

func (s *store) attachments(out *send) (files []Attachment, err error) {
	err = s.write(func() {
		s.query(func(row *sql.Rows) error {
			var file Attachment
			err := row.Scan(&file.Name, &file.Content)
			files = append(files, file)
			return err
		}, "SELECT name, content FROM attachment WHERE send = ? ORDER BY position", out.position)
	})
	return files, err
}

func (s *store) countRefusals(out *send) error {
	return s.write(func() { s.exec("UPDATE outbound SET refusals = ? WHERE position = ?", out.refusals, out.position) })
}

// replace puts other frames in a send's place in the queue.
func (s *store) replace(out *send, frames ...*wire.Frame) error {
	out.frames, out.refusals, out.fileCount = frames, 0, 0
	return s.write(func() {
		s.exec("DELETE FROM attachment WHERE send = ?", out.position)
		s.exec("UPDATE outbound SET frames = ?, refusals = 0, file_count = 0 WHERE position = ?", encodeLines(out), out.position)
	})
}

func (s *store) remove(out *send) error {
	return s.write(func() { s.exec("DELETE FROM outbound WHERE position = ?", out.position) })
}

// prune forgets old finished messages, and empties the write-ahead log, which holds copies of text.
func (s *store) prune(now time.Time) error {
	return s.submit(job{flushWAL: true, change: func() {
		for _, state := range []string{stateCompleted, stateFailed} {
			s.exec("DELETE FROM inbound WHERE state = ? AND finished_ms < ?", state, now.Add(-dedupeWindow).UnixMilli())
			s.exec(`DELETE FROM inbound WHERE position IN (
				SELECT position FROM inbound WHERE state = ? ORDER BY finished_ms DESC, position DESC LIMIT -1 OFFSET ?)`, state, dedupeRowsMax)
		}
	}})
}

func encodeLines(out *send) []byte {
	if out == nil {
		return nil
	}
	lines := make([][]byte, len(out.frames))
	for i, frame := range out.frames {
		lines[i] = wire.Encode(frame)
	}
	return bytes.Join(lines, []byte("\n"))
}
