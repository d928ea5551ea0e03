package service

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAStandstillCountsAsAStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, began := newWakefulness(time.Minute), time.Now()
		ctx, stop := context.WithCancel(t.Context())
		go w.keep(ctx)
		time.Sleep(time.Hour)
		synctest.Wait()
		stop()
		time.Sleep(15 * time.Second)
		if got := w.since(); !got.Equal(began) {
			t.Errorf("after an hour's running and a short pause, it is awake since %v", got)
		}
		time.Sleep(15*time.Second + time.Millisecond)
		if got := w.since(); !got.Equal(time.Now()) {
			t.Errorf("after a standstill, it is awake since %v", got)
		}
	})
}

// A start may find the read model damaged, and rebuild it before any Gateway can connect.
func TestASlowStartIsNoGatewaysSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Service{watching: newWatching(DefaultHealthSettings()), ctx: t.Context()}
		s.healthKinds()
		time.Sleep(3 * time.Minute)
		if got := s.healthRules().Started; !got.Equal(time.Now()) {
			t.Errorf("silence counts from %v before the server could be reached", time.Since(got))
		}
	})
}
