package main

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"connectrpc.com/connect"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// wantResult compares a result with want, or, if want starts with "error: ", the error with the rest.
func wantResult(t *testing.T, want, got string, err error) {
	t.Helper()
	if words, isError := strings.CutPrefix(want, "error: "); isError {
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %q and error %v, want an error with %q", got, err, words)
		}
	} else if err != nil || got != want {
		t.Errorf("got %q and error %v, want %q", got, err, want)
	}
}

func TestChoose(t *testing.T) {
	known := []choice{{"a1", "Atlas", ""}, {"a2", "Straße Bot", ""}, {"a3", "Twin", "(on one)"}, {"a4", "twin", "(on two)"}, {"a5", "a1", ""}}
	for typed, want := range map[string]string{
		" @ATLAS ":     "a1",
		"＠Ａｔｌａｓ":       "a1",
		"strasse  bot": "a2",
		" A4":          "a4",
		"a1":           "a1",
		"Twin":         "error: give its id:\n  a3  Twin  (on one)\n  a4  twin  (on two)",
		"Atl":          "error: there is no agent called \"Atl\"; these exist:\n  a1  Atlas\n",
	} {
		t.Run(typed, func(t *testing.T) {
			got, err := choose("agent", typed, known)
			wantResult(t, want, got.id, err)
		})
	}
}

func TestChooseOrganization(t *testing.T) {
	both := []*holdfastv1.Membership{{OrganizationId: "o1", OrganizationName: "Acme"}, {OrganizationId: "o2", OrganizationName: "Bolt"}}
	for name, tc := range map[string]struct {
		given       []*holdfastv1.Membership
		typed, want string
	}{
		"the only one needs no name": {both[:1], "", "o1"},
		"several need a name":        {both, "", "error: --organization:\n  o1  Acme\n  o2  Bolt"},
		"a name picks one":           {both, "bolt", "o2"},
		"a wrong name is not mended": {both[:1], "bolt", "error: no organization called"},
		"none":                       {nil, "", "error: belongs to no organization"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := chooseOrganization(tc.given, tc.typed)
			wantResult(t, tc.want, got, err)
		})
	}
}

func TestScreenShowsNoControlCharacter(t *testing.T) {
	show := func(text []byte) string {
		var terminal strings.Builder
		_, _ = screen{&terminal}.Write(text)
		return terminal.String()
	}
	wantResult(t, "�[2Jone\n\ttwo�é👩‍💻�", show([]byte("\x1b[2Jone\r\n\ttwo\ré👩‍💻\u009b")), nil)
	rapid.Check(t, func(t *rapid.T) {
		shown := show(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))
		if shown != strings.ToValidUTF8(shown, "") ||
			strings.ContainsFunc(shown, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
			t.Errorf("the terminal got %q", shown)
		}
	})
}

func TestPersist(t *testing.T) {
	for name, tc := range map[string]struct {
		code      connect.Code
		lasts     time.Duration
		succeeded bool
	}{
		"outlasts an outage of 30 s":  {connect.CodeUnavailable, 30 * time.Second, true},
		"outlasts an overload":        {connect.CodeResourceExhausted, time.Second, true},
		"gives up on a longer outage": {connect.CodeUnavailable, 33 * time.Second, false},
		"does not repeat a refusal":   {connect.CodeInvalidArgument, time.Nanosecond, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				succeeded, _ := persist(t.Context(), func(_ context.Context, start time.Time) (bool, error) {
					if time.Since(start) < tc.lasts {
						return false, connect.NewError(tc.code, errors.New("not now"))
					}
					return true, nil
				}, time.Now())
				if succeeded != tc.succeeded {
					t.Errorf("succeeded: %v", succeeded)
				}
			})
		})
	}
}

func TestStandingDeliveries(t *testing.T) {
	type deliveries = []*holdfastv1.Delivery
	delivery := func(id, state, supersededBy string) *holdfastv1.Delivery {
		return &holdfastv1.Delivery{
			Id: id, AgentId: id[:1], SupersededBy: supersededBy,
			State: holdfastv1.DeliveryState(holdfastv1.DeliveryState_value["DELIVERY_STATE_"+state]),
		}
	}
	for name, tc := range map[string]struct {
		given    deliveries
		standing []string
		ended    bool
	}{
		"offline is no end":           {deliveries{delivery("a1", "OFFLINE", "")}, []string{"a1"}, false},
		"a failure is an end":         {deliveries{delivery("a1", "FAILED", "")}, []string{"a1"}, true},
		"a retry replaces a failure":  {deliveries{delivery("a1", "FAILED", "a2"), delivery("a2", "SENT", "")}, []string{"a2"}, false},
		"a retry may not show yet":    {deliveries{delivery("a1", "FAILED", "a2")}, nil, false},
		"a late reply beats a retry":  {deliveries{delivery("a1", "RESPONDED", "a2"), delivery("a2", "CANCELLED", "")}, []string{"a1"}, true},
		"each agent has its own turn": {deliveries{delivery("a1", "RESPONDED", ""), delivery("b1", "WORKING", "")}, []string{"a1", "b1"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			var standing []string
			for _, d := range standingDeliveries(tc.given) {
				standing = append(standing, d.GetId())
			}
			if !cmp.Equal(standing, tc.standing) || hasEnded(tc.given) != tc.ended {
				t.Errorf("standing %v, ended %v", standing, hasEnded(tc.given))
			}
		})
	}
}

func TestRenderTrace(t *testing.T) {
	sent := time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC)
	got := renderTrace(&holdfastv1.TraceMessageResponse{
		Message:    &holdfastv1.Message{Id: "m2", Text: "two\nlines", CreatedAt: timestamppb.New(sent)},
		AuthorName: "Ada",
		Deliveries: []*holdfastv1.DeliveryTrace{{
			Delivery:  &holdfastv1.Delivery{Id: "d2", State: holdfastv1.DeliveryState_DELIVERY_STATE_PENDING, WaitingBehindMessageId: "m1"},
			AgentName: "Atlas", ConnectorName: "laptop", WakeReason: holdfastv1.WakeReason_WAKE_REASON_DIRECT_MESSAGE,
			Steps: []*holdfastv1.TraceStep{{At: timestamppb.New(sent.Add(1500 * time.Millisecond)), Description: "Queued."}},
		}},
	}, nil, time.UTC)
	wantResult(t, `Message m2
From Ada at 2027-01-02 09:00:00.000 UTC
  | two
  | lines

Atlas on laptop, woken by a direct message: pending
Delivery d2
       +1.5s  Queued.
Now waiting behind message m1.
`, got, nil)
}
