package system

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect"

	v1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// listed gives the sorted names and titles of the caller's conversations in a project.
func (w *world) listed(project *v1.Project) string {
	var names []string
	for request := (&v1.ListConversationsRequest{OrganizationId: w.org, PageSize: 2}); ; {
		page := must(w.api.Chat.ListConversations(w.ctx(), request))(w.t)
		for _, c := range page.Conversations {
			if c.ProjectId == project.Id {
				names = append(names, c.Name+c.Title)
			}
		}
		if request.PageToken = page.NextPageToken; request.PageToken == "" {
			return strings.Join(slices.Sorted(slices.Values(names)), ", ")
		}
	}
}

func TestAProjectsChannelsAndAgentsAreItsMembers(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, ali, p := w.join("omar", v1.Role_ROLE_MEMBER), w.join("ali", v1.Role_ROLE_ADMIN), w.gatewayOf("ada")
		project := w.project(" Launch ")
		private, ada := w.projectChannel(project, "secret", true), w.agentCalled("ada")
		w.shareWith(project, "ada")
		const builtIn = "Agent To Agent, automations, general"
		wantView := func(by person, projects int, channels string, agents int) {
			w.t.Helper()
			w.as(by, func() {
				list := must(w.api.Projects.ListProjects(w.ctx(), &v1.ListProjectsRequest{OrganizationId: w.org}))(w.t).Projects
				_, err := w.trySend(project.AutomationsChannelId, "", "hello")
				w.wantEqual("projects, channels, agents, posting", []any{len(list), w.listed(project), len(w.agents()), err == nil}, []any{projects, channels, agents, channels != ""})
			})
		}
		wantView(omar, 0, "", 0)
		wantView(ali, 1, "", 0)
		w.as(omar, func() {
			wantRefusal(w.t, errorOf(w.api.Chat.CreateChannel(w.ctx(), &v1.CreateChannelRequest{OrganizationId: w.org, ProjectId: project.Id, Name: "x"})), connect.CodeNotFound, "no such project")
			wantRefusal(w.t, errorOf(w.api.Projects.CreateProject(w.ctx(), &v1.CreateProjectRequest{OrganizationId: w.org, Name: "LAUNCH"})), connect.CodeFailedPrecondition, "already")
		})
		wantRefusal(w.t, w.setInChannel(private, omar.id, true), connect.CodeFailedPrecondition, "project first")

		w.wantNone(w.setInProject(project, omar.id, true))
		w.wantNone(w.setInChannel(private, omar.id, true))
		wantView(omar, 1, builtIn+", secret", 1)
		var queued *v1.Message
		w.as(omar, func() {
			direct := w.direct(p.ConnectorID, "ada")
			w.send(direct, "first")
			queued = w.send(direct, "second")
		})
		w.wantNone(w.setInProject(project, omar.id, false))
		wantView(omar, 0, "", 0)
		p.wantVerdict("the answer that was owed", answer(p.only(), "a", "done"), "ok")
		w.as(omar, func() {
			w.wantEqual("his queued message", short(w.current(queued).Deliveries[0].FailureReason), "undeliverable")
			wantRefusal(w.t, errorOf(w.api.Chat.CreateSession(w.ctx(), &v1.CreateSessionRequest{OrganizationId: w.org, AgentId: ada, Title: "x"})), connect.CodeNotFound, "agent")
		})
		w.wantNone(w.setInProject(project, omar.id, true))
		wantView(omar, 1, builtIn, 1)

		must(ali.Projects.RenameProject(w.ctx(), &v1.RenameProjectRequest{OrganizationId: w.org, ProjectId: project.Id, Name: "Landing"}))(w.t)
		project.Name, project.MemberIds = "Landing", slices.Sorted(slices.Values([]string{w.user, omar.id}))
		w.wantEqual("the projects", must(omar.Projects.ListProjects(w.ctx(), &v1.ListProjectsRequest{OrganizationId: w.org}))(w.t).Projects, []*v1.Project{project})

		hidden := w.project("Hidden")
		must(w.api.Connectors.ShareAgent(w.ctx(), &v1.ShareAgentRequest{
			OrganizationId: w.org, AgentId: ada, Scope: v1.ShareScope_SHARE_SCOPE_PROJECT, ProjectIds: []string{project.Id, hidden.Id},
		}))(w.t)
		w.as(omar, func() {
			w.wantEqual("the agent's projects, as he sees them", w.agents()[0].ProjectIds, []string{project.Id})
		})
	})
}

