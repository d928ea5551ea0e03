package service

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// newerMark starts the token of a page that lies after its sequence, not before.
const newerMark = "+"

// ListMessages gives a conversation's newest page, or another one, oldest first.
func (s *Service) ListMessages(ctx context.Context, by Member, request *holdfastv1.ListMessagesRequest) (*holdfastv1.ListMessagesResponse, error) {
	c, err := s.readable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	window := projections.Window{ConversationID: c.Id, ThreadID: request.ThreadId, TopLevel: request.TopLevelOnly, KeptFromMs: by.keptFromMs()}
	if window.Limit, err = pageSize(request); err != nil {
		return nil, err
	}
	if after, newer := strings.CutPrefix(request.PageToken, newerMark); newer {
		window.After, err = sequenceIn(after)
	} else {
		window.Before, err = sequenceIn(request.PageToken)
	}
	if err != nil {
		return nil, err
	}
	if window.ThreadID != "" {
		if window.ThreadID, err = s.threadToList(ctx, by, c, request); err != nil {
			return nil, err
		}
	}
	if request.AroundMessageId != "" && request.PageToken == "" {
		around, err := s.messageOf(ctx, by, c, "aroundMessageId", request.AroundMessageId)
		if err != nil {
			return nil, err
		}
		window.Around = around.Sequence
	}
	if err := s.catchUp(ctx, c); err != nil {
		return nil, err
	}
	page, err := s.model.History(window)
	if err != nil {
		return nil, err
	}
	response := &holdfastv1.ListMessagesResponse{Messages: page.Public(), NextPageToken: olderToken(page), Position: s.position(page.Position)}
	if count := len(page.Messages); page.HasNewer && count > 0 {
		response.NewerPageToken = newerMark + strconv.FormatUint(page.Messages[count-1].Sequence, 10)
	}
	return response, nil
}

// threadToList gives the first message of the thread that a request names by any of its messages.
func (s *Service) threadToList(ctx context.Context, by Member, c *journalv1.Conversation, request *holdfastv1.ListMessagesRequest) (string, error) {
	if request.TopLevelOnly {
		return "", refusal.New(refusal.ErrInvalid, "give either threadId or topLevelOnly")
	}
	return s.threadOf(ctx, by, c, request.ThreadId)
}

// threadOf gives the id of the thread that a message is in or would start.
func (s *Service) threadOf(ctx context.Context, by Member, c *journalv1.Conversation, messageID string) (string, error) {
	named, err := s.messageOf(ctx, by, c, "threadId", messageID)
	if err == nil {
		return cmp.Or(named.Stored.ThreadId, named.Stored.Id), nil
	}
	// Replies outlast the first message, which expires before them.
	rest, restErr := s.model.History(projections.Window{ConversationID: c.Id, ThreadID: messageID, Limit: 1, KeptFromMs: by.keptFromMs()})
	if restErr != nil || len(rest.Messages) > 0 {
		return messageID, restErr
	}
	return "", err
}

func olderToken(page *projections.Page) string {
	if !page.HasOlder || len(page.Messages) == 0 {
		return ""
	}
	return strconv.FormatUint(page.Messages[0].Sequence, 10)
}

// sequenceIn reads a page token. An empty one gives 0.
func sequenceIn(token string) (uint64, error) {
	sequence, err := strconv.ParseUint("0"+token, 10, 62)
	if err != nil {
		return 0, refusal.New(refusal.ErrInvalid, "pageToken is not one that this method gave")
	}
	return sequence, nil
}
