package main

import (
	"context"
	"fmt"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type accountCommand struct {
	Show   accountShowCommand   `cmd:"" default:"withargs" help:"Show who you are signed in as."`
	Rename accountRenameCommand `cmd:"" help:"Change your name, in all your organizations."`
	Join   accountJoinCommand   `cmd:"" help:"Accept an invitation with the account that you are signed in to."`
	Delete accountDeleteCommand `cmd:"" help:"Leave every organization, and end your account for good."`
}

type accountShowCommand struct{ listFlags }

func (c *accountShowCommand) Run(ctx context.Context, console *console) error {
	return c.asAccount(func(api *client.Client, login credentials) error {
		self, err := api.Accounts.GetSelf(ctx, &holdfastv1.GetSelfRequest{})
		if err != nil {
			return safe.ExplainTrust(err)
		} else if c.JSON {
			return console.printJSON(self)
		}
		rows := [][]string{{"Name", self.GetName()}, {"E-mail", self.GetEmail()}, {"Id", self.GetUserId()}, {"Server", login.Server}}
		for _, m := range self.GetMemberships() {
			rows = append(rows, []string{"In", fmt.Sprintf("%s (%s)", m.GetOrganizationName(), enumWord(m.GetRole()))})
		}
		return console.printTable(rows)
	})
}

type accountRenameCommand struct {
	Name string `arg:"" help:"Your new name."`
	sessionFlags
}

func (c *accountRenameCommand) Run(ctx context.Context) error {
	return c.asAccount(func(api *client.Client, _ credentials) error {
		_, err := api.Accounts.UpdateProfile(ctx, &holdfastv1.UpdateProfileRequest{Name: c.Name})
		return err
	})
}

type accountJoinCommand struct {
	Link string `arg:"" help:"The invitation link."`
	sessionFlags
}

func (c *accountJoinCommand) Run(ctx context.Context, console *console) error {
	// The link's host is not called, so a link from a stranger cannot draw out the token.
	_, code, err := parseCodeLink("an invitation", "/join", c.Link)
	if err != nil {
		return err
	}
	return c.asAccount(func(api *client.Client, _ credentials) error {
		joined, err := api.Accounts.AcceptInvite(ctx, &holdfastv1.AcceptInviteRequest{Code: code})
		if err != nil {
			return err
		}
		console.note("Joined. Switch to it with `holdfast organization use %s`.", joined.GetOrganizationId())
		return console.print("%s", joined.GetOrganizationId())
	})
}

type accountDeleteCommand struct {
	Yes      bool   `help:"Delete it without asking."`
	Password string `placeholder:"PASSWORD" help:"Your password, if you have one. Without it, a hidden prompt or standard input gives it."`
	sessionFlags
}

func (c *accountDeleteCommand) Run(ctx context.Context, console *console) error {
	return c.asAccount(func(api *client.Client, login credentials) error {
		self, err := api.Accounts.GetSelf(ctx, &holdfastv1.GetSelfRequest{})
		if err == nil && !c.Yes {
			err = console.confirm(ctx, fmt.Sprintf("This ends the account %s at %s for good. Its messages stay, under its name.", self.GetEmail(), login.Server))
		}
		if err == nil && self.GetHasPassword() && c.Password == "" {
			c.Password, err = console.readPassword(ctx, "Password")
		}
		if err != nil {
			return err
		}
		if _, err := api.Accounts.DeleteAccount(ctx, &holdfastv1.DeleteAccountRequest{Password: c.Password}); err != nil {
			return err
		}
		return login.forget()
	})
}