func TestSessionsAreSeparateAndTheirPersonsAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		omar, p, project := w.join("omar", v1.Role_ROLE_OWNER), w.peer(), w.project("Launch")
		w.wantNone(w.setInProject(project, omar.id, true))
		create := func(title, projectID string) (*v1.CreateSessionResponse, error) {
			return w.api.Chat.CreateSession(w.ctx(), &v1.CreateSessionRequest{OrganizationId: w.org, AgentId: w.agentCalled("ada"), Title: title, ProjectId: projectID})
		}
		wantRefusal(w.t, errorOf(create(" ", "")), connect.CodeInvalidArgument, "title")
		wantRefusal(w.t, errorOf(create("Plan", "prj_other")), connect.CodeNotFound, "no such project")
		one, two := must(create(" Plan\n", project.Id))(w.t).Conversation, must(create("Plan", ""))(w.t).Conversation
		for _, id := range []string{p.conversation, one.Id, two.Id} {
			w.send(id, "no mention needed")
			w.wantEqual("an offer that waits behind no other", p.only()["channel_id"], id)
		}
		w.wantNone(w.updateConversation(two.Id, &v1.UpdateConversationRequest{Title: new("Review"), ProjectId: &project.Id}))
		w.wantEqual("hers", w.listed(project), "Agent To Agent, Plan, Review, automations, general")
		w.as(omar, func() {
			w.wantEqual("his", w.listed(project), "Agent To Agent, automations, general")
			wantRefusal(w.t, errorOf(w.trySend(one.Id, "", "hi")), connect.CodeNotFound, "conversation")
		})
		w.archiveConversation(one.Id, true)
		wantRefusal(w.t, errorOf(w.trySend(one.Id, "", "hi")), connect.CodeFailedPrecondition, "archived")
		p.wantVerdict("a post", postTo(one.Id, "p", "hi"), "session_archived")
		wantRefusal(w.t, w.updateConversation(p.conversation, &v1.UpdateConversationRequest{Archived: new(true)}), connect.CodeFailedPrecondition, "titled session")
	})
}

