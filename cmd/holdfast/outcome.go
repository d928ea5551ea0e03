package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	rules "github.com/holdfast-chat/holdfast/actors/delivery"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// standingDeliveries gives the deliveries that count now: for each agent the one that it answered, or
// else the one that no retry has replaced.
func standingDeliveries(deliveries []*holdfastv1.Delivery) []*holdfastv1.Delivery {
	var standing []*holdfastv1.Delivery
	for _, delivery := range deliveries {
		if delivery.GetSupersededBy() != "" && !isAnswered(delivery) {
			continue
		}
		earlier := slices.IndexFunc(standing, func(d *holdfastv1.Delivery) bool { return d.GetAgentId() == delivery.GetAgentId() })
		if earlier < 0 {
			standing = append(standing, delivery)
		} else if !isAnswered(standing[earlier]) {
			standing[earlier] = delivery
		}
	}
	return standing
}

func isAnswered(delivery *holdfastv1.Delivery) bool {
	return delivery.GetState() == holdfastv1.DeliveryState_DELIVERY_STATE_RESPONDED
}

func isOpen(delivery *holdfastv1.Delivery) bool {
	return !slices.Contains([]holdfastv1.DeliveryState{
		holdfastv1.DeliveryState_DELIVERY_STATE_RESPONDED, holdfastv1.DeliveryState_DELIVERY_STATE_FAILED,
		holdfastv1.DeliveryState_DELIVERY_STATE_EXPIRED, holdfastv1.DeliveryState_DELIVERY_STATE_CANCELLED,
	}, delivery.GetState())
}

func hasEnded(deliveries []*holdfastv1.Delivery) bool {
	standing := standingDeliveries(deliveries)
	if len(standing) == 0 {
		return len(deliveries) == 0 // Otherwise a retry is about to appear.
	}
	return !slices.ContainsFunc(standing, isOpen)
}

// outcome gives the answer of a turn that has ended, or the reason that it has none.
func (w *watcher) outcome(t turn) (string, error) {
	id := t.message.GetId()
	standing := standingDeliveries(t.message.GetDeliveries())
	if len(standing) == 0 {
		return "", fmt.Errorf("message %s was stored, but woke no agent", id)
	}
	delivery := standing[0] // A direct message has one agent.
	switch state := delivery.GetState(); {
	case isAnswered(delivery):
		return w.answer(t, delivery)
	case t.message.GetRemoved():
		return "", fmt.Errorf("%s did not answer: the message was removed, which cancelled its delivery", w.agentName)
	case state == holdfastv1.DeliveryState_DELIVERY_STATE_FAILED:
		reason := cmp.Or(textOf(t.saidTo(delivery, holdfastv1.MessageKind_MESSAGE_KIND_NOTICE)), rules.Explain(delivery.GetFailureReason())+".")
		return "", fmt.Errorf("%s did not answer: %s\nSee `holdfast trace %s`, or try again with `holdfast retry %[3]s`", w.agentName, reason, id)
	case state == holdfastv1.DeliveryState_DELIVERY_STATE_EXPIRED:
		return "", fmt.Errorf("%s did not answer: the delivery expired while it waited; queue it again with `holdfast retry %s`", w.agentName, id)
	default:
		return "", fmt.Errorf("%s did not answer: the delivery is %s; see `holdfast trace %s`", w.agentName, enumWord(state), id)
	}
}

// answer gives the agent's reply or, if there is none, its reactions.
func (w *watcher) answer(t turn, delivery *holdfastv1.Delivery) (string, error) {
	parts := t.saidTo(delivery, holdfastv1.MessageKind_MESSAGE_KIND_REPLY)
	for _, part := range parts {
		if part.GetRemoved() {
			return "", fmt.Errorf("%s answered, but the answer has been removed", w.agentName)
		}
		for _, file := range part.GetFiles() {
			w.console.note("%s attached %s. Save it with `holdfast download %s`.", w.agentName, describeFile(file), part.GetId())
		}
	}
	var emoji []string
	for _, reaction := range t.message.GetReactions() {
		if slices.Contains(reaction.GetReactorIds(), delivery.GetAgentId()) {
			emoji = append(emoji, reaction.GetEmoji())
		}
	}
	switch {
	case len(parts) > 0:
		return textOf(parts), nil
	case delivery.GetSilent():
		w.console.note("%s chose not to answer.", w.agentName)
	case len(emoji) == 0:
		w.console.note("%s answered with a reaction, which is no longer there.", w.agentName)
	default:
		w.console.note("%s answered with a reaction.", w.agentName)
	}
	return strings.Join(emoji, " "), nil
}

func (t turn) saidTo(delivery *holdfastv1.Delivery, kind holdfastv1.MessageKind) []*holdfastv1.Message {
	return slices.DeleteFunc(slices.Clone(t.said), func(m *holdfastv1.Message) bool {
		return m.GetKind() != kind || m.GetReplyToDeliveryId() != delivery.GetId()
	})
}

func textOf(parts []*holdfastv1.Message) string {
	var texts []string
	for _, part := range parts {
		if part.GetText() != "" { // A part may hold only files.
			texts = append(texts, part.GetText())
		}
	}
	return strings.Join(texts, "\n\n")
}
