package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/work"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// workKind is what the service does alike for schedules, templates, events and tasks.
type workKind[S work.State] struct {
	prefix, name string
	notFound     error
	sees         func(S, work.Scene, string) bool
	decide       func(S, any, time.Time) (*journalv1.Decision, error)
}

// held is a piece of work in the hands of a member who sees it, or who is about to create it.
type held[S work.State] struct {
	state              S
	by                 work.Caller
	organizationID, id string
}

func (h held[S]) address() string { return ids.WorkAddress(h.organizationID, h.id) }

// newWork gives what a creation starts from.
func (h held[S]) newWork(projectID string, wordingSequence uint64) *journalv1.Work {
	c := h.by.Conversation
	return &journalv1.Work{
		OrganizationId: h.organizationID, Id: h.id, CreatorId: h.by.UserID, ByAgentId: h.by.AgentID, CreatedMs: time.Now().UnixMilli(),
		ConversationId: c.GetId(), ProjectId: cmp.Or(c.GetSettings().GetProjectId(), projectID), WordingSequence: wordingSequence,
	}
}

func (h held[S]) revision(wordingSequence uint64) work.Revision {
	return work.Revision{From: h.state.GetWork().Revision, WordingSequence: wordingSequence}
}

// ifReadable gives its conversation's id only to those who may read that.
func (h held[S]) ifReadable() string {
	if !h.by.Reads(h.by.UserID) {
		return ""
	}
	return h.by.Conversation.Id
}

func (m Member) caller(c *journalv1.Conversation) work.Caller {
	return work.Caller{Scene: work.Scene{Organization: m.Organization, Conversation: c}, UserID: m.UserId, AgentID: m.agentID}
}

// scene gives a piece of work's organization and conversation as they now are.
func (s *Service) scene(ctx context.Context, w *journalv1.Work) (scene work.Scene, err error) {
	if scene.Organization, err = s.organization(ctx, w.OrganizationId); err == nil && w.ConversationId != "" {
		scene.Conversation, err = s.conversation(ctx, w.OrganizationId, w.ConversationId)
	}
	return scene, err
}

func (k workKind[S]) hold(ctx context.Context, s *Service, by Member, state S) (held[S], error) {
	w := state.GetWork()
	if !work.Exists(w) {
		return held[S]{}, k.notFound
	}
	scene, err := s.scene(ctx, w)
	if err == nil && !k.sees(state, scene, by.UserId) {
		err = k.notFound
	}
	return held[S]{state, work.Caller{Scene: scene, UserID: by.UserId, AgentID: by.agentID}, w.OrganizationId, w.Id}, err
}

// get gives one that the member sees, as it now stands.
func (k workKind[S]) get(ctx context.Context, s *Service, by Member, id string) (held[S], error) {
	if id = strings.ToLower(strings.TrimSpace(id)); !ids.Valid(k.prefix, id) {
		return held[S]{}, k.notFound
	}
	state, err := runtime.View[S](ctx, s.runtime, ids.WorkAddress(by.OrganizationID, id))
	if err != nil {
		return held[S]{}, err
	}
	return k.hold(ctx, s, by, state)
}

// idFor gives the id that a member's request leads to each time, or a new one without a client id.
func (k workKind[S]) idFor(by Member, place, clientID string) string {
	return ids.Derive(k.prefix, by.OrganizationID, place, by.UserId, cmp.Or(clientID, rand.Text()))
}

// begin gives what is to be created, or what an earlier request with this client id has.
func (k workKind[S]) begin(ctx context.Context, s *Service, by Member, place, clientID string) (h held[S], exists bool, err error) {
	if err := input.Within("the client's id for it", clientID, input.ClientIDMax); err != nil {
		return h, false, err
	}
	h = held[S]{by: by.caller(nil), organizationID: by.OrganizationID, id: k.idFor(by, place, clientID)}
	if h.state, err = runtime.View[S](ctx, s.runtime, h.address()); err != nil || h.state.GetWork() == nil {
		return h, false, err
	}
	h, err = k.hold(ctx, s, by, h.state)
	return h, true, err
}

// ask sends a command, and gives the state after it. With a turn, the command is built once the read
// model shows what every earlier request with that turn has done.
func (h held[S]) ask(ctx context.Context, s *Service, turn string, command func() (any, error)) (held[S], error) {
	_, err := s.runtime.Ask(ctx, runtime.Request{
		To: h.address(), UniqueID: turn, AwaitHandoffs: true, LookUp: func(context.Context) (any, error) { return command() },
	})
	if err == nil {
		h.state, err = runtime.View[S](ctx, s.runtime, h.address())
	}
	return h, err
}

