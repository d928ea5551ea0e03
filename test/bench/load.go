package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

// A server that takes this much longer than asked is stuck.
const stallTimeout = 2 * time.Minute

// load is a closed loop: each conversation asks again as soon as its last answer is stored. Whatever
// sees a fault calls void, which ends the load's context and so closes every socket.
type load struct {
	void   context.CancelCauseFunc
	server *process.Server
	owner  *process.Owner
	app    *app
	people []*person
}

func newLoad(ctx context.Context, void context.CancelCauseFunc, s settings, server *process.Server, texts corpus) (*load, error) {
	defer time.AfterFunc(stallTimeout, func() { void(errors.New("setting up has stalled")) }).Stop()
	owner, err := server.Setup(ctx)
	if err != nil {
		return nil, err
	}
	l := &load{void: void, server: server, owner: owner}
	if l.app, err = subscribe(ctx, void, owner); err != nil {
		return nil, fmt.Errorf("subscribe to chips: %w", err)
	}

	agents := map[string]*agent{}
	for g := range s.Gateways {
		gateway := newGateway(texts)
		var announced []wire.Agent
		for n := g; n < s.Conversations; n += s.Gateways {
			name := fmt.Sprintf("agent-%d", n)
			agents[name] = &agent{nextText: n * len(texts) / s.Conversations, receipts: make(chan string, 1)}
			gateway.agents[name] = agents[name]
			announced = append(announced, wire.Agent{ID: name, Name: name})
		}
		if err := gateway.connect(ctx, void, owner, fmt.Sprintf("gateway-%d", g), announced); err != nil {
			return nil, err
		}
	}

	conversations, err := owner.OpenDirects(ctx, s.Conversations)
	if err != nil {
		return nil, err
	}
	for name, id := range conversations {
		p, err := newPerson(ctx, server.Address, owner, id, texts, agents[name])
		if err != nil {
			return nil, err
		}
		l.people = append(l.people, p)
	}
	return l, nil
}

// run starts turns for the duration, and stops the clock once all of them can be read and have been pushed.
func (l *load) run(ctx context.Context, duration time.Duration) (result, error) {
	defer time.AfterFunc(duration+stallTimeout, func() { l.void(errors.New("the run has stalled")) }).Stop()
	serverCPU, generatorCPU, start := cpuTime(l.server.PID()), cpuTime(os.Getpid()), time.Now()

	var talking sync.WaitGroup
	for _, p := range l.people {
		talking.Go(func() {
			if err := p.talk(ctx, start.Add(duration)); err != nil {
				l.void(err)
			}
		})
	}
	talking.Wait()
	if ctx.Err() != nil {
		return result{}, context.Cause(ctx)
	}
	answered := time.Now()

	// Any read waits for the projections to reach the journal's end.
	if err := l.checkHistories(ctx, l.people[:1]); err != nil {
		return result{}, errors.Join(context.Cause(ctx), err)
	}
	var r result
	var questionIDs []string
	for _, p := range l.people {
		questionIDs, r.latencies = append(questionIDs, p.questionIDs...), append(r.latencies, p.latencies...)
	}
	var err error
	if r.chips, err = l.app.awaitResponded(ctx, questionIDs); err != nil {
		return result{}, err
	}
	r.elapsed, r.catchUp = time.Since(start), time.Since(answered)
	r.serverCPU, r.generatorCPU = cpuTime(l.server.PID())-serverCPU, cpuTime(os.Getpid())-generatorCPU
	slices.Sort(r.latencies)
	return r, nil
}

// checkHistories makes sure that each conversation reads back with its last turn at the end.
func (l *load) checkHistories(ctx context.Context, people []*person) error {
	for _, p := range people {
		page, err := l.owner.Chat.ListMessages(ctx, &holdfastv1.ListMessagesRequest{
			OrganizationId: l.owner.OrganizationID, ConversationId: p.request.GetConversationId(), PageSize: 2,
		})
		if err != nil {
			return fmt.Errorf("read a conversation back: %w", err)
		}
		if !p.endsWithLastTurn(page.GetMessages()) {
			return fmt.Errorf("a conversation does not end with its last turn: %v", page)
		}
	}
	return nil
}
