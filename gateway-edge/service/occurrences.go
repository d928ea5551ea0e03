package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/calendar"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/gateway-edge/ical"
	"github.com/holdfast-chat/holdfast/projections"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const rangeMax = 400 * 24 * time.Hour

type occurrence struct {
	calendar.Occurrence
	event *heldEvent
}

// occurrenceMark is a place in the order of occurrences.
type occurrenceMark struct {
	startMs int64
	eventID string
}

func (o occurrence) mark() occurrenceMark { return occurrenceMark{o.Start.UnixMilli(), o.event.id} }

func (m occurrenceMark) compare(other occurrenceMark) int {
	return cmp.Or(cmp.Compare(m.startMs, other.startMs), cmp.Compare(m.eventID, other.eventID))
}

// firstOccurrences gives those in a range that come after a mark, and reports whether the limit left some out.
func firstOccurrences(list []heldEvent, from, to time.Time, after occurrenceMark, limit int) (found []occurrence, more bool) {
	cut := func() {
		slices.SortFunc(found, func(a, b occurrence) int { return a.mark().compare(b.mark()) })
		if len(found) > limit {
			// Nothing later can make the page any more, so it need not be computed.
			found, more, to = found[:limit], true, found[limit-1].Start.Add(time.Millisecond)
		}
	}
	for i := range list {
		taken := 0
		for one := range calendar.TimesOf(list[i].state.Plan.Details).Between(from, to, time.UnixMilli(after.startMs)) {
			if o := (occurrence{one, &list[i]}); o.mark().compare(after) > 0 {
				if found, taken = append(found, o), taken+1; taken > limit {
					break
				}
			}
		}
		if len(found) > 2*limit {
			cut()
		}
	}
	cut()
	return found, more
}

func checkRange(from, to time.Time) error {
	if !to.After(from) || to.Sub(from) > rangeMax {
		return refusal.New(refusal.ErrInvalid, "the range needs a start and an end that is after it, by at most 400 days")
	}
	return nil
}

// ListOccurrences lists what is in a member's calendar within a range.
func (s *Service) ListOccurrences(ctx context.Context, by Member, r *holdfastv1.ListOccurrencesRequest) (*holdfastv1.ListOccurrencesResponse, error) {
	from, to := r.From.AsTime(), r.To.AsTime()
	size, err := pageSize(r)
	if err := cmp.Or(err, checkRange(from, to), s.model.Sync(ctx)); err != nil {
		return nil, err
	}
	var after occurrenceMark
	if _, err := fmt.Sscanf(r.PageToken, "%d.%s", &after.startMs, &after.eventID); err != nil && r.PageToken != "" {
		return nil, refusal.New(refusal.ErrInvalid, "pageToken is not one that this list gave")
	}
	query := projections.WorkQuery{ConversationID: r.ConversationId, ProjectID: r.ProjectId, FromMs: from.UnixMilli(), ToMs: max(to.UnixMilli(), 1)}
	if r.Mine {
		query.ParticipantID = by.UserId
	}
	response := &holdfastv1.ListOccurrencesResponse{Position: s.position(s.model.Position())}
	list, err := events.list(ctx, s, by, query)
	if err != nil {
		return nil, err
	}
	found, more := firstOccurrences(list, from, to, after, size)
	if more {
		last := found[len(found)-1].mark()
		response.NextPageToken = fmt.Sprintf("%d.%s", last.startMs, last.eventID)
	}
	listed := map[string]bool{}
	for _, o := range found {
		response.Occurrences = append(response.Occurrences, &holdfastv1.Occurrence{
			EventId: o.event.id, StartAt: timestamppb.New(o.Start), EndAt: timestamppb.New(o.End), Start: o.StartLocal, End: o.EndLocal,
			Cancelled: calendar.IsCancelled(o.event.state, o.Start),
		})
		if !listed[o.event.id] {
			shown, err := s.showEvent(ctx, *o.event)
			if err != nil {
				return nil, err
			}
			response.Events, listed[o.event.id] = append(response.Events, shown), true
		}
	}
	return response, nil
}

// ExportCalendar gives one event, or all that a member sees, as iCalendar.
func (s *Service) ExportCalendar(ctx context.Context, by Member, r *holdfastv1.ExportCalendarRequest) (_ *holdfastv1.ExportCalendarResponse, err error) {
	list := make([]heldEvent, 1)
	if r.EventId == "" {
		list, err = events.list(ctx, s, by, projections.WorkQuery{})
	} else {
		list[0], err = events.get(ctx, s, by, r.EventId)
	}
	if err != nil {
		return nil, err
	}
	file := ical.New(by.Organization.Settings.Name, time.Now(), func(userID string) string { return organization.NameOf(by.Organization, userID) })
	for _, h := range list {
		wording, err := s.shownWording(ctx, h.state.Work)
		if err != nil {
			return nil, err
		}
		file.Add(h.state, wording)
	}
	return &holdfastv1.ExportCalendarResponse{Icalendar: file.String()}, nil
}
