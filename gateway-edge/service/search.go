package service

import (
	"cmp"
	"context"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/words"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// queryMax is the longest query, in characters.
const queryMax = 500

func parseQuery(typed string) (words.Query, error) {
	if err := input.Within("the query", typed, queryMax); err != nil {
		return words.Query{}, err
	}
	query := words.Parse(typed)
	if len(query.Keys) == 0 {
		return query, refusal.New(refusal.ErrInvalid, "the query has no word to search for")
	}
	return query, nil
}

// SearchMessages searches all that a member may read, newest first.
func (s *Service) SearchMessages(ctx context.Context, by Member, request *holdfastv1.SearchMessagesRequest) (*holdfastv1.SearchMessagesResponse, error) {
	query, queryErr := parseQuery(request.Query)
	limit, sizeErr := pageSize(request)
	before, tokenErr := sequenceIn(request.PageToken)
	if err := cmp.Or(queryErr, sizeErr, tokenErr, s.model.Sync(ctx)); err != nil {
		return nil, err
	}
	search := projections.Search{
		Query: query, OrganizationID: by.OrganizationID, AuthorID: request.AuthorId, Before: before, Limit: limit,
		SinceMs: max(by.keptFromMs(), request.Since.AsTime().UnixMilli()),
	}
	if request.Before != nil {
		search.BeforeMs = max(request.Before.AsTime().UnixMilli(), 1)
	}
	within, err := s.searchable(ctx, by, request.ConversationId)
	if err != nil {
		return nil, err
	}
	for _, c := range within {
		search.ConversationIDs = append(search.ConversationIDs, c.Id)
	}
	page, err := s.model.Search(ctx, search)
	if err != nil {
		return nil, err
	}
	response := &holdfastv1.SearchMessagesResponse{Messages: page.Public(), NextPageToken: olderToken(page)}
	slices.Reverse(response.Messages)
	return response, nil
}

func (s *Service) searchable(ctx context.Context, by Member, onlyID string) ([]*journalv1.Conversation, error) {
	if onlyID != "" {
		c, err := s.readable(ctx, by, onlyID)
		return []*journalv1.Conversation{c}, err
	}
	listed, err := s.model.Conversations(by.OrganizationID, by.Member, "", -1)
	return by.readableOf(listed), err
}
