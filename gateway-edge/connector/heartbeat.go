package connector

import (
	"context"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// heartbeatIntervalMin keeps a server from asking for a flood.
const heartbeatIntervalMin = 100 * time.Millisecond

// beat sends heartbeats until the socket is lost. The first goes at once, so that a Gateway that has
// just started is watched, and one that is back recovers sooner.
func (c *connector) beat(alive context.Context, s *socket) {
	interval := wire.HeartbeatInterval
	if asked := s.welcome.HeartbeatMs; asked > 0 && asked < interval.Milliseconds() {
		interval = max(time.Duration(asked)*time.Millisecond, heartbeatIntervalMin)
	}
	for ok := true; ok; ok = sleep(alive, interval) {
		ping := &wire.Frame{Type: wire.TypePing}
		if s.offers(wire.CapabilityMachineStats) {
			ping.Machine = c.load.current()
		}
		s.write(ping)
	}
}

func (s *socket) offers(capability string) bool {
	return slices.Contains(s.welcome.Capabilities, capability)
}

// reportUsage is not queued: it is lost if there is no socket.
func (a *attempt) reportUsage(usage wire.Usage) {
	if s, _ := a.link.current(); s != nil && s.offers(wire.CapabilityAgentUsage) {
		s.write(&wire.Frame{Type: wire.TypeUsage, EventID: a.delivery.id, AgentID: a.message.frame.AgentID, Usage: usage})
	}
}
