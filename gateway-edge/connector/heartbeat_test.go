package connector

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func TestLoadIsReportedOnlyIfOfferedAndAllowed(t *testing.T) {
	for _, tc := range []struct{ offered, forbidden, want bool }{{true, false, true}, {true, true, false}, {false, false, false}} {
		t.Run(fmt.Sprintf("%+v", tc), func(t *testing.T) {
			scenario(t, func(r *rig) {
				r.config.NoMachineStats = tc.forbidden
				if tc.offered {
					r.server.welcome = func(f *wire.Frame) { f.Capabilities = append(f.Capabilities, wire.CapabilityMachineStats) }
				}
				r.start()
				time.Sleep(wire.HeartbeatInterval)
				machine := r.read(wire.TypePing)[1].Machine
				wantEqual(r.t, "reported", machine != nil, tc.want)
				if machine != nil && (*machine.MemoryTotalBytes <= *machine.GatewayMemoryBytes || *machine.GatewayMemoryBytes <= 0 || machine.DiskFreePercent == nil) {
					r.t.Errorf("this machine is read as %+v", machine)
				}
			})
		})
	}
}

func TestTheServerCanAskOnlyForMoreHeartbeats(t *testing.T) {
	for askedMs, want := range map[int64]int{2500: 11, 60_000: 2, -1: 2, 1: 251} {
		scenario(t, func(r *rig) {
			r.server.welcome = func(f *wire.Frame) { f.HeartbeatMs = askedMs }
			r.start()
			time.Sleep(wire.HeartbeatInterval)
			wantEqual(r.t, fmt.Sprint("pings when asked for ", askedMs), len(r.read(wire.TypePing)), want)
		})
	}
}

func TestLoadIsHeavyAfterAnUnbrokenMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var load machineLoad
		readings := make(chan *wire.Machine)
		defer close(readings)
		go load.watch(t.Context(), func(context.Context) *wire.Machine { return <-readings })
		for i, step := range []struct {
			cpu, memory float64
			heavy       bool
		}{{91, 0, false}, {91, 0, false}, {91, 0, false}, {90, 85, false}, {91, 0, false}, {0, 86, false}, {0, 86, false}, {91, 0, true}, {0, 0, false}} {
			readings <- &wire.Machine{CPUPercent: step.cpu, MemoryPercent: step.memory}
			synctest.Wait()
			wantEqual(t, fmt.Sprint("heavy at sample ", i), load.current().Heavy, step.heavy)
		}
		time.Sleep(sampleLifetime) // The next reading hangs.
		wantEqual(t, "a stale sample is reported", load.current() != nil, false)
	})
}
