package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"connectrpc.com/connect"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/gateway-edge/client"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type sendCommand struct {
	Text            []string      `arg:"" optional:"" help:"The message. Without it, or as -, it is read from standard input."`
	To              string        `required:"" placeholder:"NAME" help:"An agent, a person or a #channel, by name or id."`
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
	text, err := c.text(ctx, console)
	if err != nil {
		return err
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
	if c.Wait && !to.isAgent() {
		return errors.New("nothing was sent: --wait is for a direct message to an agent")
	}
	clientMessageID := cmp.Or(c.ClientMessageID, rand.Text())
	if !c.Wait {
		message, err := session.send(ctx, to.conversationID, clientMessageID, text)
		if err != nil {
			return err
		}
		return console.print("%s", message.GetId())
	}

	watcher, err := watch(session, console, to.name)
	if err != nil {
		return err
	}
	defer watcher.close()
	message, err := session.send(ctx, to.conversationID, clientMessageID, text)
	if err != nil {
		return err
	}
	console.note("message %s", message.GetId())
	answer, err := watcher.await(ctx, message)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("stopped waiting, but %s still has the message to answer; see `holdfast trace %s`, or end it with `holdfast stop %[2]s`",
			to.name, message.GetId())
	}
	if err != nil {
		return err
	}
	return console.printExactly(answer)
}

// text gives the message as the server will store it.
func (c *sendCommand) text(ctx context.Context, console *console) (text string, err error) {
	if text = strings.Join(c.Text, " "); len(c.Text) == 0 || text == "-" {
		if console.keyboard != nil {
			console.note("Type the message, then Ctrl-D on an empty line.")
		}
		if text, err = console.readAll(ctx); err != nil {
			return "", err
		}
	}
	if !utf8.ValidString(text) {
		return "", errors.New("standard input is not UTF-8 text")
	}
	return input.Text(text, false)
}

func (s *session) send(ctx context.Context, conversationID, clientMessageID, text string) (*holdfastv1.Message, error) {
	sent, err := persist(ctx, s.Chat.SendMessage, &holdfastv1.SendMessageRequest{
		OrganizationId: s.OrganizationID, ConversationId: conversationID, ClientMessageId: clientMessageID, Text: text,
	})
	if refused := connect.IsWireError(err) && !client.Retryable(err) && ctx.Err() == nil; err != nil && !refused {
		return nil, fmt.Errorf("%w\nThe message may have been stored. To send it at most once, repeat the command with --client-message-id %s",
			err, shellWord(clientMessageID))
	}
	if stored := sent.GetMessage(); err == nil && stored.GetText() != text {
		return nil, fmt.Errorf("nothing was sent: --client-message-id %s already belongs to message %s, which has other text",
			shellWord(clientMessageID), stored.GetId())
	}
	return sent.GetMessage(), err
}
