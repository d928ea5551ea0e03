// Package push brings news to apps over NATS on a WebSocket. It runs a NATS server of its own, with
// no streams, so that nothing an app can say reaches the journal.
package push

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/streams"
)

const (
	// An app that falls this far behind, or takes nothing for writeTimeout, is disconnected.
	pendingBytesMax  = 32 << 20
	writeTimeout     = 10 * time.Second
	subscriptionsMax = 1000
	signInTimeout    = 5 * time.Second
)

// Authenticator gives the id of the person whose token this is.
type Authenticator func(ctx context.Context, token string) (userID string, err error)

// Broker is one node's push server.
type Broker struct {
	server       *server.Server
	apps         *server.Account
	publisher    *nats.Conn
	secret       string // The publisher's token.
	authenticate atomic.Pointer[Authenticator]
	log          zerolog.Logger
	bridges      sync.WaitGroup
	payload      []byte // Reused by each push.

	// handshakeTokens holds the token that each open WebSocket came with, by client id.
	handshakeTokens sync.Map

	mu       sync.Mutex
	signedIn map[string][]app // By user id.
}

// Start runs a broker. It lets no app in before [Broker.Mount].
func Start(log zerolog.Logger) (_ *Broker, err error) {
	b := &Broker{secret: rand.Text(), log: log, signedIn: map[string][]app{}}
	// NATS would log what strangers send it, tokens included.
	b.server, err = streams.StartNATS(&server.Options{
		CustomClientAuthentication: b,
		AuthTimeout:                signInTimeout.Seconds(),
		NoSystemAccount:            true,
		NoFastProducerStall:        true, // One slow app must not hold up the rest.
		MaxPending:                 pendingBytesMax,
		MaxSubs:                    subscriptionsMax,
		WriteDeadline:              writeTimeout,
	}, zerolog.Nop())
	if err != nil {
		return nil, err
	}
	b.apps = b.server.GlobalAccount()
	if b.publisher, err = streams.Connect(b.server, log, nats.Token(b.secret)); err != nil {
		streams.StopNATS(b.server)
		return nil, err
	}
	return b, nil
}

// Check implements [server.Authentication]. A person may hear their own subjects and say nothing.
func (b *Broker) Check(client server.ClientAuthentication) bool {
	token := client.GetOpts().Token
	if subtle.ConstantTimeCompare([]byte(token), []byte(b.secret)) == 1 {
		return true
	}
	if fromHandshake, ok := b.handshakeTokens.Load(client.GetID()); ok && token == "" {
		token, _ = fromHandshake.(string)
	}
	authenticate := b.authenticate.Load()
	if authenticate == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), signInTimeout)
	defer cancel()
	userID, err := (*authenticate)(ctx, token)
	if err != nil {
		return false
	}
	b.remember(userID, app{client.GetID(), token})
	// Again, since a revocation just now would not have found this app.
	if _, err := (*authenticate)(ctx, token); err != nil {
		return false
	}
	client.RegisterUser(&server.User{Username: userID, Permissions: &server.Permissions{
		Publish:   &server.SubjectPermission{Deny: []string{">"}},
		Subscribe: &server.SubjectPermission{Allow: []string{subject("*", userID, ">")}},
	}})
	return true
}

// app is one connection, which may have closed since.
type app struct {
	id    uint64
	token string
}

func (b *Broker) remember(userID string, newest app) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.signedIn[userID] = append(slices.DeleteFunc(b.signedIn[userID], func(a app) bool { return b.server.GetClient(a.id) == nil }), newest)
}

// Recheck disconnects a person's apps whose token is no longer accepted.
func (b *Broker) Recheck(ctx context.Context, userID string) {
	b.mu.Lock()
	apps := slices.Clone(b.signedIn[userID])
	b.mu.Unlock()
	for _, a := range apps {
		if _, err := (*b.authenticate.Load())(ctx, a.token); err != nil {
			_ = b.server.DisconnectClientByID(a.id) // It may be gone already.
		}
	}
}

func subject(organizationID, userID, topic string) string {
	return "app." + organizationID + "." + userID + "." + topic
}

// Push implements [projections.Pusher]. It is for one goroutine.
func (b *Broker) Push(organizationID string, userIDs []string, topic string, build func() proto.Message) {
	payload := b.payload[:0]
	for _, userID := range userIDs {
		subject := subject(organizationID, userID, topic)
		if !b.apps.SubscriptionInterest(subject) {
			continue
		}
		var err error
		if len(payload) == 0 {
			payload, err = protojson.MarshalOptions{}.MarshalAppend(payload, build())
			b.payload = payload
		}
		if err == nil {
			err = b.publisher.Publish(subject, payload)
		}
		if err != nil {
			b.log.Warn().Err(err).Str("topic", topic).Msg("cannot push")
		}
	}
}

// Close disconnects every app.
func (b *Broker) Close() {
	_ = b.publisher.FlushTimeout(time.Second) // Apps read what they missed when they reconnect.
	b.publisher.Close()
	streams.StopNATS(b.server)
	b.bridges.Wait()
}
