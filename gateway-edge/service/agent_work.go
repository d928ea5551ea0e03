package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/holdfast-chat/holdfast/actors/calendar"
	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/work"
	"github.com/holdfast-chat/holdfast/gateway-edge/wire"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// turnAgeMax is for how long a person's message lends their rights to the agent that it woke.
const turnAgeMax = 12 * time.Hour

// agentRequest is a work request whose agent may act for a person.
type agentRequest struct {
	s *Service
	// by is that person, with the agent's id.
	by           Member
	conversation *journalv1.Conversation
	// sharedWork is set if a channel's or project's task or event woke the agent in a direct conversation.
	sharedWork *journalv1.Work
	gateway    *journalv1.Connector
	g          *Gateway
	outboundID string
	args       *arguments
	result     *wire.Frame
}

var agentActions = map[string]func(*agentRequest, context.Context) error{
	"tasks create": (*agentRequest).createTask, "tasks update": (*agentRequest).updateTask,
	"tasks list": (*agentRequest).listTasks, "tasks comment": (*agentRequest).comment,
	"calendar create": (*agentRequest).createEvent, "calendar update": (*agentRequest).updateEvent, "calendar cancel": (*agentRequest).cancelEvent,
	"calendar respond": (*agentRequest).respond, "calendar list": (*agentRequest).listEvents,
	"projects create": (*agentRequest).createProject, "projects list": (*agentRequest).listProjects, "projects make_live": (*agentRequest).makeLive,
}

// Work answers a work.request frame with its result or its refusal.
func (g *Gateway) Work(ctx context.Context, frame *wire.Frame) *wire.Frame {
	asked := cmp.Or(frame.Work, &wire.Work{})
	act := agentActions[asked.Tool+" "+asked.Action]
	r, err := g.authorize(ctx, frame)
	if err == nil && act == nil {
		err = refusal.New(refusal.ErrInvalid, "this server has no such tool or action")
	}
	if err == nil {
		r.args = &arguments{given: asked.Args}
		err = act(r, ctx)
	}
	if err == nil {
		return r.result
	}
	rejected := &wire.Frame{Type: wire.TypeWorkRejected, OutboundID: frame.OutboundID, Reason: wire.RefusalHistoryBusy}
	if reason, ok := errors.AsType[refused](err); ok {
		rejected.Reason = string(reason)
	}
	for _, known := range workReasons {
		if errors.Is(err, known.cause) {
			rejected.Reason, rejected.Work = known.reason, &wire.Work{Detail: err.Error()}
			break
		}
	}
	return rejected
}

var workReasons = []struct {
	cause  error
	reason string
}{
	{calendar.ErrNotOwn, wire.RefusalNotOwnEvent},
	{refusal.ErrInvalid, wire.RefusalInvalidRequest},
	{refusal.ErrDenied, wire.RefusalNotAllowed},
	{refusal.ErrNotFound, wire.RefusalNotFound},
	{refusal.ErrNotNow, wire.RefusalRefused},
	{refusal.ErrLimit, wire.RefusalRateLimited},
}

// authorize finds the person behind the delivery that a request names, with their rights as they now are.
func (g *Gateway) authorize(ctx context.Context, frame *wire.Frame) (*agentRequest, error) {
	if !g.s.floods.allow("work " + g.ConnectorID) {
		return nil, refused(wire.RefusalRateLimited)
	}
	t, err := g.turn(ctx, frame.EventID)
	switch {
	case err != nil && !errors.Is(err, ErrDeliveryUnknown):
		return nil, err
	case err != nil, t.conversationID != conversationIn(frame.ChannelID), t.route.AgentId != ids.AgentOf(g.ConnectorID, frame.AgentID):
		return nil, refused(wire.RefusalUnavailable)
	case ids.IsAgent(t.authorID):
		return nil, refused(wire.RefusalNoPerson)
	case time.Since(time.UnixMilli(t.createdMs)) > turnAgeMax:
		return nil, refused(wire.RefusalStaleTurn)
	}
	o, gateway, factsErr := g.facts(ctx)
	c, err := g.s.conversation(ctx, g.OrganizationID, t.conversationID)
	if err := cmp.Or(factsErr, err); err != nil {
		return nil, err
	}
	if !holds(o, gateway, t.route) || !conversation.MayRead(c, o.Members[t.authorID]) {
		return nil, refused(wire.RefusalUnavailable)
	}
	shared, err := g.sharedWorkBehind(ctx, c, t.route)
	if err != nil {
		return nil, err
	}
	return &agentRequest{
		s: g.s, g: g, conversation: c, sharedWork: shared, gateway: gateway, outboundID: frame.OutboundID,
		by:     Member{Member: o.Members[t.authorID], OrganizationID: g.OrganizationID, Organization: o, agentID: t.route.AgentId},
		result: &wire.Frame{Type: wire.TypeWorkResult, OutboundID: frame.OutboundID, Work: &wire.Work{}},
	}, nil
}

