package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// asAccount calls the server as a person, who need not be in any organization.
func (f sessionFlags) asAccount(do func(*client.Client, credentials) error) error {
	login, err := f.login()
	if err != nil {
		return err
	}
	api, err := login.client()
	if err != nil {
		return err
	}
	defer api.Close()
	return do(api, login)
}

type logoutCommand struct{ sessionFlags }

func (c *logoutCommand) Run(ctx context.Context) error {
	return c.asAccount(func(api *client.Client, login credentials) error {
		if _, err := api.Accounts.SignOut(ctx, &holdfastv1.SignOutRequest{}); err != nil && connect.CodeOf(err) != connect.CodeUnauthenticated {
			return err
		}
		return login.forget()
	})
}

// forget drops the saved login, if it is this one.
func (c credentials) forget() error {
	saved, err := savedLogin()
	if err != nil || saved.Token != c.Token {
		return err
	}
	saved.Token, saved.OrganizationID = "", "" // The address stays for the next login.
	return saved.saveAsLogin()
}

type passwordCommand struct{ sessionFlags }

func (c *passwordCommand) Run(ctx context.Context, console *console) error {
	return c.asAccount(func(api *client.Client, _ credentials) (err error) {
		request := &holdfastv1.ChangePasswordRequest{}
		if request.CurrentPassword, err = console.readPassword(ctx, "Current password"); err != nil {
			return err
		}
		if request.NewPassword, err = askNewPassword(ctx, console); err != nil {
			return err
		}
		_, err = api.Accounts.ChangePassword(ctx, request)
		return err
	})
}

type tokensCommand struct {
	List   tokensListCommand   `cmd:"" default:"withargs" help:"List your sign-ins and named tokens."`
	Create tokensCreateCommand `cmd:"" help:"Print a new token for a program. It has all your rights."`
	Revoke tokensRevokeCommand `cmd:"" help:"End a token."`
}

type tokensListCommand struct {
	JSON bool `help:"Print JSON."`
	sessionFlags
}

func (c *tokensListCommand) Run(ctx context.Context, console *console) error {
	return c.asAccount(func(api *client.Client, _ credentials) error {
		tokens, err := everyPage(ctx, api.Accounts.ListTokens, (*holdfastv1.ListTokensResponse).GetTokens, func(token string) *holdfastv1.ListTokensRequest {
			return &holdfastv1.ListTokensRequest{PageSize: listPageSize, PageToken: token}
		})
		if err != nil {
			return err
		} else if c.JSON {
			return console.printJSON(&holdfastv1.ListTokensResponse{Tokens: tokens})
		}
		rows := [][]string{{"NAME", "CREATED", "ID"}}
		for _, t := range tokens {
			name := cmp.Or(t.GetName(), "(sign-in)")
			if t.GetCurrent() {
				name += " (this one)"
			}
			rows = append(rows, []string{name, t.GetCreatedAt().AsTime().Local().Format(time.DateTime), t.GetId()})
		}
		return console.printTable(rows)
	})
}

type tokensCreateCommand struct {
	Name string `arg:"" help:"What the token is for."`
	sessionFlags
}

func (c *tokensCreateCommand) Run(ctx context.Context, console *console) error {
	return c.asAccount(func(api *client.Client, _ credentials) error {
		created, err := api.Accounts.CreateToken(ctx, &holdfastv1.CreateTokenRequest{Name: c.Name})
		if err != nil {
			return err
		}
		return console.print("%s", created.GetToken())
	})
}

type tokensRevokeCommand struct {
	ID string `arg:"" help:"The token's id, from the list."`
	sessionFlags
}

func (c *tokensRevokeCommand) Run(ctx context.Context) error {
	return c.asAccount(func(api *client.Client, _ credentials) error {
		_, err := api.Accounts.RevokeToken(ctx, &holdfastv1.RevokeTokenRequest{Id: strings.ToLower(strings.TrimSpace(c.ID))})
		return err
	})
}
