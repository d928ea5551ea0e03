package projections

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

// Deleting a message leaves traces that SQLite's own secure deletion misses: words in the search index
// and in its table of page boundaries, and stale copies of rows in pages that were rebalanced. A scrub
// rewrites the index and clears those pages. Its cost follows the file's size, so one serves many erasures.
const (
	scrubRestPerWork = 500
	scrubRestMax     = 30 * time.Minute
	scrubRetry       = 5 * time.Second
	// How many pages are merged, or cleared, before the journal is followed again.
	mergePages = 200
	clearPages = 2000
	// pagesMax is the size, 128 GiB, from which a page number's first byte can be that of a page type.
	pagesMax = 2 << 24
)

// oweScrub notes that the open transaction takes text out.
func (p *projector) oweScrub() error {
	if p.erased {
		return nil
	}
	p.erased = true
	return p.exec("UPDATE progress SET erasures = erasures + 1")
}

func (m *Model) wakeScrubber() {
	select {
	case m.erased <- struct{}{}:
	default:
	}
}

// keepScrubbed scrubs whenever that is owed, with long rests, until ctx ends.
func (m *Model) keepScrubbed(ctx context.Context) {
	for {
		began := time.Now()
		err := m.scrub(ctx)
		rest := min(scrubRestPerWork*time.Since(began), scrubRestMax)
		if err != nil && ctx.Err() == nil && !errors.Is(err, ErrStopped) {
			m.log.Warn().Err(err).Msg("cannot scrub the read model yet")
			rest = scrubRetry
			m.wakeScrubber()
		}
		pause(ctx, rest)
		select {
		case <-ctx.Done():
			return
		case <-m.erased:
		}
	}
}

func (m *Model) scrub(ctx context.Context) error {
	erasures, err := read(m, func(conn *connection) (owed int64, err error) {
		_, err = conn.one("SELECT erasures FROM progress WHERE erasures > scrubbed", nil, &owed)
		return owed, err
	})
	if erasures == 0 {
		return err
	}
	for _, step := range scrubSteps() {
		for done := false; !done; {
			if err := m.maintain(ctx, func(p *projector) (err error) { done, err = step(p); return err }); err != nil {
				return err
			}
		}
	}
	for busy := true; ; {
		if err := m.maintain(ctx, func(p *projector) (err error) {
			if busy, err = p.emptyLog(); busy || err != nil {
				return err
			}
			return p.exec("UPDATE progress SET scrubbed = min(?, erasures)", erasures)
		}); err != nil || !busy {
			return err
		}
		pause(ctx, scrubRetry)
	}
}

func pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

// scrubSteps gives the steps of one scrub. Each is taken, in a transaction of its own, until it is done.
func scrubSteps() []func(*projector) (done bool, err error) {
	var page int64
	return []func(*projector) (bool, error){
		// FTS5 leaves an index in one piece as it is, so it gets another. No message has this sequence.
		func(p *projector) (bool, error) {
			return true, errors.Join(
				p.exec("INSERT INTO search (rowid, words) VALUES (0, 'x')"),
				p.exec("INSERT INTO search (search, rowid, words) VALUES ('delete', 0, 'x')"))
		},
		// A negative number starts a merge of all pieces. A positive one goes on with it, whatever is added meanwhile.
		func(p *projector) (bool, error) { _, err := p.merge(-mergePages); return true, err },
		func(p *projector) (bool, error) { return p.merge(mergePages) },
		func(p *projector) (done bool, err error) {
			page, done, err = p.clearUnused(page)
			return done, err
		},
	}
}

func (p *projector) merge(pages int) (done bool, err error) {
	var before, after int64
	_, beforeErr := p.db.one("SELECT total_changes()", nil, &before)
	err = p.exec("INSERT INTO search (search, rank) VALUES ('merge', ?)", pages)
	_, afterErr := p.db.one("SELECT total_changes()", nil, &after)
	return after-before < 2, errors.Join(beforeErr, err, afterErr) // Two are FTS5's sign that it did some work.
}

// clearUnused zeroes the unused middle of some of the pages after one, and gives the last that it looked at.
func (p *projector) clearUnused(after int64) (last int64, done bool, err error) {
	var pages int64
	if _, err := p.db.one("PRAGMA page_count", nil, &pages); err != nil {
		return 0, true, err
	} else if pages >= pagesMax {
		return 0, true, nil
	}
	for last = after + 1; last <= after+clearPages; last++ {
		var page []byte
		if found, err := p.db.one("SELECT data FROM sqlite_dbpage WHERE pgno = ?", []any{last}, &page); !found {
			return last, true, err
		}
		if unused := unusedPart(page); slices.ContainsFunc(unused, func(b byte) bool { return b != 0 }) {
			clear(unused)
			if err := p.exec("UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, last); err != nil {
				return last, true, err
			}
		}
	}
	return last - 1, false, nil
}

// unusedPart gives what lies between a b-tree page's cell pointers and its cells, as SQLite's file format
// lays them out. Other pages start with a page number, which [pagesMax] keeps from looking like a type.
func unusedPart(page []byte) []byte {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	header := 8
	switch page[0] {
	case interiorIndex, interiorTable:
		header += 4
	case leafIndex, leafTable:
	default:
		return nil
	}
	pointersEnd, cellsStart := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if pointersEnd > cellsStart || cellsStart > len(page) {
		return nil
	}
	return page[pointersEnd:cellsStart]
}

// emptyLog moves the log into the file and cuts it off. Pushes wait meanwhile, so a long read is not waited for.
func (p *projector) emptyLog() (busy bool, err error) {
	if _, err = p.db.pool.ExecContext(context.Background(), "PRAGMA busy_timeout(250)"); err == nil {
		_, err = p.db.one("PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, new(int), new(int))
	}
	_, resetErr := p.db.pool.ExecContext(context.Background(), "PRAGMA "+busyTimeout)
	return busy, errors.Join(err, resetErr)
}
