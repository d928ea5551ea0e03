package delivery

import (
	"cmp"
	"fmt"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var causeWords = map[holdfastv1.FailureCause]string{
	holdfastv1.FailureCause_FAILURE_CAUSE_UNKNOWN:      "something went wrong on its Gateway. Try again, and if it keeps happening, ask whoever runs the Gateway to check its log",
	holdfastv1.FailureCause_FAILURE_CAUSE_TEMPORARY:    "it ran into a passing problem. Try again",
	holdfastv1.FailureCause_FAILURE_CAUSE_AI_ACCOUNT:   "its AI account has a payment, quota or sign-in problem. Whoever runs its Gateway needs to fix that first",
	holdfastv1.FailureCause_FAILURE_CAUSE_RATE_LIMIT:   "its AI provider is limiting requests. Wait a little, then try again",
	holdfastv1.FailureCause_FAILURE_CAUSE_SETUP:        "its model or program is missing or not set up. Whoever runs its Gateway needs to fix that first",
	holdfastv1.FailureCause_FAILURE_CAUSE_BUSY:         "it was busy with other work. Try again when that is done",
	holdfastv1.FailureCause_FAILURE_CAUSE_CONTEXT_FULL: "this conversation no longer fits into its context window",
}

var reasonWords = map[holdfastv1.FailureReason]string{
	AckTimeout:        "the Gateway never acknowledged it",
	ReplyTimeout:      "the agent showed no progress in time",
	ConnectorRejected: "the Gateway rejected it",
	Undeliverable:     "the agent is gone, or no longer shared with the sender",
}

var stepWords = map[holdfastv1.StepKind]string{
	Queued:             "Queued.",
	OfferedOnReconnect: "Offered again after the Gateway reconnected.",
	Acknowledged:       "The Gateway stored it.",
	Worked:             "The agent is working.",
	Progressed:         "The agent sent a message and kept going.",
	Extended:           "Given a little longer, since a working signal may have been lost with the connection.",
	WentOffline:        "Held, because the Gateway is offline.",
	CameBack:           "The Gateway is back.",
	Replied:            "The agent replied.",
	StayedSilent:       "The agent chose not to answer.",
	Reacted:            "The agent answered with a reaction.",
	Lapsed:             "Expired, because it had waited too long.",
	Withdrawn:          "Withdrawn, because the agent answered an earlier delivery.",
}

// Notice gives the text that is stored for a failed turn. It never quotes the connector, whose words
// may hold its provider's errors or keys.
func Notice(cause holdfastv1.FailureCause) string {
	return "The agent could not answer: " + causeWords[cause] + "."
}

// Explain gives a failure reason in words.
func Explain(reason holdfastv1.FailureReason) string {
	return cmp.Or(reasonWords[reason], "the turn failed")
}

// Describe gives a step in a sentence. person is the name of whoever stopped or retried it.
func Describe(entry *journalv1.TimelineEntry, person string) string {
	switch {
	case entry.Kind == Queued && entry.MessageId != "":
		return fmt.Sprintf("Queued behind %s.", entry.MessageId)
	case entry.Kind == Offered && entry.Offer > 1:
		return fmt.Sprintf("Not acknowledged, so offered again (offer %d).", entry.Offer)
	case entry.Kind == Offered:
		return "Offered to the Gateway."
	case entry.FailureReason == AgentTurnFailed:
		return Notice(entry.FailureCause)
	case entry.Kind == GaveUp:
		return fmt.Sprintf("Failed: %s.", Explain(entry.FailureReason))
	case entry.Kind == Stopped:
		return fmt.Sprintf("Stopped by %s.", person)
	case entry.Kind == Removed:
		return fmt.Sprintf("Cancelled, because %s removed the message.", person)
	case entry.Kind == Superseded:
		return fmt.Sprintf("Retried by %s.", person)
	}
	return stepWords[entry.Kind]
}
