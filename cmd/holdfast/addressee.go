package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// A place is a conversation with the name by which it is typed: #general, Apollo/#general, Omar, Atlas
// or Atlas/Title.
type place struct {
	*holdfastv1.Conversation
	label string
	// partner is the agent or the other person in a direct conversation.
	partner, project string
}

func (p place) isChannel() bool { return p.GetName() != "" }
func (p place) isSession() bool { return p.GetTitle() != "" }

func (p place) choice() choice {
	detail := marks(mark{p.isSession() && p.project != "", "in " + p.project}, mark{p.GetArchived(), "archived"})
	if detail != "" {
		detail = "(" + detail + ")"
	}
	return choice{p.GetId(), p.label, detail}
}

// places gives the conversations that keep accepts, the organization's channels first and the rest by name.
func (s *session) places(ctx context.Context, keep func(place) bool) ([]place, error) {
	conversations, err := s.conversations(ctx)
	if err != nil {
		return nil, err
	}
	var places []place
	var partnerIDs []string
	for _, c := range conversations {
		if p := (place{Conversation: c}); keep(p) {
			if places = append(places, p); !p.isChannel() {
				partnerIDs = append(partnerIDs, s.partnerID(c))
			}
		}
	}
	called, namesErr := s.names(ctx, partnerIDs)
	projects, projectsErr := s.projectNames(ctx)
	if err := cmp.Or(namesErr, projectsErr); err != nil {
		return nil, err
	}
	maps.Copy(called, projects)
	for i := range places {
		p := &places[i]
		p.project = called.of(p.GetProjectId())
		if p.isChannel() {
			p.label = under(p.project, "#"+p.GetName())
		} else {
			p.partner = called.of(s.partnerID(p.Conversation))
			p.label = under(p.partner, p.GetTitle())
		}
	}
	sortByName(places, func(p place) string { return p.label })
	return places, nil
}

func anyPlace(place) bool { return true }

// under joins the parts of a label, either of which may be missing.
func under(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "/" + inner
}

func (s *session) partnerID(c *holdfastv1.Conversation) string {
	self := s.self.GetUserId()
	others := slices.DeleteFunc(slices.Clone(c.GetMemberIds()), func(id string) bool { return id == self })
	return cmp.Or(c.GetAgentId(), cmp.Or(others...), self)
}

func conversationsOf(places []place) *holdfastv1.ListConversationsResponse {
	all := &holdfastv1.ListConversationsResponse{}
	for _, p := range places {
		all.Conversations = append(all.Conversations, p.Conversation)
	}
	return all
}

// choosePlace finds one of the conversations that keep accepts.
func (s *session) choosePlace(ctx context.Context, kind, typed string, keep func(place) bool) (choice, error) {
	places, err := s.places(ctx, keep)
	if err != nil {
		return choice{}, err
	}
	return choose(kind, typed, choicesOf(places, place.choice))
}

// channel finds a channel, whose # may be left out.
func (s *session) channel(ctx context.Context, typed string) (choice, error) {
	channels, err := s.places(ctx, place.isChannel)
	if err != nil {
		return choice{}, err
	}
	marked := strings.Contains("/"+comparableName(typed), "/#")
	return choose("channel", typed, choicesOf(channels, func(p place) choice {
		if !marked {
			p.label = under(p.project, p.GetName())
		}
		return p.choice()
	}))
}

// An addressee is the conversation that a typed name leads to.
type addressee struct {
	conversationID string
	// agentID is set for a direct conversation with an agent.
	agentID string
}

// address finds where a message can go: a channel, a session, or else an agent or a person. It opens a
// direct conversation that does not exist yet.
func (s *session) address(ctx context.Context, typed string) (addressee, error) {
	chosen, err := s.chooseAddressee(ctx, typed)
	if err != nil {
		return addressee{}, err
	}
	var conversation *holdfastv1.Conversation
	if ids.ValidConversation(chosen.id) {
		var found *holdfastv1.GetConversationResponse
		found, err = persist(ctx, s.Chat.GetConversation, &holdfastv1.GetConversationRequest{OrganizationId: s.OrganizationID, ConversationId: chosen.id})
		conversation = found.GetConversation()
	} else {
		request := &holdfastv1.OpenDirectRequest{OrganizationId: s.OrganizationID, UserId: chosen.id}
		if ids.Valid(ids.Agent, chosen.id) {
			request.AgentId, request.UserId = chosen.id, ""
		}
		var opened *holdfastv1.OpenDirectResponse
		opened, err = persist(ctx, s.Chat.OpenDirect, request)
		conversation = opened.GetConversation()
	}
	return addressee{conversation.GetId(), conversation.GetAgentId()}, err
}

func (s *session) chooseAddressee(ctx context.Context, typed string) (choice, error) {
	folded := input.Fold(typed)
	switch {
	case ids.ValidConversation(folded):
		return choice{id: folded}, nil
	case strings.HasPrefix(folded, "#"):
		return s.channel(ctx, typed)
	}
	// One list, so that nothing with another's name can get that one's messages.
	known, err := s.correspondents(ctx)
	if err != nil {
		return choice{}, err
	}
	if strings.Contains(folded, "/") {
		places, err := s.places(ctx, func(p place) bool { return p.isSession() || p.GetProjectId() != "" })
		if err != nil {
			return choice{}, err
		}
		known = slices.DeleteFunc(known, func(c choice) bool { return !strings.Contains(input.Fold(c.name), "/") })
		return choose("channel or session", typed, append(choicesOf(places, place.choice), known...))
	}
	chosen, err := choose("agent or member", typed, known)
	if errors.Is(err, errUnknownName) {
		err = fmt.Errorf("%w\n%s\nA channel starts with #, which a shell needs in quotes: '#general'.", err, howAgentsAppear) //nolint:staticcheck // Sentences for a person.
	}
	return chosen, err
}

// correspondents gives the agents and people that can be written to.
func (s *session) correspondents(ctx context.Context) ([]choice, error) {
	agents, agentsErr := s.agents(ctx)
	members, membersErr := s.members(ctx)
	return append(agentChoices(agents), memberChoices(members)...), cmp.Or(agentsErr, membersErr)
}

// conversationID finds a conversation to read, which may be one with somebody who has gone.
func (s *session) conversationID(ctx context.Context, typed string) (string, error) {
	to, err := s.address(ctx, typed)
	if errors.Is(err, errUnknownName) {
		past, pastErr := s.choosePlace(ctx, "conversation", typed, anyPlace)
		if !errors.Is(pastErr, errUnknownName) {
			return past.id, pastErr
		}
	}
	return to.conversationID, err
}
