package watch

import (
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// callsMax bounds the waiting calls. Past it, the oldest but the one being tried is dropped.
	callsMax = 200
	// callPatience is the wait for the outcome of an attempt, which a crash may have cut short.
	callPatience = time.Minute
	// The wait between attempts doubles from the first of these to the second.
	retryDelayMin = 10 * time.Second
	retryDelayMax = 10 * time.Minute
	callLifetime  = 24 * time.Hour
	// refusalsMax keeps a call that the receiver will never take from holding up those behind it.
	refusalsMax = 3
)

// Called is the outcome of an attempt.
type Called struct {
	CallID string
	// Failure is empty if the call got through.
	Failure string
	// Refused means that waiting is unlikely to help.
	Refused bool
}

func (c *change) queueCall(call *holdfastv1.WebhookCall) {
	if c.w.Webhook != nil {
		call.Id, call.Timestamp = ids.Derive(ids.Call, call.Type, call.Alert.Id), health.Stamp(c.now)
		c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_CallQueued{CallQueued: call}})
	}
}

func nextAttempt(w *journalv1.Watch) time.Time {
	if len(w.Calls) == 0 {
		return time.Time{}
	}
	return health.Latest(w.Calls[0].Timestamp.AsTime(), time.UnixMilli(w.NextAttemptMs))
}

func (c *change) startCall() {
	if health.Due(nextAttempt(c.w), c.now) {
		c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_CallStarted{CallStarted: &journalv1.CallStarted{CallId: c.w.Calls[0].Id}}})
	}
}

func (c *change) endCall(outcome Called) {
	if len(c.w.Calls) == 0 || c.w.Calls[0].Id != outcome.CallID {
		return
	}
	ended := &journalv1.CallEnded{CallId: outcome.CallID, Failure: outcome.Failure}
	hopeless := outcome.Refused && c.w.Attempts >= refusalsMax || c.now.Sub(c.w.Calls[0].Timestamp.AsTime()) >= callLifetime
	if outcome.Failure != "" && !hopeless {
		ended.RetryMs = c.now.Add(min(retryDelayMin<<min(max(c.w.Attempts-1, 0), 10), retryDelayMax)).UnixMilli()
	}
	c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_CallEnded{CallEnded: ended}})
}

func evolveWebhook(w *journalv1.Watch, event *journalv1.Event) {
	switch body := event.GetHealth().GetBody().(type) {
	case *journalv1.HealthEvent_WebhookSet:
		// What waits is tried at once at the new address, which is likely the old one put right.
		set := body.WebhookSet
		w.Webhook, w.Attempts, w.NextAttemptMs = &journalv1.Webhook{Url: set.Url, Secret: set.Secret, ById: set.ById, SetMs: event.AtMs}, 0, 0
		if set.Url == "" {
			w.Webhook, w.Calls = nil, nil
		}
	case *journalv1.HealthEvent_CallQueued:
		if w.Calls = append(w.Calls, body.CallQueued); len(w.Calls) > callsMax {
			w.Calls = slices.Delete(w.Calls, 1, 2)
		}
	case *journalv1.HealthEvent_CallStarted:
		w.Attempts, w.NextAttemptMs = w.Attempts+1, event.AtMs+callPatience.Milliseconds()
	case *journalv1.HealthEvent_CallEnded:
		w.Webhook.LastAttemptMs, w.Webhook.LastFailure = event.AtMs, body.CallEnded.Failure
		if w.NextAttemptMs = body.CallEnded.RetryMs; w.NextAttemptMs == 0 {
			w.Calls, w.Attempts = slices.Delete(w.Calls, 0, 1), 0
		}
	}
}
