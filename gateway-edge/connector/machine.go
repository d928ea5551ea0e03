package connector

import (
	"context"
	"math"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	sampleInterval = 20 * time.Second
	sampleLifetime = 2 * time.Minute
	// The load is heavy once either percentage has been passed for heavyAfter without a break.
	heavyMemoryPercent = 85
	heavyCPUPercent    = 90
	heavyAfter         = time.Minute
)

// machineLoad samples this machine beside the heartbeats, so that a hung disk cannot hold one up.
type machineLoad struct {
	latest atomic.Pointer[loadSample]
}

type loadSample struct {
	machine           *wire.Machine
	at, strainedSince time.Time
}

// watch samples until ctx ends. read gives nil if the machine cannot be read.
func (m *machineLoad) watch(ctx context.Context, read func(context.Context) *wire.Machine) {
	for ok := true; ok; ok = sleep(ctx, sampleInterval) {
		sample := &loadSample{machine: read(ctx), at: time.Now()}
		if machine := sample.machine; machine != nil && (machine.MemoryPercent > heavyMemoryPercent || machine.CPUPercent > heavyCPUPercent) {
			sample.strainedSince = sample.at
			if last := m.latest.Load(); last != nil && !last.strainedSince.IsZero() {
				sample.strainedSince = last.strainedSince
			}
			machine.Heavy = sample.at.Sub(sample.strainedSince) >= heavyAfter
		}
		m.latest.Store(sample)
	}
}

// current gives nil unless there is a fresh sample.
func (m *machineLoad) current() *wire.Machine {
	if sample := m.latest.Load(); sample != nil && time.Since(sample.at) < sampleLifetime {
		return sample.machine
	}
	return nil
}

func (c *connector) readMachine(ctx context.Context) *wire.Machine {
	memory, memoryErr := mem.VirtualMemoryWithContext(ctx)
	average, err := load.AvgWithContext(ctx)
	if memoryErr != nil || err != nil || memory.Total == 0 {
		return nil
	}
	machine := &wire.Machine{
		CPUPercent:    percent(average.Load1, float64(runtime.NumCPU())),
		MemoryPercent: percent(float64(memory.Total)-float64(memory.Available), float64(memory.Total)), MemoryTotalBytes: new(float64(memory.Total)),
	}
	if memory.SwapTotal > 0 {
		machine.SwapUsedPercent = new(percent(float64(memory.SwapTotal-memory.SwapFree), float64(memory.SwapTotal)))
	}
	if volume, err := disk.UsageWithContext(ctx, c.StateDir); err == nil && volume.Total > 0 {
		machine.DiskFreePercent = new(percent(float64(volume.Free), float64(volume.Used+volume.Free)))
	}
	if own, err := (&process.Process{Pid: int32(os.Getpid())}).MemoryInfoWithContext(ctx); err == nil {
		machine.GatewayMemoryBytes = new(float64(own.RSS))
	}
	return machine
}

func percent(part, whole float64) float64 {
	return math.Round(min(max(100*part/max(whole, 1), 0), 100))
}
