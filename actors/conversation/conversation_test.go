package conversation_test

import (
	"errors"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestWhoMayDoWhat(t *testing.T) {
	direct := &journalv1.Conversation{OrganizationId: "org", Id: "dm", MemberIds: []string{"mina"}, AgentId: "ada", ConnectorId: "con"}
	open := delivery.New(&journalv1.Route{DeliveryId: "d", AgentId: "ada", ConnectorId: "con", SenderId: "mina"})
	by := func(userID string, role holdfastv1.Role, earlier int) conversation.Intervention {
		i := conversation.Intervention{By: &journalv1.Member{UserId: userID, Role: role}, Message: &conversation.Message{}, Delivery: open}
		for range earlier + 1 {
			i.Siblings = append(i.Siblings, open)
		}
		return i
	}
	const member, admin, owner = holdfastv1.Role_ROLE_MEMBER, holdfastv1.Role_ROLE_ADMIN, holdfastv1.Role_ROLE_OWNER
	for name, tc := range map[string]struct {
		given    *journalv1.Conversation
		when     any
		refusal  error
		handoffs int
	}{
		"the person sends":            {direct, conversation.Send{By: &journalv1.Member{UserId: "mina"}, Draft: conversation.Draft{Routes: []*journalv1.Route{open.Route}}}, nil, 1},
		"nobody else sends":           {direct, conversation.Send{By: &journalv1.Member{UserId: "omar", Role: owner}}, refusal.ErrNotFound, 0},
		"nobody sends before it is":   {&journalv1.Conversation{}, conversation.Send{}, refusal.ErrNotFound, 0},
		"the author retries":          {direct, conversation.Retry{Intervention: by("mina", member, 0), RetryID: "r"}, nil, 2},
		"an Admin retries":            {direct, conversation.Retry{Intervention: by("omar", admin, 0), RetryID: "r"}, nil, 2},
		"another member cannot retry": {direct, conversation.Retry{Intervention: by("omar", member, 0), RetryID: "r"}, refusal.ErrDenied, 0},
		"the 100th retry is made":     {direct, conversation.Retry{Intervention: by("mina", member, 99), RetryID: "r"}, nil, 2},
		"the 101st is not":            {direct, conversation.Retry{Intervention: by("mina", member, 100), RetryID: "r"}, refusal.ErrNotNow, 0},
		"the author stops":            {direct, conversation.Stop{Intervention: by("mina", member, 0)}, nil, 1},
		"an Owner stops":              {direct, conversation.Stop{Intervention: by("omar", owner, 0)}, nil, 1},
		"another member cannot stop":  {direct, conversation.Stop{Intervention: by("omar", member, 0)}, refusal.ErrDenied, 0},
	} {
		t.Run(name, func(t *testing.T) {
			decision, err := conversation.Decide(tc.given, tc.when, time.Time{})
			if !errors.Is(err, tc.refusal) || len(decision.GetHandoffs()) != tc.handoffs {
				t.Errorf("decided %v, error %v", decision, err)
			}
		})
	}
}
