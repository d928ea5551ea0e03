package projections

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Message is a stored message and its deliveries.
type Message struct {
	conversation.Message
	// Deliveries are in the order in which they were made, retries included.
	Deliveries []*Delivery

	written, changed bool
	threadMs         int64
	moved            []*Delivery // Changed since the last push.
}

// Delivery is a delivery and its story.
type Delivery struct {
	*journalv1.Timeline
	queuedSequence uint64
	waitingBehind  string // Only a read finds this out.
	changed        bool
}

// NewMessage gives the message that an event stored, before its lanes have seen it.
func NewMessage(conversationID string, event *journalv1.Event, text string, files []*holdfastv1.File, sequence uint64) *Message {
	m := &Message{Message: conversation.Message{Sequence: sequence, ConversationID: conversationID, CreatedMs: event.AtMs, Stored: event.GetMessageStored(), Text: text}}
	if len(files) > 0 {
		m.Life = &journalv1.MessageLife{Files: files}
	}
	for _, route := range m.Stored.Routes {
		m.route(route, sequence, event.AtMs)
	}
	return m
}

func (m *Message) route(route *journalv1.Route, sequence uint64, atMs int64) {
	timeline := &journalv1.Timeline{Delivery: delivery.New(route), Entries: make([]*journalv1.TimelineEntry, 1, 5)}
	timeline.Entries[0] = &journalv1.TimelineEntry{AtMs: atMs, Kind: delivery.Queued}
	m.Deliveries = append(m.Deliveries, &Delivery{Timeline: timeline, queuedSequence: sequence, changed: true})
}

// Delivery gives one of the message's deliveries, or nil. The message may be nil.
func (m *Message) Delivery(id string) *Delivery {
	if m == nil {
		return nil
	}
	i := slices.IndexFunc(m.Deliveries, func(d *Delivery) bool { return d.Delivery.Route.DeliveryId == id })
	if i < 0 {
		return nil
	}
	return m.Deliveries[i]
}

// States gives where each of the message's deliveries stands.
func (m *Message) States() []*journalv1.Delivery {
	states := make([]*journalv1.Delivery, len(m.Deliveries))
	for i, d := range m.Deliveries {
		states[i] = d.Delivery
	}
	return states
}

// Public gives the message as the API shows it.
func (m *Message) Public() *holdfastv1.Message {
	_, answered := ids.SplitDelivery(m.Stored.DeliveryId)
	return &holdfastv1.Message{
		Id:                m.Stored.Id,
		ConversationId:    m.ConversationID,
		Kind:              m.Stored.Kind,
		AuthorId:          m.Stored.AuthorId,
		Text:              m.Text,
		CreatedAt:         Timestamp(m.CreatedMs),
		ThreadId:          m.Stored.ThreadId,
		ClientMessageId:   m.Stored.ClientMessageId,
		Chip:              delivery.Chip(m.States()),
		Deliveries:        public(m.Deliveries),
		ReplyToMessageId:  cmp.Or(answered, m.Stored.ReplyToId),
		ReplyToDeliveryId: m.Stored.DeliveryId,
		FirstPartId:       m.Stored.FirstPartId,
		Part:              m.Stored.Part,
		Parts:             m.Stored.Parts,
		Sequence:          m.Sequence,
		Files:             m.Life.GetFiles(),
		Reactions:         m.Life.GetReactions(),
		EditedAt:          Timestamp(m.Life.GetEditedMs()),
		Removed:           m.Life.GetRemoved(),
		ThreadReplyCount:  m.Life.GetThreadReplies(),
		LastThreadReplyAt: Timestamp(m.Life.GetLastThreadReplyMs()),
		MentionedUserIds:  m.Stored.Mentioned.GetUserIds(),
		MentionsAll:       m.Stored.Mentioned.GetAll(),
	}
}

func public(deliveries []*Delivery) []*holdfastv1.Delivery {
	list := make([]*holdfastv1.Delivery, len(deliveries))
	for i, d := range deliveries {
		list[i] = d.Public()
	}
	return list
}

// Public gives the delivery as the API shows it.
func (d *Delivery) Public() *holdfastv1.Delivery {
	state := d.Delivery
	shown := &holdfastv1.Delivery{
		Id:                     state.Route.DeliveryId,
		AgentId:                state.Route.AgentId,
		State:                  delivery.State(state),
		FailureReason:          state.FailureReason,
		FailureCause:           state.FailureCause,
		SupersededBy:           state.SupersededBy,
		WaitingBehindMessageId: d.waitingBehind,
		Silent:                 state.Silent,
	}
	if delivery.Taken(state) {
		shown.ReplyDeadline = Timestamp(state.DueMs)
	}
	return shown
}

// Timestamp turns the journal's milliseconds into the API's time, and 0 into none.
func Timestamp(ms int64) *timestamppb.Timestamp {
	if ms == 0 {
		return nil
	}
	return timestamppb.New(time.UnixMilli(ms))
}
