package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// Past this many unread pushes the library drops some and says so, and the watcher reads again.
	pushesWaitingMax = 1024
	turnPageSize     = 50 // The awaited message is nearly always among the newest.
)

// A watcher follows one message to its outcome. Pushes tell it what to show and when the turn is over.
// The outcome always comes from a read, so a lost or reordered push cannot change the answer.
type watcher struct {
	session   *session
	console   *console
	agentName string

	connection   *nats.Conn
	flushTimeout time.Duration
	pushes       chan *nats.Msg
	missed       chan struct{} // Pushes may have been lost.
	closed       chan struct{}

	shownStatus   string
	shownProgress map[string]bool
}

// watch subscribes to the person's pushes. Call it before sending, and close the watcher after.
func watch(session *session, console *console, agentName string) (*watcher, error) {
	w := &watcher{
		session: session, console: console, agentName: agentName,
		pushes: make(chan *nats.Msg, pushesWaitingMax), missed: make(chan struct{}, 1), closed: make(chan struct{}),
		flushTimeout: 5 * time.Second, shownProgress: map[string]bool{},
	}
	var err error
	w.connection, err = session.Pushes(
		nats.ReconnectHandler(func(*nats.Conn) { w.miss() }),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { w.miss() }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) { w.miss() }),
		nats.ClosedHandler(func(*nats.Conn) { close(w.closed) }),
	)
	if err != nil {
		return nil, fmt.Errorf("nothing was sent, because --wait cannot open a WebSocket to %s/nats: %w", session.Server, err)
	}
	_, chipsErr := w.connection.ChanSubscribe(client.ChipsSubject(session.OrganizationID, session.self.GetUserId()), w.pushes)
	_, messagesErr := w.connection.ChanSubscribe(client.MessagesSubject(session.OrganizationID, session.self.GetUserId()), w.pushes)
	if err := errors.Join(chipsErr, messagesErr, w.connection.Flush()); err != nil {
		w.close()
		return nil, fmt.Errorf("nothing was sent, because --wait cannot subscribe to pushes: %w", err)
	}
	return w, nil
}

func (w *watcher) miss() {
	select {
	case w.missed <- struct{}{}:
	default:
	}
}

func (w *watcher) close() { w.connection.Close() }

// await gives the agent's answer, which is empty after a silent turn, or says why there is none.
func (w *watcher) await(ctx context.Context, sent *holdfastv1.Message) (string, error) {
	// A read that the turn's end overtakes can show the end without the answer, so the one that counts
	// starts after the end is known.
	endKnown := false
	for {
		turn, err := w.read(ctx, sent)
		if client.Retryable(err) {
			continue // The read has already waited between its attempts.
		}
		if err != nil {
			return "", err
		}
		for _, message := range turn.said {
			w.showProgress(message)
		}
		if hasEnded(turn.message.GetDeliveries()) {
			if endKnown {
				return w.outcome(turn)
			}
			endKnown = true
			continue
		}
		w.showChip(turn.message.GetChip(), turn.message.GetDeliveries())
		if endKnown, err = w.follow(ctx, turn); err != nil {
			return "", err
		}
	}
}

// A turn is a person's message and what the agent has said to it, as of one position.
type turn struct {
	message  *holdfastv1.Message
	said     []*holdfastv1.Message // Oldest first.
	position *holdfastv1.Position
}

func (w *watcher) read(ctx context.Context, sent *holdfastv1.Message) (turn, error) {
	request := &holdfastv1.ListMessagesRequest{
		OrganizationId: w.session.OrganizationID, ConversationId: sent.GetConversationId(), PageSize: turnPageSize,
	}
	var t turn
	for {
		page, err := persist(ctx, w.session.Chat.ListMessages, request)
		if err != nil {
			return t, err
		}
		if t.position == nil {
			t.position = page.GetPosition()
		}
		for _, message := range slices.Backward(page.GetMessages()) {
			if message.GetReplyToMessageId() == sent.GetId() {
				t.said = append(t.said, message)
			}
			if message.GetId() == sent.GetId() {
				t.message = message
				slices.Reverse(t.said)
				return t, nil
			}
		}
		request.PageSize = listPageSize
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			return t, fmt.Errorf("message %s has expired: it is older than the organization's retention period", sent.GetId())
		}
	}
}

// follow shows the pushes that are newer than t, and returns when it is time to read again.
func (w *watcher) follow(ctx context.Context, t turn) (ended bool, err error) {
	for {
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-w.closed:
			return false, fmt.Errorf("the server refused to send more pushes (%w); see `holdfast trace %s`", w.connection.LastError(), t.message.GetId())
		case <-w.missed:
			// After a flush the subscriptions are in place, so nothing falls between them and the read.
			if w.connection.IsConnected() {
				if w.connection.FlushTimeout(w.flushTimeout) == nil {
					return false, nil
				}
				w.miss() // If the server is only slow, no reconnect will remind us.
			}
			w.showStatus("lost the connection to the server; still waiting")
		case push := <-w.pushes:
			if ended, err := w.showPush(push, t); ended || err != nil {
				return ended, err
			}
		}
	}
}

func (w *watcher) showPush(push *nats.Msg, t turn) (ended bool, err error) {
	if strings.HasSuffix(push.Subject, ".messages") {
		var stored holdfastv1.MessagePush
		err := client.DecodePush(push.Data, &stored)
		if stored.GetMessage().GetReplyToMessageId() == t.message.GetId() {
			w.showProgress(stored.GetMessage())
		}
		return false, err
	}
	var chip holdfastv1.ChipPush
	if err := client.DecodePush(push.Data, &chip); err != nil || chip.GetMessageId() != t.message.GetId() {
		return false, err
	}
	if at := chip.GetPosition(); at.GetEpoch() == t.position.GetEpoch() && at.GetSequence() <= t.position.GetSequence() {
		return false, nil
	}
	if hasEnded(chip.GetDeliveries()) {
		return true, nil
	}
	w.showChip(chip.GetChip(), chip.GetDeliveries())
	return false, nil
}

func (w *watcher) showProgress(message *holdfastv1.Message) {
	if message.GetKind() == holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS && !w.shownProgress[message.GetId()] {
		w.shownProgress[message.GetId()] = true
		w.console.note("%s: %s", w.agentName, message.GetText())
	}
}

func (w *watcher) showChip(chip holdfastv1.Chip, deliveries []*holdfastv1.Delivery) {
	status := strings.ToUpper(enumWord(chip))
	switch chip {
	case holdfastv1.Chip_CHIP_WORKING:
		status = w.agentName + " is thinking…"
	case holdfastv1.Chip_CHIP_OFFLINE:
		status += ": " + w.agentName + "'s Gateway is not connected; the message is queued, still waiting"
	default:
		for _, delivery := range deliveries {
			if ahead := delivery.GetWaitingBehindMessageId(); ahead != "" {
				status += ", waiting behind message " + ahead
			}
		}
	}
	w.showStatus(status)
}

func (w *watcher) showStatus(status string) {
	if status != w.shownStatus {
		w.shownStatus = status
		w.console.note("%s", status)
	}
}
