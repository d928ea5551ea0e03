package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
)

type resetLinkCommand struct {
	Person string `arg:"" help:"The member's name or id, if you are an Owner. With --data, any account's e-mail address."`
	Data   string `overrules:"server,token" placeholder:"DIR" help:"Act through the server's data folder, which needs no login."`
	sessionFlags
}

func (c *resetLinkCommand) Run(ctx context.Context, log zerolog.Logger, console *console) (err error) {
	var reset *holdfastv1.PasswordReset
	if c.Data != "" && c.Server == "" && c.Token == "" {
		err = operatorFlags{c.Data}.operate(ctx, log, func(operator holdfastv1connect.OperatorServiceClient) error {
			issued, err := operator.IssuePasswordReset(ctx, &holdfastv1.IssuePasswordResetRequest{Email: c.Person})
			reset = issued.GetReset_()
			return err
		})
	} else {
		err = c.within(ctx, func(s *session) error {
			person, err := s.member(ctx, c.Person)
			if errors.Is(err, errUnknownName) && strings.LastIndex(c.Person, "@") > 0 {
				return errors.New("an e-mail address goes with --data; an Owner gives the member's name or id")
			} else if err != nil {
				return err
			}
			created, err := s.Organizations.CreatePasswordReset(ctx, &holdfastv1.CreatePasswordResetRequest{OrganizationId: s.OrganizationID, UserId: person.id})
			reset = created.GetReset_()
			return err
		})
	}
	if err != nil {
		return err
	}
	console.note("Whoever has this link can take the account over. It works once, until %s, in a browser or with `holdfast reset-password`:", localTime(reset.GetExpiresAt()))
	return console.print("%s", reset.GetLink())
}

type resetPasswordCommand struct {
	Link     string `arg:"" help:"The reset link."`
	Password string `placeholder:"PASSWORD" help:"The new password. Without it, a hidden prompt or standard input gives it."`
	CAFile   string `name:"ca-file" placeholder:"FILE" help:"The certificate of the server's private CA (PEM)."`
}

func (c *resetPasswordCommand) Run(ctx context.Context, console *console) error {
	address, code, err := parseCodeLink("a reset", "/reset", c.Link)
	if err != nil {
		return err
	}
	login := credentials{Server: address}.trusting(c.CAFile)
	api, err := login.client()
	if err != nil {
		return err
	}
	defer api.Close()
	if c.Password == "" {
		if c.Password, err = askNewPassword(ctx, console); err != nil {
			return err
		}
	}
	reset, err := api.Accounts.ResetPassword(ctx, &holdfastv1.ResetPasswordRequest{Code: code, NewPassword: c.Password})
	if err != nil {
		return safe.ExplainTrust(err)
	}
	login.Token = reset.GetToken()
	if err := login.saveAsLogin(); err != nil {
		return fmt.Errorf("the password was changed, but the login was not saved: %w", err)
	}
	return console.print("Changed the password, ended every other token, and signed in to %s.", address)
}

// parseCodeLink splits a link to a page that takes a code. kind names the link for the error.
func parseCodeLink(kind, page, link string) (address, code string, err error) {
	address, code, isLink := strings.Cut(strings.TrimSpace(link), page+"?code=")
	if !isLink {
		return "", "", fmt.Errorf("%s link looks like https://chat.example.com%s?code=CODE", kind, page)
	}
	address, err = safe.ServerURL(address)
	return address, code, err
}
