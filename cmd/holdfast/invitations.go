package main

import (
	"context"
	"slices"

	"github.com/holdfast-chat/holdfast/actors/input"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type invitationsCommand struct {
	List   invitationsListCommand   `cmd:"" default:"withargs" help:"List the invitations that can still be used."`
	Revoke invitationsRevokeCommand `cmd:"" help:"End an invitation, so that its link no longer works."`
}

type invitationsListCommand struct{ listFlags }

func (c *invitationsListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		invites, err := everyPage(ctx, s.Organizations.ListInvites, (*holdfastv1.ListInvitesResponse).GetInvites, func(token string) *holdfastv1.ListInvitesRequest {
			return &holdfastv1.ListInvitesRequest{OrganizationId: s.OrganizationID, PageSize: listPageSize, PageToken: token}
		})
		if err != nil {
			return listing{}, err
		}
		slices.SortStableFunc(invites, func(a, b *holdfastv1.Invite) int { return a.GetExpiresAt().AsTime().Compare(b.GetExpiresAt().AsTime()) })
		var inviterIDs []string
		for _, invite := range invites {
			inviterIDs = append(inviterIDs, invite.GetInviterId())
		}
		called, err := s.names(ctx, inviterIDs)
		found := listing{
			answer: &holdfastv1.ListInvitesResponse{Invites: invites}, heading: []string{"ROLE", "FROM", "EXPIRES", "ID"},
			ifEmpty: "No open invitations. Make one with `holdfast invite`.",
		}
		for _, invite := range invites {
			found.add(enumWord(invite.GetRole()), called.of(invite.GetInviterId()), localTime(invite.GetExpiresAt()), invite.GetId())
		}
		return found, err
	})
}

type invitationsRevokeCommand struct {
	ID string `arg:"" help:"The invitation's id, from the list."`
	sessionFlags
}

func (c *invitationsRevokeCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		_, err := s.Organizations.RevokeInvite(ctx, &holdfastv1.RevokeInviteRequest{OrganizationId: s.OrganizationID, Id: input.Fold(c.ID)})
		return err
	})
}
