package faults

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the victims and moments of the kill test")
	rounds = flag.Int("rounds", 50, "how many times the kill test kills")
)

const (
	laneCount = 24 // Enough for the journal to commit both singly and in batches.
	// Each sender asks this many questions at once, so that kills find messages waiting behind a turn.
	burstMessages = 2
	// So many turns are answered between any two kills.
	answersPerRound = 12
	killDelayMax    = 150 * time.Millisecond
)

// Killing the server alone comes up least, since the connector then waits 2 s before it redials.
var victims = []struct{ server, connector bool }{{true, false}, {false, true}, {true, true}, {false, true}, {true, true}}

// question is a message that the server acknowledged.
type question struct{ id, text string }

// sender keeps one conversation busy.
type sender struct {
	agent          string
	conversationID string
	asked          []question
}

func TestKillsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	s := newRunningSystem(t)
	var agents []string
	for n := range laneCount {
		agents = append(agents, fmt.Sprintf("agent%d", n))
	}

	var senders []*sender
	var answered atomic.Int64
	var finish atomic.Bool
	sending, ctx := errgroup.WithContext(t.Context())
	for agent, conversationID := range s.addAgents(agents) {
		sender := &sender{agent: agent, conversationID: conversationID}
		senders = append(senders, sender)
		sending.Go(func() error {
			for !finish.Load() {
				if err := sender.burst(ctx, s, &answered); err != nil {
					return err
				}
			}
			return nil
		})
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	pause := func() { time.Sleep(time.Duration(random.Int64N(int64(killDelayMax)))) }
	connectorKills := 0
	for round, pick := range random.Perm(*rounds) {
		// Each sender may count one burst that was answered before the last kill.
		target := answered.Load() + laneCount*burstMessages + answersPerRound
		waiting, cancel := context.WithTimeout(ctx, 2*patience) // A stuck sender says more, so it gives up first.
		err := process.Until(waiting, func() error {
			if missing := target - answered.Load(); missing > 0 {
				return fmt.Errorf("round %d still lacks %d answers", round, missing)
			}
			return nil
		})
		cancel()
		must(t, err)
		pause()
		if s.server.Exited() || s.connector.Exited() {
			t.Fatalf("a process ended by itself in round %d", round)
		}
		victim := victims[pick%len(victims)]
		if victim.server {
			s.server.Kill()
		}
		if victim.connector {
			s.connector.Kill()
			connectorKills++
		}
		if victim.server {
			if random.IntN(3) == 0 { // Recovery must survive a kill too.
				must(t, s.server.Launch(t.Context()))
				pause()
				s.server.Kill()
			}
			s.startServer()
		}
		if victim.connector {
			s.startConnector(agents)
		}
	}
	finish.Store(true)
	must(t, sending.Wait())
	must(t, s.connector.Stop())

	// What is checked is the journal's account as well as the read model's.
	histories := func() (all [][]*holdfastv1.Message) {
		for _, sender := range senders {
			history, err := s.history(s.bounded(), sender.conversationID)
			must(t, err)
			all = append(all, history)
		}
		return all
	}
	survived := histories()
	must(t, s.server.Stop())
	s.harmFiles(readModelFiles, deleted)
	s.startServer()
	if diff := cmp.Diff(survived, histories(), protocmp.Transform()); diff != "" {
		t.Errorf("histories (-through the kills +rebuilt):\n%s", diff)
	}

	turns := s.turns()
	var total tally
	for i, sender := range senders {
		lane, err := checkLane(sender.asked, survived[i], turnsOf(sender.agent, turns))
		if err != nil {
			t.Fatalf("%s: %v", sender.agent, err)
		}
		// Only a turn that died with its connector has a reason to fail or to run again.
		if lane.failed+lane.rerun > connectorKills {
			t.Errorf("%s: %+v after %d kills of the connector", sender.agent, lane, connectorKills)
		}
		total = tally{total.answered + lane.answered, total.failed + lane.failed, total.rerun + lane.rerun}
	}
	t.Logf("seed %d, %d rounds: %+v", *seed, *rounds, total)
	if least := *rounds * answersPerRound; total.answered < least {
		t.Errorf("only %d turns were answered, not %d", total.answered, least)
	}
}

// burst asks a few questions, each until it is acknowledged, and waits for them to end.
func (l *sender) burst(ctx context.Context, s *system, answered *atomic.Int64) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for range burstMessages {
		q := question{text: fmt.Sprintf("%s %d", l.agent, len(l.asked))}
		var refusal error
		err := process.Until(ctx, func() (err error) {
			if q.id, err = s.send(ctx, l.conversationID, q.text); connect.IsWireError(err) && !client.Retryable(err) {
				refusal, err = err, nil
			}
			return err
		})
		if err := errors.Join(err, refusal); err != nil {
			return fmt.Errorf("send %q: %w", q.text, err)
		}
		l.asked = append(l.asked, q)
	}
	for _, q := range l.asked[len(l.asked)-burstMessages:] {
		if err := s.awaitEnd(ctx, q.id); err != nil {
			return fmt.Errorf("%q never ended: %w", q.text, err)
		}
		if s.hasChip(ctx, q.id, holdfastv1.Chip_CHIP_RESPONDED) == nil {
			answered.Add(1)
		}
	}
	return nil
}

func turnsOf(agent string, turns []string) []string {
	return slices.DeleteFunc(slices.Clone(turns), func(text string) bool { return !strings.HasPrefix(text, agent+" ") })
}
