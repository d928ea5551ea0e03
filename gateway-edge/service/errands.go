package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// errandsAtOnce fills the journal's batches, and stays below what one conversation admits.
const errandsAtOnce = 512

var errLostAccess = refusal.New(refusal.ErrDenied, "the sender has lost access")

// posting is how one errand becomes a message.
type posting struct {
	conversationID string
	// outdated is set if what the errand is about has changed, so that it should not be posted.
	outdated bool
	// write checks the sender, opens the conversation if need be, and gives the message.
	write func(ctx context.Context, by Member) (text, threadID string, err error)
	// reportTo is the actor that wants to know how the agent's turn ends.
	reportTo string
	// startedThread, if set, is told of a message that stands in no thread.
	startedThread func(ctx context.Context, messageID string) error
}

type errandKey struct {
	address string
	number  uint64
}

// errandsOf gives the effect that makes an attempt at each errand that an actor starts, in their order.
func errandsOf[S work.State](s *Service, plan func(S, work.Scene, *journalv1.Errand) posting) func(string, *journalv1.Event) {
	return func(address string, event *journalv1.Event) {
		var numbers []uint64
		for _, number := range event.GetAutomation().GetErrandsStarted().GetNumbers() {
			if _, running := s.posting.LoadOrStore(errandKey{address, number}, true); !running {
				numbers = append(numbers, number)
			}
		}
		if len(numbers) == 0 {
			return
		}
		s.effects.Go(func() {
			for _, number := range numbers {
				// The actor starts an attempt again if it hears nothing of it.
				_ = inSlot(s.ctx, s.errands, func() error { return attempt(s.ctx, s, address, number, plan) })
				s.posting.Delete(errandKey{address, number})
			}
		})
	}
}

func attempt[S work.State](ctx context.Context, s *Service, address string, number uint64, plan func(S, work.Scene, *journalv1.Errand) posting) error {
	state, err := runtime.View[S](ctx, s.runtime, address)
	e := work.Errand(state.GetWork(), number)
	if e == nil {
		return err
	}
	ended := &journalv1.ErrandEnded{Number: number}
	scene, err := s.scene(ctx, state.GetWork())
	if err == nil {
		err = s.post(ctx, state.GetWork().OrganizationId, e, plan(state, scene, e), ended)
	}
	var report any = ended
	switch ended.Reason = cmp.Or(ended.Reason, whyRefused(err)); {
	case errors.Is(err, runtime.ErrBusy):
		return err
	case err != nil && ended.Reason == 0:
		report = &journalv1.ErrandFailed{Number: number}
	}
	_, reportErr := s.runtime.Ask(ctx, runtime.Request{To: address, Command: report, Essential: true})
	if reportErr == nil && err != nil && ended.Reason == 0 { // Otherwise the node is closing, which is what failed the post.
		s.config.Log.Warn().Err(err).Str("actor", address).Msg("an automation failed to post")
	}
	return reportErr
}

// post sends an errand's message as any other of its sender's, unless an earlier attempt has.
func (s *Service) post(ctx context.Context, organizationID string, e *journalv1.Errand, p posting, ended *journalv1.ErrandEnded) error {
	id := ids.PersonMessage(p.conversationID, e.SenderId, e.ClientMessageId)
	if err := s.runtime.Settle(ctx, id); err != nil {
		return err
	}
	earlier, err := s.model.Message(id)
	if err != nil {
		return err
	}
	var threadID string
	if earlier != nil {
		threadID = earlier.Stored.ThreadId
	} else {
		if ended.Reason = work.Lapsed(e, time.Now()); p.outdated {
			ended.Reason = cmp.Or(ended.Reason, work.Paused)
		}
		if ended.Reason != 0 {
			return nil
		}
		if threadID, err = s.sendErrand(ctx, organizationID, e, p); err != nil {
			return err
		}
	}
	if ended.MessageId = id; p.startedThread != nil && threadID == "" {
		return p.startedThread(ctx, id)
	}
	return nil
}

func (s *Service) sendErrand(ctx context.Context, organizationID string, e *journalv1.Errand, p posting) (threadID string, err error) {
	by, err := s.Member(ctx, e.SenderId, organizationID)
	if err != nil {
		return "", err
	}
	if err := by.active(); err != nil {
		return "", err
	}
	request := &holdfastv1.SendMessageRequest{ConversationId: p.conversationID, ClientMessageId: e.ClientMessageId}
	if request.Text, request.ThreadId, err = p.write(ctx, by); err == nil {
		_, err = s.send(ctx, by, request, origin{automatic: true, reportTo: p.reportTo})
	}
	return request.ThreadId, err
}

// whyRefused gives no reason for an error that another attempt might not meet.
func whyRefused(err error) holdfastv1.RunReason {
	switch {
	case errors.Is(err, organization.ErrSuspended):
		return work.Suspended
	case errors.Is(err, organization.ErrArchived):
		return work.Archived
	case errors.Is(err, refusal.ErrNotFound), errors.Is(err, refusal.ErrDenied):
		return work.LostAccess
	case errors.Is(err, refusal.ErrNotNow), errors.Is(err, refusal.ErrInvalid), errors.Is(err, refusal.ErrLimit), errors.Is(err, refusal.ErrExpired):
		return work.Rejected
	}
	return 0
}

// directWith gives the id of a person's direct conversation with an agent or a person.
func directWith(organizationID, userID, otherID string) string {
	if ids.IsAgent(otherID) {
		return ids.DirectOf(userID, otherID)
	}
	return ids.DirectBetween(organizationID, userID, otherID)
}

// openWith opens that conversation, if the member may.
func (s *Service) openWith(ctx context.Context, by Member, otherID string) (*journalv1.Conversation, error) {
	request := &holdfastv1.OpenDirectRequest{UserId: otherID}
	if ids.IsAgent(otherID) {
		request = &holdfastv1.OpenDirectRequest{AgentId: otherID}
	}
	opened, err := s.OpenDirect(ctx, by, request)
	if err != nil {
		return nil, err
	}
	return s.conversation(ctx, by.OrganizationID, opened.Conversation.Id)
}
