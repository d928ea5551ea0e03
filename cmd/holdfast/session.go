package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	retryPatience   = 30 * time.Second // Long enough for a server to restart.
	retryDelayFirst = 50 * time.Millisecond
	retryDelayMax   = 2 * time.Second
	listPageSize    = 1000
)

// sessionFlags say which server to call and as whom. What they leave out comes from the saved login.
type sessionFlags struct {
	Server       string `placeholder:"URL" help:"The server's address, instead of the saved login's."`
	Token        string `overrules:"email" placeholder:"TOKEN" help:"An API token, instead of the saved login's."`
	Organization string `placeholder:"NAME" help:"The organization's name or id, if you belong to several."`
	CAFile       string `name:"ca-file" placeholder:"FILE" help:"The certificate of the server's private CA (PEM), instead of the saved login's."`
}

// session is a signed-in person in one organization.
type session struct {
	*client.Client
	credentials
	self *holdfastv1.GetSelfResponse
}

func (f sessionFlags) open(ctx context.Context) (*session, error) {
	login, err := f.login()
	if err != nil {
		return nil, err
	}
	return openSession(ctx, login, f.Organization)
}

func (f sessionFlags) login() (credentials, error) {
	address, err := f.address()
	if token := strings.TrimSpace(f.Token); err != nil || token != "" {
		return credentials{Server: address, Token: token}.trusting(f.CAFile), err
	}
	saved, err := savedLogin()
	if err != nil {
		return credentials{}, err
	}
	if saved.Token == "" {
		return credentials{}, errors.New("not signed in: run `holdfast login` (or `holdfast setup` on a new server), or give --server and --token")
	}
	if !saved.isFor(address) {
		return credentials{}, fmt.Errorf("the saved login is for %s; run `holdfast login --server %s`, or give --token", saved.Server, address)
	}
	saved.CAFile = cmp.Or(f.CAFile, saved.CAFile)
	return saved, nil
}

func (f sessionFlags) address() (string, error) {
	if f.Server != "" {
		return safe.ServerURL(f.Server)
	}
	saved, err := savedLogin()
	if err != nil {
		return "", err
	}
	return safe.ServerURL(cmp.Or(saved.Server, server.DefaultListen))
}

func openSession(ctx context.Context, login credentials, organization string) (*session, error) {
	api, err := login.client()
	if err != nil {
		return nil, err
	}
	self, err := api.Accounts.GetSelf(ctx, &holdfastv1.GetSelfRequest{})
	// A server that says it is busy is worth waiting for. One that is not there is reported at once.
	if client.Retryable(err) && connect.IsWireError(err) {
		self, err = persist(ctx, api.Accounts.GetSelf, &holdfastv1.GetSelfRequest{})
	}
	if connect.CodeOf(err) == connect.CodeUnauthenticated {
		return nil, fmt.Errorf("%s does not accept this token; sign in again with `holdfast login`", login.Server)
	}
	if err != nil {
		return nil, safe.ExplainTrust(err)
	}
	if login.OrganizationID, err = chooseOrganization(self.GetMemberships(), cmp.Or(organization, login.OrganizationID)); err != nil {
		return nil, err
	}
	return &session{Client: api, credentials: login, self: self}, nil
}

func chooseOrganization(memberships []*holdfastv1.Membership, typed string) (string, error) {
	var known []choice
	for _, membership := range memberships {
		known = append(known, choice{id: membership.GetOrganizationId(), name: membership.GetOrganizationName()})
	}
	switch {
	case len(known) == 0:
		return "", errors.New("this account belongs to no organization")
	case typed != "":
		chosen, err := choose("organization", typed, known)
		return chosen.id, err
	case len(known) > 1:
		return "", fmt.Errorf("you belong to several organizations; pick one with --organization:%s", listChoices(known))
	}
	return known[0].id, nil
}

// persist makes a call that is harmless to repeat, and repeats it for retryPatience while it fails retryably.
func persist[Request, Response any](
	ctx context.Context, call func(context.Context, Request) (Response, error), request Request,
) (Response, error) {
	start := time.Now()
	for delay := retryDelayFirst; ; delay = min(2*delay, retryDelayMax) {
		response, err := call(ctx, request)
		if !client.Retryable(err) || time.Since(start) >= retryPatience {
			return response, err
		}
		if err := pause(ctx, delay); err != nil {
			return response, err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// within opens a session, does something in it, and closes it.
func (f sessionFlags) within(ctx context.Context, do func(*session) error) error {
	session, err := f.open(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	return do(session)
}

// everyPage gives all the items of a list. request makes the request for the page with a token.
func everyPage[Request any, Response interface{ GetNextPageToken() string }, Item any](
	ctx context.Context, call func(context.Context, Request) (Response, error), items func(Response) []Item, request func(token string) Request,
) (all []Item, err error) {
	for token := ""; ; {
		page, err := persist(ctx, call, request(token))
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
		if token = page.GetNextPageToken(); token == "" {
			return all, nil
		}
	}
}

func (s *session) agents(ctx context.Context) ([]*holdfastv1.Agent, error) {
	return everyPage(ctx, s.Connectors.ListAgents, (*holdfastv1.ListAgentsResponse).GetAgents, func(token string) *holdfastv1.ListAgentsRequest {
		return &holdfastv1.ListAgentsRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}

func (s *session) gateways(ctx context.Context) ([]*holdfastv1.Connector, error) {
	return everyPage(ctx, s.Connectors.ListConnectors, (*holdfastv1.ListConnectorsResponse).GetConnectors, func(token string) *holdfastv1.ListConnectorsRequest {
		return &holdfastv1.ListConnectorsRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}

func (s *session) members(ctx context.Context) ([]*holdfastv1.Member, error) {
	return everyPage(ctx, s.Organizations.ListMembers, (*holdfastv1.ListMembersResponse).GetMembers, func(token string) *holdfastv1.ListMembersRequest {
		return &holdfastv1.ListMembersRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}

func (s *session) conversations(ctx context.Context) ([]*holdfastv1.Conversation, error) {
	return everyPage(ctx, s.Chat.ListConversations, (*holdfastv1.ListConversationsResponse).GetConversations, func(token string) *holdfastv1.ListConversationsRequest {
		return &holdfastv1.ListConversationsRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}
