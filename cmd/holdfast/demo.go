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
	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const (
	demoLoginFile   = "demo.json" // Also marks the folder as a demo's.
	demoGatewayName = "Scripted demo"
)

const demoWelcome = `The Holdfast demo is running at %s, with its data in %s.
Its agents are scripted, not AI: Echo answers, Sloth takes its time, and Gremlin fails.

Sign-in link, for holdfast login:

  %s

Or leave your saved login alone, and try this in another terminal:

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
	if login.Token == "" {
		if login, err = setUpLocally(ctx, c.Data, log, &holdfastv1.SetupRequest{
			Email: "demo@example.com", Password: rand.Text(), Name: "Demo Owner", OrganizationName: "Demo Team",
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

	// A kept demo renews its Gateway, since the address may be new.
	pairing := &holdfastv1.CreateSetupCodeRequest{OrganizationId: session.OrganizationID}
	if pairing.ConnectorId, err = session.gatewayID(ctx, demoGatewayName); errors.Is(err, errUnknownName) {
		pairing.Name = demoGatewayName
	} else if err != nil {
		return err
	}
	code, err := session.Connectors.CreateSetupCode(ctx, pairing)
	if err != nil {
		return err
	}
	if log.GetLevel() > zerolog.DebugLevel {
		log = zerolog.Nop() // Gremlin's scripted failures would look like real faults.
	}
	parts.Go(func() error {
		return connector.Run(ctx, connector.Config{
			Server: address, SetupCode: code.GetCode(), StateDir: filepath.Join(c.Data, "demo-gateway"),
			Agents: scriptedAgents, Version: version(), Log: log,
		})
	})
	lastMessageID, err := writeSampleHistory(ctx, session)
	if err != nil {
		return err
	}
	return console.print(demoWelcome, address, c.Data, login.signInLink(), shellWord(address), shellWord(login.Token), lastMessageID)
}
