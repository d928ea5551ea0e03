package organization_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const member, admin, owner = holdfastv1.Role_ROLE_MEMBER, holdfastv1.Role_ROLE_ADMIN, holdfastv1.Role_ROLE_OWNER

var (
	// Olga is the Owner and Ali an Admin. Mina, Omar and Pia are Members, and Mina has made a project with Omar.
	team = slices.Concat(
		given(&journalv1.NewOrganization{Id: "org", Owner: &journalv1.Member{UserId: "olga"}}),
		joining("ali", admin), joining("mina", member), joining("omar", member), joining("pia", member),
		given(organization.CreateProject{ByID: "mina", ID: "prj", Name: "Straße"}, add("mina", "omar")),
	)
	archive = organization.Change{ByID: "olga", Archived: new(true)}
	suspend = organization.Change{Suspended: new(true)}
)

func given(steps ...any) []any { return steps }

func joining(userID string, role holdfastv1.Role) []any {
	return given(organization.Invite{ByID: "olga", Role: role, Hash: []byte(userID)}, organization.Join{Hash: []byte(userID), UserID: userID})
}

func add(byID, userID string) any {
	return organization.SetProjectMember{ByID: byID, ID: "prj", UserID: userID, Belongs: true}
}

type rule struct {
	// given follows the team. It has commands, and durations by which the clock moves on.
	given []any
	when  any
	// then is a refusal, or the events and the kinds of actor that are owed something.
	then any
}

func check(t *testing.T, rules map[string]rule) {
	for name, tc := range rules {
		t.Run(name, func(t *testing.T) {
			var (
				o, now   = &journalv1.Organization{}, time.Unix(1_000_000, 0)
				decision *journalv1.Decision
				err      error
			)
			for _, step := range slices.Concat(team, tc.given, given(tc.when)) {
				if err != nil {
					t.Fatal(err)
				}
				if wait, ok := step.(time.Duration); ok {
					now = now.Add(wait)
					continue
				}
				decision, err = organization.Decide(o, step, now)
				for _, event := range decision.GetEvents() {
					event.AtMs = now.UnixMilli()
					o = organization.Evolve(o, event)
				}
			}
			want, _ := tc.then.(error)
			if got := describe(decision); !errors.Is(err, want) || want == nil && got != tc.then {
				t.Errorf("decided %q, error %v; want %v", got, err, tc.then)
			}
		})
	}
}

func describe(decision *journalv1.Decision) string {
	var words []string
	for _, event := range decision.GetEvents() {
		words = append(words, strings.TrimPrefix(fmt.Sprintf("%T", event.Body), "*journalv1.Event_"))
	}
	for _, h := range decision.GetHandoffs() {
		words = append(words, ids.KindOf(h.To)+":"+h.GetHandOver().GetOwnerId()+h.GetLeave().GetUserId()+h.GetOpen().GetSettings().GetName())
	}
	return strings.Join(words, " ")
}

func TestProjects(t *testing.T) {
	create := func(name string) any { return organization.CreateProject{ByID: "pia", ID: "new", Name: name} }
	rename := func(byID, name string) any { return organization.RenameProject{ByID: byID, ID: "prj", Name: name} }
	takeOut := func(byID, userID string, channelIDs ...string) any {
		return organization.SetProjectMember{ByID: byID, ID: "prj", UserID: userID, ChannelIDs: channelIDs}
	}
	const moved = "ProjectMembershipChanged"
	check(t, map[string]rule{
		"a project comes with its channels":  {nil, create("Other"), "ProjectChanged " + moved + " conversation:general conversation:automations conversation:Agent To Agent"},
		"under a name of its own":            {nil, create("STRASSE"), refusal.ErrNotNow},
		"its creator renames it":             {nil, rename("mina", "STRASSE"), "ProjectChanged"},
		"so does an Admin from outside":      {nil, rename("ali", "New"), "ProjectChanged"},
		"another member does not":            {nil, rename("omar", "New"), refusal.ErrDenied},
		"nor a creator who has left it":      {given(takeOut("mina", "mina")), rename("mina", "New"), organization.ErrNoProject},
		"not to another's name":              {given(create("Other")), rename("mina", "other"), refusal.ErrNotNow},
		"the same name stores nothing":       {nil, rename("mina", "Straße"), ""},
		"any member adds another":            {nil, add("omar", "pia"), moved},
		"an Admin joins":                     {nil, add("ali", "ali"), moved},
		"an outsider does not":               {nil, add("pia", "pia"), organization.ErrNoProject},
		"a stranger is not added":            {nil, add("mina", "nobody"), organization.ErrNoMember},
		"adding twice does nothing":          {nil, add("mina", "omar"), ""},
		"a member leaves, private ones too":  {nil, takeOut("omar", "omar", "ch"), moved + " conversation:omar"},
		"but removes nobody else":            {nil, takeOut("omar", "mina"), refusal.ErrDenied},
		"the creator does":                   {nil, takeOut("mina", "omar"), moved},
		"a new invitation brings none back":  {slices.Concat(given(organization.Remove{ByID: "omar", UserID: "omar"}), joining("omar", member)), add("omar", "pia"), organization.ErrNoProject},
		"the archive takes no project":       {given(archive), create("Other"), organization.ErrArchived},
		"no name":                            {given(archive), rename("mina", "New"), organization.ErrArchived},
		"and no member":                      {given(suspend), add("mina", "pia"), organization.ErrSuspended},
		"but access can still be taken away": {given(archive), takeOut("mina", "omar"), moved},
	})
}

