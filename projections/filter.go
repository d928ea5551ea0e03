package projections

import (
	"context"
	"hash/crc32"
	"math"
	"sync/atomic"
)

const (
	// filterBits takes 8 MiB. With ten million messages, one new id in seven still needs a query.
	filterBits       = 1 << 26
	filterKeysAtOnce = 10_000
)

// idKey is the checksum under which a message's id is indexed.
func idKey(id string) int64 { return int64(int32(crc32.ChecksumIEEE([]byte(id)))) }

// idFilter tells without a query that a message id is new, which nearly every id that is looked up is.
type idFilter struct {
	words    [filterBits / 32]atomic.Uint32
	complete atomic.Bool
}

func (f *idFilter) place(key int64) (word *atomic.Uint32, bit uint32) {
	index := uint32(key) % filterBits
	return &f.words[index/32], 1 << (index % 32)
}

func (f *idFilter) add(key int64) {
	word, bit := f.place(key)
	word.Or(bit)
}

func (f *idFilter) lacks(key int64) bool {
	if !f.complete.Load() {
		return false
	}
	word, bit := f.place(key)
	return word.Load()&bit == 0
}

// fillFilter adds the messages from before this start; the projector adds the rest.
func (m *Model) fillFilter(ctx context.Context) {
	for key, found := int64(math.MinInt64), filterKeysAtOnce; found == filterKeysAtOnce; {
		var err error
		found, err = read(m, func(conn *connection) (found int, err error) {
			err = conn.each("SELECT id_key FROM messages WHERE id_key > ? ORDER BY id_key LIMIT ?", []any{key, filterKeysAtOnce},
				func() error { m.ids.add(key); found++; return nil }, &key)
			return found, err
		})
		if err != nil || ctx.Err() != nil {
			return // Look-ups then go on asking the file.
		}
	}
	m.ids.complete.Store(true)
}
