package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type channelsCommand struct {
	List   channelsListCommand   `cmd:"" default:"withargs" help:"List the channels that you can read."`
	Create channelsCreateCommand `cmd:"" help:"Create a channel."`
	Add    channelsAddCommand    `cmd:"" help:"Add someone to a private channel."`
	Remove channelsRemoveCommand `cmd:"" help:"Take someone out of a private channel."`
}

func (s *session) channels(ctx context.Context) ([]*holdfastv1.Conversation, error) {
	all, err := s.conversations(ctx)
	all = slices.DeleteFunc(all, func(c *holdfastv1.Conversation) bool { return c.GetName() == "" })
	slices.SortFunc(all, func(a, b *holdfastv1.Conversation) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return all, err
}

func (s *session) channel(ctx context.Context, typed string) (choice, error) {
	channels, err := s.channels(ctx)
	if err != nil {
		return choice{}, err
	}
	var known []choice
	for _, channel := range channels {
		known = append(known, choice{id: channel.GetId(), name: channel.GetName()})
	}
	return choose("channel", strings.TrimPrefix(strings.TrimSpace(typed), "#"), known)
}

type channelsListCommand struct {
	JSON bool `help:"Print JSON."`
	sessionFlags
}

func (c *channelsListCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		channels, err := s.channels(ctx)
		if err != nil {
			return err
		} else if c.JSON {
			return console.printJSON(&holdfastv1.ListConversationsResponse{Conversations: channels})
		}
		rows := [][]string{{"NAME", "READERS", "POSTING", "ID"}}
		for _, channel := range channels {
			readers := map[bool]string{true: "private", false: "open"}[channel.GetPrivate()]
			rows = append(rows, []string{"#" + channel.GetName(), readers, enumWord(channel.GetPostingRole()), channel.GetId()})
		}
		return console.printTable(rows)
	})
}

type channelsCreateCommand struct {
	Name    string `arg:"" help:"The channel's name."`
	Private bool   `help:"Only those who are added can read it."`
	Posting role   `default:"member" placeholder:"ROLE" help:"The least role that may post: member, admin or owner."`
	sessionFlags
}

func (c *channelsCreateCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		created, err := s.Chat.CreateChannel(ctx, &holdfastv1.CreateChannelRequest{
			OrganizationId: s.OrganizationID, Name: c.Name, Private: c.Private, PostingRole: holdfastv1.Role(c.Posting),
		})
		if err != nil {
			return err
		}
		return console.print("%s", created.GetConversation().GetId())
	})
}

type channelMember struct {
	Channel string `arg:"" help:"The channel's name or id."`
	Person  string `arg:"" help:"The person's name or id."`
	sessionFlags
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
