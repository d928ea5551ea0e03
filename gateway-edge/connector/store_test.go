package connector

import (
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func newStore(t *testing.T) *store {
	s, err := openStore(filepath.Join(t.TempDir(), "queue.db"), func(error) {})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	return s
}

func (s *store) ask(t *testing.T, query string) (answer string) {
	t.Helper()
	if err := s.write(func() { s.query(func(row *sql.Rows) error { return row.Scan(&answer) }, query) }); err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestTheQueueIsLoggedAndFullySynced(t *testing.T) {
	s := newStore(t)
	wantEqual(t, "journal mode", s.ask(t, "PRAGMA journal_mode"), "wal")
	wantEqual(t, "synchronous", s.ask(t, "PRAGMA synchronous"), "2")
}

func TestPruneKeepsTheNewest20000OfEachEnding(t *testing.T) {
	s, now := newStore(t), time.Now()
	err := errors.Join(s.write(func() {
		for state, rows := range map[string]int{stateCompleted: 20_001, stateFailed: 20_000, "pending": 20_001} {
			s.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)
				INSERT INTO inbound (id, conversation, state, received_ms, finished_ms)
				SELECT ?2 || i, 'dm', ?2, 0, iif(?2 = 'pending', NULL, ?3 - i) FROM n`, rows, state, now.UnixMilli())
		}
	}), s.prune(now))
	wantEqual(t, "error", err, nil)
	wantEqual(t, "rows", s.ask(t, "SELECT group_concat(state || ' ' || n, ', ') FROM (SELECT state, count(*) n FROM inbound GROUP BY 1 ORDER BY 1)"),
		"completed 20000, failed 20000, pending 20001")
	wantEqual(t, "the oldest", s.ask(t, "SELECT count(*) FROM inbound WHERE id = 'completed20001'"), "0")
}

func TestAStaleClaimChangesNothing(t *testing.T) {
	s, now := newStore(t), time.Now()
	offer := offerFrame("e1", "dm_1", "hi")
	stale, owner, out := &message{id: "e1"}, &message{id: "e1"}, &send{frames: []*wire.Frame{silence(offer)}}
	_, err := s.apply([]*wire.Frame{offer}, now)
	wantEqual(t, "error", errors.Join(err, s.claim(stale), s.release(stale), s.claim(owner)), nil)
	for _, err := range []error{s.release(stale), s.addProgress(stale, out), s.finish(stale, stateCompleted, out, now), s.claim(stale)} {
		wantEqual(t, "claim lost", errors.Is(err, ErrTurnEnded), true)
	}
	wantEqual(t, "error", s.finish(owner, stateCompleted, out, now), nil)
	wantEqual(t, "a second finish", errors.Is(s.finish(owner, stateCompleted, out, now), ErrTurnEnded), true)
	wantEqual(t, "sends", s.ask(t, "SELECT count(*) FROM outbound"), "1")
}

func TestAMessageThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	connected(t, func(r *rig) {
		r.crash()
		s, err := openStore(queuePath(r.config.StateDir, "con_1"), func(error) {})
		r.must(err)
		r.must(s.write(func() {
			s.exec("CREATE TRIGGER full BEFORE INSERT ON inbound BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
		}))
		s.close()
		r.start()
		r.offer("e1", "dm_1")
		<-r.ended
		wantError(r.t, r.stop(), "disk is full")
		r.expect("announce", "close 1001")
	})
}

func TestANewerQueueIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "queue.db")
	s, err := openStore(path, func(error) {})
	wantEqual(t, "error", err, nil)
	wantEqual(t, "error", s.write(func() { s.exec("PRAGMA user_version = 99") }), nil)
	s.close()
	_, err = openStore(path, func(error) {})
	wantError(t, err, "newer connector")
}

func TestOutboundIDsFitTheProtocol(t *testing.T) {
	wantEqual(t, "at the limit", notice(&delivery{id: strings.Repeat("e", 116)}, "").OutboundID, "turn-failed:"+strings.Repeat("e", 116))
	wantEqual(t, "past the limit", len(notice(&delivery{id: strings.Repeat("e", 117)}, "").OutboundID), len("turn-failed:")+64)
}
