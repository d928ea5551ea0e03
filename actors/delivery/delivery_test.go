package delivery

import (
	"strings"
	"testing"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestTheMostImportantStateIsTheChip(t *testing.T) {
	rising := []struct {
		d    *journalv1.Delivery
		chip string
	}{
		{&journalv1.Delivery{State: Cancelled}, "UNSPECIFIED"},
		{&journalv1.Delivery{State: Failed, SupersededBy: "retry"}, "UNSPECIFIED"},
		{&journalv1.Delivery{State: Responded}, "RESPONDED"},
		{&journalv1.Delivery{State: Pending}, "SENT"},
		{&journalv1.Delivery{State: Sent}, "SENT"},
		{&journalv1.Delivery{State: Received}, "RECEIVED"},
		{&journalv1.Delivery{State: Working}, "WORKING"},
		{&journalv1.Delivery{State: Retrying}, "RETRYING"},
		{&journalv1.Delivery{State: Working, Offline: true}, "OFFLINE"},
		{&journalv1.Delivery{State: Expired}, "FAILED"},
		{&journalv1.Delivery{State: Failed}, "FAILED"},
	}
	for i, higher := range rising {
		higher.d.Route = &journalv1.Route{AgentId: strings.Repeat("a", i)}
		for _, lower := range rising[:i+1] {
			for _, pair := range [][]*journalv1.Delivery{{lower.d, higher.d}, {higher.d, lower.d}} {
				if got := Chip(pair).String(); got != "CHIP_"+higher.chip {
					t.Errorf("%v gives %s, want %s", pair, got, higher.chip)
				}
			}
		}
	}
}

func TestAReplyWinsAfterAnyFailure(t *testing.T) {
	for _, reason := range []holdfastv1.FailureReason{AckTimeout, ReplyTimeout, ConnectorRejected, Undeliverable, AgentTurnFailed} {
		d := New(&journalv1.Route{})
		Apply(d, &journalv1.Step{Kind: GaveUp, FailureReason: reason, FailureCause: CauseOf("busy")})
		if Apply(d, &journalv1.Step{Kind: Replied}); d.State != Responded || d.FailureReason != 0 || d.FailureCause != 0 {
			t.Errorf("after %s, a reply leaves %v", reason, d)
		}
	}
}

func TestEveryStepAndCauseHasWords(t *testing.T) {
	for kind := range holdfastv1.StepKind_name {
		entry := &journalv1.TimelineEntry{Kind: holdfastv1.StepKind(kind), FailureReason: AckTimeout}
		if kind != 0 && Describe(entry, "Mina") == "" {
			t.Errorf("%s has no words", entry.Kind)
		}
	}
	for cause, name := range holdfastv1.FailureCause_name {
		if cause != 0 && causeWords[holdfastv1.FailureCause(cause)] == "" {
			t.Errorf("%s has no words", name)
		}
	}
}
