// Package lane orders the deliveries of one conversation on one connector: oldest first, one in
// flight at a time. The caller stores the events of an offer before sending its frame, so a crash
// can repeat an offer but cannot lose one.
package lane

import (
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// QueueMax is how many deliveries may wait in a lane before sending to it is refused. It is above a
// message every five minutes for thirty days.
const QueueMax = 10_000

// repliedIDsMax covers the two commits for which a stored reply is not yet in the read model.
const repliedIDsMax = 4

// Timings are a lane's settings.
type Timings struct {
	// AckTimeout is the wait for an acknowledgment after each of OffersMax offers.
	AckTimeout time.Duration
	OffersMax  int32
	// ReplyTimeout is how long a turn may go without progress.
	ReplyTimeout time.Duration
}

// DefaultTimings are those that connectors are built for.
func DefaultTimings() Timings {
	return Timings{AckTimeout: 20 * time.Second, OffersMax: 5, ReplyTimeout: 120 * time.Second}
}

// Decide takes a hand-off from the conversation, a *journalv1.Step that reports a frame, or a [Tick].
func (t Timings) Decide(lane *journalv1.Lane, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case Tick:
		return reportEnds(lane, t.tick(lane, command, now)), nil
	case *journalv1.Step:
		return reportEnds(lane, t.report(lane, command, now)), nil
	case *journalv1.Handoff:
		if route := command.GetQueue(); route != nil {
			return queue(lane, route), nil
		}
		return reportEnds(lane, t.report(lane, command.GetReport(), now)), nil
	}
	return decision.Unknown(command)
}

func queue(lane *journalv1.Lane, route *journalv1.Route) *journalv1.Decision {
	queued := decision.Of(&journalv1.Event{Body: &journalv1.Event_DeliveryQueued{DeliveryQueued: route}})
	step := &journalv1.Step{DeliveryId: route.DeliveryId, Kind: delivery.Queued}
	switch {
	case slices.ContainsFunc(lane.RepliedIds, func(id string) bool { return ids.SameRoute(id, route.DeliveryId) }):
		step.Kind = delivery.Withdrawn
	case len(lane.Queue) > 0:
		_, step.MessageId = ids.SplitDelivery(lane.Queue[0].Route.DeliveryId)
	default:
		return queued
	}
	queued.Events = append(queued.Events, steps(step).Events...)
	return queued
}

// report takes news of a delivery. Repeated and stale signals are routine, so they are not errors.
func (t Timings) report(lane *journalv1.Lane, news *journalv1.Step, now time.Time) *journalv1.Decision {
	var d *journalv1.Delivery
	if i := find(lane, news.DeliveryId); i >= 0 {
		d = lane.Queue[i]
	}
	inFlight := d != nil && delivery.InFlight(d)
	if d != nil && delivery.Concludes(news.Kind) {
		// A copy, since its sender still holds it. These are all the fields that such a step has.
		news = &journalv1.Step{
			DeliveryId: news.DeliveryId, Kind: news.Kind, MessageId: news.MessageId,
			FailureReason: news.FailureReason, FailureCause: news.FailureCause, Ended: turnEnd(d),
		}
	}

	switch news.Kind {
	case delivery.Acknowledged, delivery.Worked, delivery.Progressed:
		// Every re-offer is acknowledged, even for a turn that was lost, so only the first one is progress.
		if !inFlight || news.Kind == delivery.Acknowledged && delivery.Taken(d) {
			return nil
		}
		return steps(&journalv1.Step{DeliveryId: news.DeliveryId, Kind: news.Kind, MessageId: news.MessageId, DueMs: now.Add(t.ReplyTimeout).UnixMilli()})
	case delivery.Replied, delivery.Reacted:
		return steps(append([]*journalv1.Step{news}, withdrawRetries(lane, news)...)...)
	case delivery.GaveUp:
		if !inFlight && news.FailureReason == delivery.ConnectorRejected {
			return nil
		}
	case delivery.Stopped:
		if d == nil {
			return nil
		}
	default:
	}
	return steps(news)
}

func turnEnd(d *journalv1.Delivery) *journalv1.TurnEnd {
	return &journalv1.TurnEnd{AgentId: d.Route.AgentId, AskedMs: d.QueuedMs}
}

// withdrawRetries takes back the unsent retries of a delivery that has been answered after all.
func withdrawRetries(lane *journalv1.Lane, answer *journalv1.Step) (withdrawn []*journalv1.Step) {
	for _, d := range lane.Queue {
		if id := d.Route.DeliveryId; d.State == delivery.Pending && id != answer.DeliveryId && ids.SameRoute(id, answer.DeliveryId) {
			withdrawn = append(withdrawn, &journalv1.Step{DeliveryId: id, Kind: delivery.Withdrawn})
		}
	}
	return withdrawn
}

// Evolve applies one event.
func Evolve(lane *journalv1.Lane, event *journalv1.Event) *journalv1.Lane {
	switch body := event.Body.(type) {
	case *journalv1.Event_DeliveryQueued:
		d := delivery.New(body.DeliveryQueued)
		d.QueuedMs = event.AtMs
		lane.Queue = append(lane.Queue, d)
	case *journalv1.Event_LinkChanged:
		lane.Link = body.LinkChanged
	case *journalv1.Event_Step:
		if delivery.Answers(body.Step.Kind) {
			lane.RepliedIds = append(lane.RepliedIds[max(len(lane.RepliedIds)+1-repliedIDsMax, 0):], body.Step.DeliveryId)
		}
		i := find(lane, body.Step.DeliveryId)
		if i < 0 {
			break
		}
		if delivery.Apply(lane.Queue[i], body.Step); !delivery.Open(lane.Queue[i]) {
			lane.Queue = slices.Delete(lane.Queue, i, i+1)
		}
	}
	return lane
}

// OwedBy names the conversation while there is anything to time out: it may have stored a reply that
// the lane has not heard of.
func OwedBy(address string, lane *journalv1.Lane) []string {
	if len(lane.Queue) == 0 {
		return nil
	}
	organizationID, _, conversationID := ids.SplitLaneAddress(address)
	return []string{ids.ConversationAddress(organizationID, conversationID)}
}

// Patient reports whether an event only notes how a turn is getting on.
func Patient(event *journalv1.Event) bool {
	kind := event.GetStep().GetKind()
	return kind == delivery.Acknowledged || kind == delivery.Worked || kind == delivery.Replied
}

func find(lane *journalv1.Lane, deliveryID string) int {
	// Nearly every step is for the oldest delivery or the newest.
	if last := len(lane.Queue) - 1; last >= 0 && lane.Queue[last].Route.DeliveryId == deliveryID {
		return last
	}
	return slices.IndexFunc(lane.Queue, func(d *journalv1.Delivery) bool { return d.Route.DeliveryId == deliveryID })
}

func steps(list ...*journalv1.Step) *journalv1.Decision {
	events := make([]*journalv1.Event, len(list))
	for i, step := range list {
		events[i] = &journalv1.Event{Body: &journalv1.Event_Step{Step: step}}
	}
	return decision.Of(events...)
}
