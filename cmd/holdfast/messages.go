package main

import (
	"context"
	"fmt"
	"strings"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// messageFlags name the message that a command is about.
type messageFlags struct {
	MessageID string `arg:"" help:"The id that send, history or search printed."`
	sessionFlags
}

// withTrace calls do with the message's story.
func (f messageFlags) withTrace(ctx context.Context, do func(*session, *holdfastv1.TraceMessageResponse) error) error {
	return f.within(ctx, func(s *session) error {
		trace, err := s.trace(ctx, f.MessageID)
		if err != nil {
			return err
		}
		return do(s, trace)
	})
}

func (f messageFlags) withMessage(ctx context.Context, do func(*session, *holdfastv1.Message) error) error {
	return f.withTrace(ctx, func(s *session, trace *holdfastv1.TraceMessageResponse) error { return do(s, trace.GetMessage()) })
}

func (s *session) trace(ctx context.Context, typed string) (*holdfastv1.TraceMessageResponse, error) {
	trace, err := persist(ctx, s.Chat.TraceMessage, &holdfastv1.TraceMessageRequest{OrganizationId: s.OrganizationID, MessageId: input.Fold(typed)})
	if connect.CodeOf(err) == connect.CodeNotFound {
		err = fmt.Errorf("there is no message %q that you can read; one that has left the retention period is gone", strings.TrimSpace(typed))
	}
	return trace, err
}

// locate finds a conversation by its name, by one of its messages, or by both if they agree.
func (s *session) locate(ctx context.Context, typed, messageID string) (conversationID string, message *holdfastv1.Message, err error) {
	if typed != "" {
		if conversationID, err = s.conversationID(ctx, typed); err != nil || messageID == "" {
			return conversationID, nil, err
		}
	}
	trace, err := s.trace(ctx, messageID)
	if message = trace.GetMessage(); err == nil && typed != "" && message.GetConversationId() != conversationID {
		err = fmt.Errorf("message %s is not in %s", message.GetId(), typed)
	}
	return message.GetConversationId(), message, err
}

type editCommand struct {
	messageFlags
	Text []string `arg:"" optional:"" help:"The new text. Without it, or as -, it is read from standard input."`
}

func (c *editCommand) Run(ctx context.Context, console *console) error {
	return c.withMessage(ctx, func(s *session, message *holdfastv1.Message) error {
		// Only "" blanks the text beside a file. An empty pipe is more likely a failed command.
		text, err := console.messageText(ctx, c.Text, len(message.GetFiles()) > 0 && !fromStandardInput(c.Text))
		if err == nil {
			_, err = persist(ctx, s.Chat.EditMessage, &holdfastv1.EditMessageRequest{
				OrganizationId: s.OrganizationID, ConversationId: message.GetConversationId(), MessageId: message.GetId(), Text: text,
			})
		}
		return err
	})
}

type removeCommand struct{ messageFlags }

func (c *removeCommand) Run(ctx context.Context) error {
	return c.withMessage(ctx, func(s *session, message *holdfastv1.Message) error {
		_, err := persist(ctx, s.Chat.RemoveMessage, &holdfastv1.RemoveMessageRequest{
			OrganizationId: s.OrganizationID, ConversationId: message.GetConversationId(), MessageId: message.GetId(),
		})
		return err
	})
}

type reactCommand struct {
	messageFlags
	Emoji  string `arg:"" help:"One emoji, such as 👍."`
	Remove bool   `help:"Take your reaction back."`
}

func (c *reactCommand) Run(ctx context.Context) error {
	return c.withMessage(ctx, func(s *session, message *holdfastv1.Message) error {
		_, err := persist(ctx, s.Chat.SetReaction, &holdfastv1.SetReactionRequest{
			OrganizationId: s.OrganizationID, ConversationId: message.GetConversationId(), MessageId: message.GetId(), Emoji: c.Emoji, Remove: c.Remove,
		})
		return err
	})
}
