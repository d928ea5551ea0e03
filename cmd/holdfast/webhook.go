package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type webhookCommand struct {
	Show   webhookShowCommand   `cmd:"" default:"withargs" help:"Show the webhook, and how its last call went."`
	Set    webhookSetCommand    `cmd:"" help:"Set or replace the webhook, and print its new secret."`
	Test   webhookTestCommand   `cmd:"" help:"Call it once."`
	Remove webhookRemoveCommand `cmd:"" help:"Turn it off."`
}

type webhookShowCommand struct{ listFlags }

func (c *webhookShowCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		answer, err := persist(ctx, s.Health.GetWebhook, &holdfastv1.GetWebhookRequest{OrganizationId: s.OrganizationID})
		found := listing{answer: answer, heading: []string{"URL", "WAITING", "LAST ATTEMPT", "OUTCOME"}, ifEmpty: "No webhook. Set one with `holdfast webhook set URL`."}
		if hook := answer.GetWebhook(); hook != nil {
			outcome := marks(mark{hook.GetLastAttemptAt() != nil, cmp.Or(hook.GetLastFailure(), "delivered")})
			found.add(hook.GetUrl(), strconv.Itoa(int(hook.GetWaitingCalls())), localTime(hook.GetLastAttemptAt()), outcome)
		}
		return found, err
	})
}

type webhookSetCommand struct {
	URL string `arg:"" help:"Where to post each alert and recovery."`
	sessionFlags
}

func (c *webhookSetCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		set, err := s.Health.SetWebhook(ctx, &holdfastv1.SetWebhookRequest{OrganizationId: s.OrganizationID, Url: c.URL})
		if err != nil {
			return err
		}
		defer console.note("\nThis secret signs each call, and is not shown again. Try the webhook with `holdfast webhook test`.")
		return console.print("%s", set.GetSecret())
	})
}

type webhookTestCommand struct{ sessionFlags }

func (c *webhookTestCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		tested, err := s.Health.TestWebhook(ctx, &holdfastv1.TestWebhookRequest{OrganizationId: s.OrganizationID})
		if err != nil {
			return err
		} else if tested.GetFailure() != "" {
			return errors.New("the call to the webhook failed: " + tested.GetFailure())
		}
		console.note("The webhook took the call.")
		return nil
	})
}

type webhookRemoveCommand struct{ sessionFlags }

func (c *webhookRemoveCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		_, err := s.Health.RemoveWebhook(ctx, &holdfastv1.RemoveWebhookRequest{OrganizationId: s.OrganizationID})
		return err
	})
}
