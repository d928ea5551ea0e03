package projections

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/inbox"
	"github.com/holdfast-chat/holdfast/actors/organization"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// The topics of pushes.
const (
	TopicChips         = "chips"
	TopicMessages      = "messages"
	TopicNotifications = "notifications"
	TopicChanges       = "changes"
)

// Pusher brings news to people's apps.
type Pusher interface {
	// Push calls build at most once, and only if one of these people is listening. It must not block.
	Push(organizationID string, userIDs []string, topic string, build func() proto.Message)
}

func (p *projector) position() *holdfastv1.Position {
	return &holdfastv1.Position{Epoch: p.epoch, Sequence: p.sequence}
}

// audience chooses who hears of a message now, so that a change of access needs no change to any
// subscription. Nobody hears of one that has expired. The list lasts until the next call.
func (p *projector) audience(message *Message) (c *journalv1.Conversation, userIDs []string, err error) {
	if p.pusher == nil {
		return nil, nil, nil
	}
	if c, err = p.conversation(message.ConversationID); err != nil {
		return nil, nil, err
	}
	o, err := p.organization(c.OrganizationId)
	if err != nil || message.CreatedMs < organization.KeptFrom(o, time.Now()) {
		return nil, nil, err
	}
	userIDs = p.recipients[:0]
	for _, id := range c.MemberIds {
		if conversation.MayRead(c, o.Members[id]) {
			userIDs = append(userIDs, id)
		}
	}
	if conversation.IsOpen(c) {
		userIDs = membersWho(userIDs, o, func(m *journalv1.Member) bool { return conversation.MayRead(c, m) })
	}
	p.recipients = userIDs
	return c, userIDs, nil
}

func membersWho(userIDs []string, o *journalv1.Organization, wanted func(*journalv1.Member) bool) []string {
	for id, m := range o.Members {
		if wanted(m) {
			userIDs = append(userIDs, id)
		}
	}
	return userIDs
}

func (p *projector) pushMessage(message *Message, changed bool) error {
	c, userIDs, err := p.audience(message)
	if len(userIDs) == 0 {
		return err
	}
	build := func() proto.Message {
		return &holdfastv1.MessagePush{Message: message.Public(), Position: p.position(), Changed: changed}
	}
	if p.pusher.Push(c.OrganizationId, userIDs, TopicMessages, build); changed {
		return nil
	}
	levels, err := p.chosenLevels(c.Id)
	if err != nil {
		return err
	}
	notified := slices.DeleteFunc(userIDs, func(id string) bool { return !inbox.Notifies(message.Stored, id, inbox.Level(c, levels[id])) })
	p.pusher.Push(c.OrganizationId, notified, TopicNotifications, build)
	return nil
}

// pushChips tells of the messages whose deliveries one record has changed.
func (p *projector) pushChips() error {
	for _, message := range p.moved {
		c, userIDs, err := p.audience(message)
		if err != nil {
			return err
		}
		if len(userIDs) > 0 {
			p.pusher.Push(c.OrganizationId, userIDs, TopicChips, func() proto.Message {
				return &holdfastv1.ChipPush{
					ConversationId: message.ConversationID,
					MessageId:      message.Stored.Id,
					Chip:           delivery.Chip(message.States()),
					Deliveries:     public(message.moved),
					Position:       p.position(),
				}
			})
		}
		message.moved = message.moved[:0]
	}
	clear(p.moved)
	p.moved = p.moved[:0]
	return nil
}

func (p *projector) pushChange(organizationID string, userIDs []string, kind holdfastv1.ChangeKind, conversationID string) {
	if p.pusher != nil {
		p.pusher.Push(organizationID, userIDs, TopicChanges, func() proto.Message {
			return &holdfastv1.ChangePush{Kind: kind, ConversationId: conversationID, Position: p.position()}
		})
	}
}

func (p *projector) pushChangeTo(organizationID string, kind holdfastv1.ChangeKind, conversationID string, concerned func(*journalv1.Member) bool) error {
	if p.pusher == nil {
		return nil
	}
	o, err := p.organization(organizationID)
	if err == nil {
		p.pushChange(organizationID, membersWho(nil, o, concerned), kind, conversationID)
	}
	return err
}
