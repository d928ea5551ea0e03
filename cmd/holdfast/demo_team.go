package main

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const sampleCheckInterval = 10 * time.Millisecond

// sampleTeam fills a new demo, through the public API.
type sampleTeam struct {
	owner *session
	// people are by name, and the ids of conversations by what sampleHistory calls them.
	people        map[string]*session
	conversations map[string]string
}

func writeSampleTeam(ctx context.Context, owner *session) error {
	t := &sampleTeam{owner: owner, people: map[string]*session{demoOwner: owner}, conversations: map[string]string{}}
	for _, name := range []string{demoMina, demoOmar, demoLena} {
		person, err := t.invite(ctx, name)
		if err != nil {
			return err
		}
		defer person.Close()
		t.people[name] = person
	}
	if _, err := owner.Organizations.SetRetention(ctx, &holdfastv1.SetRetentionRequest{
		OrganizationId: owner.OrganizationID, Retention: &holdfastv1.Retention{Forever: true},
	}); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{t.openChannels, t.shareAgents, t.writeHistory} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *sampleTeam) invite(ctx context.Context, name string) (*session, error) {
	invite, err := t.owner.Organizations.CreateInvite(ctx, &holdfastv1.CreateInviteRequest{OrganizationId: t.owner.OrganizationID})
	if err != nil {
		return nil, err
	}
	joined, err := t.owner.Accounts.AcceptInvite(ctx, &holdfastv1.AcceptInviteRequest{
		Code: invite.GetCode(), Name: name, Email: strings.ToLower(strings.Fields(name)[0]) + "@example.com", Password: rand.Text(),
	})
	if err != nil {
		return nil, err
	}
	return openSession(ctx, credentials{Server: t.owner.Server, Token: joined.GetToken()}, "")
}

func (t *sampleTeam) openChannels(ctx context.Context) error {
	owner, organizationID := t.owner, t.owner.OrganizationID
	first, err := owner.conversations(ctx)
	if err != nil {
		return err
	}
	for _, channel := range first {
		t.conversations[channel.GetName()] = channel.GetId()
	}
	if _, err := owner.Chat.UpdateConversation(ctx, &holdfastv1.UpdateConversationRequest{
		OrganizationId: organizationID, ConversationId: t.conversations[inGeneral], Topic: new("A sample team. Its people are made up, and its agents are scripts."),
	}); err != nil {
		return err
	}
	created, err := owner.Projects.CreateProject(ctx, &holdfastv1.CreateProjectRequest{OrganizationId: organizationID, Name: "Checkout"})
	if err != nil {
		return err
	}
	projectID := created.GetProject().GetId()
	for _, name := range []string{demoMina, demoLena} {
		if _, err := owner.Projects.AddProjectMember(ctx, &holdfastv1.AddProjectMemberRequest{
			OrganizationId: organizationID, ProjectId: projectID, UserId: t.people[name].self.GetUserId(),
		}); err != nil {
			return err
		}
	}
	for _, request := range []*holdfastv1.CreateChannelRequest{
		{OrganizationId: organizationID, Name: inIncidents, Topic: "What broke, and what we learned"},
		{OrganizationId: organizationID, Name: inRelease, Topic: "Version 2.4, on Thursday", ProjectId: projectID},
	} {
		channel, err := owner.Chat.CreateChannel(ctx, request)
		if err != nil {
			return err
		}
		t.conversations[request.GetName()] = channel.GetConversation().GetId()
	}
	direct, err := owner.Chat.OpenDirect(ctx, &holdfastv1.OpenDirectRequest{OrganizationId: organizationID, UserId: t.people[demoMina].self.GetUserId()})
	t.conversations[withMina] = direct.GetConversation().GetId()
	return err
}

func (t *sampleTeam) shareAgents(ctx context.Context) error {
	owner, organizationID := t.owner, t.owner.OrganizationID
	agents, err := owner.agents(ctx)
	if err != nil {
		return err
	}
	agentIDs := map[string]string{}
	for _, agent := range agents {
		if _, err := owner.Connectors.ShareAgent(ctx, &holdfastv1.ShareAgentRequest{
			OrganizationId: organizationID, AgentId: agent.GetId(), Scope: holdfastv1.ShareScope_SHARE_SCOPE_ORGANIZATION,
		}); err != nil {
			return err
		}
		direct, err := owner.Chat.OpenDirect(ctx, &holdfastv1.OpenDirectRequest{OrganizationId: organizationID, AgentId: agent.GetId()})
		if err != nil {
			return err
		}
		agentIDs[agent.GetName()], t.conversations[agent.GetName()] = agent.GetId(), direct.GetConversation().GetId()
	}
	created, err := owner.Chat.CreateSession(ctx, &holdfastv1.CreateSessionRequest{OrganizationId: organizationID, AgentId: agentIDs["Scout"], Title: "Slow endpoints"})
	t.conversations[inSession] = created.GetConversation().GetId()
	return err
}

// awaitSample waits for something that this same process is about to do.
func awaitSample(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := pause(ctx, sampleCheckInterval); err != nil {
			return err
		}
	}
}
