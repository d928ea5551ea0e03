package connector

import (
	"errors"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

func TestHandshake(t *testing.T) {
	scenario(t, func(r *rig) {
		handler := r.config.Agents[0].Handler
		r.config.Agents = []Agent{{Name: " Zoë  Two ", Handler: handler}, {ID: "main", Name: "Ada", Handler: handler}}
		r.start()
		wantEqual(r.t, "frames", r.read(wire.TypeNegotiate, wire.TypeAnnounce), []*wire.Frame{
			{
				Type: "protocol.negotiate", Protocol: "octopus-immutable-intents-v1", Host: "2026.9.7",
				Capabilities:         []string{"outbound-receipt", "durable-ingress"},
				OptionalCapabilities: []string{"turn-silence", "channel-history", "inbound-media", wire.CapabilityHoldfast},
				PluginVersion:        "v1.2.3", ConnectorKind: wire.ConnectorKindGo,
			},
			{Type: "agents.announce", Agents: []wire.Agent{{ID: "main", Name: "Ada"}, {ID: "zoë-two", Name: "Zoë  Two"}}},
		})
	})
}

func TestABadWelcomeIsRefusedAndRedialled(t *testing.T) {
	for name, spoil := range map[string]func(*wire.Frame){
		"another frame": func(f *wire.Frame) { f.Type = wire.TypeInbound },
		"incompatible":  func(f *wire.Frame) { f.Compatible = false },
		"protocol":      func(f *wire.Frame) { f.Protocol = "other" },
		"identifier":    func(f *wire.Frame) { f.Host = "2026.9.8" },
		"no id":         func(f *wire.Frame) { f.ConnectorID = "" },
		"capabilities":  func(f *wire.Frame) { f.Capabilities = f.Capabilities[1:] },
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(r *rig) {
				r.server.welcome = spoil
				r.start()
				r.expect("close 1002")
				r.expectAfter(2*time.Second, "close 1002")
				r.expectAfter(4*time.Second, "close 1002")
			})
		})
	}
}

func TestAnotherConnectorsWelcomeStopsForGood(t *testing.T) {
	scenario(t, func(r *rig) {
		r.server.welcome = func(f *wire.Frame) { f.ConnectorID = "con_2" }
		r.start()
		<-r.ended
		wantEqual(r.t, "is ErrWrongConnector", errors.Is(r.stop(), ErrWrongConnector), true)
		r.expect("close 1002")
	})
}

func TestPingsAtOnceAndEvery25Seconds(t *testing.T) {
	connected(t, func(r *rig) {
		for sent := range 4 {
			time.Sleep(25*time.Second - tick)
			wantEqual(r.t, "pings before", len(r.read(wire.TypePing)), sent+1)
			time.Sleep(tick)
			wantEqual(r.t, "pings", len(r.read(wire.TypePing)), sent+2)
		}
		r.expect()
	})
}

func TestDropsASocketThatIsSilentFor50Seconds(t *testing.T) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) { s.noPongs = true })
		time.Sleep(50*time.Second - tick)
		r.sendRaw(`{"type":"from-the-future"}`)
		r.expectAfter(50*time.Second+2*time.Second, "announce") // And no close frame.
	})
}

func TestEndsADialThatHangsFor50Seconds(t *testing.T) {
	connected(t, func(r *rig) {
		r.script(func(s *serverScript) { s.hangs = true })
		r.dropSocket()
		r.expectDialAfter(2 * time.Second)
		r.expectDialAfter(50*time.Second + 4*time.Second)
		began := time.Now()
		r.must(r.stop())
		wantEqual(r.t, "time to stop", time.Since(began), 0)
	})
}

func TestReconnectDelays(t *testing.T) {
	for name, outage := range map[string]serverScript{
		"down": {down: true}, "refused": {upgradeStatus: 403}, "redirected": {upgradeStatus: 307},
	} {
		t.Run(name, func(t *testing.T) {
			connected(t, func(r *rig) {
				healthy := r.scripted()
				for range 2 { // A welcome starts the series again.
					r.script(func(s *serverScript) { *s = outage })
					r.dropSocket()
					for _, seconds := range []int{2, 4, 8} {
						r.expectDialAfter(time.Duration(seconds) * time.Second)
					}
					for range 70 {
						r.expectDialAfter(15 * time.Second)
					}
					r.script(func(s *serverScript) { *s = healthy })
					r.expectAfter(15*time.Second, "announce")
				}
			})
		})
	}
}

func TestFramesThatBreakTheProtocol(t *testing.T) {
	for _, frame := range []string{
		`nonsense`, `null`,
		`{"type":"message.outbound.receipt","outbound_id":"x"}`,
		`{"type":"message.outbound.status.result","outbound_id":"x","status":"maybe"}`,
		`{"type":"message.outbound.status.result","outbound_id":"x","status":"sent"}`,
	} {
		connected(t, func(r *rig) {
			r.sendRaw(frame)
			r.expect("close 1002")
			r.expectAfter(2*time.Second, "announce")
		})
	}
}
