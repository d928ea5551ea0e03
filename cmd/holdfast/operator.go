package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rs/zerolog"

	"github.com/holdfast-chat/holdfast/cmd/holdfast/server"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
	"github.com/holdfast-chat/holdfast/proto/holdfast/v1/holdfastv1connect"
	"github.com/holdfast-chat/holdfast/streams"
)

type operatorCommand struct {
	Organizations operatorOrganizationsCommand `cmd:"" help:"List every organization on the server."`
	Suspend       operatorSuspendCommand       `cmd:"" help:"Stop all sending in an organization. Its people can still read."`
	Resume        operatorResumeCommand        `cmd:"" help:"Lift a suspension."`
}

type operatorFlags struct {
	Data string `default:"${data}" placeholder:"DIR" help:"The server's data folder (default: ${default})."`
}

// operate works whether or not the server is running, but creates no store.
func (f operatorFlags) operate(ctx context.Context, log zerolog.Logger, do func(holdfastv1connect.OperatorServiceClient) error) error {
	if !streams.Exists(f.Data) {
		return fmt.Errorf("%s holds no store; give --data the folder that the server runs on", f.Data)
	}
	return server.Operate(ctx, f.Data, log, do)
}

func allOrganizations(ctx context.Context, operator holdfastv1connect.OperatorServiceClient) ([]*holdfastv1.Organization, error) {
	all, err := everyPage(ctx, operator.ListOrganizations, (*holdfastv1.ListOrganizationsResponse).GetOrganizations, func(token string) *holdfastv1.ListOrganizationsRequest {
		return &holdfastv1.ListOrganizationsRequest{PageSize: listPageSize, PageToken: token}
	})
	sortByName(all, (*holdfastv1.Organization).GetName)
	return all, err
}

type operatorOrganizationsCommand struct {
	JSON bool `help:"Print JSON."`
	operatorFlags
}

func (c *operatorOrganizationsCommand) Run(ctx context.Context, log zerolog.Logger, console *console) error {
	return c.operate(ctx, log, func(operator holdfastv1connect.OperatorServiceClient) error {
		all, err := allOrganizations(ctx, operator)
		if err != nil {
			return err
		} else if c.JSON {
			return console.printJSON(&holdfastv1.ListOrganizationsResponse{Organizations: all})
		}
		rows := [][]string{{"NAME", "STATE", "ID"}}
		for _, o := range all {
			rows = append(rows, []string{o.GetName(), cmp.Or(marks(mark{o.GetArchived(), "archived"}, mark{o.GetSuspended(), "suspended"}), "active"), o.GetId()})
		}
		return console.printTable(rows)
	})
}

type suspension struct {
	Name string `arg:"" help:"The organization's name or id."`
	operatorFlags
}

type (
	operatorSuspendCommand struct{ suspension }
	operatorResumeCommand  struct{ suspension }
)

func (c *operatorSuspendCommand) Run(ctx context.Context, log zerolog.Logger) error {
	return c.set(ctx, log, false)
}

func (c *operatorResumeCommand) Run(ctx context.Context, log zerolog.Logger) error {
	return c.set(ctx, log, true)
}

func (s suspension) set(ctx context.Context, log zerolog.Logger, resume bool) error {
	return s.operate(ctx, log, func(operator holdfastv1connect.OperatorServiceClient) error {
		all, err := allOrganizations(ctx, operator)
		if err != nil {
			return err
		}
		chosen, err := choose("organization", s.Name, choicesOf(all, func(o *holdfastv1.Organization) choice { return choice{id: o.GetId(), name: o.GetName()} }))
		if err == nil {
			_, err = operator.SuspendOrganization(ctx, &holdfastv1.SuspendOrganizationRequest{Id: chosen.id, Resume: resume})
		}
		return err
	})
}
