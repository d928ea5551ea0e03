package service

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/inbox"
	"github.com/holdfast-chat/holdfast/actors/installation"
	"github.com/holdfast-chat/holdfast/actors/janitor"
	"github.com/holdfast-chat/holdfast/actors/lane"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// kinds ties each kind's rules to the runtime.
func (s *Service) kinds() []runtime.Hostable {
	return []runtime.Hostable{
		&runtime.Kind[*journalv1.Installation]{
			Name: ids.KindInstallation, Decide: installation.Decide, Evolve: installation.Evolve, View: cloned[*journalv1.Installation],
		},
		&runtime.Kind[*journalv1.Account]{
			Name: ids.KindAccount, Decide: account.Decide, Evolve: account.Evolve, View: cloned[*journalv1.Account],
		},
		&runtime.Kind[*journalv1.Organization]{
			Name: ids.KindOrganization, Decide: organization.Decide, Evolve: organization.Evolve, View: cloned[*journalv1.Organization],
			Deadline: organization.Deadline, Tick: organizationTick, React: s.organizationChanged,
		},
		&runtime.Kind[*journalv1.Connector]{
			Name: ids.KindConnector, Decide: connector.Rules{CloseGrace: s.config.CloseGrace}.Decide, Evolve: connector.Evolve,
			View: cloned[*journalv1.Connector], React: s.connectorChanged,
		},
		&runtime.Kind[*journalv1.Conversation]{
			Name: ids.KindConversation, Decide: conversation.Decide, Evolve: conversation.Evolve,
			View: func(c *journalv1.Conversation) any { return c },
		},
		&runtime.Kind[*journalv1.Lane]{
			Name: ids.KindLane, Decide: s.config.Lane.Decide, Evolve: lane.Evolve,
			Deadline: lane.Deadline, Tick: s.laneTick, OwedBy: lane.OwedBy, Patient: lane.Patient,
			View: func(l *journalv1.Lane) any { return len(l.Queue) }, React: s.laneChanged,
		},
		&runtime.Kind[*journalv1.Inbox]{Name: ids.KindInbox, Decide: inbox.Decide, Evolve: inbox.Evolve},
		&runtime.Kind[*journalv1.Janitor]{
			Name: ids.KindJanitor, Decide: janitor.Decide, Evolve: janitor.Evolve, Deadline: janitor.Deadline, React: s.janitorChanged,
			Tick: func(context.Context, string, *journalv1.Janitor) (any, error) { return janitor.Tick{}, nil },
		},
	}
}

func cloned[S proto.Message](state S) any { return proto.CloneOf(state) }

func organizationTick(_ context.Context, address string, _ *journalv1.Organization) (any, error) {
	id, _ := ids.SplitAddress(address)
	return organization.Tick{OrganizationID: id}, nil
}

func (s *Service) laneTick(ctx context.Context, address string, l *journalv1.Lane) (any, error) {
	if len(l.Queue) == 0 {
		return nil, nil
	}
	organizationID, connectorID, _ := ids.SplitLaneAddress(address)
	c, err := s.connector(ctx, organizationID, connectorID)
	if err != nil {
		return nil, err
	}
	o, err := s.organization(ctx, organizationID)
	if err != nil {
		return nil, err
	}
	return lane.Tick{
		Link: connector.Link(c), Revoked: c.Revoked, KeptFromMs: organization.KeptFrom(o, time.Now()), AwakeSince: s.awake.since(),
		Holds: func(route *journalv1.Route) bool { return holds(o, c, route) },
	}, nil
}

// holds reports whether a route's sender may still wake its agent.
func holds(o *journalv1.Organization, c *journalv1.Connector, route *journalv1.Route) bool {
	return connector.Reaches(c, route.AgentId, o.Members[route.SenderId])
}

func (s *Service) connector(ctx context.Context, organizationID, id string) (*journalv1.Connector, error) {
	return runtime.View[*journalv1.Connector](ctx, s.runtime, ids.ConnectorAddress(organizationID, id))
}

func (s *Service) organization(ctx context.Context, id string) (*journalv1.Organization, error) {
	return runtime.View[*journalv1.Organization](ctx, s.runtime, ids.OrganizationAddress(id))
}

func (s *Service) conversation(ctx context.Context, organizationID, id string) (*journalv1.Conversation, error) {
	if !ids.ValidConversation(id) {
		return nil, conversation.ErrNotFound
	}
	return runtime.View[*journalv1.Conversation](ctx, s.runtime, ids.ConversationAddress(organizationID, id))
}

func (s *Service) account(ctx context.Context, userID string) (*journalv1.Account, error) {
	return runtime.View[*journalv1.Account](ctx, s.runtime, ids.AccountAddress(userID))
}
