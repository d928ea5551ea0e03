package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/ids"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// An addressee is an agent, a person or a channel, with the conversation that reaches it.
type addressee struct {
	choice
	conversationID string
}

func (a addressee) isAgent() bool { return strings.HasPrefix(a.id, ids.Agent) }

// address finds a #channel, or else an agent or a person, by name or id.
func (s *session) address(ctx context.Context, typed string) (to addressee, err error) {
	if bare := strings.ToLower(strings.TrimSpace(typed)); strings.HasPrefix(bare, "#") || ids.Valid(ids.Channel, bare) {
		to.choice, err = s.channel(ctx, typed)
		return addressee{to.choice, to.id}, err
	}
	agents, agentsErr := s.agents(ctx)
	members, membersErr := s.members(ctx)
	if err := cmp.Or(agentsErr, membersErr); err != nil {
		return to, err
	}
	// One list, so that an agent with a person's name cannot get that person's messages.
	if to.choice, err = choose("agent or member", typed, append(agentChoices(agents), memberChoices(members)...)); errors.Is(err, errUnknownName) {
		err = fmt.Errorf("%w\n%s", err, howAgentsAppear)
	}
	if err != nil {
		return to, err
	}
	request := &holdfastv1.OpenDirectRequest{OrganizationId: s.OrganizationID, UserId: to.id}
	if to.isAgent() {
		request.AgentId, request.UserId = to.id, ""
	}
	opened, err := persist(ctx, s.Chat.OpenDirect, request)
	to.conversationID = opened.GetConversation().GetId()
	return to, err
}
