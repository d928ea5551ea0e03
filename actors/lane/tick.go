package lane

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// lostBeatAllowance is added once to a working turn that lost a socket: one missed working signal
// puts the next exactly on the reply timeout.
const lostBeatAllowance = 5 * time.Second

// WaitMax is how long a delivery may wait. Gateways remember its id for no longer.
const WaitMax = 30 * 24 * time.Hour

// Tick lets the lane take its next step, given the Gateway as it now is.
type Tick struct {
	Link *journalv1.Link
	// Holds reports whether a route's sender may still wake its agent.
	Holds func(*journalv1.Route) bool
	// Revoked means that the Gateway will never be back.
	Revoked bool
	// KeptFromMs is the time before which messages have expired.
	KeptFromMs int64
	// AwakeSince is when the server last started, or came out of a standstill.
	AwakeSince time.Time
}

// Deadline gives when the lane must next tick, unless the Gateway comes or goes before then.
func Deadline(lane *journalv1.Lane) time.Time {
	if len(lane.Queue) == 0 {
		return time.Time{}
	}
	due := lane.Link.GetGraceUntilMs()
	if lane.Link.GetConnection() != 0 {
		due = lane.Queue[0].DueMs
	}
	if lapse := lapseMs(lane); due == 0 || lapse != 0 && lapse < due {
		due = lapse
	}
	return time.UnixMilli(due)
}

// lapseMs gives when the oldest delivery will have waited too long, or 0 while its turn is running.
func lapseMs(lane *journalv1.Lane) int64 {
	if lane.Link.GetConnection() != 0 && delivery.InFlight(lane.Queue[0]) {
		return 0
	}
	return lane.Queue[0].QueuedMs + WaitMax.Milliseconds()
}

func (t Timings) tick(lane *journalv1.Lane, tick Tick, now time.Time) *journalv1.Decision {
	if len(lane.Queue) == 0 {
		return nil
	}
	if tick.Revoked {
		step := fail(delivery.Undeliverable)
		step.DeliveryId, step.Ended = lane.Queue[0].Route.DeliveryId, turnEnd(lane.Queue[0])
		return steps(step)
	}
	if oldest, lapse := lane.Queue[0].Route, lapseMs(lane); oldest.CreatedMs < tick.KeptFromMs || lapse != 0 && lapse <= now.UnixMilli() {
		return steps(&journalv1.Step{DeliveryId: oldest.DeliveryId, Kind: delivery.Lapsed})
	}
	link := tick.Link
	if link.GetConnection() == 0 && link.GetGraceUntilMs() <= now.UnixMilli() {
		link = &journalv1.Link{}
	}
	switch {
	case link.Connection != lane.Link.GetConnection() || link.GraceUntilMs != lane.Link.GetGraceUntilMs():
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_LinkChanged{LinkChanged: link}})
	case link.GraceUntilMs != 0:
		return nil // During the close grace nothing changes.
	}
	if changed := markAll(lane, link.Connection == 0); changed != nil || link.Connection == 0 {
		return changed
	}
	d := lane.Queue[0]
	step := t.advance(d, tick, now)
	if step == nil {
		return nil
	}
	if step.DeliveryId = d.Route.DeliveryId; step.Kind == delivery.GaveUp {
		step.Ended = turnEnd(d)
		step.Ended.WhileAway = d.Connection != link.Connection || d.DueMs != 0 && d.DueMs < tick.AwakeSince.UnixMilli()
	}
	return steps(step)
}

// markAll shows every waiting delivery as offline, or puts every one back as it was.
func markAll(lane *journalv1.Lane, offline bool) *journalv1.Decision {
	// All are marked together and new ones join at the end, so the two ends speak for the rest.
	if lane.Queue[0].Offline == offline && lane.Queue[len(lane.Queue)-1].Offline == offline {
		return nil
	}
	kind := delivery.CameBack
	if offline {
		kind = delivery.WentOffline
	}
	var list []*journalv1.Step
	for _, d := range lane.Queue {
		if d.Offline != offline {
			list = append(list, &journalv1.Step{DeliveryId: d.Route.DeliveryId, Kind: kind})
		}
	}
	return steps(list...)
}

// advance gives the next step of the lane's oldest delivery while the Gateway is connected.
func (t Timings) advance(d *journalv1.Delivery, tick Tick, now time.Time) *journalv1.Step {
	overdue := now.UnixMilli() >= d.DueMs
	newSocket := d.State != delivery.Pending && d.Connection != tick.Link.Connection
	extendedDueMs := d.DueMs + lostBeatAllowance.Milliseconds()
	// A re-offer leaves the deadline alone unless it says otherwise: a reconnect never extends a turn.
	offer := &journalv1.Step{Kind: delivery.Offered, Offer: d.Offers, Connection: tick.Link.Connection, DueMs: d.DueMs}
	if newSocket {
		offer.Kind = delivery.OfferedOnReconnect
	}

	switch {
	case !overdue && !newSocket:
		return nil
	case !overdue:
	case d.State == delivery.Working && (newSocket || d.Reconnected) && !d.Extended && now.UnixMilli() < extendedDueMs:
		return &journalv1.Step{Kind: delivery.Extended, DueMs: extendedDueMs}
	case delivery.Taken(d):
		return fail(delivery.ReplyTimeout)
	case d.Offers > t.OffersMax, d.Offers == t.OffersMax && !newSocket:
		// A last offer that was lost with its socket is made once more.
		return fail(delivery.AckTimeout)
	default:
		offer.Offer, offer.DueMs = d.Offers+1, now.Add(t.AckTimeout).UnixMilli()
	}
	if !tick.Holds(d.Route) {
		return fail(delivery.Undeliverable)
	}
	return offer
}

func fail(reason holdfastv1.FailureReason) *journalv1.Step {
	return &journalv1.Step{Kind: delivery.GaveUp, FailureReason: reason}
}
