package conversation

import (
	"slices"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// SetMember adds a member of the organization to a private channel, or takes one out.
type SetMember struct {
	By      *journalv1.Member
	UserID  string
	Belongs bool
}

func setMember(c *journalv1.Conversation, command SetMember) (*journalv1.Decision, error) {
	by := command.By
	switch {
	case !MayRead(c, by.UserId):
		return nil, ErrNotFound
	case !c.Channel.GetPrivate():
		return nil, refusal.New(refusal.ErrNotNow, "only a private channel has members to add or remove")
	case !command.Belongs && by.UserId != command.UserID && by.UserId != c.Channel.CreatorId && by.Role < holdfastv1.Role_ROLE_ADMIN:
		return nil, refusal.New(refusal.ErrDenied, "only the channel's creator, an Owner or an Admin may remove someone else")
	}
	return changeMembership(c, &journalv1.ChannelMembership{UserId: command.UserID, Belongs: command.Belongs, ById: by.UserId}), nil
}

func changeMembership(c *journalv1.Conversation, change *journalv1.ChannelMembership) *journalv1.Decision {
	if slices.Contains(c.MemberIds, change.UserId) == change.Belongs {
		return nil
	}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_ChannelMembershipChanged{ChannelMembershipChanged: change}})
}
