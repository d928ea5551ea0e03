package service

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	modelNameMax    = 128
	warnedAgentsMax = 50
	// usageSignalled is the bit of a turn's signals that no kind of step has.
	usageSignalled = 1 << 31
)

// pulses has each Gateway's latest heartbeat. Nothing of it is stored.
type pulses struct {
	mu          sync.RWMutex
	byConnector map[string]pulse
}

type pulse struct {
	counted time.Time
	// connection is the socket of the one that counted.
	connection uint64
	load       *holdfastv1.MachineLoad
}

func (p *pulses) of(connectorID string) pulse {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.byConnector[connectorID]
}

// beat notes a heartbeat. It gives the one that counted before, and whether this one counts.
func (p *pulses) beat(connectorID string, connection uint64, load *holdfastv1.MachineLoad, timings health.Timings) (before time.Time, counts bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	latest, now := p.byConnector[connectorID], time.Now()
	before, latest.load = latest.counted, load
	if counts = timings.Counts(before, now); counts {
		latest.counted, latest.connection = now, connection
	}
	p.byConnector[connectorID] = latest
	return before, counts
}

func (p *pulses) forget(connectorID string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.byConnector, connectorID)
}

// Heartbeat gives how often the connector must send one, if that is more often than it would by itself.
func (g *Gateway) Heartbeat() time.Duration {
	if interval := g.s.config.Health.Heartbeat(); interval < wire.HeartbeatInterval {
		return interval
	}
	return 0
}

// Ping takes a heartbeat, and reports whether the socket is still the live one. It waits for no disk.
func (g *Gateway) Ping(ctx context.Context, frame *wire.Frame) bool {
	if !g.CheckLive(ctx) {
		return false
	}
	o, c, err := g.facts(ctx)
	if err != nil {
		return false
	}
	before, counts := g.s.pulses.beat(g.ConnectorID, g.connection, g.loadOf(frame.Machine, c), g.s.config.Health.Timings)
	if !counts {
		return true
	}
	signal := health.Signal{Tick: healthTick(o, c, before), OrganizationID: g.OrganizationID, ConnectorID: g.ConnectorID, Versions: versionsOf(c)}
	signal.Versions.Openclaw = cmp.Or(input.Cut(input.OneLine(frame.OpenClawVersion), versionMax), signal.Versions.Openclaw)
	// Essential, since a busy server must not take its Gateways for offline. Their spacing bounds these.
	g.s.runtime.Submit(ctx, runtime.Request{To: ids.HealthAddress(g.OrganizationID, g.ConnectorID), Command: signal, Essential: true},
		func(runtime.Result, error) {}) // The next heartbeat makes up for one that fails.
	return true
}

func versionsOf(c *journalv1.Connector) *holdfastv1.Versions {
	return &holdfastv1.Versions{Kind: c.Socket.GetKind(), Plugin: c.Socket.GetPluginVersion(), Openclaw: c.Socket.GetOpenclawVersion()}
}

func (g *Gateway) loadOf(machine *wire.Machine, c *journalv1.Connector) *holdfastv1.MachineLoad {
	if machine == nil {
		return nil
	}
	const bytesMax = 1 << 53
	load := &holdfastv1.MachineLoad{
		CpuPercent: *bounded[int32](&machine.CPUPercent, 100), MemoryPercent: *bounded[int32](&machine.MemoryPercent, 100),
		SwapUsedPercent: bounded[int32](machine.SwapUsedPercent, 100), DiskFreePercent: bounded[int32](machine.DiskFreePercent, 100),
		MemoryTotalBytes: bounded[int64](machine.MemoryTotalBytes, bytesMax), GatewayMemoryBytes: bounded[int64](machine.GatewayMemoryBytes, bytesMax),
		GatewayProcesses: bounded[int32](machine.GatewayProcesses, math.MaxInt32), Heavy: machine.Heavy,
	}
	// The list covers the whole machine, which may serve other organizations too.
	for _, localID := range machine.WarnedAgents[:min(len(machine.WarnedAgents), warnedAgentsMax)] {
		if id := ids.AgentOf(g.ConnectorID, localID); c.Agents[id] != nil && !slices.Contains(load.WarnedAgentIds, id) {
			load.WarnedAgentIds = append(load.WarnedAgentIds, id)
		}
	}
	return load
}

func bounded[T int32 | int64](reported *float64, limit float64) *T {
	if reported == nil {
		return nil
	}
	return new(T(math.Round(min(max(*reported, 0), limit))))
}

// Usage records what a turn used. It calls done once, when that is stored or dropped.
func (g *Gateway) Usage(ctx context.Context, frame *wire.Frame, done func()) {
	t, err := g.turn(ctx, frame.EventID)
	// The read model counts each turn once. This only keeps repeats out of the journal.
	if err != nil || t.signalled.Or(usageSignalled)&usageSignalled != 0 {
		done()
		return
	}
	tokens := func(count int64) int64 {
		if count < 0 || count > wire.TokensMax {
			return 0
		}
		return count
	}
	usage := &holdfastv1.Usage{
		InputTokens: tokens(frame.InputTokens), OutputTokens: tokens(frame.OutputTokens),
		CacheReadTokens: tokens(frame.CacheReadTokens), CacheWriteTokens: tokens(frame.CacheWriteTokens),
	}
	if cost := frame.CostUSD; cost != nil && *cost >= 0 && *cost <= wire.CostUSDMax {
		usage.CostUsd = cost
	}
	reported := &journalv1.UsageReported{DeliveryId: t.route.DeliveryId, AgentId: t.route.AgentId, Turn: &holdfastv1.TurnUsage{
		Provider: input.Cut(input.OneLine(frame.Provider), modelNameMax), Model: input.Cut(input.OneLine(frame.Model), modelNameMax), Usage: usage,
	}}
	g.s.runtime.Submit(ctx, runtime.Request{To: ids.HealthAddress(g.OrganizationID, g.ConnectorID), Command: reported, Essential: true},
		func(runtime.Result, error) { done() }) // The frame has neither an answer nor a repeat.
}

// Refused counts a refusal of one of this Gateway's frames.
func (g *Gateway) Refused(reason string) { g.s.Metrics().Refused("socket", reason) }
