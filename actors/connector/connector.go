// Package connector is the server's record of one Gateway: its credential, its agents, and which of
// its sockets is the live one.
package connector

import (
	"cmp"
	"crypto/subtle"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// SetupCodeLifetime is how long a setup code can be used.
	SetupCodeLifetime = 15 * time.Minute
	// DefaultCloseGrace is how long a Gateway still counts as connected after losing its socket.
	DefaultCloseGrace = 120 * time.Second
	// AgentsMax is how many agents a Gateway may announce, and how many former ones it remembers.
	AgentsMax = 2000
)

// Refusals that the edge tells apart.
var (
	ErrNotFound    = refusal.New(refusal.ErrNotFound, "there is no such Gateway")
	ErrCodeUnknown = refusal.New(refusal.ErrNotFound, "the setup code is unknown, used or replaced; create a new one")
	ErrCodeExpired = refusal.New(refusal.ErrExpired, "the setup code has expired; create a new one")
	ErrCredential  = refusal.New(refusal.ErrUnauthenticated, "the connector's credential is not valid; pair it with a new setup code")
)

// The commands.
type (
	// IssueCode replaces any unspent setup code. With a Name it first creates the connector.
	IssueCode struct {
		By       *journalv1.Member
		Name     string
		CodeHash []byte
	}
	// Pair spends the setup code on a new credential, which ends the old one and its socket.
	Pair struct {
		CodeHash []byte
		Pairing  *journalv1.Pairing
	}
	// MarkIncompatible notes that the connector speaks a protocol that the server does not.
	MarkIncompatible struct{}
	// OpenSocket makes a negotiated socket the live one. Its event gives the socket's number.
	OpenSocket struct {
		TokenHash                            []byte
		Kind, PluginVersion, OpenClawVersion string
	}
	// Announce records a socket's agent list, which makes it ready.
	Announce struct {
		Connection uint64
		Agents     []*journalv1.Agent
	}
	// CloseSocket notes that a socket is gone. One that left on purpose gets no close grace.
	CloseSocket struct {
		Connection uint64
		OnPurpose  bool
	}
)

// Rules holds the connector's one setting.
type Rules struct{ CloseGrace time.Duration }

// Decide takes this package's commands, and the hand-off of a Gateway whose owner has left.
func (r Rules) Decide(c *journalv1.Connector, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case IssueCode:
		return issueCode(c, command, now)
	case Pair:
		return r.pair(c, command, now)
	case Rename:
		return rename(c, command)
	case Revoke:
		return r.revoke(c, command, now)
	case Share:
		return share(c, command)
	case *journalv1.Handoff:
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_ConnectorHandedOver{ConnectorHandedOver: command.GetHandOver()}}), nil
	case MarkIncompatible:
		if c.Incompatible || c.Open {
			return nil, nil // A stray socket says nothing about the one that works.
		}
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_FoundIncompatible{FoundIncompatible: &journalv1.FoundIncompatible{}}}), nil
	case OpenSocket:
		if !Accepts(c, command.TokenHash) {
			return nil, ErrCredential
		}
		opened := &journalv1.SocketOpened{
			Connection: c.Socket.GetConnection() + 1, Kind: command.Kind,
			PluginVersion: command.PluginVersion, OpenclawVersion: command.OpenClawVersion,
		}
		return decision.Of(append(r.closeSocket(c, false, now), &journalv1.Event{Body: &journalv1.Event_SocketOpened{SocketOpened: opened}})...), nil
	case Announce:
		return announce(c, command), nil
	case CloseSocket:
		if !Live(c, command.Connection) {
			return nil, nil
		}
		return decision.Of(r.closeSocket(c, command.OnPurpose, now)...), nil
	}
	return decision.Unknown(command)
}

func issueCode(c *journalv1.Connector, command IssueCode, now time.Time) (*journalv1.Decision, error) {
	var events []*journalv1.Event
	switch {
	case c.OwnerId == "" && command.Name != "":
		created := &journalv1.ConnectorCreated{Name: command.Name, OwnerId: command.By.UserId}
		events = append(events, &journalv1.Event{Body: &journalv1.Event_ConnectorCreated{ConnectorCreated: created}})
	case !Manages(c, command.By):
		return nil, ErrNotFound
	case c.OwnerId != command.By.UserId:
		// Whoever holds the code gets the messages that were meant for the owner's agents.
		return nil, refusal.New(refusal.ErrDenied, "only the person who connected this Gateway may renew it")
	}
	code := &journalv1.SetupCode{Hash: command.CodeHash, ExpiresMs: now.Add(SetupCodeLifetime).UnixMilli()}
	return decision.Of(append(events, &journalv1.Event{Body: &journalv1.Event_SetupCodeIssued{SetupCodeIssued: code}})...), nil
}

func (r Rules) pair(c *journalv1.Connector, command Pair, now time.Time) (*journalv1.Decision, error) {
	if !sameHash(c.SetupCode.GetHash(), command.CodeHash) {
		return nil, ErrCodeUnknown
	}
	if now.UnixMilli() >= c.SetupCode.ExpiresMs {
		return nil, ErrCodeExpired
	}
	paired := &journalv1.Event{Body: &journalv1.Event_ConnectorPaired{ConnectorPaired: command.Pairing}}
	return decision.Of(append(r.closeSocket(c, false, now), paired)...), nil
}

