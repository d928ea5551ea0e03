package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	traceTimeLayout = "2006-01-02 15:04:05.000 MST"
	traceIndent     = "\n  | "
)

type traceCommand struct {
	messageFlags
	JSON bool `help:"Print JSON."`
}

func (c *traceCommand) Run(ctx context.Context, console *console) error {
	return c.withTrace(ctx, func(s *session, trace *holdfastv1.TraceMessageResponse) error {
		if c.JSON {
			return console.printJSON(trace)
		}
		called, err := s.namesIn(ctx, trace.GetMessage())
		if err != nil {
			return err
		}
		return console.printExactly(renderTrace(trace, called, time.Local))
	})
}

var wakeWords = map[holdfastv1.WakeReason]string{
	holdfastv1.WakeReason_WAKE_REASON_DIRECT_MESSAGE: ", woken by a direct message",
	holdfastv1.WakeReason_WAKE_REASON_MENTION:        ", woken by a mention",
	holdfastv1.WakeReason_WAKE_REASON_GROUP_MENTION:  ", woken by a mention of all agents",
	holdfastv1.WakeReason_WAKE_REASON_REPLY:          ", woken by a reply to its message",
	holdfastv1.WakeReason_WAKE_REASON_THREAD:         ", woken in a thread that it has posted in",
	holdfastv1.WakeReason_WAKE_REASON_AGENT_MENTION:  ", woken by another agent's mention",
	holdfastv1.WakeReason_WAKE_REASON_RETRY:          ", woken by a retry",
}

func renderTrace(trace *holdfastv1.TraceMessageResponse, called names, zone *time.Location) string {
	var story strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&story, format+"\n", args...) }

	message := trace.GetMessage()
	sentAt := message.GetCreatedAt().AsTime()
	line("Message %s", message.GetId())
	// The margin keeps the message's own lines from passing for steps.
	line("From %s at %s%s", cmp.Or(trace.GetAuthorName(), systemName), sentAt.In(zone).Format(traceTimeLayout), renderContent(message, called, traceIndent))
	if message.GetRemoved() {
		line("\nIt has been removed.")
	} else if edited := message.GetEditedAt(); edited != nil {
		line("\nIt was edited at %s, which woke nobody.", edited.AsTime().In(zone).Format(traceTimeLayout))
	}
	if question := message.GetReplyToMessageId(); question != "" {
		line("\nIt answers message %s.", question)
	} else if len(trace.GetDeliveries()) == 0 {
		line("\nIt woke no agent.")
	}
	for _, d := range trace.GetDeliveries() {
		line("\n%s on %s%s: %s", d.GetAgentName(), d.GetConnectorName(), wakeWords[d.GetWakeReason()], enumWord(d.GetDelivery().GetState()))
		line("Delivery %s", d.GetDelivery().GetId())
		for _, step := range d.GetSteps() {
			line("  %10s  %s", "+"+step.GetAt().AsTime().Sub(sentAt).Round(time.Millisecond).String(), step.GetDescription())
		}
		if ahead := d.GetDelivery().GetWaitingBehindMessageId(); ahead != "" {
			line("Now waiting behind message %s.", ahead)
		}
	}
	return story.String()
}
