package main

import (
	"context"
	"fmt"
	"time"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
)

const (
	slothStepTime     = time.Second
	announcementDelay = 20 * time.Millisecond
)

var scriptedAgents = []connector.Agent{
	{Name: "Echo", Handler: connector.HandlerFunc(func(_ context.Context, turn *connector.Turn) (string, error) {
		return "I am a script, so I can only repeat what you said:\n\n" + turn.Text, nil
	})},
	{Name: "Sloth", Handler: connector.HandlerFunc(func(ctx context.Context, turn *connector.Turn) (string, error) {
		for _, step := range []string{"Reading your message…", "Pretending to think…", "Nearly there…"} {
			if err := turn.Progress(step); err != nil {
				return "", err
			}
			if err := pause(ctx, slothStepTime); err != nil {
				return "", err
			}
		}
		return "Done. I am a script that takes its time, so that you can watch a turn or stop it.", nil
	})},
	{Name: "Gremlin", Handler: connector.HandlerFunc(func(_ context.Context, turn *connector.Turn) (string, error) {
		return "", connector.Fail(wire.CauseRateLimit, "Gremlin is scripted to fail")
	})},
}

// writeSampleHistory sends a few messages, once per store, and gives the id of the last.
func writeSampleHistory(ctx context.Context, session *session) (messageID string, err error) {
	// Nothing is pushed when a Gateway announces its agents.
	for {
		agents, err := session.agents(ctx)
		if err != nil {
			return "", err
		}
		if len(agents) >= len(scriptedAgents) {
			break
		}
		if err := pause(ctx, announcementDelay); err != nil {
			return "", err
		}
	}
	for i, sample := range []struct{ to, text string }{
		{"Echo", "Good morning! Is anyone there?"},
		{"Gremlin", "Please summarize yesterday's incidents."},
		{"#general", "Welcome! In a channel, an agent answers when it is mentioned, like this: @Echo"},
		{"Echo", "What happens to a message while your Gateway is offline?"},
	} {
		to, err := session.address(ctx, sample.to)
		if err != nil {
			return "", err
		}
		message, err := session.send(ctx, to.conversationID, fmt.Sprint("demo-", i), sample.text)
		if err != nil {
			return "", err
		}
		messageID = message.GetId()
	}
	return messageID, nil
}
