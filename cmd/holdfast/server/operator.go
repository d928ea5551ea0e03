package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
	"github.com/holdfast-chat/holdfast/streams"
)

const (
	operatorSocket = "operator.sock"
	// publicURLFile tells operator commands the server's address while it is not running.
	publicURLFile = "public-url"
	// socketPathBytesMax is below every system's limit on the path of a socket.
	socketPathBytesMax = 100
	// startPatience is how long an operator command waits for a server that is still starting.
	startPatience = time.Minute
)

// atSocket calls use with a path to the folder's socket that is short enough to bind or dial.
func atSocket[T any](dir string, use func(path string) (T, error)) (T, error) {
	if path := filepath.Join(dir, operatorSocket); len(path) <= socketPathBytesMax {
		return use(path)
	}
	folder, err := os.Open(dir)
	if err != nil {
		return *new(T), err
	}
	defer func() { _ = folder.Close() }()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), operatorSocket))
}

func (s *Server) serveOperator(ctx context.Context) error {
	path := filepath.Join(s.config.DataDir, operatorSocket)
	// We hold the folder's lock, so any socket there is a dead one's.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := atSocket(s.config.DataDir, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	})
	if err != nil {
		return fmt.Errorf("open %s (a data folder with a shorter path may help): %w", path, err)
	}
	listener.SetUnlinkOnClose(false) // The short path is gone by then.
	s.node.closers = append(s.node.closers, func() error { _ = os.Remove(path); return nil })
	if err := os.Chmod(path, 0o600); err != nil {
		return errors.Join(err, listener.Close())
	}
	s.serve(listener, s.node.Operator)
	return ctx.Err()
}

func dialOperator(ctx context.Context, dir string) (net.Conn, error) {
	return atSocket(dir, func(path string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", path) })
}

// answers reports whether a server is running on the folder.
func answers(ctx context.Context, dir string) bool {
	conn, err := dialOperator(ctx, dir)
	return err == nil && conn.Close() == nil
}

// Operate calls do with the operator's API of the server that is running on a data folder. If none is,
// it opens the store itself for as long as do takes.
func Operate(ctx context.Context, dataDir string, log zerolog.Logger, do func(holdfastv1connect.OperatorServiceClient) error) (err error) {
	publicURL, _ := os.ReadFile(filepath.Join(dataDir, publicURLFile)) // A folder that was never served has none.
	s := &Server{config: Config{DataDir: dataDir, PublicURL: string(publicURL), Log: log, operatorOnly: true}.withDefaults()}
	defer func() { err = errors.Join(err, s.stop()) }()
	for giveUp := time.Now().Add(startPatience); !answers(ctx, s.config.DataDir); time.Sleep(lockRetry) {
		if s.node, err = Open(ctx, s.config); err == nil {
			if err := s.serveOperator(ctx); err != nil {
				return err
			}
			break
		}
		if !errors.Is(err, streams.ErrInUse) || time.Now().After(giveUp) || ctx.Err() != nil {
			return err
		}
	}
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dialOperator(ctx, s.config.DataDir) }}
	defer transport.CloseIdleConnections()
	return do(holdfastv1connect.NewOperatorServiceClient(&http.Client{Transport: transport}, "http://operator"))
}
