package conversation

import (
	"errors"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var (
	// ErrIdentityConflict refuses an agent's message whose id already names other content.
	ErrIdentityConflict = errors.New("the outbound id was used for another message")
	// ErrClosedToAgents refuses a post where only people may write.
	ErrClosedToAgents = errors.New("agents may not post here")
)

// Say stores an agent's message: a reply, whether or not its delivery is still open, or else a post.
type Say struct {
	Draft
	AgentID string
	// Answers is the delivery that a reply is for.
	Answers *journalv1.Route

	FirstPartID string
	Part, Parts int32
	Progress    bool
	// Cause makes a reply a failed-turn notice.
	Cause holdfastv1.FailureCause

	// MentionsAgent is set if it names another agent, whether or not that wakes it here.
	MentionsAgent bool
	WakesMax      int32

	// Earlier is what is already stored under its id, in any conversation.
	Earlier *Message
}

// Closes reports whether the message ends a turn.
func (s Say) Closes() bool { return s.Answers != nil && !s.Progress && s.Part == s.Parts }

// ChangesNothing reports whether the message is a repeat that does not newly end its turn.
func (s Say) ChangesNothing() bool {
	if s.Earlier == nil {
		return false
	}
	earlier := s.Earlier.Stored
	return !s.Closes() || earlier.Kind != holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS && earlier.Part == earlier.Parts
}

func (s Say) isNotice() bool { return s.Cause != holdfastv1.FailureCause_FAILURE_CAUSE_UNSPECIFIED }

func (s Say) kind() holdfastv1.MessageKind {
	switch {
	case s.Answers == nil:
		return holdfastv1.MessageKind_MESSAGE_KIND_POST
	case s.isNotice():
		return holdfastv1.MessageKind_MESSAGE_KIND_NOTICE
	case s.Progress:
		return holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS
	}
	return holdfastv1.MessageKind_MESSAGE_KIND_REPLY
}

func (s Say) step() *journalv1.Step {
	step := &journalv1.Step{Kind: delivery.Progressed, MessageId: s.MessageID}
	if s.isNotice() {
		step.Kind, step.FailureReason, step.FailureCause = delivery.GaveUp, delivery.AgentTurnFailed, s.Cause
	} else if s.Closes() {
		step.Kind = delivery.Replied
	}
	return step
}

func say(c *journalv1.Conversation, s Say, now time.Time) (*journalv1.Decision, error) {
	switch {
	case s.Earlier != nil:
		return repeated(c, s)
	case s.isNotice():
		s.Text = delivery.Notice(s.Cause)
	case s.Answers != nil: // An answer that was asked for is never turned away.
	case c.Settings.GetArchived():
		return nil, ErrArchived
	case c.Channel.GetPurpose() == Announcements:
		return nil, ErrClosedToAgents
	}
	var withheld *journalv1.Decision
	s.Routes, withheld = limitWakes(c, s, now)
	stored := store(c, s.Draft, &journalv1.MessageStored{
		Kind:        s.kind(),
		AuthorId:    s.AgentID,
		DeliveryId:  s.Answers.GetDeliveryId(),
		FirstPartId: s.FirstPartID,
		Part:        s.Part,
		Parts:       s.Parts,
	}, now)
	if s.Answers != nil {
		// First, so that an agent that it wakes on the same lane does not wait behind a turn that has ended.
		stored.Handoffs = slices.Insert(stored.Handoffs, 0, report(c, s.Answers, s.step()))
	}
	stored.Events, stored.Texts = append(stored.Events, withheld.GetEvents()...), append(stored.Texts, withheld.GetTexts()...)
	return stored, nil
}

// repeated stores no message. Only content is compared: the progress mark and the number of parts may
// rightly change between two sends, a notice's text is ours, and a removed message has none.
func repeated(c *journalv1.Conversation, s Say) (*journalv1.Decision, error) {
	earlier := s.Earlier.Stored
	wasNotice := earlier.Kind == holdfastv1.MessageKind_MESSAGE_KIND_NOTICE
	sameText := wasNotice || s.Earlier.Life.GetRemoved() || s.Earlier.Text == s.Text
	if s.Earlier.ConversationID != c.Id || earlier.DeliveryId != s.Answers.GetDeliveryId() || wasNotice != s.isNotice() || !sameText {
		return nil, ErrIdentityConflict
	}
	if s.ChangesNothing() {
		return nil, nil
	}
	// The turn ended on what it had sent as progress, which now becomes its answer.
	promoted := &journalv1.ReplyPromoted{MessageId: earlier.Id, FirstPartId: earlier.FirstPartId}
	return &journalv1.Decision{
		Events:   []*journalv1.Event{{Body: &journalv1.Event_ReplyPromoted{ReplyPromoted: promoted}}},
		Handoffs: []*journalv1.Handoff{report(c, s.Answers, s.step())},
	}, nil
}
