// Package delivery says what each step does to a delivery. A lane applies it to the deliveries that
// it still holds and the read model to all of them, so the two cannot disagree.
package delivery

import (
	"strings"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Short names for the states.
const (
	Pending   = holdfastv1.DeliveryState_DELIVERY_STATE_PENDING
	Sent      = holdfastv1.DeliveryState_DELIVERY_STATE_SENT
	Received  = holdfastv1.DeliveryState_DELIVERY_STATE_RECEIVED
	Working   = holdfastv1.DeliveryState_DELIVERY_STATE_WORKING
	Retrying  = holdfastv1.DeliveryState_DELIVERY_STATE_RETRYING
	Offline   = holdfastv1.DeliveryState_DELIVERY_STATE_OFFLINE
	Responded = holdfastv1.DeliveryState_DELIVERY_STATE_RESPONDED
	Failed    = holdfastv1.DeliveryState_DELIVERY_STATE_FAILED
	Expired   = holdfastv1.DeliveryState_DELIVERY_STATE_EXPIRED
	Cancelled = holdfastv1.DeliveryState_DELIVERY_STATE_CANCELLED
)

// Short names for the steps.
const (
	Queued             = holdfastv1.StepKind_STEP_KIND_QUEUED
	Offered            = holdfastv1.StepKind_STEP_KIND_OFFERED
	OfferedOnReconnect = holdfastv1.StepKind_STEP_KIND_OFFERED_ON_RECONNECT
	Acknowledged       = holdfastv1.StepKind_STEP_KIND_ACKNOWLEDGED
	Worked             = holdfastv1.StepKind_STEP_KIND_WORKING
	Progressed         = holdfastv1.StepKind_STEP_KIND_PROGRESSED
	Extended           = holdfastv1.StepKind_STEP_KIND_EXTENDED
	WentOffline        = holdfastv1.StepKind_STEP_KIND_WENT_OFFLINE
	CameBack           = holdfastv1.StepKind_STEP_KIND_CAME_BACK
	Replied            = holdfastv1.StepKind_STEP_KIND_REPLIED
	StayedSilent       = holdfastv1.StepKind_STEP_KIND_STAYED_SILENT
	GaveUp             = holdfastv1.StepKind_STEP_KIND_FAILED
	Stopped            = holdfastv1.StepKind_STEP_KIND_STOPPED
	Superseded         = holdfastv1.StepKind_STEP_KIND_SUPERSEDED
	Withdrawn          = holdfastv1.StepKind_STEP_KIND_WITHDRAWN
	Reacted            = holdfastv1.StepKind_STEP_KIND_REACTED
	Removed            = holdfastv1.StepKind_STEP_KIND_REMOVED
	Lapsed             = holdfastv1.StepKind_STEP_KIND_EXPIRED
)

// Short names for the failure reasons.
const (
	AckTimeout        = holdfastv1.FailureReason_FAILURE_REASON_ACK_TIMEOUT
	ReplyTimeout      = holdfastv1.FailureReason_FAILURE_REASON_REPLY_TIMEOUT
	ConnectorRejected = holdfastv1.FailureReason_FAILURE_REASON_CONNECTOR_REJECTED
	Undeliverable     = holdfastv1.FailureReason_FAILURE_REASON_UNDELIVERABLE
	AgentTurnFailed   = holdfastv1.FailureReason_FAILURE_REASON_AGENT_TURN_FAILED
)

// New gives a delivery before its first step.
func New(route *journalv1.Route) *journalv1.Delivery {
	return &journalv1.Delivery{Route: route, State: Pending}
}

// Open reports whether the delivery is still in its lane.
func Open(d *journalv1.Delivery) bool { return d.State == Pending || InFlight(d) }

// InFlight reports whether the delivery has been offered and has not ended.
func InFlight(d *journalv1.Delivery) bool { return d.State == Sent || d.State == Retrying || Taken(d) }

// Taken reports whether the Gateway is known to have the delivery, and its turn has not ended.
func Taken(d *journalv1.Delivery) bool { return d.State == Received || d.State == Working }

// Answers reports whether a step is the agent's answer.
func Answers(kind holdfastv1.StepKind) bool { return kind == Replied || kind == Reacted }

// Concludes reports whether a step is the outcome of a turn: an answer, a silence or a failure.
func Concludes(kind holdfastv1.StepKind) bool {
	return Answers(kind) || kind == StayedSilent || kind == GaveUp
}

// CallsOff reports whether a step ends a turn that the agent may still be working on.
func CallsOff(kind holdfastv1.StepKind) bool {
	return kind == Stopped || kind == Superseded || kind == Removed || kind == Lapsed
}

// State gives the state that people see.
func State(d *journalv1.Delivery) holdfastv1.DeliveryState {
	if d.Offline {
		return Offline
	}
	return d.State
}

// Apply changes a delivery by one step, and reports whether the step counted. A lane forgets what has
// ended, so it passes on late news without knowing whether it still matters.
func Apply(d *journalv1.Delivery, step *journalv1.Step) bool {
	if !Open(d) {
		return applyLate(d, step)
	}
	switch step.Kind {
	case Offered, OfferedOnReconnect:
		if d.State == Pending {
			d.State = Sent
		} else if step.Kind == Offered {
			d.State = Retrying
		}
		d.Reconnected = step.Kind == OfferedOnReconnect
		d.Offers, d.Connection, d.DueMs = step.Offer, step.Connection, step.DueMs
	case Acknowledged:
		d.State, d.DueMs, d.Reconnected = Received, step.DueMs, false
	case Worked, Progressed:
		d.State, d.DueMs, d.Reconnected = Working, step.DueMs, false
	case Extended:
		d.DueMs, d.Extended = step.DueMs, true
	case WentOffline, CameBack:
		d.Offline = step.Kind == WentOffline
	case Replied, Reacted, StayedSilent, GaveUp, Stopped, Superseded, Withdrawn, Removed, Lapsed:
		end(d, step)
	default:
	}
	return true
}

func applyLate(d *journalv1.Delivery, step *journalv1.Step) bool {
	switch {
	case d.Silent && Answers(step.Kind):
	case d.State == Responded:
		return false
	case step.Kind == Superseded:
		// It keeps its outcome for the record, but no longer counts towards the chip.
		d.SupersededBy = step.RetryId
		return true
	case Answers(step.Kind) && d.Stopped && d.SupersededBy == "":
		return true // Part of its story, but the person's decision stands.
	case Answers(step.Kind):
	case step.Kind == Removed && d.State != Cancelled:
		// Nothing is left to retry.
	case d.State != Failed || d.FailureReason == AgentTurnFailed:
		return false
	case step.Kind == StayedSilent, step.FailureReason == AgentTurnFailed:
		// What the agent says of its turn is better than our guess from a timeout.
	default:
		return false
	}
	end(d, step)
	return true
}

func end(d *journalv1.Delivery, step *journalv1.Step) {
	d.Offline, d.DueMs = false, 0
	d.FailureReason, d.FailureCause = step.FailureReason, step.FailureCause
	d.Silent, d.Stopped = step.Kind == StayedSilent, step.Kind == Stopped || step.Kind == Removed
	switch step.Kind {
	case Replied, Reacted, StayedSilent:
		d.State = Responded
	case Lapsed:
		d.State = Expired
	case GaveUp:
		d.State = Failed
	case Superseded:
		d.State, d.SupersededBy = Cancelled, step.RetryId
	default:
		d.State = Cancelled
	}
}

// CauseOf reads the cause in a failed-turn notice. One that is not known counts as unknown.
func CauseOf(cause string) holdfastv1.FailureCause {
	return max(holdfastv1.FailureCause(holdfastv1.FailureCause_value["FAILURE_CAUSE_"+strings.ToUpper(cause)]),
		holdfastv1.FailureCause_FAILURE_CAUSE_UNKNOWN)
}
