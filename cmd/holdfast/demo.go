package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const demoLoginFile = "demo.json" // Also marks the folder as a demo's.

const demoWelcome = `The Holdfast demo is running at %s, with its data in %s.
Its agents are scripted, not AI: Echo and Scout answer, Sloth takes its time,
Gremlin fails until you retry, and Nomad's Gateway goes away and comes back.
Penny's has just gone down: the Health page shows it Offline within two minutes.

Open this sign-in link in a browser, or give it to holdfast login:

  %s

To leave your saved login alone, try this in another terminal:

  export HOLDFAST_SERVER=%s HOLDFAST_TOKEN=%s
  holdfast agents
  holdfast send --to Echo --wait "Hello there"
  holdfast send --to Sloth --wait "Write me a report"
  holdfast send --to Gremlin --wait "Are you well?"
  holdfast trace %s

Ctrl-C ends the demo.`

type demoCommand struct {
	Data   string `placeholder:"DIR" help:"Keep the demo in this folder, instead of a temporary one."`
	Listen string `default:"${listen}" placeholder:"HOST:PORT" help:"Address to serve on (default: ${default})."`
}

func (c *demoCommand) Run(ctx context.Context, log zerolog.Logger, console *console) (err error) {
	if c.Data == "" {
		if c.Data, err = os.MkdirTemp("", "holdfast-demo-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(c.Data)) }()
	}
	login, err := readCredentials(filepath.Join(c.Data, demoLoginFile))
	if errors.Is(err, fs.ErrNotExist) && streams.Exists(c.Data) {
		return fmt.Errorf("%s holds a real server's store; give the demo another --data, or none", c.Data)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	running, err := server.Start(ctx, server.Config{DataDir: c.Data, Listen: c.Listen, Log: log})
	if err != nil {
		return err
	}
	parts, partsCtx := errgroup.WithContext(ctx)
	parts.Go(func() error { return running.Wait(partsCtx) })
	parts.Go(func() error {
		err := c.play(partsCtx, parts, log, console, running.URL(), login)
		if partsCtx.Err() != nil {
			return nil // Ctrl-C, or another part has the real error.
		}
		return err
	})
	return parts.Wait()
}

// play fills a running server with the sample team, starts its agents among parts, and says what to try.
func (c *demoCommand) play(
	ctx context.Context, parts *errgroup.Group, log zerolog.Logger, console *console, address string, login credentials,
) (err error) {
	isNew := login.Token == ""
	if isNew {
		if login, err = setUpLocally(ctx, c.Data, log, &holdfastv1.SetupRequest{
			Email: "sam@example.com", Password: rand.Text(), Name: demoOwner, OrganizationName: "Demo Team",
		}); err != nil {
			return err
		}
		if err := login.write(filepath.Join(c.Data, demoLoginFile)); err != nil {
			return err
		}
	}
	login.Server = address
	session, err := openSession(ctx, login, "")
	if err != nil {
		return err
	}
	defer session.Close()

	agentCount, err := startScriptedGateways(ctx, parts, session, c.Data, log)
	if err != nil {
		return err
	}
	if err := awaitSample(ctx, func() (bool, error) {
		agents, err := session.agents(ctx)
		return len(agents) >= agentCount, err
	}); err != nil {
		return err
	}
	if isNew {
		if err := writeSampleTeam(ctx, session); err != nil {
			return err
		}
	}
	echo, err := session.address(ctx, "Echo")
	if err != nil {
		return err
	}
	// Its client id makes a kept demo find it again.
	sample, err := session.send(ctx, echo.conversationID, "demo", "What happens to a message while your Gateway is offline?")
	if err != nil {
		return err
	}
	link, err := newDemoLink(ctx, session)
	if err != nil {
		return err
	}
	return console.print(demoWelcome, address, c.Data, link, shellWord(address), shellWord(login.Token), sample.GetId())
}

// newDemoLink replaces the last start's link. It has a token of its own, so that signing out does not end the demo's.
func newDemoLink(ctx context.Context, owner *session) (string, error) {
	const name = "Demo link"
	listed, err := owner.Accounts.ListTokens(ctx, &holdfastv1.ListTokensRequest{PageSize: listPageSize})
	if err != nil {
		return "", err
	}
	for _, token := range listed.GetTokens() {
		if token.GetName() != name {
			continue
		}
		if _, err := owner.Accounts.RevokeToken(ctx, &holdfastv1.RevokeTokenRequest{Id: token.GetId()}); err != nil {
			return "", err
		}
	}
	created, err := owner.Accounts.CreateToken(ctx, &holdfastv1.CreateTokenRequest{Name: name})
	return credentials{Server: owner.Server, Token: created.GetToken()}.signInLink(), err
}
