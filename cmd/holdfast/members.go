package main

import (
	"context"
	"slices"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// role is a role as it is typed.
type role holdfastv1.Role

func (r *role) UnmarshalText(text []byte) error {
	return parseWord((*holdfastv1.Role)(r), text, "member, admin or owner", map[string]holdfastv1.Role{
		"member": holdfastv1.Role_ROLE_MEMBER, "admin": holdfastv1.Role_ROLE_ADMIN, "owner": holdfastv1.Role_ROLE_OWNER,
	})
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
	Project string `placeholder:"NAME" help:"Only this project's members."`
	listFlags
}

func (c *membersListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		members, err := s.members(ctx)
		if err == nil && c.Project != "" {
			members, err = s.inProject(ctx, c.Project, members)
		}
		sortByName(members, (*holdfastv1.Member).GetName)
		found := listing{answer: &holdfastv1.ListMembersResponse{Members: members}, heading: []string{"NAME", "ROLE", "ID"}, ifEmpty: "No members."}
		for _, m := range members {
			found.add(m.GetName(), enumWord(m.GetRole()), m.GetUserId())
		}
		return found, err
	})
}

func (s *session) inProject(ctx context.Context, typed string, members []*holdfastv1.Member) ([]*holdfastv1.Member, error) {
	projects, err := s.projects(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := chooseProject(typed, projects)
	if err != nil {
		return nil, err
	}
	inside := map[string]bool{}
	for _, id := range projects[slices.IndexFunc(projects, func(p *holdfastv1.Project) bool { return p.GetId() == chosen.id })].GetMemberIds() {
		inside[id] = true
	}
	return slices.DeleteFunc(members, func(m *holdfastv1.Member) bool { return !inside[m.GetUserId()] }), nil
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