func TestAChannelsSettings(t *testing.T) {
	type change = v1.UpdateConversationRequest
	inWorld(t, func(w *world) {
		omar, project, channel := w.join("omar", v1.Role_ROLE_MEMBER), w.project("Launch"), w.channel("plans", false)
		w.gatewayOf("ada")
		w.projectChannel(project, "plans", false)
		wantRefusal(w.t, w.updateConversation(channel, &change{Name: new("#GENERAL")}), connect.CodeFailedPrecondition, "already")
		wantRefusal(w.t, w.updateConversation(channel, &change{Name: new("#")}), connect.CodeInvalidArgument, "empty")
		wantRefusal(w.t, w.updateConversation(channel, &change{Topic: new(strings.Repeat("é", 1001))}), connect.CodeInvalidArgument, "topic")
		w.wantNone(w.updateConversation(channel, &change{Name: new("PLANS")}))
		w.wantNone(w.updateConversation(channel, &change{Name: new(" #Road  map"), Topic: new("what\nnext"), PostingRole: new(v1.Role_ROLE_ADMIN)}))
		w.wantEqual("the channel", w.conversation(channel), &v1.Conversation{
			Id: channel, Name: "Road map", Topic: "what next", PostingRole: v1.Role_ROLE_ADMIN, CreatorId: w.user, NotificationLevel: v1.NotificationLevel_NOTIFICATION_LEVEL_ALL,
		})
		w.as(omar, func() {
			wantRefusal(w.t, errorOf(w.trySend(channel, "", "hi")), connect.CodePermissionDenied, "#Road map")
		})

		// The old name is free again, but for one channel only.
		results := make(chan error, 4)
		var racing sync.WaitGroup
		for i := range cap(results) {
			other := w.channel(fmt.Sprint("other ", i), false)
			racing.Go(func() { results <- w.updateConversation(other, &change{Name: new("plans")}) })
		}
		racing.Wait()
		close(results)
		renamed := 0
		for err := range results {
			if err == nil {
				renamed++
			}
		}
		w.wantEqual("channels that got the name", renamed, 1)

		sent := must(w.trySend(channel, "once", "kept"))(w.t)
		for _, archived := range []bool{true, false} {
			w.archiveConversation(channel, archived)
			preview := must(w.api.Chat.PreviewMessage(w.ctx(), &v1.PreviewMessageRequest{OrganizationId: w.org, ConversationId: channel, Text: "@ada"}))(w.t)
			w.wantEqual("a repeat", must(w.trySend(channel, "once", "kept"))(w.t).Id, sent.Id)
			w.wantEqual("refused: send, edit, reaction, wake",
				[]bool{errorOf(w.trySend(channel, "", "new")) != nil, errorOf(w.editMessage(sent, "new")) != nil, w.setReaction(sent, "👍", true) != nil, len(preview.Wakes) == 0},
				slices.Repeat([]bool{archived}, 4))
		}
	})
}

func TestAClosedOrganizationIsReadButNotAddedTo(t *testing.T) {
	for word, setClosed := range map[string]func(*world, bool){"archived": (*world).archiveOrganization, "suspended": (*world).suspendOrganization} {
		t.Run(word, func(t *testing.T) {
			inWorld(t, func(w *world) {
				omar, p, project, private := w.join("omar", v1.Role_ROLE_MEMBER), w.peer(), w.project("Launch"), w.channel("secret", true)
				sent, mistake, ada := must(w.trySend(p.conversation, "once", "hello"))(w.t), w.send(private, "oops"), w.agentCalled("ada")
				ctx, org, chat := w.ctx(), w.org, w.api.Chat
				additions := func() []error {
					return []error{
						errorOf(w.trySend(private, "", "hi")),
						errorOf(w.editMessage(sent, "edited")),
						w.setReaction(sent, "👍", true),
						errorOf(chat.RetryDelivery(ctx, &v1.RetryDeliveryRequest{OrganizationId: org, ConversationId: p.conversation, DeliveryId: sent.Deliveries[0].Id})),
						errorOf(chat.CreateChannel(ctx, &v1.CreateChannelRequest{OrganizationId: org, Name: "new"})),
						errorOf(chat.CreateSession(ctx, &v1.CreateSessionRequest{OrganizationId: org, AgentId: ada, Title: "new"})),
						errorOf(chat.OpenDirect(ctx, &v1.OpenDirectRequest{OrganizationId: org, UserId: omar.id})),
						w.updateConversation(private, &v1.UpdateConversationRequest{Topic: new("new")}),
						w.setInChannel(private, omar.id, true),
						w.setInProject(project, omar.id, true),
						errorOf(w.api.Projects.CreateProject(ctx, &v1.CreateProjectRequest{OrganizationId: org, Name: "new"})),
						errorOf(w.api.Organizations.CreateInvite(ctx, &v1.CreateInviteRequest{OrganizationId: org})),
					}
				}
				setClosed(w, true)
				w.restart()
				for _, err := range additions() {
					wantRefusal(w.t, err, connect.CodeFailedPrecondition, word)
				}
				o := must(w.api.Organizations.GetOrganization(ctx, &v1.GetOrganizationRequest{OrganizationId: org}))(w.t).Organization
				w.wantEqual("archived, suspended", []bool{o.Archived, o.Suspended}, []bool{word == "archived", word == "suspended"})
				w.wantEqual("an old conversation", textsOf(w.history(w.direct(p.ConnectorID, "ada"))), []string{"hello"})
				w.wantEqual("a repeat", must(w.trySend(p.conversation, "once", "hello"))(w.t).Id, sent.Id)
				w.removeMessage(mistake)
				w.wantNone(w.markRead(p.conversation, ""))
				w.wantNone(w.updateConversation(private, &v1.UpdateConversationRequest{HistoryClosedToAgents: new(true)}))

				setClosed(w, false)
				for _, err := range additions() {
					w.wantNone(err)
				}
			})
		})
	}
}

