package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/holdfast-chat/holdfast/gateway-edge/connector"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestRemovalEndsTheWait(t *testing.T) {
	newSite(t).connect("Ada", heldUntil(nil))
	waiting := holdfast(t, "send", "--to", "Ada", "--wait", "oops")
	waiting.err.await(t, "Ada: on it")
	id := waiting.err.await(t, messageIDPattern)
	holdfast(t, "remove", id).succeeds()
	waiting.fails("the message was removed")
	holdfast(t, "trace", id).prints("It has been removed", "Cancelled, because Mina removed")
	holdfast(t, "retry", id).fails("nothing to retry: this message has been removed")
	holdfast(t, "stop", id).fails("nothing to stop: this message has been removed")
}

func TestOutcomes(t *testing.T) {
	const responded, expired = holdfastv1.DeliveryState_DELIVERY_STATE_RESPONDED, holdfastv1.DeliveryState_DELIVERY_STATE_EXPIRED
	reactions := []*holdfastv1.Reaction{{Emoji: "🎉", ReactorIds: []string{"mina"}}, {Emoji: "👍", ReactorIds: []string{"mina", "ada"}}}
	reply := func(text string, removed bool) []*holdfastv1.Message {
		return []*holdfastv1.Message{{Kind: holdfastv1.MessageKind_MESSAGE_KIND_REPLY, ReplyToDeliveryId: "d1", Text: text, Removed: removed}}
	}
	for name, tc := range map[string]struct {
		state     holdfastv1.DeliveryState
		reactions []*holdfastv1.Reaction
		said      []*holdfastv1.Message
		then      string
	}{
		"the agent's reaction is its answer": {responded, reactions, nil, "👍"},
		"a reply beats a reaction":           {responded, reactions, reply("yes", false), "yes"},
		"a reaction that was taken back":     {responded, reactions[:1], nil, ""},
		"a removed reply is no silence":      {responded, nil, reply("", true), "error: the answer has been removed"},
		"expiry":                             {expired, nil, nil, "error: expired while it waited; queue it again"},
	} {
		t.Run(name, func(t *testing.T) {
			w := watcher{console: newConsole(nil, io.Discard, io.Discard), agentName: "Ada"}
			got, err := w.outcome(turn{said: tc.said, message: &holdfastv1.Message{
				Reactions: tc.reactions, Deliveries: []*holdfastv1.Delivery{{Id: "d1", AgentId: "ada", State: tc.state}},
			}})
			wantResult(t, tc.then, got, err)
		})
	}
}

func TestHistoryMarksWhatNoPersonWrote(t *testing.T) {
	for want, message := range map[string]*holdfastv1.Message{
		"  Holdfast  m  (system note)\n  Paused.\n": {Id: "m", Kind: holdfastv1.MessageKind_MESSAGE_KIND_SYSTEM, Text: "Paused."},
		"  Ada  m  (agent's post, part 1 of 2)\n  News.\n": {
			Id: "m", Kind: holdfastv1.MessageKind_MESSAGE_KIND_POST, AuthorId: "ada", Text: "News.", Part: 1, Parts: 2,
		},
	} {
		wantResult(t, want, renderMessage(message, names{"ada": "Ada"}, nil), nil)
	}
}

func TestAnAgentThatAnswersWithoutWords(t *testing.T) {
	newSite(t).connect("Ada", func(ctx context.Context, turn *connector.Turn) (string, error) {
		if len(turn.Files) == 0 {
			return "", turn.React(ctx, "👍", false)
		}
		content, err := os.ReadFile(turn.Files[0].Path)
		return "", errors.Join(err, turn.Attach("copy.bin", bytes.NewReader(content)))
	})
	reacted := holdfast(t, "send", "--to", "Ada", "--wait", "done?")
	reacted.prints("^👍$")
	id := reacted.err.await(t, messageIDPattern)
	holdfast(t, "trace", id).prints(`\+ 👍 Ada`, "answered with a reaction")
	holdfast(t, "retry", id).fails("has been answered")

	content := writeTestFile(t, "data", 1000)
	attached := holdfast(t, "send", "--to", "Ada", "--wait", "--file", "data")
	attached.succeeds()
	holdfast(t, "download", attached.err.await(t, `Ada attached copy.bin .*holdfast download (\w+)`)).succeeds()
	wantContent(t, "copy.bin", content)
}
