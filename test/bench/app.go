package main

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/test/process"
)

// app receives every chip push, and remembers which messages were shown as answered.
type app struct {
	mutex     sync.Mutex
	chips     int
	responded map[string]bool
}

func subscribe(ctx context.Context, void context.CancelCauseFunc, owner *process.Owner) (*app, error) {
	lost := func(_ *nats.Conn, err error) { void(fmt.Errorf("the app lost pushes: %w", err)) }
	conn, err := owner.Pushes(nats.NoReconnect(), nats.DisconnectErrHandler(lost),
		nats.ErrorHandler(func(conn *nats.Conn, _ *nats.Subscription, err error) { lost(conn, err) }))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, conn.Close)
	a := &app{responded: map[string]bool{}}
	_, err = conn.Subscribe(client.ChipsSubject(owner.OrganizationID, owner.UserID), func(push *nats.Msg) {
		if err := a.receive(push.Data); err != nil {
			void(err)
		}
	})
	if err != nil {
		return nil, err
	}
	return a, conn.Flush()
}

func (a *app) receive(push []byte) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.chips++
	switch string(field(push, `"chip"`)) {
	case "CHIP_SENT", "CHIP_RECEIVED", "CHIP_WORKING":
		return nil
	case "CHIP_RESPONDED":
		a.responded[string(field(push, `"messageId"`))] = true
		return nil
	}
	return fmt.Errorf("a turn went wrong: %s", push)
}

// field gives the string that follows a quoted name. A chip push holds only ids and enums, so that
// needs no parser.
func field(push []byte, name string) []byte {
	_, rest, _ := bytes.Cut(push, []byte(name))
	_, rest, _ = bytes.Cut(rest, []byte(`"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return value
}

// awaitResponded waits until every message was shown as answered, and gives the number of pushes
// since the last call.
func (a *app) awaitResponded(ctx context.Context, messageIDs []string) (chips int, err error) {
	err = process.Until(ctx, func() error {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		for ; len(messageIDs) > 0; messageIDs = messageIDs[1:] {
			if !a.responded[messageIDs[0]] {
				return fmt.Errorf("no push showed message %s as answered", messageIDs[0])
			}
		}
		clear(a.responded)
		chips, a.chips = a.chips, 0
		return nil
	})
	return chips, err
}
