// Package client reaches a Holdfast server as an app does: the Connect API for calls, plain HTTP for
// files, and NATS over WebSocket for pushes, all with one token and through the environment's proxy. It
// retries no call. The caller decides whether an address may be trusted with the token.
package client

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"connectrpc.com/connect"
	"golang.org/x/net/http/httpproxy"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
)

// answerTimeout ends a call to a server that has taken the request and frozen.
const answerTimeout = time.Minute

// Client calls one server as one person. It is safe for concurrent use.
type Client struct {
	Accounts      holdfastv1connect.AccountServiceClient
	Organizations holdfastv1connect.OrganizationServiceClient
	Projects      holdfastv1connect.ProjectServiceClient
	Connectors    holdfastv1connect.ConnectorServiceClient
	Chat          holdfastv1connect.ChatServiceClient
	Schedules     holdfastv1connect.ScheduleServiceClient
	Calendar      holdfastv1connect.CalendarServiceClient
	Tasks         holdfastv1connect.TaskServiceClient
	Notifications holdfastv1connect.NotificationServiceClient
	Health        holdfastv1connect.HealthServiceClient

	serverURL string
	token     string
	dial      DialFunc
	proxyFor  func(*url.URL) (*url.URL, error)
	http      *http.Client
	roots     *x509.CertPool
}

// DialFunc opens a connection, as [net.Dialer.DialContext] does.
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// An Option changes how a [Client] reaches its server.
type Option func(*Client)

// WithDial opens every connection with dial, such as to a unix socket or an in-memory listener.
func WithDial(dial DialFunc) Option {
	return func(c *Client) { c.dial = dial }
}

// WithHTTPClient makes API calls and moves files through httpClient. Pushes do not use it.
func WithHTTPClient(httpClient *http.Client) Option {
	return func(c *Client) { c.http = httpClient }
}

// New gives a client for the http or https address serverURL, which may have a path prefix. It opens
// no connection yet. The token is empty for the calls that need none, such as SignIn.
func New(serverURL, token string, options ...Option) *Client {
	c := &Client{serverURL: strings.TrimRight(serverURL, "/"), token: token, proxyFor: httpproxy.FromEnvironment().ProxyFunc()}
	for _, option := range options {
		option(c)
	}
	if c.http == nil {
		c.http = c.newHTTPClient()
	}
	bearer := connect.WithInterceptors(connect.UnaryInterceptorFunc(c.authorize))
	c.Accounts = holdfastv1connect.NewAccountServiceClient(c.http, c.serverURL, bearer)
	c.Organizations = holdfastv1connect.NewOrganizationServiceClient(c.http, c.serverURL, bearer)
	c.Projects = holdfastv1connect.NewProjectServiceClient(c.http, c.serverURL, bearer)
	c.Connectors = holdfastv1connect.NewConnectorServiceClient(c.http, c.serverURL, bearer)
	c.Chat = holdfastv1connect.NewChatServiceClient(c.http, c.serverURL, bearer)
	c.Schedules = holdfastv1connect.NewScheduleServiceClient(c.http, c.serverURL, bearer)
	c.Calendar = holdfastv1connect.NewCalendarServiceClient(c.http, c.serverURL, bearer)
	c.Tasks = holdfastv1connect.NewTaskServiceClient(c.http, c.serverURL, bearer)
	c.Notifications = holdfastv1connect.NewNotificationServiceClient(c.http, c.serverURL, bearer)
	c.Health = holdfastv1connect.NewHealthServiceClient(c.http, c.serverURL, bearer)
	return c
}

// Close drops the API's idle connections. Connections from [Client.Pushes] are closed separately.
func (c *Client) Close() { c.http.CloseIdleConnections() }

func (c *Client) newHTTPClient() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns // There is only one host.
	transport.ResponseHeaderTimeout = answerTimeout
	transport.TLSClientConfig = c.tlsConfig()
	transport.Proxy = func(request *http.Request) (*url.URL, error) { return c.proxyFor(request.URL) }
	if c.dial != nil {
		transport.DialContext, transport.Proxy = c.dial, nil
	}
	return safe.Client(transport)
}

func (c *Client) authorize(next connect.UnaryFunc) connect.UnaryFunc {
	return func(ctx context.Context, request connect.AnyRequest) (connect.AnyResponse, error) {
		if c.token != "" {
			request.Header().Set("Authorization", "Bearer "+c.token)
		}
		return next(ctx, request)
	}
}

// Retryable reports whether the same call may succeed later. The failed call may still have taken
// effect, so repeat a SendMessage with its client message id.
func Retryable(err error) bool {
	code := connect.CodeOf(err)
	return code == connect.CodeUnavailable || code == connect.CodeResourceExhausted
}