func TestSettings(t *testing.T) {
	budget := func(byID string, wakes int32) any { return organization.Change{ByID: byID, AgentWakesMax: &wakes} }
	keep := func(byID string, days int32, forever bool) any {
		return organization.Change{ByID: byID, Retention: &holdfastv1.Retention{Days: days, Forever: forever}}
	}
	restore, invite := organization.Change{ByID: "olga", Archived: new(false)}, joining("new", member)[0]
	const changed = "OrganizationChanged"
	check(t, map[string]rule{
		"an Admin sets the budget":           {nil, budget("ali", 0), changed},
		"a Member does not":                  {nil, budget("mina", 1), refusal.ErrDenied},
		"it starts at fifty":                 {nil, budget("ali", 50), ""},
		"and goes up to 10,000":              {nil, budget("ali", 10_000), changed},
		"but no higher":                      {nil, budget("ali", 10_001), refusal.ErrInvalid},
		"nor below none":                     {nil, budget("ali", -1), refusal.ErrInvalid},
		"an Owner chooses retention":         {nil, keep("olga", 30, false), changed},
		"an Admin does not":                  {nil, keep("ali", 30, false), refusal.ErrDenied},
		"it is days or for ever":             {nil, keep("olga", 30, true), refusal.ErrInvalid},
		"an Admin does not archive":          {nil, organization.Change{ByID: "ali", Archived: new(true)}, refusal.ErrDenied},
		"archiving twice stores nothing":     {given(archive), archive, ""},
		"a restore opens it again":           {given(archive, restore), invite, "InviteCreated"},
		"but does not lift a suspension":     {given(suspend, archive, restore), invite, organization.ErrSuspended},
		"which the operator does":            {given(suspend, organization.Change{Suspended: new(false)}), invite, "InviteCreated"},
		"an invitation waits in the archive": {given(invite, archive), joining("new", member)[1], organization.ErrArchived},
	})
}

func TestMembersAndInvitations(t *testing.T) {
	hash := []byte("code")
	invite := func(byID string, role holdfastv1.Role) any {
		return organization.Invite{ByID: byID, Role: role, Hash: hash}
	}
	revoke := func(byID string) any {
		return organization.RevokeInvite{ByID: byID, ID: organization.InviteID(&journalv1.Invite{Hash: hash})}
	}
	role := func(byID, userID string, role holdfastv1.Role) any {
		return organization.SetRole{ByID: byID, UserID: userID, Role: role}
	}
	remove := func(byID, userID string) any {
		return organization.Remove{ByID: byID, UserID: userID, ConnectorIDs: []string{"con"}, ChannelIDs: []string{"ch"}}
	}
	join, invited := organization.Join{Hash: hash, UserID: "new"}, invite("ali", admin)
	check(t, map[string]rule{
		"an invitation lasts seven days":    {given(invited, organization.InviteLifetime-time.Millisecond), join, "InviteUsed MemberJoined"},
		"and no longer":                     {given(invited, organization.InviteLifetime), join, organization.ErrInvite},
		"a member does not spend it":        {given(invited), organization.Join{Hash: hash, UserID: "mina"}, ""},
		"it falls with its inviter's role":  {given(invited, role("olga", "ali", member)), join, organization.ErrInvite},
		"or when it is revoked":             {given(invited, revoke("olga")), join, organization.ErrInvite},
		"which a Member cannot do":          {given(invited), revoke("mina"), refusal.ErrDenied},
		"a used one is not there to revoke": {given(invited, join), revoke("ali"), refusal.ErrNotFound},
		"an Admin invites no Owner":         {nil, invite("ali", owner), refusal.ErrDenied},
		"and unmakes none":                  {given(role("olga", "mina", owner)), role("ali", "mina", member), refusal.ErrDenied},
		"the last Owner stays one":          {nil, role("olga", "olga", admin), refusal.ErrNotNow},
		"and cannot leave":                  {nil, remove("olga", "olga"), refusal.ErrNotNow},
		"Gateways go to whoever removes":    {given(archive), remove("ali", "mina"), "MemberRemoved connector:ali conversation:mina"},
		"or else to an Owner":               {nil, remove("mina", "mina"), "MemberRemoved connector:olga conversation:mina"},
		"a Member removes nobody":           {nil, remove("omar", "mina"), refusal.ErrDenied},
	})
}
