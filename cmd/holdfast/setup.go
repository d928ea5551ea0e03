package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	"github.com/holdfast-chat/holdfast/gateway-edge/safe"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
	"github.com/holdfast-chat/holdfast/streams"
)

type setupCommand struct {
	Data         string    `overrules:"server" placeholder:"DIR" help:"The server's data folder (default: ${data})."`
	Email        string    `placeholder:"ADDRESS" help:"The Owner's e-mail address."`
	Name         string    `placeholder:"NAME" help:"The Owner's name."`
	Organization string    `placeholder:"NAME" help:"The organization's name."`
	Password     string    `placeholder:"PASSWORD" help:"The Owner's password. Without it, a hidden prompt or standard input gives it."`
	Retention    retention `placeholder:"PERIOD" help:"How long messages and files are kept: 30d, another number of days or weeks, or forever."`
	Server       string    `overrules:"data" placeholder:"URL" help:"Set up the server at this address, instead of through its data folder."`
	SetupToken   string    `placeholder:"TOKEN" help:"With --server: the token in the link that holdfast serve printed."`
	CAFile       string    `name:"ca-file" placeholder:"FILE" help:"The certificate of the server's private CA (PEM). With --data it is found without this."`
}

func (c *setupCommand) Run(ctx context.Context, log zerolog.Logger, console *console) (err error) {
	remote := c.Server != "" && (c.SetupToken != "" || c.Data == "")
	if remote {
		if c.Server, err = safe.ServerURL(c.Server); err != nil {
			return err
		}
		if c.SetupToken == "" {
			return errors.New("--server needs --setup-token, which `holdfast serve` printed; on the server's own machine, use --data instead")
		}
	}
	if c.CAFile != "" {
		if _, err := safe.ReadCA(c.CAFile); err != nil { // Before there is an Owner whose login cannot be saved.
			return err
		}
	}
	request, err := c.ask(ctx, console)
	if err != nil {
		return err
	}
	var login credentials
	dataDir := cmp.Or(c.Data, server.DefaultDataDir)
	newStore := !remote && !streams.Exists(dataDir)
	if remote {
		dataDir = ""
		login, err = setUpRemotely(ctx, credentials{Server: c.Server}.trusting(c.CAFile), request)
	} else {
		login, err = setUpLocally(ctx, dataDir, log, request)
		login.CAFile = cmp.Or(c.CAFile, server.CAFile(dataDir))
	}
	if err != nil {
		return err
	}
	if err := login.saveAsLogin(); err != nil {
		return fmt.Errorf("the Owner was created, but the login was not saved: %w", err)
	}
	if newStore {
		console.note("There was no store in %s, so this is a new one: serve it with `holdfast serve --data %s`.\n"+
			"If you meant a server that is already running, run setup again with that server's --data.\n", dataDir, shellWord(dataDir))
	}
	if period := c.Retention.period; period != nil {
		if err := setFirstRetention(ctx, login, dataDir, log, period); err != nil {
			return fmt.Errorf("the Owner was created and signed in, but the retention period was not set: %w\n%s", err, describeRetention(nil))
		}
	}
	next := "holdfast gateways add NAME"
	if remote {
		next += " --server " + shellWord(login.Server)
	} else if c.Data != "" {
		next += " --data " + shellWord(c.Data)
	}
	return console.print("Created the organization and its Owner, and signed you in to %s.\n%s\n\n"+
		"Next, with `holdfast serve` running, add a Gateway for your agents:\n\n  %s", login.Server, describeRetention(c.Retention.period), next)
}

func (c *setupCommand) ask(ctx context.Context, console *console) (*holdfastv1.SetupRequest, error) {
	for _, field := range []struct {
		value          *string
		flag, question string
	}{
		{&c.Email, "email", "Your e-mail address"},
		{&c.Name, "name", "Your name"},
		{&c.Organization, "organization", "Your organization's name"},
	} {
		if err := console.require(ctx, field.value, field.flag, field.question); err != nil {
			return nil, err
		}
	}
	var err error
	if c.Password == "" {
		c.Password, err = askNewPassword(ctx, console)
	}
	if err == nil && c.Retention.period == nil && console.keyboard != nil {
		err = c.Retention.ask(ctx, console)
	}
	return &holdfastv1.SetupRequest{
		SetupToken: c.SetupToken, Email: c.Email, Password: c.Password, Name: c.Name, OrganizationName: c.Organization,
	}, err
}

// askNewPassword asks twice on a terminal, where a slip cannot be seen and would lock the only Owner out.
func askNewPassword(ctx context.Context, console *console) (string, error) {
	password, err := console.readPassword(ctx, "Choose a password (8 characters or more)")
	if err != nil || console.keyboard == nil {
		return password, err
	}
	repeated, err := console.readPassword(ctx, "The password again")
	if err == nil && repeated != password {
		return "", errors.New("the two passwords differ, so nothing was done")
	}
	return password, err
}

func setUpRemotely(ctx context.Context, login credentials, request *holdfastv1.SetupRequest) (credentials, error) {
	api, err := login.client()
	if err != nil {
		return login, err
	}
	defer api.Close()
	created, err := api.Accounts.Setup(ctx, request)
	login.Token, login.OrganizationID = created.GetToken(), created.GetOrganizationId()
	return login, safe.ExplainTrust(err)
}

func setUpLocally(ctx context.Context, dataDir string, log zerolog.Logger, request *holdfastv1.SetupRequest) (login credentials, err error) {
	err = server.Operate(ctx, dataDir, log, func(operator holdfastv1connect.OperatorServiceClient) error {
		created, err := operator.CreateFirstOwner(ctx, &holdfastv1.CreateFirstOwnerRequest{Setup: request})
		owner := created.GetSetup()
		login = credentials{Server: created.GetServerUrl(), Token: owner.GetToken(), OrganizationID: owner.GetOrganizationId()}
		return err
	})
	return login, err
}
