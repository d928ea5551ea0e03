package client

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const (
	connectTimeout = 10 * time.Second
	reconnectWait  = 500 * time.Millisecond
	// The library's two minutes would leave an app deaf for that long after a silent loss.
	pingInterval = 20 * time.Second
)

// ChipsSubject carries a ChipPush whenever the deliveries of a message that the user can see change.
func ChipsSubject(organizationID, userID string) string {
	return "app." + organizationID + "." + userID + ".chips"
}

// MessagesSubject carries a MessagePush for each new message that the user can see.
func MessagesSubject(organizationID, userID string) string {
	return "app." + organizationID + "." + userID + ".messages"
}

// DecodePush reads a push's payload, and ignores fields that a newer server has added.
func DecodePush(payload []byte, push proto.Message) error {
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(payload, push)
}

// Pushes opens a NATS connection that may subscribe within app.*.<own user id>.> and publish nothing.
// It reconnects until it is closed or its token is refused. Pushes sent while it is away are not
// repeated, so read again after a reconnect. The options are applied last.
func (c *Client) Pushes(options ...nats.Option) (*nats.Conn, error) {
	server, err := url.Parse(c.serverURL)
	if err != nil {
		return nil, fmt.Errorf("server address: %w", err)
	}
	scheme, ok := map[string]string{"http": "ws", "https": "wss"}[server.Scheme]
	if !ok {
		return nil, fmt.Errorf("server address %q must start with http:// or https://", c.serverURL)
	}
	defaults := []nats.Option{
		nats.Token(c.token),
		nats.ProxyPath(server.EscapedPath() + "/nats"),
		nats.Timeout(connectTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(reconnectWait),
		nats.PingInterval(pingInterval),
		// The token goes to this address alone, and the dialer resolves its name.
		nats.IgnoreDiscoveredServers(),
		nats.SkipHostLookup(),
	}
	if scheme == "wss" {
		defaults = append(defaults, nats.Secure(c.tlsConfig()))
	}
	if c.dial != nil {
		defaults = append(defaults, nats.SetCustomDialer(natsDialer(c.dial)))
	} else if via, err := c.proxyFor(server); err != nil {
		return nil, err
	} else if via != nil {
		defaults = append(defaults, nats.SetCustomDialer(natsDialer(c.dialThrough(via))))
	}
	return nats.Connect(scheme+"://"+server.Host, append(defaults, options...)...)
}

type natsDialer DialFunc

func (dial natsDialer) Dial(network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	return dial(ctx, network, address)
}
