package routing_test

import (
	"strings"
	"testing"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/routing"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const ada, bob = ids.Agent + "ada", ids.Agent + "bob"

// describe names whom a message wakes and why, whom it mentions, and whether it names an agent.
func describe(outcome routing.Outcome) string {
	var words []string
	for _, route := range outcome.Routes {
		words = append(words, strings.TrimPrefix(route.AgentId, ids.Agent)+":"+strings.ToLower(strings.TrimPrefix(route.Reason.String(), "WAKE_REASON_")))
	}
	for _, id := range outcome.Mentioned.GetUserIds() {
		words = append(words, "@"+id)
	}
	if outcome.Mentioned.GetAll() {
		words = append(words, "@all")
	}
	if outcome.MentionsAgent {
		words = append(words, "(names an agent)")
	}
	return strings.Join(words, " ")
}

func TestRoute(t *testing.T) {
	// Mina and Omar are in the project. Pia is not, and runs the agents Bob and Omar.
	people := map[string]*journalv1.Member{
		"mina": {UserId: "mina", Name: "Mina", ProjectIds: []string{"prj"}},
		"omar": {UserId: "omar", Name: "Omar", ProjectIds: []string{"prj"}},
		"pia":  {UserId: "pia", Name: "Ada Byron"},
	}
	agents := []*holdfastv1.Agent{{Id: ada, Name: "Ada", OwnerId: "mina"}, {Id: bob, Name: "Bob Straße", OwnerId: "pia"}, {Id: ids.Agent + "twin", Name: "omar", OwnerId: "pia"}}
	var (
		general       = conversation.BuiltIn("org", "", conversation.General)
		announcements = conversation.BuiltIn("org", "", conversation.Announcements)
		project       = conversation.BuiltIn("org", "prj", conversation.General)
		agentChannel  = conversation.BuiltIn("org", "prj", conversation.AgentToAgent)
		withAda       = &journalv1.Conversation{MemberIds: []string{"mina"}, AgentId: ada}
		withOmar      = &journalv1.Conversation{MemberIds: []string{"mina", "omar"}}
	)
	type m = routing.Message
	earlier := []*journalv1.MessageStored{{Routes: []*journalv1.Route{{AgentId: ada}}}, {Mentioned: &journalv1.Mentioned{UserIds: []string{"mina"}}}}
	for name, tc := range map[string]struct {
		given *journalv1.Conversation
		when  routing.Message
		then  string
	}{
		"a direct message wakes its agent alone": {withAda, m{Text: "@agents"}, "ada:direct_message"},
		"whose own messages wake nobody":         {withAda, m{Text: "@Bob Straße", AgentID: ada}, ""},
		"between people, nobody wakes":           {withOmar, m{Text: "@Ada @Omar @Ada Byron"}, "@omar"},
		"nor in #announcements":                  {announcements, m{Text: "@everyone @Ada", RepliedAuthorID: ada}, "@all"},
		"plain text wakes nobody":                {general, m{Text: "Ada"}, ""},
		"names are folded":                       {general, m{Text: "@ＡＤＡ, @bob STRASSE"}, "ada:mention bob:mention"},
		"a name must be whole":                   {general, m{Text: "@Bob @Adaя"}, ""},
		"a person's longer name wins":            {general, m{Text: "@Ada Byron"}, "@pia"},
		"code, quotes and URLs wake nobody":      {general, m{Text: "`@Ada` https://example.org/@Ada\n\n> @Ada"}, ""},
		"text without spaces wakes":              {general, m{Text: "请@Ada看一下"}, "ada:mention"},
		"but not an address in it":               {general, m{Text: "用户@ada.example"}, ""},
		"@agents notifies nobody":                {general, m{Text: "@agents"}, "ada:group_mention bob:group_mention twin:group_mention"},
		"@humans wakes nobody":                   {general, m{Text: "@humans"}, "@all"},
		"a reply wakes":                          {general, m{RepliedAuthorID: ada}, "ada:reply"},
		"a thread wakes":                         {general, m{ThreadAuthorIDs: []string{"omar", bob}}, "bob:thread"},
		"many reasons are one wake":              {general, m{Text: "@Ada @Ada", RepliedAuthorID: ada, ThreadAuthorIDs: []string{ada}}, "ada:mention"},
		"an agent that is not shared sleeps":     {general, m{RepliedAuthorID: ids.Agent + "other"}, ""},
		"a shared name means both":               {general, m{Text: "@Omar"}, "twin:mention @omar"},
		"but not an outsider's agent":            {project, m{Text: "@Omar @everyone"}, "ada:group_mention @omar @all"},
		"which wakes when it is meant":           {project, m{Text: "@Bob Straße"}, "bob:mention"},
		"who cannot read is not mentioned":       {project, m{Text: "@Ada Byron"}, ""},
		"an agent wakes another":                 {agentChannel, m{Text: "@Ada", AgentID: bob}, "ada:agent_mention (names an agent)"},
		"only in that channel":                   {project, m{Text: "@Ada", AgentID: bob}, "(names an agent)"},
		"never itself":                           {agentChannel, m{Text: "@Ada", AgentID: ada}, ""},
		"nor by group, reply or thread":          {agentChannel, m{Text: "@agents @everyone", AgentID: bob, RepliedAuthorID: ada, ThreadAuthorIDs: []string{ada}}, ""},
		"an agent mentions people":               {general, m{Text: "@Mina @all", AgentID: ada}, "@mina @all"},
		"a later part repeats nothing":           {agentChannel, m{Text: "@Ada @Mina @Omar", AgentID: bob, EarlierParts: earlier}, "@omar (names an agent)"},
		"nor after a part that called everyone":  {general, m{Text: "@Mina @all", AgentID: bob, EarlierParts: []*journalv1.MessageStored{{Mentioned: &journalv1.Mentioned{All: true}}}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			if tc.when.SenderID = "mina"; tc.when.NeedsNames(tc.given) {
				tc.when.Agents, tc.when.People = agents, people
			}
			if got := describe(routing.Route(tc.given, tc.when)); got != tc.then {
				t.Errorf("got %q, want %q", got, tc.then)
			}
		})
	}
}

func TestAThreadOfPeopleCostsNoLookAtTheAgents(t *testing.T) {
	if (routing.Message{RepliedAuthorID: "omar", ThreadAuthorIDs: []string{"omar"}}).NeedsNames(conversation.BuiltIn("org", "", conversation.General)) {
		t.Error("it needs names")
	}
}