func TestAnArchivedOrganizationsSocketsCloseAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		home, p := w.org, w.peer()
		offer, negotiating := p.offer("hello"), w.socket(w.pair("Late").ConnectorToken)
		w.org = must(w.api.Organizations.CreateOrganization(w.ctx(), &v1.CreateOrganizationRequest{Name: "Other"}))(w.t).Organization.Id
		bystander := w.gatewayOf("bob")
		w.org = home

		w.archiveOrganization(true)
		negotiating.say(negotiation())
		_, status := w.tryDial(p.ConnectorToken, "")
		w.wantEqual("close codes and status", []int{p.code(), negotiating.code(), bystander.code(), status}, []int{4409, 4409, 0, http.StatusConflict})
		w.wantEqual("the Gateway and its chip", []string{short(w.connectorState(p.ConnectorID)), short(w.history(p.conversation)[0].Chip)}, []string{"offline", "offline"})

		w.archiveOrganization(false)
		w.wantEqual("the offer after a restore", w.connect(p.ConnectorToken, nil, "ada").only(), offer)
	})
}

func TestInASuspendedOrganizationRepliesWakeNobody(t *testing.T) {
	inWorld(t, func(w *world) {
		channel, p := w.project("Launch").AgentChannelId, w.gatewayOf("ada", "bob")
		w.send(channel, "@ada")
		w.suspendOrganization(true)
		p.wantVerdict("the reply", answer(p.only(), "a", "@bob"), "ok")
		w.wantEqual("offers, and the close code", []int{len(p.offers()), p.code()}, []int{0, 0})
	})
}

func TestOnlyInvitationsThatCanBeUsedAreListed(t *testing.T) {
	inWorld(t, func(w *world) {
		ali := w.join("ali", v1.Role_ROLE_ADMIN)
		wantListed := func(what string, want ...*v1.CreateInviteResponse) {
			w.t.Helper()
			got, wanted := map[string]any{}, map[string]any{}
			for _, invite := range must(w.api.Organizations.ListInvites(w.ctx(), &v1.ListInvitesRequest{OrganizationId: w.org}))(w.t).Invites {
				got[invite.Id] = invite.ExpiresAt
			}
			for _, invite := range want {
				wanted[invite.Id] = invite.ExpiresAt
			}
			w.wantEqual(what, got, wanted)
		}
		old, revoked := w.invite(0), w.invite(v1.Role_ROLE_OWNER)
		w.away(day)
		var his *v1.CreateInviteResponse
		w.as(ali, func() { his = w.invite(0) })
		recent := w.invite(0)
		wantListed("all but the used one", old, revoked, his, recent)
		must(ali.Organizations.RevokeInvite(w.ctx(), &v1.RevokeInviteRequest{OrganizationId: w.org, Id: revoked.Id}))(w.t)
		wantRefusal(w.t, errorOf(w.accept(revoked.Code, "eve", password)), connect.CodeNotFound, "invitation")
		w.wantNone(w.setRole(ali.id, v1.Role_ROLE_MEMBER))
		wantListed("after a revocation and a demotion", old, recent)
		w.away(6*day - time.Hour)
		wantListed("an hour before the oldest expires", old, recent)
		w.away(time.Hour)
		wantListed("afterwards", recent)
	})
}
