package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/test/process"
)

func must[T any](value T, err error) func(*testing.B) T {
	return func(b *testing.B) T {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
		return value
	}
}

// BenchmarkSchedules has 10,000 daily schedules of one organization come due in the same instant, in
// conversations with 1,000 agents that answer at once. The server is restarted before that, so no text is
// in memory, and again afterwards, to see what the waiting schedules cost.
func BenchmarkSchedules(b *testing.B) {
	const (
		schedules, agents, gateways = 10_000, 1000, 50
		// A first send must still be 30 s ahead when the last is created.
		lead = 90 * time.Second
		// This takes in one look at the deadline index.
		watched = 30 * time.Second
	)
	ctx, dir := b.Context(), b.TempDir()
	holdfast := process.Holdfast{Path: must(process.Build(ctx, dir))(b), Home: dir}
	server := must(process.NewServer(holdfast, filepath.Join(dir, "data")))(b)
	server.Flags = []string{"--schedules-max", fmt.Sprint(schedules)}
	start := func() { must(0, server.Start(ctx))(b) }
	restart := func() { must(0, server.Stop())(b); start() }
	idleCPU := func() float64 {
		time.Sleep(5 * time.Second) // A start checks the journal.
		before := cpuTime(server.PID())
		time.Sleep(watched)
		return float64((cpuTime(server.PID()) - before).Milliseconds())
	}
	start()
	defer func() { server.Kill() }()
	owner := must(server.Setup(ctx))(b)

	lists, tokens := make([][]wire.Agent, gateways), make([]string, gateways)
	for i := range agents {
		lists[i%gateways] = append(lists[i%gateways], wire.Agent{ID: fmt.Sprint("a", i), Name: fmt.Sprint("Agent ", i)})
	}
	var woken atomic.Int32
	connect := func() {
		for i := range gateways {
			if tokens[i] == "" {
				tokens[i] = must(owner.PairGateway(ctx, fmt.Sprint("Gateway ", i)))(b)
			}
			go answerAll(must(owner.Redial(ctx, websocket.DefaultDialer, tokens[i], lists[i]))(b), &woken)
		}
	}
	b.ReportMetric(idleCPU(), "idle-cpu-ms-with-none")
	connect()
	conversations := slices.Collect(maps.Values(must(owner.OpenDirects(ctx, agents))(b)))

	began, due := time.Now(), time.Now().Add(lead).Truncate(time.Second)
	var creating errgroup.Group
	creating.SetLimit(8)
	for i := range schedules {
		creating.Go(func() error {
			_, err := owner.Schedules.CreateSchedule(ctx, &holdfastv1.CreateScheduleRequest{
				OrganizationId: owner.OrganizationID, ConversationId: conversations[i%agents], FirstSendAt: timestamppb.New(due), IntervalMinutes: 24 * 60,
				Text: fmt.Sprintf("Please write report %d: what changed since yesterday, what is blocked, and what you will do next.", i),
			})
			return err
		})
	}
	must(0, creating.Wait())(b)
	b.ReportMetric(float64(time.Since(began).Microseconds())/schedules, "µs/create")
	restart()
	time.Sleep(time.Until(due) - 10*time.Second) // These Gateways send no heartbeats.
	connect()

	time.Sleep(time.Until(due))
	before := cpuTime(server.PID())
	patience, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	must(0, process.Until(patience, func() error {
		if count := woken.Load(); count < schedules {
			return fmt.Errorf("%d turns have begun", count)
		}
		return nil
	}))(b)
	b.ReportMetric(time.Since(due).Seconds(), "s-until-all-woken")
	b.ReportMetric((cpuTime(server.PID()) - before).Seconds(), "server-cpu-s")
	time.Sleep(time.Second)
	b.ReportMetric(lastPost(b, owner, schedules).Sub(due).Seconds(), "s-until-all-posted")
	if count := woken.Load(); count != schedules {
		b.Errorf("there were %d turns", count)
	}
	restart()
	b.ReportMetric(idleCPU(), "idle-cpu-ms-with-all")
	b.ReportMetric(0, "ns/op")
}

func answerAll(socket *websocket.Conn, woken *atomic.Int32) {
	defer socket.Close()
	for {
		_, data, err := socket.ReadMessage()
		if err != nil {
			return
		}
		if offer, _ := wire.Decode(data); offer != nil && offer.Type == wire.TypeInbound {
			woken.Add(1)
			reply := &wire.Frame{Type: wire.TypeOutbound, OutboundID: offer.EventID, EventID: offer.EventID, ChannelID: offer.ChannelID, Body: new("Nothing new.")}
			_ = socket.WriteMessage(websocket.TextMessage, wire.Encode(reply)) // The next read fails too.
		}
	}
}

// lastPost gives when the last schedule learnt that its message was stored.
func lastPost(b *testing.B, owner *process.Owner, want int) (last time.Time) {
	request := &holdfastv1.ListSchedulesRequest{OrganizationId: owner.OrganizationID, PageSize: 1000}
	began := time.Now()
	for more := true; more; more = request.PageToken != "" {
		page := must(owner.Schedules.ListSchedules(b.Context(), request))(b)
		for _, schedule := range page.Schedules {
			if want--; schedule.RunCount != 1 {
				b.Fatalf("a schedule stands at %v", schedule)
			} else if at := schedule.LastRun.At.AsTime(); at.After(last) {
				last = at
			}
		}
		request.PageToken = page.NextPageToken
	}
	if b.ReportMetric(time.Since(began).Seconds(), "s-to-list-all"); want != 0 {
		b.Fatalf("%d schedules are not listed", want)
	}
	return last
}
