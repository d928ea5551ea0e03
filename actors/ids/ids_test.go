package ids

import (
	"testing"

	"pgregory.net/rapid"
)

// Ids are stored, and Gateways remember them, so the same cause must give the same id in every release.
func TestIDsNeverChange(t *testing.T) {
	agent := AgentOf("con_1", "main")
	conversation := DirectOf("user_1", agent)
	delivery := Delivery(conversation, PersonMessage(conversation, "user_1", "c1"), agent, "con_1")
	for got, want := range map[string]string{
		agent:                       "agt_cyyaps3nedjbwroiplsa",
		delivery:                    "dm_fk5l52cavwchr3dhsclq.cuceqrtosqpm2hcjbuaaefq2m53lhp4xzdtlpsrq",
		Retry(delivery, "epoch"):    "dm_fk5l52cavwchr3dhsclq.cuceqrtosqpm2hcjbuaaefq2m53lhpt44ouel7sp",
		AgentMessage("con_1", "q1"): "msg_yoh3ye2tw5a37tfe2onq",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestADeliveryAndItsRetriesLeadToTheirMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		conversation, message := Derive(Direct, rapid.String().Draw(t, "conversation")), Derive(Message, rapid.String().Draw(t, "message"))
		first := Delivery(conversation, message, "ada", "con")
		retry := Retry(first, "epoch")
		seen := map[string]bool{}
		for _, id := range []string{first, retry, Retry(retry, "epoch"), Retry(first, "restored")} {
			if c, m := SplitDelivery(id); c != conversation || m != message || !Valid(Message, m) || !SameRoute(id, first) || seen[id] {
				t.Fatalf("%s leads to %s and %s", id, c, m)
			}
			seen[id] = true
		}
		if SameRoute(first, Delivery(conversation, message, "bob", "con")) || SameRoute(first, Delivery(conversation, message, "ada", "other")) {
			t.Fatal("another agent or Gateway has the same route")
		}
	})
}

func TestPartsDoNotRunTogether(t *testing.T) {
	if Derive("", "ab", "c") == Derive("", "a", "bc") {
		t.Error("two causes have one id")
	}
}

func TestOnlyDerivedIDsAreValid(t *testing.T) {
	id := Derive(User, "x")
	for _, bad := range []string{"", User, id + "a", id[:len(id)-1], id[:10] + "." + id[11:], id[:10] + "A" + id[11:], Derive(Agent, "x")} {
		if Valid(User, bad) {
			t.Errorf("%q is valid", bad)
		}
	}
}
