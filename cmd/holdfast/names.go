package main

import (
	"cmp"
	"context"
	"maps"
	"slices"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// names says by id what people, agents and projects are called.
type names map[string]string

// of gives the id itself if it has no known name.
func (n names) of(id string) string { return cmp.Or(n[id], id) }

func (n names) ofAll(ids []string) (all []string) {
	for _, id := range ids {
		all = append(all, n.of(id))
	}
	return all
}

// names looks up people and agents, also those who have gone.
func (s *session) names(ctx context.Context, ids []string) (names, error) {
	found := names{}
	for batch := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), listPageSize) {
		resolved, err := persist(ctx, s.Organizations.ResolveNames, &holdfastv1.ResolveNamesRequest{OrganizationId: s.OrganizationID, Ids: batch})
		if err != nil {
			return nil, err
		}
		maps.Copy(found, resolved.GetNames())
	}
	return found, nil
}

func (s *session) projectNames(ctx context.Context) (names, error) {
	projects, err := s.projects(ctx)
	found := names{}
	for _, project := range projects {
		found[project.GetId()] = project.GetName()
	}
	return found, err
}
