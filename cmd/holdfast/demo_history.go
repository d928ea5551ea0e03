package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// The sample team. The first is whoever runs the demo.
const (
	demoOwner = "Sam Rivera"
	demoMina  = "Mina Okafor"
	demoOmar  = "Omar Haddad"
	demoLena  = "Lena Fischer"
)

// The sample's conversations, beside those that are named after an agent.
const (
	inGeneral       = "general"
	inAnnouncements = "announcements"
	inIncidents     = "incidents"
	inRelease       = "release"
	inSession       = "session"
	withMina        = "with Mina"
)

type sampleLine struct {
	in, by, text string
	// threaded puts it into the thread of the last line that is not.
	threaded bool
	// reactions are given by name.
	reactions map[string]string
}

var sampleHistory = []sampleLine{
	{
		in: inAnnouncements, by: demoOwner,
		text:      "**Version 2.4 ships on Thursday.** The code freezes on Wednesday at noon; the checklist is in the Checkout project.",
		reactions: map[string]string{demoMina: "🚀", demoOmar: "🚀", demoLena: "🎉"},
	},
	{in: "Echo", by: demoOwner, text: "Good morning! Is anyone there?"},
	{in: "Nomad", by: demoOwner, text: "Are you still on the train?"},
	{in: "Penny", by: demoOwner, text: "What did we spend on hosting last month?"},
	{in: "Gremlin", by: demoOwner, text: "Please summarize yesterday's incidents."},
	{in: inSession, by: demoOwner, text: "Which endpoints got slower since the last release?"},
	{in: inIncidents, by: demoOmar, text: "Payment webhooks were 12 minutes late last night. All of them arrived in the end."},
	{in: inIncidents, by: demoLena, text: "@Gremlin can you draft the write-up from the alert log?"},
	{in: inRelease, by: demoLena, text: "Left for 2.4:\n\n1. Index for the orders table\n2. Wording of the receipt e-mail\n3. ~~Dark mode for the basket~~"},
	{in: inRelease, by: demoMina, text: "@Sam Rivera could you take the second one?"},
	{in: withMina, by: demoMina, text: "Do you have ten minutes after lunch to go through the launch notes?"},
	{
		in: inGeneral, by: demoMina, text: "The release candidate is on staging. It feels quick, except when I pay.",
		reactions: map[string]string{demoOmar: "👀", demoLena: "👀"},
	},
	{in: inGeneral, by: demoLena, text: "Same here, with a big basket.", threaded: true},
	{in: inGeneral, by: demoMina, text: "Mine had only two things in it, so that is not the cause.", threaded: true},
	{in: inGeneral, by: demoOmar, text: "@Scout how does its latency compare with last week's?"},
	{
		in: inGeneral, by: demoLena, text: "Good catch. I'll add the index today.",
		reactions: map[string]string{demoMina: "🙌", demoOwner: "🙌", demoOmar: "✅"},
	},
	{in: inGeneral, by: demoOwner, text: "@Gremlin please put that into the release notes."},
}

// withBackticks lets a raw string hold Markdown's code marks.
func withBackticks(text string) string { return strings.ReplaceAll(text, "~", "`") }

// writeHistory plays the sample, each line after the agents have dealt with the one before.
func (t *sampleTeam) writeHistory(ctx context.Context) error {
	var lastID string
	for _, line := range sampleHistory {
		request := &holdfastv1.SendMessageRequest{OrganizationId: t.owner.OrganizationID, ConversationId: t.conversations[line.in], Text: line.text}
		if line.threaded {
			request.ThreadId = lastID
		}
		sent, err := t.people[line.by].Chat.SendMessage(ctx, request)
		if err != nil {
			return err
		}
		message := sent.GetMessage()
		if !line.threaded {
			lastID = message.GetId()
		}
		if err := errors.Join(t.react(ctx, message, line.reactions), t.awaitTurns(ctx, message)); err != nil {
			return err
		}
	}
	for _, read := range []string{inGeneral, inSession, "Echo"} {
		if _, err := t.owner.Chat.MarkRead(ctx, &holdfastv1.MarkReadRequest{OrganizationId: t.owner.OrganizationID, ConversationId: t.conversations[read]}); err != nil {
			return err
		}
	}
	return errors.Join(
		t.writeToAbsent(ctx, pennyGateway, "Penny", "And the month before?"),
		t.writeToAbsent(ctx, nomadGateway, "Nomad", "No hurry. Answer when you are back."),
	)
}

func (t *sampleTeam) react(ctx context.Context, message *holdfastv1.Message, reactions map[string]string) error {
	for _, name := range []string{demoMina, demoOwner, demoOmar, demoLena} {
		if reactions[name] == "" {
			continue
		}
		if _, err := t.people[name].Chat.SetReaction(ctx, &holdfastv1.SetReactionRequest{
			OrganizationId: t.owner.OrganizationID, ConversationId: message.GetConversationId(), MessageId: message.GetId(), Emoji: reactions[name],
		}); err != nil {
			return err
		}
	}
	return nil
}

func (t *sampleTeam) awaitTurns(ctx context.Context, message *holdfastv1.Message) error {
	if len(message.GetDeliveries()) == 0 {
		return nil
	}
	return awaitSample(ctx, func() (bool, error) {
		trace, err := t.owner.Chat.TraceMessage(ctx, &holdfastv1.TraceMessageRequest{OrganizationId: t.owner.OrganizationID, MessageId: message.GetId()})
		chip := trace.GetMessage().GetChip()
		return chip == holdfastv1.Chip_CHIP_RESPONDED || chip == holdfastv1.Chip_CHIP_FAILED, err
	})
}

func (t *sampleTeam) writeToAbsent(ctx context.Context, gatewayName, agent, text string) error {
	if err := awaitSample(ctx, func() (bool, error) {
		gateways, err := t.owner.gateways(ctx)
		return slices.ContainsFunc(gateways, func(gateway *holdfastv1.Connector) bool {
			return gateway.GetName() == gatewayName && gateway.GetState() == holdfastv1.ConnectorState_CONNECTOR_STATE_OFFLINE
		}), err
	}); err != nil {
		return err
	}
	_, err := t.owner.Chat.SendMessage(ctx, &holdfastv1.SendMessageRequest{
		OrganizationId: t.owner.OrganizationID, ConversationId: t.conversations[agent], Text: text,
	})
	return err
}
