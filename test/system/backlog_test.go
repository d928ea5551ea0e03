package system

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"connectrpc.com/connect"
	"golang.org/x/sync/errgroup"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestALaneRefusesMessagesOnlyPastTenThousand(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		p.drop()
		w.fill(p.conversation, 10_000)
		_, err := w.trySend(p.conversation, "over", "hi")
		wantRefusal(w.t, err, connect.CodeResourceExhausted, "already waiting")
		if _, err := w.trySend(p.conversation, "7", "hi"); err != nil {
			w.t.Errorf("a repeat got %v", err)
		}

		w.restart()
		time.Sleep(120 * time.Second)
		synctest.Wait()
		if newest := w.history(p.conversation)[999]; newest.Chip != v1.Chip_CHIP_OFFLINE {
			w.t.Errorf("the last in line shows %s", newest.Chip)
		}
		g := w.connect(p.ConnectorToken, nil, "ada")
		g.say(answer(g.only(), "a", "one down"))
		if _, err := w.trySend(p.conversation, "over", "hi"); err != nil {
			w.t.Errorf("with room again, a message got %v", err)
		}
	})
}

// fill sends many messages at once, under the client ids 0, 1 and so on.
func (w *world) fill(conversation string, count int) {
	var senders errgroup.Group
	senders.SetLimit(64)
	for i := range count {
		senders.Go(func() error {
			_, err := w.trySend(conversation, fmt.Sprint(i), "hi")
			return err
		})
	}
	if err := senders.Wait(); err != nil {
		w.t.Fatal(err)
	}
	synctest.Wait()
}

func TestAnIdleServerHoldsNoActorsWhateverIsWaiting(t *testing.T) {
	inWorld(t, func(w *world) {
		wantNone := func(when string) {
			w.t.Helper()
			time.Sleep(20 * time.Minute)
			if synctest.Wait(); w.node.ActiveActors() > 0 {
				w.t.Errorf("%s, %d actors stay in memory", when, w.node.ActiveActors())
			}
		}
		p := w.peer()
		p.wantWholeTurn()
		p.drop()
		w.fill(p.conversation, 1100)
		wantNone("with a backlog")

		waiting := w.history(p.conversation)[0].Deliveries[0].Id
		must(w.api.Chat.StopDelivery(w.ctx(), &v1.StopDeliveryRequest{OrganizationId: w.org, ConversationId: p.conversation, DeliveryId: waiting}))(w.t)
		wantNone("after a stop")

		w.restart()
		if synctest.Wait(); w.node.ActiveActors() > 0 {
			w.t.Errorf("a clean start loads %d actors", w.node.ActiveActors())
		}
	})
}

func TestEveryIDIsStillKnownAfterARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		p := w.peer()
		p.announce("ada", "bob")
		conversations := []string{p.conversation, w.direct(p.ConnectorID, "bob")}
		p.drop()
		for range 2 {
			for _, conversation := range conversations {
				w.fill(conversation, 5100) // More than the filter of ids loads at once.
			}
			w.restart()
			synctest.Wait()
		}
		texts := 0
		for _, entry := range w.journal() {
			texts += len(entry.Texts)
		}
		if texts != 2*5100 {
			w.t.Errorf("%d messages are stored", texts)
		}
	})
}
