// Package connector makes Go code an agent in Holdfast. It pairs with a server, keeps one outbound
// WebSocket to it, and runs a turn for each message.
//
// A message is on disk before it is acknowledged, and a turn's result before it is sent. Every
// acknowledged message therefore ends in exactly one answer, silence or failure notice, in the order
// of its conversation, whatever crashes in between. The caller owes it a state folder that lasts,
// and handlers that return when their context ends.
package connector

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
)

// Config describes a connector.
type Config struct {
	// Server is the server's URL: https, or http to this machine. It defaults to the one last paired with.
	Server string
	// SetupCode pairs the connector. Later starts need none, and ignore one that they have spent.
	SetupCode string
	// CAFile names a PEM file of authorities to trust besides the system's, such as the server's private CA.
	// They are kept with the credential, so later starts need no file.
	CAFile string
	// StateDir holds the credential and the queues. It is created if need be.
	StateDir string
	Agents   []Agent
	// NoMachineStats keeps this machine's load out of the heartbeats.
	NoMachineStats bool
	// Version is reported to the server.
	Version string
	Log     zerolog.Logger
	// Dial, if set, opens the network connections to the server.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	unreachable bool // Opens no local socket, which would stop a fake clock.
}

// Errors of [Run] that a caller may want to tell apart.
var (
	ErrStateInUse     = errors.New("another connector is using the state folder")
	ErrNotPaired      = errors.New("this connector is not paired")
	ErrPairing        = errors.New("pairing failed")
	ErrWrongConnector = errors.New("the server takes this credential for another connector")
)

// ErrTurnEnded is what a [Turn]'s functions give when they are too late.
var ErrTurnEnded = errors.New("the turn has ended")

// In the state folder. The two folders are emptied at each start.
const (
	agentsFile  = "announced.json"
	runFolder   = "connector-socket"
	turnsFolder = "running-turns"
)

const (
	pruneInterval = time.Hour
	// stopNewsWait is the server's time, after a connect, to say that a resumed message was stopped.
	stopNewsWait = 2 * time.Second
)

type connector struct {
	Config
	credential credential
	roots      *x509.CertPool
	http       *http.Client
	posts      *postQueue
	attempts   sync.Map // The running ones, by their turns' tokens.
	agents     map[string]*host
	store      *store
	link       link
	load       machineLoad
	open       openDeliveries
	handOffs   semaphore
	turns      lanes
	sends      lanes
	tasks      sync.WaitGroup
	halt       context.CancelCauseFunc // Ends Run with an error.
}

// Run serves the agents until ctx ends, and then returns nil. It outlasts any outage of the server.
// It returns an error if it cannot start, if the state folder can no longer be written, or with
// [ErrWrongConnector]; whatever is queued then waits for the next start.
func Run(ctx context.Context, config Config) error {
	agents, err := hostAgents(config.Agents)
	if err != nil {
		return err
	}
	config.Version = cmp.Or(config.Version, "(devel)")
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	lock, err := lockState(config.StateDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	if config.StateDir, err = filepath.Abs(config.StateDir); err != nil { // Programs run elsewhere.
		return err
	}

	credential, err := pair(ctx, config)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	running, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	store, err := openStore(queuePath(config.StateDir, credential.ConnectorID), halt)
	if err != nil {
		return err
	}
	defer store.close()

	c := &connector{
		Config: config, credential: credential, roots: safe.Roots(credential.CA), agents: agents, store: store, halt: halt,
		handOffs: make(semaphore, handOffsMax),
	}
	c.turns.tasks, c.sends.tasks = &c.tasks, &c.tasks
	c.http, c.posts = httpClient(config, c.roots), newPostQueue(postsPath(config.StateDir, credential.ConnectorID), running.Done())
	if err := c.prepareState(running); err != nil {
		return err
	}
	if c.resume(running) == nil {
		c.tasks.Go(func() {
			if err := c.sendPosts(running); err != nil {
				halt(fmt.Errorf("cannot use the queue of posts: %w", err))
			}
		})
		c.tasks.Go(func() {
			for c.store.prune(time.Now()) == nil && sleep(running, pruneInterval) {
			}
		})
		if !c.NoMachineStats {
			c.tasks.Go(func() { c.load.watch(running, c.readMachine) })
		}
		c.stayConnected(running)
	}
	c.tasks.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}

func lockState(dir string) (*flock.Flock, error) {
	if dir == "" {
		return nil, errors.New("no state folder is configured")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the state folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the state folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("%w %s; stop that one, or give this one its own folder", ErrStateInUse, dir)
	}
	return lock, nil
}

// prepareState clears what a crash left, and lets other processes find the agents and the connector.
func (c *connector) prepareState(ctx context.Context) error {
	c.removeSocket()
	for _, folder := range []string{turnsFolder, runFolder} {
		if err := os.RemoveAll(filepath.Join(c.StateDir, folder)); err != nil {
			c.Log.Warn().Err(withoutPath(err)).Str("folder", folder).Msg("part of the state folder could not be emptied")
		}
	}
	list, _ := json.Marshal(c.agentList()) // The names are checked.
	if err := safe.WriteFile(filepath.Join(c.StateDir, agentsFile), list); err != nil {
		return fmt.Errorf("save the list of agents: %w", err)
	}
	if c.unreachable {
		return nil
	}
	if err := c.listen(ctx); err != nil { // Some file systems have no sockets, and turns need none.
		c.Log.Warn().Err(err).Msg("scripts cannot reach this connector; their posts are sent within a minute, and their other requests fail")
	}
	return nil
}

// resume takes up what the last process left. The folder's lock proves that no claim has an owner.
func (c *connector) resume(ctx context.Context) error {
	messages, sends, err := c.store.unfinished()
	if err != nil {
		return err
	}
	for _, send := range sends {
		c.queueSend(c.track(ctx, send.head().EventID, send.head().ChannelID), send, true)
	}
	for _, message := range messages {
		c.holdUntilConfirmed(c.track(ctx, message.id, message.conversation))
		c.queueTurn(ctx, message)
	}
	return nil
}

// holdUntilConfirmed keeps a turn that a person stopped or retried in our absence from running again.
// On connecting, the server offers a message that it still waits for, and answers the working signal
// of a stopped one with a stop. Of one that has timed out it says nothing, and a reply is still welcome.
func (c *connector) holdUntilConfirmed(d *delivery) {
	held, confirm := context.WithCancel(d.ctx)
	d.confirm = confirm
	c.turns.push(d.conversation, func() {
		if _, err := c.link.await(held); err == nil {
			sleep(held, stopNewsWait)
		}
	})
}
