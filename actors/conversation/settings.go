package conversation

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

var builtInNames = map[holdfastv1.ChannelPurpose]string{
	General: "general", Announcements: "announcements", Automations: "automations", AgentToAgent: "Agent To Agent",
}

// BuiltIn gives a channel that comes with an organization or, given its id, with a project.
func BuiltIn(organizationID, projectID string, purpose holdfastv1.ChannelPurpose) *journalv1.Conversation {
	settings := &journalv1.ConversationSettings{Name: builtInNames[purpose], ProjectId: projectID, PostingRole: holdfastv1.Role_ROLE_MEMBER}
	if purpose == Announcements {
		settings.PostingRole = holdfastv1.Role_ROLE_ADMIN
	}
	return &journalv1.Conversation{
		OrganizationId: organizationID, Id: ids.BuiltInChannel(cmp.Or(projectID, organizationID), purpose),
		Channel: &journalv1.Channel{Purpose: purpose}, Settings: settings,
	}
}

// Change sets the settings that are not nil.
type Change struct {
	By *journalv1.Member
	// For a channel.
	Name, Topic           *string
	PostingRole           *holdfastv1.Role
	HistoryClosedToAgents *bool
	// For a session.
	Title, ProjectID *string

	Archived *bool
}

// CheckPostingRole checks a role that someone wants to make the least that may post.
func CheckPostingRole(role holdfastv1.Role, by *journalv1.Member) error {
	if role < holdfastv1.Role_ROLE_MEMBER || role > by.Role {
		return refusal.New(refusal.ErrInvalid, "the posting role must be a role no higher than your own")
	}
	return nil
}

// CheckProject checks that someone may put a conversation into a project, or into none.
func CheckProject(projectID string, by *journalv1.Member) error {
	if projectID != "" && !slices.Contains(by.ProjectIds, projectID) {
		return refusal.New(refusal.ErrNotFound, "you are in no such project")
	}
	return nil
}

func change(c *journalv1.Conversation, command Change) (*journalv1.Decision, error) {
	if err := command.check(c); err != nil {
		return nil, err
	}
	s := proto.CloneOf(c.Settings)
	decision.Set(&s.Name, cmp.Or(command.Name, command.Title))
	decision.Set(&s.Topic, command.Topic)
	decision.Set(&s.PostingRole, command.PostingRole)
	decision.Set(&s.HistoryClosedToAgents, command.HistoryClosedToAgents)
	decision.Set(&s.ProjectId, command.ProjectID)
	decision.Set(&s.Archived, command.Archived)
	if proto.Equal(s, c.Settings) {
		return nil, nil
	}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_ConversationChanged{ConversationChanged: s}}), nil
}

func (command Change) check(c *journalv1.Conversation) error {
	forChannel := command.Name != nil || command.Topic != nil || command.PostingRole != nil || command.HistoryClosedToAgents != nil
	forSession := command.Title != nil || command.ProjectID != nil
	switch by := command.By; {
	case !MayRead(c, by):
		return ErrNotFound
	case c.Settings == nil:
		return refusal.New(refusal.ErrNotNow, "only a channel or a titled session can be changed")
	case c.Channel == nil && forChannel:
		return refusal.New(refusal.ErrInvalid, "a session has only a title and a project")
	case c.Channel != nil && forSession:
		return refusal.New(refusal.ErrInvalid, "a channel has a name instead of a title, and stays in its project")
	case c.Channel != nil && (!manages(c, by) || by.Role < c.Settings.PostingRole):
		return refusal.New(refusal.ErrDenied, "only the channel's creator, an Owner or an Admin may change it, and only if they may post in it")
	case command.Archived != nil && *command.Archived && c.Channel.GetPurpose() != holdfastv1.ChannelPurpose_CHANNEL_PURPOSE_UNSPECIFIED:
		return refusal.New(refusal.ErrNotNow, "a channel that came with its organization or project cannot be archived")
	case command.PostingRole != nil:
		return CheckPostingRole(*command.PostingRole, by)
	case command.ProjectID != nil:
		return CheckProject(*command.ProjectID, by)
	}
	return nil
}
