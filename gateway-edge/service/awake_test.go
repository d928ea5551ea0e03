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
