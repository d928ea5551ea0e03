package main

import (
	"cmp"
	"context"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type templatesCommand struct {
	List   templatesListCommand   `cmd:"" default:"withargs" help:"List the templates."`
	Create templatesCreateCommand `cmd:"" help:"Keep a text for schedules to copy."`
	Edit   templatesEditCommand   `cmd:"" help:"Change a template's text. Schedules keep theirs."`
	Delete templatesDeleteCommand `cmd:"" help:"Delete a template, and erase its text."`
}

func (s *session) templates(ctx context.Context) ([]*holdfastv1.Template, error) {
	return everyPage(ctx, s.Schedules.ListTemplates, (*holdfastv1.ListTemplatesResponse).GetTemplates, func(token string) *holdfastv1.ListTemplatesRequest {
		return &holdfastv1.ListTemplatesRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
	})
}

func (s *session) templateID(ctx context.Context, typed string) (string, error) {
	templates, listErr := s.templates(ctx)
	chosen, err := choose("template", typed, choicesOf(templates, func(t *holdfastv1.Template) choice { return choice{id: t.GetId(), name: t.GetName()} }))
	return chosen.id, cmp.Or(listErr, err)
}

type templatesListCommand struct{ listFlags }

func (c *templatesListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		templates, err := s.templates(ctx)
		sortByName(templates, (*holdfastv1.Template).GetName)
		found := listing{
			answer: &holdfastv1.ListTemplatesResponse{Templates: templates}, heading: []string{"NAME", "TEXT", "ID"},
			ifEmpty: "No templates yet. Create one with `holdfast templates create NAME TEXT`.",
		}
		for _, t := range templates {
			found.add(t.GetName(), excerpt(t.GetText()), t.GetId())
		}
		return found, err
	})
}

type templateText struct {
	Name string   `arg:"" help:"The template's name."`
	Text []string `arg:"" optional:"" help:"Its text. As -, or if left out, it is read from standard input."`
	sessionFlags
}

type (
	templatesCreateCommand struct{ templateText }
	templatesEditCommand   struct{ templateText }
)

func (c *templatesCreateCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		text, err := console.messageText(ctx, c.Text, false)
		if err != nil {
			return err
		}
		created, err := s.Schedules.CreateTemplate(ctx, &holdfastv1.CreateTemplateRequest{OrganizationId: s.OrganizationID, Name: c.Name, Text: text})
		if err != nil {
			return err
		}
		return console.print("%s", created.GetTemplate().GetId())
	})
}

func (c *templatesEditCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.templateID(ctx, c.Name)
		if err != nil {
			return err
		}
		text, err := console.messageText(ctx, c.Text, false)
		if err == nil {
			_, err = persist(ctx, s.Schedules.UpdateTemplate, &holdfastv1.UpdateTemplateRequest{OrganizationId: s.OrganizationID, TemplateId: id, Text: &text})
		}
		return err
	})
}

type templatesDeleteCommand struct {
	Name string `arg:"" help:"The template's name or id."`
	sessionFlags
}

func (c *templatesDeleteCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.templateID(ctx, c.Name)
		if err == nil {
			_, err = s.Schedules.DeleteTemplate(ctx, &holdfastv1.DeleteTemplateRequest{OrganizationId: s.OrganizationID, TemplateId: id})
		}
		return err
	})
}
