package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/connector/program"
)

type connectPostCommand struct {
	Text    []string      `arg:"" optional:"" help:"The message. As -, or with neither text nor a file, it is read from standard input."`
	To      string        `placeholder:"WHERE" help:"A conversation's id, automations, or in a project's turn agent-to-agent. In a turn, its conversation by default."`
	File    []string      `sep:"none" placeholder:"FILE" help:"A file to attach: up to 5, of 5 MiB each."`
	State   string        `placeholder:"DIR" help:"The connector's state folder. Not needed in a turn."`
	Agent   string        `placeholder:"NAME" help:"The author, by name or id. By default the turn's agent, or the only one."`
	Key     string        `placeholder:"KEY" help:"Posting again with the same key gives the first message instead of a second."`
	Timeout time.Duration `default:"10s" placeholder:"DURATION" help:"How long to wait for the server's answer, 10s by default. After that the post stays queued."`
}

func (*connectPostCommand) Help() string {
	return `Prints the message's id. If the connector is stopped or offline, prints nothing and succeeds: the post is on disk, and is sent once when the connector is back.

Examples:

  holdfast post --to automations "The export has finished."
  df -h | holdfast post --state ./ada --to automations
  holdfast post --state ./ada --to automations --key "report-$(date +%F)" --file report.pdf`
}

func (c *connectPostCommand) Run(ctx context.Context, console *console) error {
	post, err := c.poster(ctx)
	if err != nil {
		return err
	}
	message := connector.Message{Agent: c.Agent, To: c.To, Key: c.Key}
	for _, path := range c.File {
		file, err := readAgentFile(path)
		if err != nil {
			return err
		}
		message.Files = append(message.Files, file)
	}
	if len(c.Text) > 0 || len(c.File) == 0 {
		if message.Text, err = agentText(ctx, console, c.Text); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	receipt, err := post(ctx, message)
	switch {
	case err != nil:
		return fmt.Errorf("cannot post: %w", err)
	case receipt.MessageID == "":
		console.note("The post is queued, and the connector will send it when it is online. Do not post it again.")
		return nil
	case receipt.FilesLost > 0:
		return fmt.Errorf("posted as %s, but without %d of its files; the connector's log says why", receipt.MessageID, receipt.FilesLost)
	}
	return console.print("%s", receipt.MessageID)
}

// poster gives the turn's way to post, unless --state names a connector.
func (c *connectPostCommand) poster(ctx context.Context) (func(context.Context, connector.Message) (connector.Receipt, error), error) {
	switch turn := program.CurrentTurn(ctx); {
	case c.Timeout < 0:
		return nil, errors.New("--timeout cannot be negative")
	case turn != nil && (c.State == "" || sameFolder(c.State, turn.StateDir)):
		return turn.Post, nil
	case c.State == "":
		return nil, errors.New("give --state DIR, the state folder of `holdfast connect`")
	case strings.TrimSpace(c.To) == "":
		return nil, errors.New("say where to post with --to: automations, or a conversation's id")
	}
	return func(ctx context.Context, message connector.Message) (connector.Receipt, error) {
		return connector.Post(ctx, c.State, message)
	}, nil
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func readAgentFile(path string) (connector.Attachment, error) {
	content, err := os.Open(path)
	if err != nil {
		return connector.Attachment{}, err
	}
	defer content.Close()
	file, err := connector.ReadAttachment(filepath.Base(path), content)
	if err != nil {
		return file, fmt.Errorf("cannot attach %s: %w", path, err)
	}
	return file, nil
}

// agentText gives the words of a command line, or else standard input, trimmed as a program's answer is.
func agentText(ctx context.Context, console *console, words []string) (text string, err error) {
	if text = strings.Join(words, " "); len(words) == 0 || text == "-" {
		if console.keyboard != nil {
			console.note("Type the message, then Ctrl-D on an empty line.")
		}
		if text, err = console.readAll(ctx); err == nil && !utf8.ValidString(text) {
			err = errors.New("standard input is not UTF-8 text")
		}
	}
	return program.Trim(text), err
}
