// Package server wires the parts of Holdfast into one running process.
package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/pprof"
	"slices"
	"sync"

	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/gateway-edge/api"
	"github.com/holdfast-chat/holdfast/gateway-edge/files"
	"github.com/holdfast-chat/holdfast/gateway-edge/metrics"
	"github.com/holdfast-chat/holdfast/gateway-edge/openclaw"
	"github.com/holdfast-chat/holdfast/gateway-edge/push"
	"github.com/holdfast-chat/holdfast/gateway-edge/service"
	"github.com/holdfast-chat/holdfast/gateway-edge/session"
	"github.com/holdfast-chat/holdfast/gateway-edge/socket"
	"github.com/holdfast-chat/holdfast/gateway-edge/sso"
	"github.com/holdfast-chat/holdfast/gateway-edge/web"
	"github.com/holdfast-chat/holdfast/projections"
	"github.com/holdfast-chat/holdfast/streams"
)

// Node is all of Holdfast but its listeners.
type Node struct {
	// Public is what the main port serves, and Operator what the socket in the data folder serves.
	Public   http.Handler
	Operator *http.ServeMux

	actors  *runtime.Runtime
	service *service.Service
	closers []func() error // Run last to first.
	// failed ends when the node can no longer keep its promises, and must stop.
	failed context.Context
	fail   context.CancelCauseFunc
}

// Open opens the data folder and starts everything in it. The node is ready when it returns.
func Open(ctx context.Context, config Config) (*Node, error) {
	n := &Node{Operator: http.NewServeMux()}
	n.failed, n.fail = context.WithCancelCause(context.Background())
	if err := n.open(ctx, config.withDefaults()); err != nil {
		return nil, cmp.Or(n.Close(), err)
	}
	return n, nil
}

func (n *Node) open(ctx context.Context, config Config) error {
	log := config.Log
	store, err := streams.Open(ctx, config.DataDir, log)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, store.Close)
	unwritable := store.Journal.Failed()
	stopWatching := context.AfterFunc(unwritable, func() { n.fail(context.Cause(unwritable)) })
	n.onClose(func() { stopWatching() })

	uploads, err := streams.OpenFiles(ctx, store, log)
	if err != nil {
		return err
	}
	n.onClose(uploads.Close)
	wordings, err := streams.OpenWordings(ctx, store)
	if err != nil {
		return err
	}

	broker, err := push.Start(log)
	if err != nil {
		return err
	}
	n.onClose(broker.Close)

	model, err := projections.Open(ctx, config.DataDir, store, broker, log)
	if err != nil {
		return err
	}
	n.closers = append(n.closers, model.Close)
	n.background(model.Run)

	n.actors = runtime.New(runtime.Config{Journal: store.Journal, ReadModel: model, Log: log, Damaged: n.fail})
	figures := metrics.New(model, n.actors.Active)
	store.Journal.ObserveCommits(figures.Committed)
	n.service = service.New(service.Config{
		Settings: config.Settings, Model: model, Epoch: store.Epoch, SetupToken: config.SetupToken, PublicURL: config.PublicURL, Log: log,
		Runtime: n.actors, Journal: store.Journal, Files: uploads, Wordings: wordings, Metrics: figures, TokensRevoked: broker.Recheck, SSOName: config.SSO.DisplayName(),
	})
	n.onClose(n.service.Close)
	api.MountOperator(n.Operator, n.service, config.PublicURL, log)
	if config.operatorOnly {
		return nil // No Gateway can connect, so no grace may start and no turn may time out.
	}
	if err := n.service.Resume(ctx); err != nil {
		return err
	}

	// A start reads almost nothing, so damage to older data would otherwise lie unseen until it is needed.
	n.background(func(ctx context.Context) error {
		if err := store.Journal.Verify(ctx); errors.Is(err, streams.ErrDamaged) {
			return err
		} else if err != nil && ctx.Err() == nil {
			log.Warn().Err(err).Msg("cannot check the journal")
		}
		model.Check(ctx)
		if err := uploads.Tidy(ctx); err != nil && ctx.Err() == nil {
			log.Warn().Err(err).Msg("cannot tidy the files")
		}
		return nil
	})

	site, err := session.NewSite(config.PublicURL)
	if err != nil {
		return err
	}
	signOn, err := sso.New(config.SSO, site, n.service, log)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	n.Public = site.Authorize(mux)
	site.Mount(mux, n.service, log)
	signOn.Mount(mux)
	sockets := socket.New(n.service, log)
	n.onClose(sockets.Close)
	sockets.Mount(mux)
	broker.Mount(mux, func(ctx context.Context, token string) (string, error) {
		person, err := n.service.Authenticate(ctx, token)
		return person.UserID, err
	})
	api.Mount(mux, n.service, signOn, log)
	files.Mount(mux, n.service, log)
	openclaw.Mount(mux)
	web.Mount(mux)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ready\n")) })
	if config.MetricsToken != "" {
		mux.Handle("GET "+metrics.Path, figures.Guarded(config.MetricsToken))
	}

	n.Operator.Handle("GET "+metrics.Path, figures.Handler)
	n.Operator.HandleFunc("GET /debug/pprof/", pprof.Index)
	n.Operator.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	n.Operator.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return nil
}

func (n *Node) onClose(stop func()) {
	n.closers = append(n.closers, func() error { stop(); return nil })
}

// background runs a job until the node closes. If the job fails, so does the node.
func (n *Node) background(job func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := job(ctx); err != nil && !errors.Is(err, context.Canceled) {
			n.fail(err)
		}
	})
	n.onClose(func() { cancel(); running.Wait() })
}

// ActiveActors gives how many actors are in memory.
func (n *Node) ActiveActors() int { return n.actors.Active() }

// Failed is closed once the node must stop, such as for a damaged journal. [Node.Close] gives the cause.
func (n *Node) Failed() <-chan struct{} { return n.failed.Done() }

// Close stops the node. It gives what made the node fail, if anything did.
func (n *Node) Close() error {
	var err error
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer())
	}
	n.closers = nil
	return cmp.Or(context.Cause(n.failed), err)
}