func (h held[S]) tell(ctx context.Context, s *Service, command any) (held[S], error) {
	return h.ask(ctx, s, "", func() (any, error) { return command, nil })
}

// write is [held.ask] for a command that names a wording.
func (k workKind[S]) write(ctx context.Context, s *Service, h held[S], wording *journalv1.Wording, turn string,
	command func(wordingSequence uint64) (any, error),
) (held[S], error) {
	sequence := h.state.GetWork().GetWordingSequence()
	if old, err := s.wordingToChange(ctx, h.state.GetWork()); err != nil {
		return h, err
	} else if !proto.Equal(old, wording) {
		// Tried first, so that a refused request stores nothing.
		trial, err := command(sequence + 1)
		if err == nil {
			_, err = k.decide(h.state, trial, time.Now())
		}
		if err == nil {
			sequence, err = s.putWording(ctx, h.organizationID, h.id, wording)
		}
		if err != nil {
			return h, err
		}
	}
	return h.ask(ctx, s, turn, func() (any, error) { return command(sequence) })
}

// revise makes a change from the present state, and again if someone else's came between.
func (k workKind[S]) revise(ctx context.Context, s *Service, by Member, id string, change func(held[S], *journalv1.Wording) (held[S], error)) (held[S], error) {
	for {
		h, err := k.get(ctx, s, by, id)
		if err != nil {
			return h, err
		}
		wording, err := s.wordingToChange(ctx, h.state.GetWork())
		if err != nil {
			return h, err
		}
		if h, err = change(h, wording); !errors.Is(err, work.ErrStale) {
			return h, err
		}
	}
}

// list gives what a query picks and the member sees.
func (k workKind[S]) list(ctx context.Context, s *Service, by Member, query projections.WorkQuery) ([]held[S], error) {
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	states, err := k.states(s, by, query)
	if err != nil {
		return nil, err
	}
	return k.holdAll(ctx, s, by, states)
}

func (k workKind[S]) states(s *Service, by Member, query projections.WorkQuery) ([]S, error) {
	if query.OrganizationID, query.Kind = by.OrganizationID, k.name; k.name != ids.KindTemplate {
		query.Reader = by.Member
	}
	return projections.ListWork[S](s.model, query)
}

func (k workKind[S]) holdAll(ctx context.Context, s *Service, by Member, states []S) (list []held[S], _ error) {
	for _, state := range states {
		if h, err := k.hold(ctx, s, by, state); err == nil {
			list = append(list, h)
		} else if !errors.Is(err, k.notFound) {
			return nil, err
		}
	}
	return list, nil
}

// workPage is one page of a list, as the API shows it.
type workPage[T any] struct {
	items    []T
	next     string
	position *holdfastv1.Position
}

func pageOfWork[S work.State, T any](ctx context.Context, s *Service, k workKind[S], by Member, request pageRequest, query projections.WorkQuery,
	show func(context.Context, held[S]) (T, error),
) (p workPage[T], err error) {
	states, next, err := page(ctx, s, request, func(state S) string { return state.GetWork().Id }, func(after string, limit int) ([]S, error) {
		query.After, query.Limit, p.position = after, limit, s.position(s.model.Position())
		return k.states(s, by, query)
	})
	if err != nil {
		return p, err
	}
	list, err := k.holdAll(ctx, s, by, states)
	for _, h := range list {
		shown, err := show(ctx, h)
		if err != nil {
			return p, err
		}
		p.items = append(p.items, shown)
	}
	p.next = next
	return p, err
}

// patched gives details with the fields of a mask taken from those given, or all of them without a mask.
func patched[D proto.Message](details, given D, mask *fieldmaskpb.FieldMask) (D, error) {
	if len(mask.GetPaths()) == 0 {
		return given, nil
	}
	into, from := details.ProtoReflect(), given.ProtoReflect()
	for _, path := range mask.Paths {
		switch field := into.Descriptor().Fields().ByName(protoreflect.Name(path)); {
		case field == nil:
			return details, refusal.New(refusal.ErrInvalid, "updateMask names %q, which is no field of details", input.Cut(path, input.NameMax))
		case from.Has(field):
			into.Set(field, from.Get(field))
		default:
			into.Clear(field)
		}
	}
	return details, nil
}

var errTwoPlaces = refusal.New(refusal.ErrInvalid, "give either conversationId or projectId")
