package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/certs"
	"github.com/holdfast-chat/holdfast/gateway-edge/httpx"
	"github.com/holdfast-chat/holdfast/streams"
)

const (
	// lockPatience lets a server start while an operator command, or the last server, is still finishing.
	lockPatience = 2 * time.Second
	lockRetry    = 50 * time.Millisecond
	drainTimeout = 5 * time.Second
)

// Server is a node on its port and its operator socket.
type Server struct {
	config    Config
	url       string
	node      *Node
	ready     atomic.Pointer[Node]
	listeners []*http.Server
	acme      *certs.ACME
}

// Start returns once the server is serving. [Server.Wait] must follow.
func Start(ctx context.Context, config Config) (*Server, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	address, err := net.ResolveTCPAddr("tcp", config.withDefaults().Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; give --listen an address such as %s", err, DefaultListen)
	}
	if err := config.checkHTTPS(address); err != nil {
		return nil, err
	}
	config.Listen = address.String() // A name could resolve differently a second time.
	s := &Server{}
	if err := s.start(ctx, config); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

func (s *Server) start(ctx context.Context, config Config) error {
	// The port first, so that /readyz can say "not yet" during a long rebuild.
	if err := s.listen(ctx, config); err != nil {
		if dir := config.withDefaults().DataDir; answers(ctx, dir) {
			return fmt.Errorf("%w: %s", streams.ErrInUse, dir) // The likelier mistake than the port.
		}
		return err
	}
	var err error
	for giveUp := time.Now().Add(lockPatience); ; time.Sleep(lockRetry) {
		if s.node, err = Open(ctx, s.config); !errors.Is(err, streams.ErrInUse) || time.Now().After(giveUp) {
			break
		}
	}
	if err != nil {
		return err
	}
	s.ready.Store(s.node)
	if err := os.WriteFile(filepath.Join(s.config.DataDir, publicURLFile), []byte(s.config.PublicURL), 0o600); err != nil {
		return err
	}
	if err := s.recordPrivateCA(); err != nil {
		return err
	}
	if s.acme != nil {
		go s.obtainCertificate()
	}
	return s.serveOperator(ctx)
}

func (s *Server) listen(ctx context.Context, config Config) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	s.url = "http://" + listener.Addr().String()
	if len(config.certificateSources()) > 0 {
		s.url = "https://" + listener.Addr().String()
	}
	config.PublicURL = cmp.Or(config.PublicURL, s.url)
	s.config = config.withDefaults()
	secure, err := s.openCertificates()
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}

	var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if node := s.ready.Load(); node != nil {
			node.Public.ServeHTTP(w, r)
		} else {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
		}
	})
	if config.BehindProxy {
		handler = httpx.BehindProxy(handler)
	}
	s.serve(listener, handler)
	return nil
}

func (s *Server) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		Protocols:         &http.Protocols{},
		ErrorLog:          stdlog.New(httpLog{s.config.Log}, "", 0),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	s.listeners = append(s.listeners, server)
	go func() { _ = server.Serve(listener) }() // It retries what can be retried, and ends with Shutdown.
}

type httpLog struct{ log zerolog.Logger }

func (l httpLog) Write(line []byte) (int, error) {
	l.log.Warn().Str("part", "http").Msg(string(line[:len(line)-1]))
	return len(line), nil
}

// URL gives the address that the server listens on.
func (s *Server) URL() string { return s.url }

// SetupLink gives the link at which the first Owner is created, or nothing once there is one.
func (s *Server) SetupLink(ctx context.Context) (string, error) {
	if needed, err := s.node.service.NeedsSetup(ctx); err != nil || !needed {
		return "", err
	}
	return s.config.PublicURL + "/setup?token=" + url.QueryEscape(s.config.SetupToken), nil
}

// Wait serves until ctx ends or the node fails, and then shuts down.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-s.node.Failed():
	}
	return s.stop()
}

func (s *Server) stop() error {
	s.ready.Store(nil)
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	for _, listener := range s.listeners {
		if listener.Shutdown(ctx) != nil {
			_ = listener.Close() // Callers who are cut off repeat their requests.
		}
	}
	if s.node == nil {
		return nil
	}
	return s.node.Close()
}
