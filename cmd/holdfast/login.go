package main

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	"github.com/holdfast-chat/holdfast/gateway-edge/sso"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// signInMarker stands between the server's address and the token in a sign-in link.
const signInMarker = "/signin#token="

type loginCommand struct {
	Link string `arg:"" optional:"" help:"A sign-in link, instead of an e-mail address and password."`
	sessionFlags
	SSO      bool   `name:"sso" overrules:"token,email" help:"Sign in through the server's single sign-on, with a browser on this machine."`
	Email    string `placeholder:"ADDRESS" help:"Your e-mail address."`
	Password string `placeholder:"PASSWORD" help:"Your password. Without it, a hidden prompt or standard input gives it."`
}

func (c *loginCommand) Run(ctx context.Context, console *console) error {
	login, err := c.prove(ctx, console)
	if err != nil {
		return err
	}
	self := loneAccount(ctx, login)
	if self == nil {
		session, err := openSession(ctx, login, c.Organization)
		if err != nil {
			return err
		}
		defer session.Close()
		login, self = session.credentials, session.self
	}
	if err := login.saveAsLogin(); err != nil {
		return err
	}
	return console.print("Signed in to %s as %s <%s>.", login.Server, self.GetName(), self.GetEmail())
}

// loneAccount gives an account that is in no organization, and can still join one or be deleted. It gives
// nil for any other, and leaves errors for the session to explain.
func loneAccount(ctx context.Context, login credentials) *holdfastv1.GetSelfResponse {
	api, err := login.client()
	if err != nil {
		return nil
	}
	defer api.Close()
	self, err := api.Accounts.GetSelf(ctx, &holdfastv1.GetSelfRequest{})
	if err != nil || len(self.GetMemberships()) > 0 {
		return nil
	}
	return self
}

// prove gets a token from the link, the password, a browser or --token, whichever was given.
func (c *loginCommand) prove(ctx context.Context, console *console) (login credentials, err error) {
	if c.Link != "" {
		login, err = parseSignInLink(c.Link)
		return login.trusting(c.CAFile), err
	}
	if c.Token != "" && c.Email == "" && !c.SSO {
		return c.login()
	}
	if login.Server, err = c.address(); err != nil {
		return login, err
	}
	login = login.trusting(c.CAFile)
	api, err := login.client()
	if err != nil {
		return login, err
	}
	defer api.Close()
	if c.SSO {
		login.Token, err = tokenFromBrowser(ctx, api, console)
		return login, err
	}
	if err := console.require(ctx, &c.Email, "email", "E-mail address at "+login.Server); err != nil {
		return login, err
	}
	if c.Password == "" {
		if c.Password, err = console.readPassword(ctx, "Password"); err != nil {
			return login, err
		}
	}
	signedIn, err := api.Accounts.SignIn(ctx, &holdfastv1.SignInRequest{Email: c.Email, Password: c.Password})
	login.Token = signedIn.GetToken()
	return login, safe.ExplainTrust(err)
}

func tokenFromBrowser(ctx context.Context, api *client.Client, console *console) (string, error) {
	server, err := api.Accounts.GetServer(ctx, &holdfastv1.GetServerRequest{})
	if err != nil {
		return "", safe.ExplainTrust(err)
	} else if server.GetSsoName() == "" {
		return "", errors.New("this server has no single sign-on; leave out --sso")
	}
	return sso.AwaitToken(ctx, server.GetPublicUrl(), func(address string) {
		console.note("To sign in with %s, open this in a browser on this machine:\n\n  %s\n\n"+
			"If it has none, create a token in the app's settings, and give that to `holdfast login` in HOLDFAST_TOKEN.", server.GetSsoName(), address)
	})
}

func (c credentials) signInLink() string {
	return c.Server + signInMarker + url.PathEscape(c.Token)
}

func parseSignInLink(link string) (credentials, error) {
	server, escaped, _ := strings.Cut(strings.TrimSpace(link), signInMarker)
	token, err := url.PathUnescape(escaped)
	if err != nil || token == "" {
		return credentials{}, errors.New("a sign-in link looks like https://chat.example.com" + signInMarker +
			"TOKEN; to sign in with a password, use --server and --email")
	}
	server, err = safe.ServerURL(server)
	return credentials{Server: server, Token: token}, err
}
