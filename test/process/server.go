package process

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	setupToken   = "setup-token-for-tests"
	readyTimeout = time.Minute
)

// Server is a data folder and the address at which it is served, over any number of restarts.
type Server struct {
	*Process // The latest start.

	Holdfast Holdfast
	Data     string
	Address  string
	// Flags are added to those of every start.
	Flags []string
}

// NewServer gives the data folder a free loopback address, and starts nothing.
func NewServer(holdfast Holdfast, data string) (*Server, error) {
	address, err := FreeAddress()
	return &Server{Holdfast: holdfast, Data: data, Address: address}, err
}

// URL is the address that clients are given.
func (s *Server) URL() string { return "http://" + s.Address }

// Launch starts the server and does not wait for it. The end of ctx kills it.
func (s *Server) Launch(ctx context.Context) (err error) {
	s.Process, err = s.Holdfast.Start(ctx, append([]string{"serve", "--data", s.Data, "--listen", s.Address, "--setup-token", setupToken}, s.Flags...)...)
	return err
}

// Start launches the server and waits until it is ready. After an error nothing is left running.
func (s *Server) Start(ctx context.Context) error {
	if err := s.Launch(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	err := Until(ctx, func() error {
		if s.Exited() {
			cancel()
		}
		return s.Ready(ctx)
	})
	if err != nil {
		s.Kill()
		return fmt.Errorf("the server did not become ready: %w\n%s", errors.Join(s.Wait(), err), s.Log())
	}
	return nil
}

// Ready gives nil if the server says that it can serve.
func (s *Server) Ready(ctx context.Context) error {
	_, err := Fetch(ctx, http.DefaultClient, http.MethodGet, s.URL()+"/readyz", nil)
	return err
}

// These ports lie below those that the system hands out, so that no other socket takes a server's
// port while it restarts. Test binaries that run side by side start at different ones.
const (
	portFirst = 10_000
	portCount = 20_000
)

var (
	portOffset = rand.Int32N(portCount)
	portsTried atomic.Int32
)

// FreeAddress gives a loopback address that nothing listens on, and never the same one twice.
func FreeAddress() (address string, err error) {
	for range 100 {
		address = fmt.Sprintf("127.0.0.1:%d", portFirst+(portOffset+portsTried.Add(1))%portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", err
}
