package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type channelsCommand struct {
	List         channelsListCommand         `cmd:"" default:"withargs" help:"List the channels that you can read."`
	Create       channelsCreateCommand       `cmd:"" help:"Create a channel."`
	Rename       channelsRenameCommand       `cmd:"" help:"Rename a channel."`
	Topic        channelsTopicCommand        `cmd:"" help:"Set a channel's topic."`
	Posting      channelsPostingCommand      `cmd:"" help:"Set the least role that may post in a channel."`
	AgentHistory channelsAgentHistoryCommand `cmd:"" help:"Open or close a channel's history to agents."`
	Archive      channelsArchiveCommand      `cmd:"" help:"Keep a channel for reading only."`
	Restore      channelsRestoreCommand      `cmd:"" help:"Take a channel out of the archive."`
	Add          channelsAddCommand          `cmd:"" help:"Add someone to a private channel."`
	Remove       channelsRemoveCommand       `cmd:"" help:"Take someone out of a private channel."`
}

type channelsListCommand struct {
	Project string `placeholder:"NAME" help:"Only this project's channels."`
	listFlags
}

func (c *channelsListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		projectID, err := s.optionalProjectID(ctx, c.Project)
		if err != nil {
			return listing{}, err
		}
		channels, err := s.places(ctx, func(p place) bool { return p.isChannel() && (projectID == "" || p.GetProjectId() == projectID) })
		found := listing{
			answer: conversationsOf(channels), heading: []string{"NAME", "READERS", "POSTING", "ID", "NOTES", "TOPIC"},
			ifEmpty: "Only a project's members can read its channels.",
		}
		for _, p := range channels {
			readers := map[bool]string{true: "private", false: "open"}[p.GetPrivate()]
			notes := marks(mark{p.GetArchived(), "archived"}, mark{p.GetHistoryClosedToAgents(), "history closed to agents"})
			found.add(p.label, readers, enumWord(p.GetPostingRole()), p.GetId(), notes, p.GetTopic())
		}
		return found, err
	})
}

type channelsCreateCommand struct {
	Name    string `arg:"" help:"The channel's name. As PROJECT/#NAME, it is created in that project."`
	Project string `placeholder:"NAME" help:"The project to create it in."`
	Topic   string `placeholder:"TEXT" help:"What it is for."`
	Private bool   `help:"Only those who are added can read it."`
	Posting role   `default:"member" placeholder:"ROLE" help:"The least role that may post: member, admin or owner."`
	sessionFlags
}

func (c *channelsCreateCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		project, name := splitChannel(c.Name)
		projectID, nameErr := s.optionalProjectID(ctx, project)
		flagID, flagErr := s.optionalProjectID(ctx, c.Project)
		if err := cmp.Or(nameErr, flagErr); err != nil {
			return err
		}
		if projectID != "" && flagID != "" && projectID != flagID {
			return fmt.Errorf("the name says project %q, but --project says %q", project, c.Project)
		}
		created, err := s.Chat.CreateChannel(ctx, &holdfastv1.CreateChannelRequest{
			OrganizationId: s.OrganizationID, ProjectId: cmp.Or(projectID, flagID), Name: name, Topic: c.Topic,
			Private: c.Private, PostingRole: holdfastv1.Role(c.Posting),
		})
		if err != nil {
			return err
		}
		return console.print("%s", created.GetConversation().GetId())
	})
}

// splitChannel parts Apollo/#plans. Any other slash belongs to the channel's name.
func splitChannel(typed string) (project, name string) {
	for i, r := range typed {
		if r != '/' && r != '／' {
			continue
		}
		if name := typed[i+len(string(r)):]; strings.HasPrefix(input.Fold(name), "#") {
			return strings.TrimSpace(typed[:i]), name
		}
	}
	return "", typed
}

// channelFlags name the channel that a command changes.
type channelFlags struct {
	Channel string `arg:"" help:"The channel's name, such as general or Apollo/#general, or its id."`
	sessionFlags
}

func (f channelFlags) update(ctx context.Context, change *holdfastv1.UpdateConversationRequest) error {
	return f.within(ctx, func(s *session) error {
		channel, err := s.channel(ctx, f.Channel)
		if err != nil {
			return err
		}
		return s.updateConversation(ctx, channel.id, change)
	})
}

func (s *session) updateConversation(ctx context.Context, id string, change *holdfastv1.UpdateConversationRequest) error {
	change.OrganizationId, change.ConversationId = s.OrganizationID, id
	_, err := persist(ctx, s.Chat.UpdateConversation, change)
	return err
}

type channelsRenameCommand struct {
	channelFlags
	Name string `arg:"" help:"Its new name."`
}

func (c *channelsRenameCommand) Run(ctx context.Context) error {
	project, name := splitChannel(c.Name)
	if from, _ := splitChannel(c.Channel); project != "" && comparableName(project) != comparableName(from) {
		return fmt.Errorf("a channel stays in its project, so give only the new name, such as %s", shellWord(name))
	}
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{Name: &name})
}

type channelsTopicCommand struct {
	channelFlags
	Topic []string `arg:"" help:"The topic, or \"\" for none."`
}

func (c *channelsTopicCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{Topic: new(strings.Join(c.Topic, " "))})
}

type channelsPostingCommand struct {
	channelFlags
	Role role `arg:"" help:"member, admin or owner."`
}

func (c *channelsPostingCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{PostingRole: new(holdfastv1.Role(c.Role))})
}

type channelsAgentHistoryCommand struct {
	channelFlags
	Access closedness `arg:"" help:"open, or closed: an agent that is woken there cannot read what came before."`
}

type closedness bool

func (c *closedness) UnmarshalText(text []byte) error {
	return parseWord(c, text, "open or closed", map[string]closedness{"open": false, "closed": true, "close": true})
}

func (c *channelsAgentHistoryCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{HistoryClosedToAgents: new(bool(c.Access))})
}

type (
	channelsArchiveCommand struct{ channelFlags }
	channelsRestoreCommand struct{ channelFlags }
)

func (c *channelsArchiveCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{Archived: new(true)})
}

func (c *channelsRestoreCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{Archived: new(false)})
}

type channelMember struct {
	channelFlags
	Person string `arg:"" help:"The person's name or id."`
}

func (c channelMember) change(ctx context.Context, call func(s *session, channelID, userID string) error) error {
	return c.within(ctx, func(s *session) error {
		channel, channelErr := s.channel(ctx, c.Channel)
		person, personErr := s.member(ctx, c.Person)
		if err := cmp.Or(channelErr, personErr); err != nil {
			return err
		}
		return call(s, channel.id, person.id)
	})
}

type (
	channelsAddCommand    struct{ channelMember }
	channelsRemoveCommand struct{ channelMember }
)

func (c *channelsAddCommand) Run(ctx context.Context) error {
	return c.change(ctx, func(s *session, channelID, userID string) error {
		_, err := s.Chat.AddChannelMember(ctx, &holdfastv1.AddChannelMemberRequest{OrganizationId: s.OrganizationID, ConversationId: channelID, UserId: userID})
		return err
	})
}

func (c *channelsRemoveCommand) Run(ctx context.Context) error {
	return c.change(ctx, func(s *session, channelID, userID string) error {
		_, err := s.Chat.RemoveChannelMember(ctx, &holdfastv1.RemoveChannelMemberRequest{OrganizationId: s.OrganizationID, ConversationId: channelID, UserId: userID})
		return err
	})
}
