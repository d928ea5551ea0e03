package main

import (
	"context"
	"fmt"
	"strings"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// role is a role as it is typed.
type role holdfastv1.Role

func (r *role) UnmarshalText(text []byte) error {
	if *r = role(holdfastv1.Role_value["ROLE_"+strings.ToUpper(strings.TrimSpace(string(text)))]); *r == 0 {
		return fmt.Errorf("%q is no role; give member, admin or owner", text)
	}
	return nil
}

type membersCommand struct {
	List   membersListCommand   `cmd:"" default:"withargs" help:"List the members."`
	Role   membersRoleCommand   `cmd:"" help:"Change a member's role."`
	Remove membersRemoveCommand `cmd:"" help:"Remove a member. Their Gateways become yours."`
}

func memberChoices(members []*holdfastv1.Member) (known []choice) {
	for _, m := range members {
		known = append(known, choice{m.GetUserId(), m.GetName(), "(" + enumWord(m.GetRole()) + ")"})
	}
	return known
}

func (s *session) member(ctx context.Context, typed string) (choice, error) {
	members, err := s.members(ctx)
	if err != nil {
		return choice{}, err
	}
	return choose("member", typed, memberChoices(members))
}

type membersListCommand struct {
	JSON bool `help:"Print JSON."`
	sessionFlags
}

func (c *membersListCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		members, err := s.members(ctx)
		if err != nil {
			return err
		} else if c.JSON {
			return console.printJSON(&holdfastv1.ListMembersResponse{Members: members})
		}
		rows := [][]string{{"NAME", "ROLE", "ID"}}
		for _, m := range members {
			rows = append(rows, []string{m.GetName(), enumWord(m.GetRole()), m.GetUserId()})
		}
		return console.printTable(rows)
	})
}

type membersRoleCommand struct {
	Person string `arg:"" help:"The member's name or id."`
	Role   role   `arg:"" help:"member, admin or owner."`
	sessionFlags
}

func (c *membersRoleCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		person, err := s.member(ctx, c.Person)
		if err == nil {
			_, err = s.Organizations.SetRole(ctx, &holdfastv1.SetRoleRequest{OrganizationId: s.OrganizationID, UserId: person.id, Role: holdfastv1.Role(c.Role)})
		}
		return err
	})
}

type membersRemoveCommand struct {
	Person string `arg:"" help:"The member's name or id."`
	sessionFlags
}

func (c *membersRemoveCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		person, err := s.member(ctx, c.Person)
		if err == nil {
			_, err = s.Organizations.RemoveMember(ctx, &holdfastv1.RemoveMemberRequest{OrganizationId: s.OrganizationID, UserId: person.id})
		}
		return err
	})
}
