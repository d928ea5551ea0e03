package conversation

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// SetMember adds a member of the organization to a private channel, or takes one out.
type SetMember struct {
	By, Whom *journalv1.Member
	Belongs  bool
}

// IsOpen reports whether the conversation is a channel that all of its organization or project may read.
func IsOpen(c *journalv1.Conversation) bool { return c.Channel != nil && !c.Channel.Private }

// MayRead reports whether someone may read the conversation. m is nil if they are no member of the
// organization. Owners and Admins are no exception.
func MayRead(c *journalv1.Conversation, m *journalv1.Member) bool {
	return m != nil && inReach(c, m) && (IsOpen(c) || slices.Contains(c.MemberIds, m.UserId))
}

// inReach keeps a project's channels to its members.
func inReach(c *journalv1.Conversation, m *journalv1.Member) bool {
	return c.Channel == nil || CheckProject(c.Settings.ProjectId, m) == nil
}

func manages(c *journalv1.Conversation, m *journalv1.Member) bool {
	return m.UserId == c.Channel.CreatorId || m.Role >= holdfastv1.Role_ROLE_ADMIN
}

func setMember(c *journalv1.Conversation, command SetMember) (*journalv1.Decision, error) {
	by, whom := command.By, command.Whom
	switch {
	case !MayRead(c, by):
		return nil, ErrNotFound
	case !c.Channel.GetPrivate():
		return nil, refusal.New(refusal.ErrNotNow, "only a private channel has members to add or remove")
	case command.Belongs && !inReach(c, whom):
		return nil, refusal.New(refusal.ErrNotNow, "add them to the channel's project first")
	case !command.Belongs && by.UserId != whom.UserId && !manages(c, by):
		return nil, refusal.New(refusal.ErrDenied, "only the channel's creator, an Owner or an Admin may remove someone else")
	}
	return changeMembership(c, &journalv1.ChannelMembership{UserId: whom.UserId, Belongs: command.Belongs, ById: by.UserId}), nil
}

func changeMembership(c *journalv1.Conversation, change *journalv1.ChannelMembership) *journalv1.Decision {
	if slices.Contains(c.MemberIds, change.UserId) == change.Belongs {
		return nil
	}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_ChannelMembershipChanged{ChannelMembershipChanged: change}})
}

func withMembership(c *journalv1.Conversation, change *journalv1.ChannelMembership) *journalv1.Conversation {
	c = proto.CloneOf(c)
	if c.MemberIds = slices.DeleteFunc(c.MemberIds, func(id string) bool { return id == change.UserId }); change.Belongs {
		c.MemberIds = append(c.MemberIds, change.UserId)
	}
	return c
}
