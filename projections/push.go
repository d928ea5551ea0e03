package projections

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// The topics of pushes.
const (
	TopicChips    = "chips"
	TopicMessages = "messages"
)

// Pusher brings news to people's apps.
type Pusher interface {
	// Push calls build at most once, and only if one of these people is listening. It must not block.
	Push(organizationID string, userIDs []string, topic string, build func() proto.Message)
}

// push chooses its recipients now, so that a change of access needs no change to any subscription.
func (p *projector) push(message *Message, topic string, build func() proto.Message) error {
	if p.pusher == nil {
		return nil
	}
	c, err := p.conversation(message.ConversationID)
	if err != nil {
		return err
	}
	recipients, err := p.membersOf(c.OrganizationId)
	if err != nil {
		return err
	}
	if members := recipients; !conversation.OpenToAll(c) {
		recipients = slices.DeleteFunc(slices.Clone(c.MemberIds), func(userID string) bool {
			_, stays := slices.BinarySearch(members, userID)
			return !stays
		})
	}
	p.pusher.Push(c.OrganizationId, recipients, topic, build)
	return nil
}

func (p *projector) pushMessage(message *Message, sequence uint64) error {
	return p.push(message, TopicMessages, func() proto.Message {
		return &holdfastv1.MessagePush{Message: message.Public(), Position: &holdfastv1.Position{Epoch: p.epoch, Sequence: sequence}}
	})
}

// pushChips tells of the messages whose deliveries one record has changed.
func (p *projector) pushChips(sequence uint64) error {
	for _, message := range p.moved {
		if err := p.push(message, TopicChips, func() proto.Message {
			return &holdfastv1.ChipPush{
				ConversationId: message.ConversationID,
				MessageId:      message.Stored.Id,
				Chip:           delivery.Chip(message.States()),
				Deliveries:     public(message.moved),
				Position:       &holdfastv1.Position{Epoch: p.epoch, Sequence: sequence},
			}
		}); err != nil {
			return err
		}
		message.moved = message.moved[:0]
	}
	clear(p.moved)
	p.moved = p.moved[:0]
	return nil
}
