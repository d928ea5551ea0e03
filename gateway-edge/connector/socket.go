package connector

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	answerTimeout = 20 * time.Second
	writesMax     = 3 // Of one request, across lost sockets.
)

var (
	errNoAnswer   = errors.New("the server did not answer")
	errSocketLost = errors.New("the socket was lost")
)

// socket is a connection that has been welcomed.
type socket struct {
	welcome *wire.Frame
	lost    <-chan struct{}
	queue   chan []byte // At its bound, senders wait. A peer that stops reading is dropped as dead.

	mu      sync.Mutex
	waiting map[question]chan *wire.Frame
}

// question names a request that awaits its answer.
type question struct{ frameType, outboundID string }

func isRefusal(answer *wire.Frame) bool {
	switch answer.Type {
	case wire.TypeOutboundRejected, wire.TypePostRefused, wire.TypeReactRejected, wire.TypeHistoryRejected:
		return true
	}
	return false
}

// write reports false if the socket is lost. True does not mean that the frame arrived.
func (s *socket) write(frame *wire.Frame) bool {
	select {
	case s.queue <- wire.Encode(frame):
		return true
	case <-s.lost:
		return false
	}
}

func (s *socket) ask(ctx context.Context, frame *wire.Frame) (*wire.Frame, error) {
	key, answer := question{frame.Type, sendID(frame)}, make(chan *wire.Frame, 1)
	s.mu.Lock()
	s.waiting[key] = answer
	s.mu.Unlock()
	defer s.takeWaiting(key)

	s.write(frame)
	select {
	case frame := <-answer:
		return frame, nil
	case <-s.lost:
		return nil, errSocketLost
	case <-time.After(answerTimeout):
		return nil, errNoAnswer
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// answer ignores a frame that nobody waits for.
func (s *socket) answer(requestType string, frame *wire.Frame) {
	if answer := s.takeWaiting(question{requestType, sendID(frame)}); answer != nil {
		answer <- frame
	}
}

func (s *socket) takeWaiting(key question) chan *wire.Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := s.waiting[key]
	delete(s.waiting, key)
	return answer
}

// link is the way to the server, across sockets.
type link struct {
	mu       sync.Mutex
	latest   *socket
	replaced chan struct{}
}

func (l *link) use(s *socket) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.replaced != nil {
		close(l.replaced)
	}
	l.latest, l.replaced = s, nil
}

// current gives the live socket or, if there is none, a channel that is closed when there is one.
func (l *link) current() (*socket, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest != nil {
		select {
		case <-l.latest.lost:
		default:
			return l.latest, nil
		}
	}
	if l.replaced == nil {
		l.replaced = make(chan struct{})
	}
	return nil, l.replaced
}

// await waits for a live socket for as long as it takes.
func (l *link) await(ctx context.Context) (*socket, error) {
	for ctx.Err() == nil {
		s, replaced := l.current()
		if s != nil {
			return s, nil
		}
		select {
		case <-replaced:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// ask gives the server's answer to a request. After an error the request may still have taken effect.
func (l *link) ask(ctx context.Context, frame *wire.Frame) (*wire.Frame, error) {
	for range writesMax {
		s, err := l.await(ctx)
		if err != nil {
			return nil, err
		}
		if answer, err := s.ask(ctx, frame); !errors.Is(err, errSocketLost) {
			return answer, err
		}
	}
	return nil, errSocketLost
}
