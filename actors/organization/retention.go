package organization

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/janitor"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	day = 24 * time.Hour
	// recordsKeptMonths is how long events outlast a short retention period, so that analysts can compare two years.
	recordsKeptMonths = 13
)

// Tick has the days erased that have wholly left the retention period.
type Tick struct{ OrganizationID string }

func period(o *journalv1.Organization) time.Duration {
	return time.Duration(o.Settings.GetRetention().GetDays()) * day
}

// KeptFrom gives the time, in Unix milliseconds, before which messages have expired. Reads must hide
// them from that moment, since erasure follows only at midnight.
func KeptFrom(o *journalv1.Organization, now time.Time) int64 {
	if period(o) == 0 {
		return o.ExpiredBeforeMs
	}
	return max(o.ExpiredBeforeMs, now.Add(-period(o)).UnixMilli())
}

// TrimBefore gives how far the journal may be trimmed, once the history before a time has expired.
func TrimBefore(expiredBefore, now time.Time) time.Time {
	if kept := now.AddDate(0, -recordsKeptMonths, 0); kept.Before(expiredBefore) {
		return kept
	}
	return expiredBefore
}

// Deadline gives when another whole day will have expired.
func Deadline(o *journalv1.Organization) time.Time {
	if period(o) == 0 {
		return time.Time{}
	}
	return time.UnixMilli(o.ExpiredBeforeMs).Add(day + period(o))
}

func expire(o *journalv1.Organization, tick Tick, now time.Time) *journalv1.Decision {
	midnight := time.UnixMilli(KeptFrom(o, now)).Truncate(day).UnixMilli()
	if midnight <= o.ExpiredBeforeMs {
		return nil
	}
	expired := decision.Of(&journalv1.Event{Body: &journalv1.Event_HistoryExpired{HistoryExpired: &journalv1.HistoryExpired{BeforeMs: midnight}}})
	expired.Handoffs = []*journalv1.Handoff{janitor.Owe(tick.OrganizationID, &journalv1.Chore{HistoryBeforeMs: midnight})}
	return expired
}
