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
	said := func(kind holdfastv1.MessageKind) string {
		var texts []string
		for _, message := range t.said {
			if message.GetKind() == kind && message.GetReplyToDeliveryId() == delivery.GetId() {
				texts = append(texts, message.GetText())
			}
		}
		return strings.Join(texts, "\n\n")
	}
	switch delivery.GetState() {
	case holdfastv1.DeliveryState_DELIVERY_STATE_RESPONDED:
		if delivery.GetSilent() {
			w.console.note("%s chose not to answer.", w.agentName)
		}
		return said(holdfastv1.MessageKind_MESSAGE_KIND_REPLY), nil
	case holdfastv1.DeliveryState_DELIVERY_STATE_FAILED:
		reason := cmp.Or(said(holdfastv1.MessageKind_MESSAGE_KIND_NOTICE), rules.Explain(delivery.GetFailureReason())+".")
		return "", fmt.Errorf("%s did not answer: %s\nSee `holdfast trace %s`, or try again with `holdfast retry %[3]s`", w.agentName, reason, id)
	default:
		return "", fmt.Errorf("%s did not answer: the delivery is %s; see `holdfast trace %s`", w.agentName, enumWord(delivery.GetState()), id)
	}
}
