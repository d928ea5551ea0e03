package conversation

import (
	"errors"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// ErrIdentityConflict refuses a reply whose id already names other content.
var ErrIdentityConflict = errors.New("the outbound id was used for another message")

// Reply stores what an agent sent for a delivery, whether or not that delivery is still open.
type Reply struct {
	MessageID string
	Route     *journalv1.Route
	ThreadID  string // Of the delivered message.
	Text      string

	FirstPartID string
	Part, Parts int32
	Progress    bool
	// Cause makes the reply a failed-turn notice.
	Cause holdfastv1.FailureCause

	// Earlier and EarlierText are what is already stored under MessageID, in any conversation.
	Earlier     *journalv1.MessageStored
	EarlierText string
}

// Closes reports whether the reply ends its turn.
func (r Reply) Closes() bool { return !r.Progress && r.Part == r.Parts }

// ChangesNothing reports whether the reply is a repeat that does not newly end its turn.
func (r Reply) ChangesNothing() bool {
	return r.Earlier != nil && (!r.Closes() || r.Earlier.Kind != holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS && r.Earlier.Part == r.Earlier.Parts)
}

func (r Reply) kind() holdfastv1.MessageKind {
	switch {
	case r.Cause != holdfastv1.FailureCause_FAILURE_CAUSE_UNSPECIFIED:
		return holdfastv1.MessageKind_MESSAGE_KIND_NOTICE
	case r.Progress:
		return holdfastv1.MessageKind_MESSAGE_KIND_PROGRESS
	}
	return holdfastv1.MessageKind_MESSAGE_KIND_REPLY
}

func (r Reply) isNotice() bool { return r.kind() == holdfastv1.MessageKind_MESSAGE_KIND_NOTICE }

func (r Reply) step() *journalv1.Step {
	step := &journalv1.Step{Kind: delivery.Progressed, MessageId: r.MessageID}
	if r.isNotice() {
		step.Kind, step.FailureReason, step.FailureCause = delivery.GaveUp, delivery.AgentTurnFailed, r.Cause
	} else if r.Closes() {
		step.Kind = delivery.Replied
	}
	return step
}

func reply(c *journalv1.Conversation, r Reply) (*journalv1.Decision, error) {
	if r.Earlier != nil {
		return repeatedReply(c, r)
	}
	if r.isNotice() {
		r.Text = delivery.Notice(r.Cause)
	}
	stored := store(c, &journalv1.MessageStored{
		Id:          r.MessageID,
		Kind:        r.kind(),
		AuthorId:    r.Route.AgentId,
		ThreadId:    r.ThreadID,
		DeliveryId:  r.Route.DeliveryId,
		FirstPartId: r.FirstPartID,
		Part:        r.Part,
		Parts:       r.Parts,
	}, r.Text)
	stored.Handoffs = append(stored.Handoffs, report(c, r.Route, r.step()))
	return stored, nil
}

// repeatedReply stores no message. Only content is compared: the progress mark and the number of
// parts may rightly change between two sends, and a notice's text is ours.
func repeatedReply(c *journalv1.Conversation, r Reply) (*journalv1.Decision, error) {
	earlier := r.Earlier
	wasNotice := earlier.Kind == holdfastv1.MessageKind_MESSAGE_KIND_NOTICE
	if earlier.DeliveryId != r.Route.DeliveryId || wasNotice != r.isNotice() || !wasNotice && r.EarlierText != r.Text {
		return nil, ErrIdentityConflict
	}
	if r.ChangesNothing() {
		return nil, nil
	}
	// The turn ended on what it had sent as progress, which now becomes its answer.
	promoted := &journalv1.ReplyPromoted{MessageId: earlier.Id, FirstPartId: earlier.FirstPartId}
	return &journalv1.Decision{
		Events:   []*journalv1.Event{{Body: &journalv1.Event_ReplyPromoted{ReplyPromoted: promoted}}},
		Handoffs: []*journalv1.Handoff{report(c, r.Route, r.step())},
	}, nil
}
