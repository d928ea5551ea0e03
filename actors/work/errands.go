package work

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// An errand is a message that is owed. The caller makes an attempt for each errand that is started, and
// reports a *journalv1.ErrandEnded or a *journalv1.ErrandFailed. Any attempt may be made twice.
const (
	// attemptPatience is when an attempt that never reported, as after a crash, is made again.
	attemptPatience = 15 * time.Second
	failurePause    = 120 * time.Second
	failuresMax     = 3
)

// Short names for why something did not happen.
const (
	LostAccess     = holdfastv1.RunReason_RUN_REASON_CREATOR_LOST_ACCESS
	Suspended      = holdfastv1.RunReason_RUN_REASON_BILLING_INACTIVE
	Rejected       = holdfastv1.RunReason_RUN_REASON_REJECTED
	DeliveryFailed = holdfastv1.RunReason_RUN_REASON_DELIVERY_FAILED
	Late           = holdfastv1.RunReason_RUN_REASON_LATE
	Paused         = holdfastv1.RunReason_RUN_REASON_PAUSED
	Archived       = holdfastv1.RunReason_RUN_REASON_ORGANIZATION_ARCHIVED
	Offline        = holdfastv1.RunReason_RUN_REASON_OFFLINE
)

// Errand gives an errand that has not ended, or nil.
func Errand(w *journalv1.Work, number uint64) *journalv1.Errand {
	for _, e := range w.GetErrands() {
		if e.Number == number {
			return e
		}
	}
	return nil
}

// Lapsed gives why an errand may no longer be posted, if that is so.
func Lapsed(e *journalv1.Errand, now time.Time) holdfastv1.RunReason {
	if e.ExpiresMs != 0 && now.UnixMilli() > e.ExpiresMs {
		return cmp.Or(e.CalledOff, Late)
	}
	return e.CalledOff
}

// Post owes a message.
func (o *Outcome) Post(w *journalv1.Work, e *journalv1.Errand) {
	o.errands++
	e.Number = w.LastErrandNumber + o.errands
	o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ErrandAdded{ErrandAdded: e}})
}

// CallOff sees to it that what is owed so far is not posted, unless it has been.
func (o *Outcome) CallOff(w *journalv1.Work, reason holdfastv1.RunReason) {
	if len(w.Errands) > 0 {
		o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ErrandsCalledOff{ErrandsCalledOff: &journalv1.ErrandsCalledOff{Reason: reason}}})
	}
}

// StartErrands starts those that are due. It waits until nothing else happens, so that all that one
// moment brings is started together, and so posted in order.
func (o *Outcome) StartErrands(w *journalv1.Work, now time.Time) {
	if !o.Empty() {
		return
	}
	var numbers []uint64
	for _, e := range w.GetErrands() {
		if e.RetryMs <= now.UnixMilli() {
			numbers = append(numbers, e.Number)
		}
	}
	if len(numbers) > 0 {
		o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ErrandsStarted{ErrandsStarted: &journalv1.ErrandsStarted{Numbers: numbers}}})
	}
}

// Report takes what became of an attempt. If that ends the errand, it gives the errand and its end.
func (o *Outcome) Report(w *journalv1.Work, report any) (*journalv1.Errand, *journalv1.ErrandEnded) {
	ended, _ := report.(*journalv1.ErrandEnded)
	if failed, ok := report.(*journalv1.ErrandFailed); ok {
		if e := Errand(w, failed.Number); e != nil && e.Failures+1 < failuresMax {
			o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ErrandFailed{ErrandFailed: failed}})
			return nil, nil
		}
		ended = &journalv1.ErrandEnded{Number: failed.Number, Reason: DeliveryFailed}
	}
	e := Errand(w, ended.GetNumber())
	if e != nil {
		o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_ErrandEnded{ErrandEnded: ended}})
	}
	return e, ended
}

// Deadline gives when the next attempt is due.
func Deadline(w *journalv1.Work) (deadline time.Time) {
	for _, e := range w.GetErrands() {
		deadline = Earlier(deadline, time.UnixMilli(max(e.RetryMs, 1)))
	}
	return deadline
}

func evolveErrands(w *journalv1.Work, event *journalv1.Event) {
	switch body := event.GetAutomation().GetBody().(type) {
	case *journalv1.AutomationEvent_ErrandAdded:
		w.Errands, w.LastErrandNumber = append(w.Errands, proto.CloneOf(body.ErrandAdded)), body.ErrandAdded.Number
	case *journalv1.AutomationEvent_ErrandsStarted:
		for _, number := range body.ErrandsStarted.Numbers {
			Errand(w, number).RetryMs = event.AtMs + attemptPatience.Milliseconds()
		}
	case *journalv1.AutomationEvent_ErrandFailed:
		e := Errand(w, body.ErrandFailed.Number)
		e.Failures, e.RetryMs = e.Failures+1, event.AtMs+failurePause.Milliseconds()
		if e.ExpiresMs != 0 && e.ExpiresMs >= event.AtMs { // What began in time gets all its attempts.
			e.ExpiresMs = max(e.ExpiresMs, e.RetryMs+failurePause.Milliseconds())
		}
	case *journalv1.AutomationEvent_ErrandsCalledOff:
		for _, e := range w.Errands {
			e.CalledOff = cmp.Or(e.CalledOff, body.ErrandsCalledOff.Reason)
		}
	case *journalv1.AutomationEvent_ErrandEnded:
		w.Errands = slices.DeleteFunc(w.Errands, func(e *journalv1.Errand) bool { return e.Number == body.ErrandEnded.Number })
	}
}

// Shows reports whether an event may change what people see, and is not just the bookkeeping of errands and reminders.
func Shows(event *journalv1.Event) bool {
	switch event.GetAutomation().GetBody().(type) {
	case *journalv1.AutomationEvent_ErrandAdded, *journalv1.AutomationEvent_ErrandsStarted, *journalv1.AutomationEvent_ErrandFailed,
		*journalv1.AutomationEvent_ErrandEnded, *journalv1.AutomationEvent_RemindersPassed:
		return false
	}
	return true
}
