package connector_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestRules(t *testing.T) {
	mina := &journalv1.Member{UserId: "mina", Role: holdfastv1.Role_ROLE_MEMBER}
	code, token := []byte("code"), []byte("token")
	agents := []*journalv1.Agent{{Id: "ada", Name: "Ada"}}
	ready := []any{
		connector.IssueCode{By: mina, Name: "Laptop", CodeHash: code},
		connector.Pair{CodeHash: code, Pairing: &journalv1.Pairing{TokenHash: token}},
		connector.OpenSocket{TokenHash: token},
		connector.Announce{Connection: 1, Agents: agents},
	}
	then := func(commands ...any) []any { return slices.Concat(ready, commands) }
	live := &journalv1.Link{Connection: 1}
	// The n-th command is decided at n seconds, counting from 0.
	graceFrom := func(second int64) *journalv1.Link { return &journalv1.Link{GraceUntilMs: (second + 120) * 1000} }

	for name, tc := range map[string]struct {
		given   []any
		when    any
		events  int
		link    *journalv1.Link
		refusal error
	}{
		"the same list again stores nothing":  {ready, connector.Announce{Connection: 1, Agents: agents}, 0, live, nil},
		"a changed list is stored":            {ready, connector.Announce{Connection: 1}, 1, live, nil},
		"a lost socket starts the grace":      {ready, connector.CloseSocket{Connection: 1}, 1, graceFrom(4), nil},
		"leaving on purpose has no grace":     {ready, connector.CloseSocket{Connection: 1, OnPurpose: true}, 1, &journalv1.Link{}, nil},
		"a new socket waits for its list":     {ready, connector.OpenSocket{TokenHash: token}, 2, graceFrom(4), nil},
		"a replaced socket cannot announce":   {then(connector.OpenSocket{TokenHash: token}), connector.Announce{Connection: 1}, 0, graceFrom(4), nil},
		"a replaced socket cannot close":      {then(connector.OpenSocket{TokenHash: token}), connector.CloseSocket{Connection: 1}, 0, graceFrom(4), nil},
		"an unready socket adds no grace":     {then(connector.OpenSocket{TokenHash: token}), connector.CloseSocket{Connection: 2}, 1, graceFrom(4), nil},
		"a stray socket spoils no live one":   {ready, connector.MarkIncompatible{}, 0, live, nil},
		"a wrong credential opens nothing":    {ready, connector.OpenSocket{TokenHash: code}, 0, live, refusal.ErrUnauthenticated},
		"no credential opens an unpaired one": {ready[:1], connector.OpenSocket{}, 0, &journalv1.Link{}, refusal.ErrUnauthenticated},
		"its owner renews":                    {ready, connector.IssueCode{By: mina}, 1, live, nil},
		"an Admin cannot renew":               {ready, connector.IssueCode{By: &journalv1.Member{Role: holdfastv1.Role_ROLE_ADMIN}}, 0, live, refusal.ErrDenied},
		"another member cannot renew":         {ready, connector.IssueCode{By: &journalv1.Member{Role: holdfastv1.Role_ROLE_MEMBER}}, 0, live, refusal.ErrNotFound},
		"nothing cannot be renewed":           {nil, connector.IssueCode{By: mina}, 0, &journalv1.Link{}, refusal.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				state    = &journalv1.Connector{}
				decision *journalv1.Decision
				err      error
			)
			for second, command := range append(slices.Clip(tc.given), tc.when) {
				decision, err = connector.Rules{CloseGrace: connector.DefaultCloseGrace}.Decide(state, command, time.Unix(int64(second), 0))
				for _, event := range decision.GetEvents() {
					state = connector.Evolve(state, event)
				}
			}
			if !errors.Is(err, tc.refusal) || len(decision.GetEvents()) != tc.events || !proto.Equal(connector.Link(state), tc.link) {
				t.Errorf("decided %v, error %v; the link is %v", decision, err, connector.Link(state))
			}
		})
	}
}