func announce(c *journalv1.Connector, command Announce) *journalv1.Decision {
	if !Live(c, command.Connection) {
		return nil
	}
	var events []*journalv1.Event
	if !maps.EqualFunc(c.Agents, byID(command.Agents), func(a, b *journalv1.Agent) bool { return proto.Equal(a, b) }) {
		announced := &journalv1.AgentsAnnounced{Agents: command.Agents}
		events = append(events, &journalv1.Event{Body: &journalv1.Event_AgentsAnnounced{AgentsAnnounced: announced}})
	}
	if !c.Ready {
		events = append(events, &journalv1.Event{Body: &journalv1.Event_SocketReady{SocketReady: &journalv1.SocketReady{}}})
	}
	return decision.Of(events...)
}

func (r Rules) closeSocket(c *journalv1.Connector, onPurpose bool, now time.Time) []*journalv1.Event {
	if !c.Open {
		return nil
	}
	// A socket that never became ready earns no grace of its own.
	closed := &journalv1.SocketClosed{GraceUntilMs: c.GraceUntilMs}
	if onPurpose {
		closed.GraceUntilMs = 0
	} else if c.Ready {
		closed.GraceUntilMs = now.Add(r.CloseGrace).UnixMilli()
	}
	return []*journalv1.Event{{Body: &journalv1.Event_SocketClosed{SocketClosed: closed}}}
}

// Evolve applies one event.
func Evolve(c *journalv1.Connector, event *journalv1.Event) *journalv1.Connector {
	switch body := event.Body.(type) {
	case *journalv1.Event_ConnectorCreated:
		c.Name, c.OwnerId = body.ConnectorCreated.Name, body.ConnectorCreated.OwnerId
	case *journalv1.Event_ConnectorRenamed:
		c.Name = body.ConnectorRenamed.Name
	case *journalv1.Event_ConnectorRevoked:
		c.Revoked, c.Pairing, c.SetupCode, c.GraceUntilMs = true, nil, nil, 0
		replaceAgents(c, nil)
	case *journalv1.Event_ConnectorHandedOver:
		c.OwnerId, c.SetupCode = body.ConnectorHandedOver.OwnerId, nil // The one who left may hold the code.
	case *journalv1.Event_AgentShared:
		if c.Sharing == nil {
			c.Sharing = map[string]*journalv1.AgentShared{}
		}
		c.Sharing[body.AgentShared.AgentId] = body.AgentShared
	case *journalv1.Event_SetupCodeIssued:
		c.SetupCode = body.SetupCodeIssued
	case *journalv1.Event_ConnectorPaired:
		c.Pairing, c.SetupCode, c.Incompatible = body.ConnectorPaired, nil, false
	case *journalv1.Event_FoundIncompatible:
		c.Incompatible = true
	case *journalv1.Event_SocketOpened:
		c.Socket, c.Open, c.Incompatible = body.SocketOpened, true, false
	case *journalv1.Event_AgentsAnnounced:
		replaceAgents(c, body.AgentsAnnounced.Agents)
	case *journalv1.Event_SocketReady:
		c.Ready, c.GraceUntilMs = true, 0
	case *journalv1.Event_SocketClosed:
		c.Open, c.Ready, c.GraceUntilMs = false, false, body.SocketClosed.GraceUntilMs
	}
	return c
}

func replaceAgents(c *journalv1.Connector, agents []*journalv1.Agent) {
	listed := byID(agents)
	former := append(c.FormerAgents, slices.SortedFunc(maps.Values(c.Agents), func(a, b *journalv1.Agent) int { return cmp.Compare(a.Id, b.Id) })...) //nolint:gocritic // It replaces the field below.
	former = slices.DeleteFunc(former, func(agent *journalv1.Agent) bool { return listed[agent.Id] != nil })
	c.Agents, c.FormerAgents = listed, former[max(len(former)-AgentsMax, 0):]
}

// Accepts reports whether this is the hash of the connector's present credential.
func Accepts(c *journalv1.Connector, tokenHash []byte) bool {
	return sameHash(c.Pairing.GetTokenHash(), tokenHash)
}

// Live reports whether the socket with this number is the connector's live one.
func Live(c *journalv1.Connector, connection uint64) bool {
	return c.Open && c.Socket.Connection == connection
}

// Link tells lanes whether the Gateway can be reached.
func Link(c *journalv1.Connector) *journalv1.Link {
	if c.Ready {
		return &journalv1.Link{Connection: c.Socket.Connection}
	}
	return &journalv1.Link{GraceUntilMs: c.GraceUntilMs}
}

// State gives what people see of the Gateway.
func State(c *journalv1.Connector, now time.Time) holdfastv1.ConnectorState {
	switch {
	case c.Pairing == nil:
		return holdfastv1.ConnectorState_CONNECTOR_STATE_UNPAIRED
	case c.Incompatible:
		return holdfastv1.ConnectorState_CONNECTOR_STATE_INCOMPATIBLE
	case c.Ready || now.UnixMilli() < c.GraceUntilMs:
		return holdfastv1.ConnectorState_CONNECTOR_STATE_CONNECTED
	}
	return holdfastv1.ConnectorState_CONNECTOR_STATE_OFFLINE
}

func sameHash(stored, given []byte) bool {
	return len(stored) > 0 && subtle.ConstantTimeCompare(stored, given) == 1
}

func byID(agents []*journalv1.Agent) map[string]*journalv1.Agent {
	index := make(map[string]*journalv1.Agent, len(agents))
	for _, agent := range agents {
		index[agent.Id] = agent
	}
	return index
}
