package main

import (
	"context"
	"errors"
	"strings"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type inviteCommand struct {
	Role role `default:"member" placeholder:"ROLE" help:"member, admin or owner."`
	sessionFlags
}

func (c *inviteCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		invite, err := s.Organizations.CreateInvite(ctx, &holdfastv1.CreateInviteRequest{OrganizationId: s.OrganizationID, Role: holdfastv1.Role(c.Role)})
		if err != nil {
			return err
		}
		console.note("Invitation %s works once, until %s, in a browser or with `holdfast join`:", invite.GetId(), localTime(invite.GetExpiresAt()))
		return console.print("%s", invite.GetLink())
	})
}

type joinCommand struct {
	Link     string `arg:"" help:"The invitation link."`
	Email    string `placeholder:"ADDRESS" help:"Your e-mail address. If it has an account on that server, that account joins."`
	Name     string `placeholder:"NAME" help:"Your name."`
	Password string `placeholder:"PASSWORD" help:"Your password. Without it, a hidden prompt or standard input gives it."`
	CAFile   string `name:"ca-file" placeholder:"FILE" help:"The certificate of the server's private CA (PEM)."`
}

func (c *joinCommand) Run(ctx context.Context, console *console) (err error) {
	address, code, isLink := strings.Cut(strings.TrimSpace(c.Link), "/join?code=")
	if !isLink {
		return errors.New("an invitation link looks like https://chat.example.com/join?code=CODE")
	}
	if address, err = safe.ServerURL(address); err != nil {
		return err
	}
	login := credentials{Server: address}.trusting(c.CAFile)
	api, err := login.client()
	if err != nil {
		return err
	}
	defer api.Close()
	if err := console.require(ctx, &c.Email, "email", "Your e-mail address"); err != nil {
		return err
	}
	if err := console.require(ctx, &c.Name, "name", "Your name"); err != nil {
		return err
	}
	if c.Password == "" {
		if c.Password, err = askNewPassword(ctx, console); err != nil {
			return err
		}
	}
	joined, err := api.Accounts.AcceptInvite(ctx, &holdfastv1.AcceptInviteRequest{Code: code, Email: c.Email, Name: c.Name, Password: c.Password})
	if err != nil {
		return safe.ExplainTrust(err)
	}
	login.Token, login.OrganizationID = joined.GetToken(), joined.GetOrganizationId()
	if err := login.saveAsLogin(); err != nil {
		return err
	}
	return console.print("Joined, and signed in to %s.", address)
}
