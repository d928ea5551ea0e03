package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type sendCommand struct {
	Text            []string      `arg:"" optional:"" help:"The message. As -, or with neither text nor --file, it is read from standard input."`
	To              string        `required:"" placeholder:"NAME" help:"${conversation}"`
	File            []string      `sep:"none" placeholder:"PATH" help:"Attach a file. Repeat the flag for more."`
	Thread          string        `placeholder:"MESSAGE_ID" help:"Post in the thread that this message starts or is in."`
	ReplyTo         string        `placeholder:"MESSAGE_ID" help:"Answer this message."`
	Wait            bool          `help:"Wait for the answer and print it, instead of the message id."`
	Timeout         time.Duration `placeholder:"DURATION" help:"Give up after this long, such as 90s or 10m. A sent message stays queued."`
	ClientMessageID string        `placeholder:"ID" help:"Sending again with the same id gives the first message instead of a second."`
	sessionFlags
}

func (c *sendCommand) Run(ctx context.Context, console *console) error {
	if c.Timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	login, err := c.login() // Before the person types a message in vain.
	if err != nil {
		return err
	}
	if err := checkAttachments(c.File); err != nil {
		return err
	}
	var text string
	// A loop that sends files must not have its own input posted beside the first.
	if len(c.Text) > 0 || len(c.File) == 0 {
		if text, err = console.messageText(ctx, c.Text, len(c.File) > 0); err != nil {
			return err
		}
	}
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	session, err := openSession(ctx, login, c.Organization)
	if err != nil {
		return err
	}
	defer session.Close()
	to, err := session.address(ctx, c.To)
	if err != nil {
		return err
	}
	if c.Wait {
		return c.sendAndWait(ctx, session, console, to, text)
	}
	message, err := c.sendTo(ctx, session, to, text)
	if err != nil {
		return err
	}
	return console.print("%s", message.GetId())
}

func (c *sendCommand) sendAndWait(ctx context.Context, s *session, console *console, to addressee, text string) error {
	if to.agentID == "" {
		return errors.New("nothing was sent: --wait is for a direct message to an agent")
	}
	called, err := s.names(ctx, []string{to.agentID})
	if err != nil {
		return err
	}
	watcher, err := watch(s, console, called.of(to.agentID))
	if err != nil {
		return err
	}
	defer watcher.close()
	message, err := c.sendTo(ctx, s, to, text)
	if err != nil {
		return err
	}
	console.note("message %s", message.GetId())
	answer, err := watcher.await(ctx, message)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("stopped waiting, but %s still has the message to answer; see `holdfast trace %s`, or end it with `holdfast stop %[2]s`",
			watcher.agentName, message.GetId())
	}
	if err != nil {
		return err
	}
	return console.printExactly(answer)
}

func (c *sendCommand) sendTo(ctx context.Context, s *session, to addressee, text string) (*holdfastv1.Message, error) {
	files, err := s.uploadAll(ctx, to.conversationID, c.File)
	if err != nil {
		return nil, err
	}
	return s.sendWith(ctx, files, &holdfastv1.SendMessageRequest{
		ConversationId: to.conversationID, ClientMessageId: cmp.Or(c.ClientMessageID, rand.Text()), Text: text,
		ThreadId: input.Fold(c.Thread), ReplyToMessageId: input.Fold(c.ReplyTo),
	})
}

func fromStandardInput(words []string) bool {
	return len(words) == 0 || len(words) == 1 && words[0] == "-"
}

// messageText gives a message as the server will store it, from the arguments or from standard input.
func (c *console) messageText(ctx context.Context, words []string, mayBeBlank bool) (text string, err error) {
	if text = strings.Join(words, " "); fromStandardInput(words) {
		if c.keyboard != nil {
			c.note("Type the message, then Ctrl-D on an empty line.")
		}
		if text, err = c.readAll(ctx); err != nil {
			return "", err
		}
	}
	if !utf8.ValidString(text) {
		return "", errors.New("standard input is not UTF-8 text")
	}
	return input.Text(text, mayBeBlank)
}

func (s *session) send(ctx context.Context, conversationID, clientMessageID, text string) (*holdfastv1.Message, error) {
	return s.sendWith(ctx, nil, &holdfastv1.SendMessageRequest{ConversationId: conversationID, ClientMessageId: clientMessageID, Text: text})
}

func (s *session) sendWith(ctx context.Context, files []*holdfastv1.File, request *holdfastv1.SendMessageRequest) (*holdfastv1.Message, error) {
	request.OrganizationId = s.OrganizationID
	for _, file := range files {
		request.FileIds = append(request.FileIds, file.GetId())
	}
	sent, err := persist(ctx, s.Chat.SendMessage, request)
	if refused := connect.IsWireError(err) && !client.Retryable(err) && ctx.Err() == nil; refused {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w\nThe message may have been stored. To send it at most once, repeat the command with --client-message-id %s",
			err, shellWord(request.GetClientMessageId()))
	}
	var difference string
	switch stored := sent.GetMessage(); {
	case stored.GetRemoved():
		difference = "has been removed"
	case stored.GetText() != request.GetText():
		difference = "has other text"
	case !slices.EqualFunc(stored.GetFiles(), files, func(a, b *holdfastv1.File) bool { return a.GetName() == b.GetName() && a.GetSize() == b.GetSize() }):
		difference = "has other files"
	default:
		return stored, nil
	}
	return nil, fmt.Errorf("nothing was sent: --client-message-id %s already belongs to message %s, which %s",
		shellWord(request.GetClientMessageId()), sent.GetMessage().GetId(), difference)
}
