package connector_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func TestSharing(t *testing.T) {
	var (
		mina = &journalv1.Member{UserId: "mina", Role: holdfastv1.Role_ROLE_MEMBER, ProjectIds: []string{"a", "b"}}
		omar = &journalv1.Member{UserId: "omar", Role: holdfastv1.Role_ROLE_MEMBER, ProjectIds: []string{"a"}}
		pia  = &journalv1.Member{UserId: "pia", Role: holdfastv1.Role_ROLE_MEMBER, ProjectIds: []string{"b"}}
		ali  = &journalv1.Member{UserId: "ali", Role: holdfastv1.Role_ROLE_ADMIN, ProjectIds: []string{"c"}}
	)
	const self, project, organization = holdfastv1.ShareScope_SHARE_SCOPE_SELF, holdfastv1.ShareScope_SHARE_SCOPE_PROJECT, holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION
	share := func(by *journalv1.Member, scope holdfastv1.ShareScope, projectIDs ...string) any {
		return connector.Share{By: by, AgentID: "ada", Scope: scope, ProjectIDs: projectIDs}
	}
	listed, unlisted := connector.Announce{Connection: 1, Agents: []*journalv1.Agent{{Id: "ada"}}}, connector.Announce{Connection: 1}
	connected := []any{
		connector.IssueCode{By: mina, Name: "Laptop", CodeHash: []byte("code")},
		connector.Pair{CodeHash: []byte("code"), Pairing: &journalv1.Pairing{TokenHash: []byte("token")}},
		connector.OpenSocket{TokenHash: []byte("token")},
	}
	toAll, toBoth := share(mina, organization), share(mina, project, "b", "a")
	handOver := &journalv1.Handoff{Body: &journalv1.Handoff_HandOver{HandOver: &journalv1.Handover{OwnerId: "ali"}}}

	for name, tc := range map[string]struct {
		given   []any
		when    any
		reaches string
		refusal error
	}{
		"a new agent is its owner's alone":    {nil, listed, "mina", nil},
		"shared with a project":               {[]any{listed}, share(mina, project, "a"), "mina omar", nil},
		"with two":                            {[]any{listed}, toBoth, "mina omar pia", nil},
		"with the organization":               {[]any{listed}, toAll, "mina omar pia ali", nil},
		"not with a project of others":        {[]any{listed}, share(mina, project, "c"), "mina", refusal.ErrNotFound},
		"a project that its owner left stays": {[]any{listed, toBoth}, share(&journalv1.Member{UserId: "mina"}, project, "b"), "mina pia", nil},
		"the project scope needs projects":    {[]any{listed}, share(mina, project), "mina", refusal.ErrInvalid},
		"and no other takes any":              {[]any{listed}, share(mina, organization, "a"), "mina", refusal.ErrInvalid},
		"a scope must be given":               {[]any{listed}, share(mina, 0), "mina", refusal.ErrInvalid},
		"an Admin learns nothing of her own":  {[]any{listed}, share(ali, organization), "mina", connector.ErrNoAgent},
		"an Admin narrows":                    {[]any{listed, toAll}, share(ali, project, "c"), "mina ali", nil},
		"also from outside its projects":      {[]any{listed, toBoth}, share(ali, project, "a"), "mina omar", nil},
		"but does not widen":                  {[]any{listed, toBoth}, share(ali, organization), "mina omar pia", refusal.ErrDenied},
		"nor add a project":                   {[]any{listed, toBoth}, share(ali, project, "a", "c"), "mina omar pia", refusal.ErrDenied},
		"a member does not narrow":            {[]any{listed, toBoth}, share(omar, self), "mina omar pia", refusal.ErrDenied},
		"an absent agent reaches nobody":      {[]any{listed, toAll}, unlisted, "", nil},
		"and comes back as it was shared":     {[]any{listed, toBoth, unlisted}, listed, "mina omar pia", nil},
		"or as it was narrowed meanwhile":     {[]any{listed, toAll, unlisted, share(ali, self)}, listed, "mina", nil},
		"a new owner takes the old one's":     {[]any{listed}, handOver, "ali", nil},
		"a revoked Gateway has no agent":      {[]any{listed, toAll, connector.Revoke{By: ali}}, toBoth, "", connector.ErrNoAgent},
	} {
		t.Run(name, func(t *testing.T) {
			var err error
			state := &journalv1.Connector{}
			for _, command := range slices.Concat(connected, tc.given, []any{tc.when}) {
				if err != nil {
					t.Fatal(err)
				}
				var decision *journalv1.Decision
				decision, err = connector.Rules{}.Decide(state, command, time.Unix(0, 0))
				for _, event := range decision.GetEvents() {
					state = connector.Evolve(state, event)
				}
			}
			var reached []string
			for _, m := range []*journalv1.Member{mina, omar, pia, ali, nil} {
				if connector.Reaches(state, "ada", m) {
					reached = append(reached, m.GetUserId())
				}
			}
			if got := strings.Join(reached, " "); got != tc.reaches || !errors.Is(err, tc.refusal) {
				t.Errorf("it reaches %q, error %v", got, err)
			}
		})
	}
}
