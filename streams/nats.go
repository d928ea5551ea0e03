package streams

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
)

// StartNATS runs a NATS server inside this process. It opens no port.
func StartNATS(options *server.Options, log zerolog.Logger) (*server.Server, error) {
	failed, fail := context.WithCancelCause(context.Background())
	return startNATS(failed, fail, options, log)
}

// startNATS calls fail if the server cannot go on, then or later.
func startNATS(failed context.Context, fail context.CancelCauseFunc, options *server.Options, log zerolog.Logger) (*server.Server, error) {
	options.DontListen, options.NoSigs = true, true
	embedded, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("configure NATS: %w", err)
	}
	embedded.SetLogger(natsLogger{log.With().Str("part", "nats").Logger(), fail}, false, false)
	embedded.Start() // Returns once JetStream has recovered, or failed to.
	if err = context.Cause(failed); err == nil {
		if embedded.ReadyForConnections(time.Minute) {
			return embedded, nil
		}
		err = errors.New("it did not become ready")
	}
	StopNATS(embedded)
	return nil, fmt.Errorf("start NATS: %w", err)
}

// StopNATS stops a server from [StartNATS] and waits for it.
func StopNATS(embedded *server.Server) {
	embedded.Shutdown()
	embedded.WaitForShutdown()
}

// Connect opens an in-process connection to a server from [StartNATS].
func Connect(embedded *server.Server, log zerolog.Logger, options ...nats.Option) (*nats.Conn, error) {
	conn, err := nats.Connect("", append(options,
		nats.InProcessServer(embedded),
		nats.Timeout(time.Minute),
		nats.MaxReconnects(-1),
		// A write held back and sent after a reconnect would land long after its caller gave up on it.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			log.Warn().Err(err).Msg("the connection to NATS reported an error")
		}),
	)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	return conn, nil
}

type natsLogger struct {
	log  zerolog.Logger
	fail context.CancelCauseFunc
}

func (l natsLogger) Tracef(string, ...any)              {}
func (l natsLogger) Debugf(string, ...any)              {}
func (l natsLogger) Noticef(format string, args ...any) { l.log.Trace().Msgf(format, args...) }
func (l natsLogger) Warnf(format string, args ...any)   { l.log.Warn().Msgf(format, args...) }
func (l natsLogger) Fatalf(format string, args ...any)  { l.fail(fmt.Errorf(format, args...)) }

func (l natsLogger) Errorf(format string, args ...any) {
	l.log.Error().Msgf(format, args...)
	// After this, a stream answers no write ever again. The log is the only place where it says so.
	if strings.Contains(format, "critical write error") {
		l.fail(unwritable(fmt.Errorf(format, args...)))
	}
}
