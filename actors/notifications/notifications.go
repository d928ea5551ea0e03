// Package notifications keeps what one person has lately been told about schedules, events and tasks.
// A notification holds no words: the reader's present access decides whether it is shown, and with what title.
package notifications

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const keptMax = 200

// MarkRead marks some notifications, and all up to and including one.
type MarkRead struct {
	Numbers []uint64
	Through uint64
}

// Decide takes a hand-off or a [MarkRead].
func Decide(n *journalv1.Notifications, command any, now time.Time) (*journalv1.Decision, error) {
	var o work.Outcome
	switch command := command.(type) {
	case *journalv1.Handoff:
		added := proto.CloneOf(command.GetAutomation().GetNotify())
		added.Number, added.CreatedAt = 1, timestamppb.New(now.Truncate(time.Millisecond))
		if len(n.Latest) > 0 {
			added.Number += n.Latest[len(n.Latest)-1].Number
		}
		o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_Notified{Notified: added}})
	case MarkRead:
		read := &journalv1.NotificationsRead{}
		for _, one := range n.Latest {
			if !one.Read && (one.Number <= command.Through || slices.Contains(command.Numbers, one.Number)) {
				read.Numbers = append(read.Numbers, one.Number)
			}
		}
		if len(read.Numbers) > 0 {
			o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_NotificationsRead{NotificationsRead: read}})
		}
	default:
		return decision.Unknown(command)
	}
	return o.Decision(), nil
}

// Evolve applies one event.
func Evolve(n *journalv1.Notifications, event *journalv1.Event) *journalv1.Notifications {
	switch body := event.GetAutomation().GetBody().(type) {
	case *journalv1.AutomationEvent_Notified:
		n.Latest = work.Latest(append(n.Latest, proto.CloneOf(body.Notified)), keptMax)
	case *journalv1.AutomationEvent_NotificationsRead:
		for _, one := range n.Latest {
			one.Read = one.Read || slices.Contains(body.NotificationsRead.Numbers, one.Number)
		}
	}
	return n
}
