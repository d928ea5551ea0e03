package process

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// How the first Owner signs in.
const (
	OwnerEmail    = "mina@example.org"
	OwnerPassword = "correct horse battery staple"
)

const pluginVersion = "1.40.0"

// Owner is a server's first Owner, signed in.
type Owner struct {
	*client.Client

	Token          string
	UserID         string
	OrganizationID string
	address        string
}

// Setup creates the first Owner of a running server.
func (s *Server) Setup(ctx context.Context) (*Owner, error) {
	anonymous := client.New(s.URL(), "")
	defer anonymous.Close()
	made, err := anonymous.Accounts.Setup(ctx, &holdfastv1.SetupRequest{
		SetupToken: setupToken, Email: OwnerEmail, Password: OwnerPassword, Name: "Mina", OrganizationName: "Example",
	})
	if err != nil {
		return nil, fmt.Errorf("create the first Owner: %w", err)
	}
	return s.SignedIn(ctx, made.GetToken())
}

// SignedIn gives the Owner whose token this is.
func (s *Server) SignedIn(ctx context.Context, token string) (*Owner, error) {
	api := client.New(s.URL(), token)
	self, err := api.Accounts.GetSelf(ctx, &holdfastv1.GetSelfRequest{})
	if err != nil {
		return nil, err
	}
	if len(self.GetMemberships()) == 0 {
		return nil, errors.New("the Owner is in no organization")
	}
	return &Owner{api, token, self.GetUserId(), self.GetMemberships()[0].GetOrganizationId(), s.Address}, nil
}

// AddGateway gives the setup code of a new Gateway.
func (o *Owner) AddGateway(ctx context.Context, name string) (string, error) {
	made, err := o.Connectors.CreateSetupCode(ctx, &holdfastv1.CreateSetupCodeRequest{OrganizationId: o.OrganizationID, Name: name})
	return made.GetCode(), err
}

// DialGateway adds a Gateway and opens its socket as the published plugin does, up to announcing its agents.
func (o *Owner) DialGateway(ctx context.Context, dialer *websocket.Dialer, name string, agents []wire.Agent) (*websocket.Conn, error) {
	token, err := o.PairGateway(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("pair %s: %w", name, err)
	}
	return o.Redial(ctx, dialer, token, agents)
}

// Redial opens the socket of a Gateway that is paired.
func (o *Owner) Redial(ctx context.Context, dialer *websocket.Dialer, token string, agents []wire.Agent) (*websocket.Conn, error) {
	//nolint:bodyclose // The dialer has read and closed it.
	socket, _, err := dialer.DialContext(ctx, "ws://"+o.address+wire.SocketPath, http.Header{"Authorization": {"Bearer " + token}})
	if err != nil {
		return nil, fmt.Errorf("dial for a Gateway: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	if err := greet(socket, agents); err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("negotiate for a Gateway: %w", err)
	}
	return socket, nil
}

// PairGateway adds a Gateway and gives its credential.
func (o *Owner) PairGateway(ctx context.Context, name string) (string, error) {
	code, err := o.AddGateway(ctx, name)
	if err != nil {
		return "", err
	}
	request, err := json.Marshal(wire.BootstrapRequest{Code: code, PluginVersion: pluginVersion, HostAPIVersion: wire.Host})
	if err != nil {
		return "", err
	}
	answer, err := Fetch(ctx, http.DefaultClient, http.MethodPost, "http://"+o.address+wire.BootstrapPath, request)
	if err != nil {
		return "", err
	}
	var paired wire.BootstrapResponse
	err = json.Unmarshal(answer, &paired)
	return paired.ConnectorToken, err
}

func greet(socket *websocket.Conn, agents []wire.Agent) error {
	err := socket.WriteMessage(websocket.TextMessage, wire.Encode(&wire.Frame{
		Type: wire.TypeNegotiate, Protocol: wire.Protocol, Host: wire.Host,
		Capabilities: wire.RequiredCapabilities(), PluginVersion: pluginVersion,
	}))
	if err != nil {
		return err
	}
	_, data, err := socket.ReadMessage()
	if err != nil {
		return err
	}
	if frame, err := wire.Decode(data); err != nil || frame.Type != wire.TypeWelcome {
		return fmt.Errorf("want a welcome, got %s", data)
	}
	return socket.WriteMessage(websocket.TextMessage, wire.Encode(&wire.Frame{Type: wire.TypeAnnounce, Agents: agents}))
}

// OpenDirects waits until count agents are listed, and gives the id of a direct conversation with
// each, by the agent's name.
func (o *Owner) OpenDirects(ctx context.Context, count int) (map[string]string, error) {
	var agents []*holdfastv1.Agent
	err := Until(ctx, func() error {
		agents = nil
		request := &holdfastv1.ListAgentsRequest{OrganizationId: o.OrganizationID, PageSize: 1000}
		for more := true; more; more = request.GetPageToken() != "" {
			page, err := o.Connectors.ListAgents(ctx, request)
			if err != nil {
				return err
			}
			agents, request.PageToken = append(agents, page.GetAgents()...), page.GetNextPageToken()
		}
		if len(agents) != count {
			return fmt.Errorf("%d agents are listed, not %d", len(agents), count)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	conversations := make(map[string]string, count)
	for _, agent := range agents {
		opened, err := o.Chat.OpenDirect(ctx, &holdfastv1.OpenDirectRequest{OrganizationId: o.OrganizationID, AgentId: agent.GetId()})
		if err != nil {
			return nil, fmt.Errorf("open a conversation with %s: %w", agent.GetName(), err)
		}
		conversations[agent.GetName()] = opened.GetConversation().GetId()
	}
	return conversations, nil
}

// Fetch makes one request, with a JSON body unless that is nil, and gives the body of a 200 answer.
func Fetch(ctx context.Context, through *http.Client, method, url string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := through.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, url, response.Status, answer)
	}
	return answer, err
}
