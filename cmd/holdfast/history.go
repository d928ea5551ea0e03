package main

import (
	"cmp"
	"context"
	"strings"
	"time"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type historyCommand struct {
	With  string `arg:"" help:"An agent, a person or a #channel, by name or id."`
	Count int32  `default:"20" help:"How many messages, up to 1000."`
	JSON  bool   `help:"Print JSON."`
	sessionFlags
}

func (c *historyCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		with, err := s.address(ctx, c.With)
		if err != nil {
			return err
		}
		page, err := persist(ctx, s.Chat.ListMessages, &holdfastv1.ListMessagesRequest{OrganizationId: s.OrganizationID, ConversationId: with.conversationID, PageSize: c.Count})
		if err != nil {
			return err
		} else if c.JSON {
			return console.printJSON(page)
		}
		agents, agentsErr := s.agents(ctx)
		members, membersErr := s.members(ctx)
		if err := cmp.Or(agentsErr, membersErr); err != nil {
			return err
		}
		names := map[string]string{}
		for _, author := range append(agentChoices(agents), memberChoices(members)...) {
			names[author.id] = author.name
		}
		for _, m := range page.GetMessages() {
			heading := []string{m.GetCreatedAt().AsTime().Local().Format(time.DateTime), cmp.Or(names[m.GetAuthorId()], m.GetAuthorId()), m.GetId()}
			if m.GetChip() > holdfastv1.Chip_CHIP_RESPONDED {
				heading = append(heading, strings.ToUpper(enumWord(m.GetChip())))
			}
			// Indented, so that no text can pass for another person's heading.
			if err := console.print("%s\n  %s", strings.Join(heading, "  "), strings.ReplaceAll(m.GetText(), "\n", "\n  ")); err != nil {
				return err
			}
		}
		return nil
	})
}
