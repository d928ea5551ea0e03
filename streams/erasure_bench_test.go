package streams

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// filled gives a journal with rounds of one 200-byte text from each of 400 actors. Every hundredth
// round has snapshots.
func filled(b *testing.B, rounds int) (j *Journal, texts []uint64) {
	j = open(b, b.TempDir()).Journal
	entries := make([]*Entry, 400)
	for round := range rounds {
		for i := range entries {
			if entries[i] = after(entries[i], fmt.Sprint("org.kind.", i), strings.Repeat("x", 200)); round%100 == 99 {
				withSnapshot(entries[i])
			}
		}
		store(b, j, entries...)
		for _, entry := range entries {
			texts = append(texts, entry.TextSequence(0))
		}
	}
	return j, texts
}

func BenchmarkEraseTexts(b *testing.B) {
	for name, rounds := range map[string]int{"a small block": 2, "a full block": 60} {
		b.Run(name, func(b *testing.B) {
			j, texts := filled(b, rounds)
			for i := 0; b.Loop(); i++ {
				check(b, j.EraseTexts(b.Context(), "org", texts[i:i+1]))
			}
		})
	}
}

func BenchmarkAppendBesideErasure(b *testing.B) {
	for name, erasing := range map[string]bool{"alone": false, "erasing": true} {
		b.Run(name, func(b *testing.B) {
			j, texts := filled(b, 60)
			stop, erasedCount := make(chan struct{}), make(chan int)
			go func() {
				count := 0
				defer func() { erasedCount <- count }()
				for ; erasing; count++ {
					select {
					case <-stop:
						return
					default:
					}
					if err := j.EraseTexts(b.Context(), "org", texts[count:count+1]); err != nil {
						b.Error(err)
						return
					}
				}
			}()
			var (
				last  *Entry
				waits []time.Duration
			)
			for b.Loop() {
				began := time.Now()
				last = after(last, "org.kind.writer", "text")
				store(b, j, last)
				waits = append(waits, time.Since(began))
			}
			close(stop)
			slices.Sort(waits)
			b.ReportMetric(float64(<-erasedCount)/b.Elapsed().Seconds(), "erased/s")
			b.ReportMetric(waits[len(waits)*99/100].Seconds()*1000, "p99-ms")
			b.ReportMetric(waits[len(waits)-1].Seconds()*1000, "max-ms")
		})
	}
}

func BenchmarkRetention(b *testing.B) {
	for name, run := range map[string]func(*testing.B, *Journal) error{
		"Expire": func(b *testing.B, j *Journal) error { return j.Expire(b.Context(), "org", midnight(1)) },
		"Trim":   func(b *testing.B, j *Journal) error { return j.Trim(b.Context(), "org", soon()) },
	} {
		b.Run(name, func(b *testing.B) {
			j, texts := filled(b, 100)
			began := time.Now()
			check(b, run(b, j))
			first := time.Since(began)
			for b.Loop() { // With nothing left to do.
				check(b, run(b, j))
			}
			b.ReportMetric(float64(first.Microseconds())/float64(len(texts)), "first-µs/entry")
		})
	}
}
