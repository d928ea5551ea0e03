package service

import (
	"context"
	"sync"
	"time"
)

// stallMin is the shortest standstill that counts, so that a busy machine does not pass for a stopped one.
const stallMin = 5 * time.Second

// wakefulness knows since when the process has been running without a break. A paused or suspended
// machine hears no heartbeats, and must no more blame its Gateways for that than one that was restarted.
type wakefulness struct {
	stall time.Duration

	mu          sync.Mutex
	began, seen time.Time
}

func newWakefulness(warningAfter time.Duration) *wakefulness {
	return &wakefulness{stall: max(warningAfter/4, stallMin)}
}

// since also notices a break itself: after one, a deadline may ring before [wakefulness.keep] has run.
func (w *wakefulness) since() time.Time {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	// By the wall clock, since the monotonic one stands still in a suspended machine.
	if now.Round(0).Sub(w.seen) > w.stall {
		w.began = now
	}
	w.seen = now.Round(0)
	return w.began
}

// keep shows that the process is running, until ctx ends.
func (w *wakefulness) keep(ctx context.Context) {
	ticker := time.NewTicker(w.stall * 2 / 3)
	defer ticker.Stop()
	for {
		w.since()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
