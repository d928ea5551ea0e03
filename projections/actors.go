package projections

import (
	"context"
	"time"
)

// Version gives the last version seen of an actor, or 0.
func (m *Model) Version(_ context.Context, address string) (uint64, error) {
	return read(m, func(conn *connection) (version uint64, err error) {
		_, err = conn.one("SELECT version FROM actors WHERE address = ?", []any{address}, &version)
		return version, err
	})
}

// Due lists the actors whose last record has a deadline no later than by, earliest first.
func (m *Model) Due(_ context.Context, by time.Time) ([]string, error) {
	return read(m, func(conn *connection) ([]string, error) {
		return conn.texts("SELECT address FROM actors WHERE deadline_ms <= ? ORDER BY deadline_ms", by.UnixMilli())
	})
}
