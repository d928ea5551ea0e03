package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"connectrpc.com/connect"
	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
	"github.com/holdfast-chat/holdfast/streams"
)

type gatewaysCommand struct {
	Add    gatewaysAddCommand    `cmd:"" help:"Add a Gateway, a machine that runs agents, and print its setup code."`
	List   gatewaysListCommand   `cmd:"" default:"withargs" help:"List the Gateways and whether they are connected."`
	Rename gatewaysRenameCommand `cmd:"" help:"Rename a Gateway."`
	Revoke gatewaysRevokeCommand `cmd:"" help:"End a Gateway for good. What waits for it fails."`
}

type gatewaysAddCommand struct {
	Name  string `arg:"" help:"A name for the new Gateway. With --renew, the name or id of an existing one."`
	Renew bool   `help:"Give an existing Gateway a new setup code."`
	Data  string `overrules:"server,token" placeholder:"DIR" help:"Act through the server's data folder, which needs no login."`
	JSON  bool   `help:"Print JSON."`
	sessionFlags
}

func (c *gatewaysAddCommand) Run(ctx context.Context, log zerolog.Logger, console *console) (err error) {
	var code *holdfastv1.CreateSetupCodeResponse
	var caFile string
	dataDir := cmp.Or(c.Data, server.DefaultDataDir)
	switch {
	case c.Server != "" || c.Token != "" || c.Data == "" && (c.Organization != "" || !streams.Exists(dataDir)):
		code, caFile, err = c.throughAPI(ctx)
	case streams.Exists(dataDir):
		err = server.Operate(ctx, dataDir, log, func(operator holdfastv1connect.OperatorServiceClient) (err error) {
			code, err = c.throughOperator(ctx, operator)
			return err
		})
		caFile = cmp.Or(c.CAFile, server.CAFile(dataDir))
	default:
		err = fmt.Errorf("%s holds no store; check --data, or create one with `holdfast setup --data %s`", dataDir, shellWord(dataDir))
	}
	if err != nil {
		return err
	}
	if c.JSON {
		return console.printJSON(code)
	}
	// Only the code is the result, so that a script can capture it.
	if err := console.print("%s", code.GetCode()); err != nil {
		return err
	}
	state := "holdfast-gateway-" + code.GetConnectorId()
	reach := "--server " + shellWord(code.GetServerUrl())
	if caFile != "" {
		reach += " --ca-file " + shellWord(caFile)
	}
	console.note("\nThis setup code works once, until %s. Run this where the agent lives,\n"+
		"with its name and your own program in place of Assistant and cat:\n\n"+
		"  holdfast connect %s --setup-code %s --state %s --agent Assistant --exec cat",
		code.GetExpiresAt().AsTime().Local().Format(time.DateTime+" MST"),
		reach, shellWord(code.GetCode()), shellWord(state))
	if caFile != "" {
		console.note("\nOn another machine, copy the --ca-file there first, and give its new path.")
	}
	if c.Renew {
		console.note("\nIf the Gateway has run before, keep its old --state folder, which holds its queues.")
	}
	return nil
}

func (c *gatewaysAddCommand) throughAPI(ctx context.Context) (code *holdfastv1.CreateSetupCodeResponse, caFile string, err error) {
	session, err := c.open(ctx)
	if err != nil {
		return nil, "", err
	}
	defer session.Close()
	request := &holdfastv1.CreateSetupCodeRequest{OrganizationId: session.OrganizationID}
	if !c.Renew {
		request.Name = c.Name
	} else if request.ConnectorId, err = session.gatewayID(ctx, c.Name); err != nil {
		return nil, "", err
	}
	code, err = session.Connectors.CreateSetupCode(ctx, request)
	return code, session.CAFile, err
}

func (c *gatewaysAddCommand) throughOperator(
	ctx context.Context, operator holdfastv1connect.OperatorServiceClient,
) (*holdfastv1.CreateSetupCodeResponse, error) {
	if !c.Renew {
		added, err := operator.AddGateway(ctx, &holdfastv1.AddGatewayRequest{Name: c.Name})
		return added.GetSetupCode(), err
	}
	renewed, err := operator.AddGateway(ctx, &holdfastv1.AddGatewayRequest{ConnectorId: strings.TrimSpace(c.Name)})
	if code := connect.CodeOf(err); code != connect.CodeNotFound && code != connect.CodeInvalidArgument {
		return renewed.GetSetupCode(), err
	}
	// The operator's socket lists no Gateways, so a name has to be looked up with the saved login.
	session, err := c.open(ctx)
	if err != nil {
		return nil, fmt.Errorf("no Gateway has the id %q, and finding one by name failed: %w", c.Name, err)
	}
	defer session.Close()
	id, err := session.gatewayID(ctx, c.Name)
	if err != nil {
		return nil, err
	}
	renewed, err = operator.AddGateway(ctx, &holdfastv1.AddGatewayRequest{ConnectorId: id})
	return renewed.GetSetupCode(), err
}

func (s *session) gatewayID(ctx context.Context, typed string) (string, error) {
	gateways, err := s.gateways(ctx)
	if err != nil {
		return "", err
	}
	var known []choice
	for _, gateway := range gateways {
		known = append(known, choice{gateway.GetId(), gateway.GetName(), "(" + enumWord(gateway.GetState()) + ")"})
	}
	chosen, err := choose("Gateway", typed, known)
	return chosen.id, err
}

type gatewaysListCommand struct{ listFlags }

func (c *gatewaysListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		gateways, err := s.gateways(ctx)
		sortByName(gateways, (*holdfastv1.Connector).GetName)
		found := listing{
			answer: &holdfastv1.ListConnectorsResponse{Connectors: gateways}, heading: []string{"NAME", "STATE", "ID"},
			ifEmpty: "No Gateways yet. Add one with `holdfast gateways add NAME`.",
		}
		for _, gateway := range gateways {
			found.add(gateway.GetName(), enumWord(gateway.GetState()), gateway.GetId())
		}
		return found, err
	})
}

type gatewaysRenameCommand struct {
	Gateway string `arg:"" help:"The Gateway's name or id."`
	Name    string `arg:"" help:"Its new name."`
	sessionFlags
}

func (c *gatewaysRenameCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.gatewayID(ctx, c.Gateway)
		if err == nil {
			_, err = s.Connectors.RenameConnector(ctx, &holdfastv1.RenameConnectorRequest{OrganizationId: s.OrganizationID, ConnectorId: id, Name: c.Name})
		}
		return err
	})
}

type gatewaysRevokeCommand struct {
	Gateway string `arg:"" help:"The Gateway's name or id."`
	sessionFlags
}

func (c *gatewaysRevokeCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.gatewayID(ctx, c.Gateway)
		if err == nil {
			_, err = s.Connectors.RevokeConnector(ctx, &holdfastv1.RevokeConnectorRequest{OrganizationId: s.OrganizationID, ConnectorId: id})
		}
		return err
	})
}
