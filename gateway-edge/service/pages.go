package service

import (
	"context"
	"slices"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/refusal"
)

const (
	pageSizeDefault = 100
	pageSizeMax     = 1000
)

type pageRequest interface {
	GetPageSize() int32
	GetPageToken() string
}

func pageSize(request pageRequest) (int, error) {
	switch size := int(request.GetPageSize()); {
	case size < 0 || size > pageSizeMax:
		return 0, refusal.New(refusal.ErrInvalid, "pageSize is %d; it must be from 1 to %d", size, pageSizeMax)
	case size == 0:
		return pageSizeDefault, nil
	default:
		return size, nil
	}
}

// page gives one page of a list in order of id, as of now. The token is the last id given.
func page[T any](ctx context.Context, s *Service, request pageRequest, id func(T) string, list func(after string, limit int) ([]T, error)) (items []T, next string, err error) {
	size, err := pageSize(request)
	if err != nil {
		return nil, "", err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, "", err
	}
	if items, err = list(request.GetPageToken(), size+1); len(items) > size {
		items, next = items[:size], id(items[size-1])
	}
	return items, next, err
}

// pageOf is [page] for a list that is in memory.
func pageOf[T any](ctx context.Context, s *Service, request pageRequest, id func(T) string, all []T) ([]T, string, error) {
	return page(ctx, s, request, id, func(after string, limit int) ([]T, error) {
		all = slices.DeleteFunc(all, func(item T) bool { return id(item) <= after })
		slices.SortFunc(all, func(a, b T) int { return strings.Compare(id(a), id(b)) })
		return all[:min(limit, len(all))], nil
	})
}
