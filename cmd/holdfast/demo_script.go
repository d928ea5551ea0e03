package main

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	slothStepTime = time.Second
	// Nomad's Gateway leaves this long after each answer, and stays away for nomadAbsence.
	nomadFarewell = 300 * time.Millisecond
	nomadAbsence  = 20 * time.Second
	// Penny's stays away for long enough to open an incident and raise its alert.
	pennyAbsence = 15 * time.Minute
)

// The Gateways that go away.
const (
	nomadGateway = "Scripted laptop"
	pennyGateway = "Scripted outage"
)

const scoutReport = `Checkout is the only one over its budget.

| Endpoint | p95 before | p95 now | Budget |
|---|--:|--:|--:|
| ~/search~ | 182 ms | 141 ms | 200 ms |
| ~/checkout~ | 310 ms | **468 ms** | 400 ms |

It looks orders up by customer, with no index. This adds one:

~~~sql
CREATE INDEX CONCURRENTLY orders_by_customer ON orders (customer_id, created_at DESC);
~~~

_I am a script, and this is the only report that I know._`

// startScriptedGateways runs the demo's Gateways among parts, and gives how many agents they have.
func startScriptedGateways(ctx context.Context, parts *errgroup.Group, owner *session, dataDir string, log zerolog.Logger) (int, error) {
	if log.GetLevel() > zerolog.DebugLevel {
		log = zerolog.Nop() // Scripted failures would look like real faults.
	}
	pair := func(name, folder string, agents ...connector.Agent) (connector.Config, error) {
		code, err := demoSetupCode(ctx, owner, name)
		return connector.Config{
			Server: owner.Server, SetupCode: code, StateDir: filepath.Join(dataDir, folder), Agents: agents, Version: version(), Log: log,
		}, err
	}
	steady, err := pair("Scripted demo", "demo-gateway", echoAgent(), scoutAgent(), slothAgent(), gremlinAgent())
	if err != nil {
		return 0, err
	}
	answered, failed := make(chan struct{}, 1), make(chan struct{}, 1)
	roaming, err := pair(nomadGateway, "demo-laptop", nomadAgent(answered))
	if err != nil {
		return 0, err
	}
	failing, err := pair(pennyGateway, "demo-outage", pennyAgent(failed))
	if err != nil {
		return 0, err
	}
	parts.Go(func() error { return connector.Run(ctx, steady) })
	parts.Go(func() error { return roam(ctx, roaming, answered, nomadAbsence) })
	parts.Go(func() error { return roam(ctx, failing, failed, pennyAbsence) })
	return len(steady.Agents) + len(roaming.Agents) + len(failing.Agents), nil
}

// demoSetupCode renews a kept demo's Gateway, since the address may be new.
func demoSetupCode(ctx context.Context, owner *session, name string) (_ string, err error) {
	request := &holdfastv1.CreateSetupCodeRequest{OrganizationId: owner.OrganizationID}
	if request.ConnectorId, err = owner.gatewayID(ctx, name); errors.Is(err, errUnknownName) {
		request.Name = name
	} else if err != nil {
		return "", err
	}
	code, err := owner.Connectors.CreateSetupCode(ctx, request)
	return code.GetCode(), err
}

// roam runs a Gateway that goes away for a while after each turn.
func roam(ctx context.Context, config connector.Config, turned <-chan struct{}, absence time.Duration) error {
	for {
		stay, leave := context.WithCancel(ctx)
		go func() {
			select {
			case <-turned:
				time.AfterFunc(nomadFarewell, leave)
			case <-stay.Done():
			}
		}()
		err := connector.Run(stay, config)
		leave()
		if err != nil || pause(ctx, absence) != nil {
			return err
		}
	}
}

func scripted(name string, answer connector.HandlerFunc) connector.Agent {
	return connector.Agent{Name: name, Handler: answer}
}

func echoAgent() connector.Agent {
	return scripted("Echo", func(_ context.Context, turn *connector.Turn) (string, error) {
		return "I am a script, so I can only repeat what you said:\n\n" + turn.Text, nil
	})
}

func scoutAgent() connector.Agent {
	return scripted("Scout", func(_ context.Context, turn *connector.Turn) (string, error) {
		turn.ReportUsage(wire.Usage{Model: "made-up figures", InputTokens: 1840, OutputTokens: 212, CostUSD: new(0.0087)})
		return withBackticks(scoutReport), nil
	})
}

func slothAgent() connector.Agent {
	return scripted("Sloth", func(ctx context.Context, turn *connector.Turn) (string, error) {
		for _, step := range []string{"Reading your message…", "Pretending to think…", "Nearly there…"} {
			if err := turn.Progress(step); err != nil {
				return "", err
			}
			if err := pause(ctx, slothStepTime); err != nil {
				return "", err
			}
		}
		return "Done. I am a script that takes its time, so that you can watch a turn or stop it.", nil
	})
}

// gremlin fails each message the first time, so that Retry has something to mend.
func gremlinAgent() connector.Agent {
	var failed sync.Map
	return scripted("Gremlin", func(_ context.Context, turn *connector.Turn) (string, error) {
		key := turn.ConversationID + turn.Text
		if _, again := failed.LoadAndDelete(key); again {
			return "That worked. I am a script that fails every message once, and answers when you retry it.", nil
		}
		failed.Store(key, nil)
		return "", connector.Fail(wire.CauseRateLimit, "Gremlin is scripted to fail")
	})
}

func tellRoamer(turned chan<- struct{}) {
	select {
	case turned <- struct{}{}:
	default:
	}
}

// pennyAgent gives the Health page an AI account to flag.
func pennyAgent(failed chan<- struct{}) connector.Agent {
	return scripted("Penny", func(context.Context, *connector.Turn) (string, error) {
		tellRoamer(failed)
		return "", connector.Fail(wire.CauseAIAccount, "Penny is scripted to be out of credit")
	})
}

func nomadAgent(answered chan<- struct{}) connector.Agent {
	return scripted("Nomad", func(context.Context, *connector.Turn) (string, error) {
		tellRoamer(answered)
		return "Got it. I am a script on a laptop whose lid now closes for " + nomadAbsence.String() +
			". Write to me meanwhile: your message will wait, and I will answer when I am back.", nil
	})
}
