package connector

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

// DefaultParallel is how many turns of one agent run at once, unless [Agent.Parallel] says otherwise.
const DefaultParallel = 32

const agentIDCharactersMax = 128

// Agent is one agent that the connector offers to the server.
type Agent struct {
	// ID is what the server knows the agent by; another ID is another agent. It defaults to Name in
	// lower case, with hyphens for spaces.
	ID string
	// Name is what people see and mention.
	Name    string
	Handler Handler
	// Parallel limits the turns that run at once. One conversation never has more than one.
	Parallel int
}

// Handler runs an agent's turns. Most are a [HandlerFunc].
//
// A turn that is interrupted by a crash or a shutdown runs again, so its side effects can happen
// twice; its answer cannot.
type Handler interface {
	// Start hands a turn over. An error means that nothing has begun, and Start is called again after
	// a delay. Otherwise wait is called once, and gives the result as a [HandlerFunc] does.
	//
	// Both must return soon after ctx ends: when a person stops the turn, the connector shuts down,
	// or Start has taken five minutes.
	Start(ctx context.Context, turn *Turn) (wait func() (string, error), err error)
}

// HandlerFunc answers a turn. A blank answer with no file makes the newest progress message the answer
// or, with none, is a choice to stay silent. An error fails the turn and is logged, so it must not quote
// the message; a [TurnError] names the cause that people see.
type HandlerFunc func(ctx context.Context, turn *Turn) (string, error)

// Start adopts the turn at once.
func (f HandlerFunc) Start(ctx context.Context, turn *Turn) (func() (string, error), error) {
	return func() (string, error) { return f(ctx, turn) }, nil
}

// TurnError is a failed turn with a cause, which the server puts into words for the conversation.
type TurnError struct {
	Cause string // One of the Cause constants of package wire.
	Err   error  // For the log only.
}

// Fail gives a [TurnError] whose error is formatted as by [fmt.Errorf].
func Fail(cause, format string, args ...any) error {
	return &TurnError{Cause: cause, Err: fmt.Errorf(format, args...)}
}

func (f *TurnError) Error() string { return fmt.Sprint(f.Err) }
func (f *TurnError) Unwrap() error { return f.Err }

func causeOf(err error) string {
	if failure, ok := errors.AsType[*TurnError](err); ok && failure.Cause != "" {
		return failure.Cause
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return wire.CauseTemporary
	}
	return wire.CauseUnknown
}

// host is an agent with its defaults filled in, and a place for each turn that may run.
type host struct {
	Agent
	places semaphore
}

func hostAgents(agents []Agent) (map[string]*host, error) {
	if len(agents) == 0 {
		return nil, errors.New("no agent is configured")
	}
	hosts := make(map[string]*host, len(agents))
	for _, agent := range agents {
		agent.Name, agent.ID = strings.TrimSpace(agent.Name), strings.TrimSpace(agent.ID)
		if agent.ID == "" {
			agent.ID = strings.ReplaceAll(input.Fold(agent.Name), " ", "-")
		}
		switch {
		case !isLabel(agent.Name, input.NameMax):
			return nil, fmt.Errorf("agent %q: a name is one line of 1 to %d characters", agent.Name, input.NameMax)
		case !isLabel(agent.ID, agentIDCharactersMax):
			return nil, fmt.Errorf("agent %q: give it an id of one line and at most %d characters", agent.Name, agentIDCharactersMax)
		case hosts[agent.ID] != nil:
			return nil, fmt.Errorf("two agents have the id %q; give one of them another name or id", agent.ID)
		case agent.Handler == nil:
			return nil, fmt.Errorf("agent %q has no handler", agent.Name)
		case agent.Parallel < 0:
			return nil, fmt.Errorf("agent %q: the number of parallel turns cannot be negative", agent.Name)
		case agent.Parallel == 0:
			agent.Parallel = DefaultParallel
		}
		hosts[agent.ID] = &host{Agent: agent, places: make(semaphore, agent.Parallel)}
	}
	return hosts, nil
}

func isLabel(text string, charactersMax int) bool {
	return text != "" && utf8.ValidString(text) && utf8.RuneCountInString(text) <= charactersMax &&
		!strings.ContainsFunc(text, unicode.IsControl)
}
