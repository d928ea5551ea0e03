package main

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/connector/program"
)

type connectTurnCommand struct {
	History  turnHistoryCommand  `cmd:"" help:"Print the turn's conversation, oldest first."`
	React    turnReactCommand    `cmd:"" help:"React to the message that is being answered."`
	Progress turnProgressCommand `cmd:"" help:"Show a message while the turn goes on."`
}

func runningTurn(ctx context.Context) (*connector.Turn, error) {
	if turn := program.CurrentTurn(ctx); turn != nil {
		return turn, nil
	}
	return nil, errors.New("there is no turn: this command is for a program that `holdfast connect --exec` runs")
}

type turnHistoryCommand struct {
	Query  string `placeholder:"WORDS" help:"Only messages with these words."`
	Count  int    `default:"50" help:"How many messages, up to 200."`
	Before string `placeholder:"CURSOR" help:"Go on to earlier messages, from where the last page ended."`
	JSON   bool   `help:"Print JSON."`
}

func (c *turnHistoryCommand) Run(ctx context.Context, console *console) error {
	turn, err := runningTurn(ctx)
	if err != nil {
		return err
	}
	page, err := turn.History(ctx, connector.HistoryQuery{Query: c.Query, Before: c.Before, Limit: c.Count})
	if err != nil {
		return err
	}
	if c.JSON {
		text, err := json.Marshal(page, jsontext.WithIndent("  "))
		if err != nil {
			return err
		}
		return console.print("%s", text)
	}
	for _, past := range page.Messages {
		text := past.Text
		if past.Trimmed {
			text += "…"
		}
		if len(past.Attachments) > 0 {
			text += "\n[file: " + strings.Join(past.Attachments, "]\n[file: ") + "]"
		}
		// Indented, so that no text can pass for another person's heading.
		if err := console.print("%s  %s\n  %s", past.Time, past.Sender, strings.ReplaceAll(strings.TrimPrefix(text, "\n"), "\n", "\n  ")); err != nil {
			return err
		}
	}
	if page.Before != "" {
		console.note("For earlier messages, add --before %s", shellWord(page.Before))
	}
	return nil
}

type turnReactCommand struct {
	Emoji  string `arg:"" help:"One emoji."`
	Remove bool   `help:"Take the reaction back."`
}

func (c *turnReactCommand) Run(ctx context.Context) error {
	turn, err := runningTurn(ctx)
	if err != nil {
		return err
	}
	return turn.React(ctx, c.Emoji, c.Remove)
}

type turnProgressCommand struct {
	Text []string `arg:"" help:"The message. As -, it is read from standard input."`
}

func (c *turnProgressCommand) Run(ctx context.Context, console *console) error {
	turn, err := runningTurn(ctx)
	if err != nil {
		return err
	}
	text, err := agentText(ctx, console, c.Text)
	if err != nil {
		return err
	}
	return turn.Progress(text)
}
