package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type organizationCommand struct {
	Show       organizationShowCommand       `cmd:"" default:"withargs" help:"Print the organization's settings."`
	Create     organizationCreateCommand     `cmd:"" help:"Create another organization, with you as its Owner."`
	Use        organizationUseCommand        `cmd:"" help:"Make the saved login act in another of your organizations."`
	Rename     organizationRenameCommand     `cmd:"" help:"Rename the organization."`
	WakeBudget organizationWakeBudgetCommand `cmd:"" help:"Set how often in a row agents may wake each other in one channel."`
	Retention  organizationRetentionCommand  `cmd:"" help:"Set how long messages and files are kept. What is older is deleted for good."`
	Archive    organizationArchiveCommand    `cmd:"" help:"Keep the organization for reading only, and turn its Gateways away."`
	Restore    organizationRestoreCommand    `cmd:"" help:"Take the organization out of the archive."`
}

func (s *session) organization(ctx context.Context) (*holdfastv1.Organization, error) {
	found, err := persist(ctx, s.Organizations.GetOrganization, &holdfastv1.GetOrganizationRequest{OrganizationId: s.OrganizationID})
	return found.GetOrganization(), err
}

type organizationShowCommand struct{ listFlags }

func (c *organizationShowCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		o, err := s.organization(ctx)
		found := listing{answer: &holdfastv1.GetOrganizationResponse{Organization: o}, heading: []string{"Name", o.GetName()}}
		found.add("Id", o.GetId())
		found.add("State", cmp.Or(marks(mark{o.GetArchived(), "archived"}, mark{o.GetSuspended(), "suspended by the operator"}), "active"))
		found.add("Wake budget", strconv.Itoa(int(o.GetAgentWakesMax())))
		found.add("Retention", describeRetention(o.GetRetention()))
		for _, m := range s.self.GetMemberships() {
			if m.GetOrganizationId() == s.OrganizationID {
				found.add("Your role", enumWord(m.GetRole()))
			}
		}
		for _, m := range s.self.GetMemberships() {
			if m.GetOrganizationId() != s.OrganizationID {
				found.add("Also in", fmt.Sprintf("%s (%s)", m.GetOrganizationName(), m.GetOrganizationId()))
			}
		}
		return found, err
	})
}

type organizationCreateCommand struct {
	Name string `arg:"" help:"The organization's name."`
	sessionFlags
}

func (c *organizationCreateCommand) Run(ctx context.Context, console *console) error {
	return c.asAccount(func(api *client.Client, _ credentials) error {
		created, err := api.Organizations.CreateOrganization(ctx, &holdfastv1.CreateOrganizationRequest{Name: c.Name})
		if err != nil {
			return err
		}
		console.note("Act in it with --organization %s, or switch with `holdfast organization use %[1]s`.\n%s",
			shellWord(created.GetOrganization().GetName()), describeRetention(nil))
		return console.print("%s", created.GetOrganization().GetId())
	})
}

type organizationUseCommand struct {
	Name string `arg:"" help:"The organization's name or id."`
}

func (c *organizationUseCommand) Run(ctx context.Context) error {
	if c.Name == "" {
		return errors.New("the organization's name is empty")
	}
	return sessionFlags{Organization: c.Name}.within(ctx, func(s *session) error { return s.saveAsLogin() })
}

func (f sessionFlags) updateOrganization(ctx context.Context, change *holdfastv1.UpdateOrganizationRequest) error {
	return f.within(ctx, func(s *session) error {
		change.OrganizationId = s.OrganizationID
		_, err := persist(ctx, s.Organizations.UpdateOrganization, change)
		return err
	})
}

type organizationRenameCommand struct {
	Name string `arg:"" help:"Its new name."`
	sessionFlags
}

func (c *organizationRenameCommand) Run(ctx context.Context) error {
	return c.updateOrganization(ctx, &holdfastv1.UpdateOrganizationRequest{Name: &c.Name})
}

type organizationWakeBudgetCommand struct {
	Wakes int32 `arg:"" help:"How many wakes. With 0, agents never wake each other."`
	sessionFlags
}

func (c *organizationWakeBudgetCommand) Run(ctx context.Context) error {
	return c.updateOrganization(ctx, &holdfastv1.UpdateOrganizationRequest{AgentWakesMax: &c.Wakes})
}

type (
	organizationArchiveCommand struct{ sessionFlags }
	organizationRestoreCommand struct{ sessionFlags }
)

func (f sessionFlags) archiveOrganization(ctx context.Context, restore bool) error {
	return f.within(ctx, func(s *session) error {
		_, err := persist(ctx, s.Organizations.ArchiveOrganization, &holdfastv1.ArchiveOrganizationRequest{OrganizationId: s.OrganizationID, Restore: restore})
		return err
	})
}

func (c *organizationArchiveCommand) Run(ctx context.Context, console *console) error {
	err := c.archiveOrganization(ctx, false)
	if err == nil {
		console.note("The organization can now only be read, and its Gateways are turned away. `holdfast organization restore` undoes this.")
	}
	return err
}

func (c *organizationRestoreCommand) Run(ctx context.Context) error {
	return c.archiveOrganization(ctx, true)
}
