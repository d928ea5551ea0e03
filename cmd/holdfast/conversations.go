package main

import (
	"context"
	"errors"
	"slices"
	"strconv"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// unreadCountMax is where the server stops counting.
const unreadCountMax = 100

type conversationsCommand struct {
	Unread bool `help:"Only those with unread messages."`
	listFlags
}

func hasUnread(p place) bool { return p.GetUnreadCount() > 0 || p.GetMentionCount() > 0 }

func (c *conversationsCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		places, err := s.places(ctx, func(p place) bool { return !c.Unread || hasUnread(p) })
		slices.SortStableFunc(places, func(a, b place) int { return b.GetLastMessageAt().AsTime().Compare(a.GetLastMessageAt().AsTime()) })
		found := listing{
			answer: conversationsOf(places), heading: []string{"NAME", "UNREAD", "MENTIONS", "NOTIFY", "LAST MESSAGE", "ID", "NOTES"},
			ifEmpty: "Nothing is unread.",
		}
		for _, p := range places {
			found.add(p.label, unreadCount(p.GetUnreadCount()), unreadCount(p.GetMentionCount()), enumWord(p.GetNotificationLevel()),
				localTime(p.GetLastMessageAt()), p.GetId(), marks(mark{p.GetArchived(), "archived"}))
		}
		return found, err
	})
}

func unreadCount(count int32) string {
	if count >= unreadCountMax {
		return strconv.Itoa(unreadCountMax) + "+"
	}
	return strconv.Itoa(int(count))
}

type markReadCommand struct {
	Conversation string `arg:"" optional:"" help:"${conversation}"`
	UpTo         string `placeholder:"MESSAGE_ID" help:"Leave what came after this message unread."`
	All          bool   `help:"Mark every conversation."`
	sessionFlags
}

func (c *markReadCommand) Validate() error {
	if c.All == (c.Conversation != "" || c.UpTo != "") {
		return errors.New("give a conversation or --up-to, or else --all")
	}
	return nil
}

func (c *markReadCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		markRead := func(conversationID, messageID string) error {
			_, err := persist(ctx, s.Chat.MarkRead, &holdfastv1.MarkReadRequest{OrganizationId: s.OrganizationID, ConversationId: conversationID, MessageId: messageID})
			return err
		}
		if !c.All {
			conversationID, message, err := s.locate(ctx, c.Conversation, c.UpTo)
			if err != nil {
				return err
			}
			return markRead(conversationID, message.GetId())
		}
		unread, err := s.places(ctx, hasUnread)
		for _, p := range unread {
			if err := markRead(p.GetId(), ""); err != nil {
				return err
			}
		}
		return err
	})
}

type notificationLevel holdfastv1.NotificationLevel

func (l *notificationLevel) UnmarshalText(text []byte) error {
	return parseWord((*holdfastv1.NotificationLevel)(l), text, "all, mentions, none or default", map[string]holdfastv1.NotificationLevel{
		"all":      holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_ALL,
		"mentions": holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_MENTIONS,
		"none":     holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_NONE,
		"default":  holdfastv1.NotificationLevel_NOTIFICATION_LEVEL_UNSPECIFIED,
	})
}

type notifyCommand struct {
	Conversation string            `arg:"" help:"${conversation}"`
	Level        notificationLevel `arg:"" help:"all, mentions, none or default."`
	sessionFlags
}

func (c *notifyCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		id, err := s.conversationID(ctx, c.Conversation)
		if err == nil {
			_, err = persist(ctx, s.Chat.SetNotificationLevel, &holdfastv1.SetNotificationLevelRequest{
				OrganizationId: s.OrganizationID, ConversationId: id, Level: holdfastv1.NotificationLevel(c.Level),
			})
		}
		return err
	})
}