// sharedWorkBehind gives the channel's or project's task or event that posted a turn's message in a direct
// conversation, or nil. An agent in a channel can bring such a message about, so it must lend no wider reach.
func (g *Gateway) sharedWorkBehind(ctx context.Context, c *journalv1.Conversation, route *journalv1.Route) (*journalv1.Work, error) {
	if c.Channel != nil {
		return nil, nil
	}
	message, err := g.s.carrying(ctx, route.DeliveryId)
	if err != nil || !message.Stored.Automatic {
		return nil, err
	}
	// A run reports to its task. Any other such message has its task or event second in its client id.
	address := route.ReportTo
	if parts := strings.Split(message.Stored.ClientMessageId, "-"); len(parts) > 1 && (ids.Valid(ids.Task, parts[1]) || ids.Valid(ids.Event, parts[1])) {
		address = ids.WorkAddress(g.OrganizationID, parts[1])
	}
	if address == "" {
		return nil, nil
	}
	state, err := runtime.View[work.State](ctx, g.s.runtime, address)
	if err != nil {
		return nil, err
	}
	scene, err := g.s.scene(ctx, state.GetWork())
	if err != nil || !scene.Shared(state.GetWork()) {
		return nil, err
	}
	return state.GetWork(), nil
}

// clientID makes a request that is sent again create nothing more.
func (r *agentRequest) clientID() string {
	return ids.Derive("agent-", r.g.ConnectorID, r.outboundID)
}

// mayCreate counts a creation against the agent's limit.
func (r *agentRequest) mayCreate() error {
	if !r.s.creations.allow(r.by.agentID) {
		return refused(wire.RefusalRateLimited)
	}
	return nil
}

// mayRearrange counts a change that can wake an agent as a creation. Such wakes are in a person's name, so
// agents that hand work back and forth would otherwise never be stopped.
func (r *agentRequest) mayRearrange(involvesAgent bool, waking ...string) error {
	if involvesAgent && slices.ContainsFunc(waking, func(name string) bool { return r.args.given[name] != nil }) {
		return r.mayCreate()
	}
	return nil
}

func (r *agentRequest) projectID() string { return r.conversation.Settings.GetProjectId() }

var errNoProject = refusal.New(refusal.ErrInvalid, "this conversation is in no project")

// home gives the conversation or else the project that a request is about, unless it names the project.
func (r *agentRequest) home() (conversationID, projectID string) {
	switch w := r.sharedWork; {
	case w == nil:
		return r.conversation.Id, ""
	case w.ConversationId == "":
		return "", w.ProjectId
	default:
		return w.ConversationId, ""
	}
}

// place gives where something is to be created.
func (r *agentRequest) place() (conversationID, projectID string) {
	if r.args.word("place", "conversation", "project") != "project" {
		return r.home()
	}
	if r.projectID() == "" {
		r.args.fail(errNoProject)
	}
	return "", r.projectID()
}

// scope narrows a list to the conversation or the project. The caller deals with any other scope.
func (r *agentRequest) scope(others ...string) (scope string, query projections.WorkQuery) {
	switch scope = r.args.word("scope", append([]string{"conversation", "project", "person"}, others...)...); scope {
	case "", "conversation":
		query.ConversationID, query.ProjectID = r.home()
	case "project":
		if query.ProjectID = r.projectID(); query.ProjectID == "" {
			r.args.fail(errNoProject)
		}
	}
	return scope, query
}

// reaches confines an agent more narrowly than its person, since it may repeat what it reads to all in
// its conversation: to that conversation, to what all of its project see, and only when it is alone with
// the person, to what they take part in elsewhere.
func (r *agentRequest) reaches(w *journalv1.Work, scene work.Scene, takesPart bool) bool {
	near := w.ConversationId == r.conversation.Id || takesPart && r.conversation.Channel == nil
	if shared := r.sharedWork; shared != nil {
		near = w.Id == shared.Id || takesPart && w.ConversationId == shared.ConversationId && w.ProjectId == shared.ProjectId
	}
	return near || w.ProjectId != "" && w.ProjectId == r.projectID() && (scene.Conversation == nil || conversation.IsOpen(scene.Conversation))
}

func (r *agentRequest) name(ctx context.Context, id string) string {
	name, err := r.s.nameOf(ctx, r.by.OrganizationID, r.by.Organization, id)
	r.args.fail(err)
	return name
}
