package conversation

import (
	"slices"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// EmojiMax is how many different reactions one message can have.
const EmojiMax = 50

// ErrTooManyReactions refuses one more kind of reaction.
var ErrTooManyReactions = refusal.New(refusal.ErrNotNow, "this message already has %d different reactions", EmojiMax)

// React gives a reaction or takes it back. It comes from a person, or from an agent for one of its deliveries.
type React struct {
	By      *journalv1.Member
	Answers *journalv1.Delivery

	Message *Message
	Emoji   string
	Given   bool
}

func react(c *journalv1.Conversation, command React) (*journalv1.Decision, error) {
	reactions := command.Message.Life.GetReactions()
	set := &journalv1.ReactionSet{MessageId: command.Message.Stored.Id, ReactorId: command.By.GetUserId(), Emoji: command.Emoji, Given: command.Given}
	reacted, i := &journalv1.Decision{}, indexOfEmoji(reactions, command.Emoji)
	if d := command.Answers; d != nil {
		if set.ReactorId = d.Route.AgentId; command.Given && d.State != delivery.Responded {
			reacted.Handoffs = append(reacted.Handoffs, report(c, d.Route, &journalv1.Step{Kind: delivery.Reacted}))
		}
	}
	switch has := i >= 0 && slices.Contains(reactions[i].ReactorIds, set.ReactorId); {
	case command.Answers == nil && !MayRead(c, command.By):
		return nil, ErrNotFound
	case command.Answers == nil && c.Settings.GetArchived():
		return nil, ErrArchived
	case command.Message.Life.GetRemoved():
		return nil, ErrRemoved
	case has == command.Given:
	case i < 0 && len(reactions) >= EmojiMax:
		return nil, ErrTooManyReactions
	default:
		reacted.Events = []*journalv1.Event{{Body: &journalv1.Event_ReactionSet{ReactionSet: set}}}
	}
	return reacted, nil
}

// indexOfEmoji overlooks the selector that some keyboards add to an emoji and others leave out.
func indexOfEmoji(reactions []*holdfastv1.Reaction, emoji string) int {
	bare := func(emoji string) string { return strings.ReplaceAll(emoji, "\uFE0F", "") }
	return slices.IndexFunc(reactions, func(r *holdfastv1.Reaction) bool { return bare(r.Emoji) == bare(emoji) })
}

// WithReaction gives a message's reactions after an event. It may change them in place.
func WithReaction(reactions []*holdfastv1.Reaction, set *journalv1.ReactionSet) []*holdfastv1.Reaction {
	i := indexOfEmoji(reactions, set.Emoji)
	if i < 0 {
		i, reactions = len(reactions), append(reactions, &holdfastv1.Reaction{Emoji: set.Emoji})
	}
	r := reactions[i]
	if r.ReactorIds = slices.DeleteFunc(r.ReactorIds, func(id string) bool { return id == set.ReactorId }); set.Given {
		r.ReactorIds = append(r.ReactorIds, set.ReactorId)
	}
	return slices.DeleteFunc(reactions, func(r *holdfastv1.Reaction) bool { return len(r.ReactorIds) == 0 })
}
