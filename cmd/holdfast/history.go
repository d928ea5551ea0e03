package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type historyCommand struct {
	With     string `arg:"" optional:"" help:"${conversation}"`
	Thread   string `xor:"part" placeholder:"MESSAGE_ID" help:"Only the thread that this message starts or is in."`
	TopLevel bool   `xor:"part" help:"Leave out what was posted in threads."`
	messageListFlags
}

func (c *historyCommand) Run(ctx context.Context, console *console) error {
	if c.With == "" && c.Thread == "" {
		return errors.New("name a conversation, or give --thread; a shell needs a channel in quotes: '#general'")
	}
	return c.within(ctx, func(s *session) error {
		conversationID, inThread, err := s.locate(ctx, c.With, c.Thread)
		if err != nil {
			return err
		}
		answer := &holdfastv1.ListMessagesResponse{}
		answer.Messages, answer.NextPageToken, err = c.newest(func(size int32, token string) ([]*holdfastv1.Message, string, error) {
			page, err := persist(ctx, s.Chat.ListMessages, &holdfastv1.ListMessagesRequest{
				OrganizationId: s.OrganizationID, ConversationId: conversationID, PageSize: size, PageToken: token,
				ThreadId: cmp.Or(inThread.GetThreadId(), inThread.GetId()), TopLevelOnly: c.TopLevel,
			})
			answer.Position = cmp.Or(answer.Position, page.GetPosition())
			slices.Reverse(page.GetMessages())
			return page.GetMessages(), page.GetNextPageToken(), err
		})
		slices.Reverse(answer.Messages)
		switch {
		case err != nil:
			return err
		case c.JSON:
			return console.printJSON(answer)
		case len(answer.Messages) == 0:
			console.note("No messages.")
		}
		return s.printMessages(ctx, console, answer.Messages, nil)
	})
}
