package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type searchCommand struct {
	Words  []string `arg:"" help:"Words that must all occur. A phrase needs quotes that outlast the shell: '\"like this\"'."`
	In     string   `placeholder:"NAME" help:"Only in this conversation."`
	From   string   `placeholder:"NAME" help:"Only what this person or agent wrote."`
	Since  moment   `placeholder:"TIME" help:"Only from this local time on, such as 2027-03-14, \"14 Mar 9:30\", yesterday or 3d."`
	Before moment   `placeholder:"TIME" help:"Only before this time. A day means its start."`
	messageListFlags
}

// moment is a time as it is typed. at is nil if none was.
type moment struct{ at *timestamppb.Timestamp }

func (m *moment) UnmarshalText(text []byte) error {
	at, err := parseMoment(string(text), time.Now())
	m.at = timestamppb.New(at)
	return err
}

func (c *searchCommand) Run(ctx context.Context, console *console) error {
	if since, before := c.Since.at, c.Before.at; since != nil && before != nil && !since.AsTime().Before(before.AsTime()) {
		return fmt.Errorf("--since (%s) must be earlier than --before (%s); a day means its start", localTime(since), localTime(before))
	}
	return c.within(ctx, func(s *session) (err error) {
		request := &holdfastv1.SearchMessagesRequest{OrganizationId: s.OrganizationID, Query: strings.Join(c.Words, " "), Since: c.Since.at, Before: c.Before.at}
		if c.In != "" {
			if request.ConversationId, err = s.conversationID(ctx, c.In); err != nil {
				return err
			}
		}
		if c.From != "" {
			if request.AuthorId, err = s.authorID(ctx, c.From); err != nil {
				return err
			}
		}
		answer := &holdfastv1.SearchMessagesResponse{}
		answer.Messages, answer.NextPageToken, err = c.newest(func(size int32, token string) ([]*holdfastv1.Message, string, error) {
			request.PageSize, request.PageToken = size, token
			page, err := persist(ctx, s.Chat.SearchMessages, request)
			return page.GetMessages(), page.GetNextPageToken(), err
		})
		switch {
		case err != nil:
			return err
		case c.JSON:
			return console.printJSON(answer)
		case len(answer.Messages) == 0:
			console.note("Nothing found.")
			return nil
		}
		return printFinds(ctx, s, console, answer)
	})
}

func printFinds(ctx context.Context, s *session, console *console, found *holdfastv1.SearchMessagesResponse) error {
	places, err := s.places(ctx, anyPlace)
	if err != nil {
		return err
	}
	labels := names{}
	for _, p := range places {
		labels[p.GetId()] = p.label
	}
	if err = s.printMessages(ctx, console, found.GetMessages(), labels); err == nil && found.GetNextPageToken() != "" {
		console.note("There are older finds. Raise --count, or narrow the search.")
	}
	return err
}

// authorID finds a person or an agent. Only its id leads to one that is gone, or not shared with the caller.
func (s *session) authorID(ctx context.Context, typed string) (string, error) {
	if id := input.Fold(typed); ids.Valid(ids.User, id) || ids.Valid(ids.Agent, id) {
		return id, nil
	}
	known, err := s.correspondents(ctx)
	if err != nil {
		return "", err
	}
	chosen, err := choose("agent or member", typed, known)
	if errors.Is(err, errUnknownName) {
		err = fmt.Errorf("%w\nFor anyone else, give the authorId that --json shows", err)
	}
	return chosen.id, err
}
