package socket

import (
	"errors"
	"os"
	"runtime"
	"time"

	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	// queuedFramesMax leaves room for an offer in each lane of a very large Gateway at once.
	queuedFramesMax = 1 << 16
	writeTimeout    = 20 * time.Second
)

// outgoing is a small frame, or a delivery whose text is read only when its turn to be written comes.
type outgoing struct {
	frame *wire.Frame
	offer string
	taken func() // If set, is called when the frame leaves the queue.
}

// Offer implements [service.Socket].
func (s *session) Offer(deliveryID string) { s.enqueue(outgoing{offer: deliveryID}) }

// Stop implements [service.Socket].
func (s *session) Stop(deliveryID string) {
	if s.wants.Holdfast {
		conversationID, _ := ids.SplitDelivery(deliveryID)
		s.send(&wire.Frame{Type: wire.TypeTurnStop, EventID: deliveryID, ChannelID: conversationID})
	}
}

func (s *session) send(frame *wire.Frame) { s.enqueue(outgoing{frame: frame}) }

// enqueue never blocks, so a stalled Gateway cannot stall an actor. At the queue's bound it ends the
// session; unfinished deliveries are taken up on reconnect. An idle socket has no writer.
func (s *session) enqueue(item outgoing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ctx.Err() != nil:
	case len(s.queue) == queuedFramesMax:
		s.end(errSlowReader)
	case s.writing:
		s.queue = append(s.queue, item)
	default:
		s.queue, s.writing = append(s.queue, item), true
		s.writer.Go(s.write)
	}
}

// awaitWriter must come after the session has ended.
func (s *session) awaitWriter() {
	s.mu.Lock() // From here on, no writer can start.
	s.queue = nil
	s.mu.Unlock()
	s.writer.Wait()
}

func (s *session) write() {
	for {
		runtime.Gosched() // Lets the rest of a burst arrive.
		s.mu.Lock()
		items := s.queue
		s.queue, s.writing = nil, len(items) > 0
		s.mu.Unlock()
		if len(items) == 0 {
			return
		}
		if err := s.cork.together(func() error { return s.writeAll(items) }); os.IsTimeout(err) {
			s.end(errSlowReader)
		} else if err != nil {
			s.end(err)
		}
	}
}

func (s *session) writeAll(items []outgoing) error {
	for _, item := range items {
		if err := s.writeOne(item); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) writeOne(item outgoing) (err error) {
	if item.taken != nil {
		item.taken()
	}
	frame := item.frame
	if frame == nil {
		if frame, err = s.gateway.Inbound(s.ctx, item.offer, s.wants); err != nil {
			return errors.Join(errUnavailable, err)
		} else if frame == nil {
			return nil
		}
	}
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // Never fails.
	return s.conn.WriteMessage(websocket.TextMessage, wire.Encode(frame))
}
