package main

import (
	"cmp"
	"context"
	"errors"

	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

type sessionsCommand struct {
	List    sessionsListCommand    `cmd:"" default:"withargs" help:"List your titled conversations with agents."`
	Create  sessionsCreateCommand  `cmd:"" help:"Start a session. Other commands then know it as AGENT/TITLE."`
	Rename  sessionsRenameCommand  `cmd:"" help:"Change a session's title."`
	Move    sessionsMoveCommand    `cmd:"" help:"Put a session into a project, or take it out. It stays yours alone."`
	Archive sessionsArchiveCommand `cmd:"" help:"Keep a session for reading only."`
	Restore sessionsRestoreCommand `cmd:"" help:"Take a session out of the archive."`
}

type sessionsListCommand struct{ listFlags }

func (c *sessionsListCommand) Run(ctx context.Context, console *console) error {
	return c.list(ctx, console, func(s *session) (listing, error) {
		sessions, err := s.places(ctx, place.isSession)
		found := listing{
			answer: conversationsOf(sessions), heading: []string{"NAME", "PROJECT", "LAST MESSAGE", "ID", "NOTES"},
			ifEmpty: "No sessions yet. Start one with `holdfast sessions create AGENT TITLE`.",
		}
		for _, p := range sessions {
			found.add(p.label, p.project, localTime(p.GetLastMessageAt()), p.GetId(), marks(mark{p.GetArchived(), "archived"}))
		}
		return found, err
	})
}

type sessionsCreateCommand struct {
	Agent   string `arg:"" help:"The agent's name or id."`
	Title   string `arg:"" help:"What the session is about."`
	Project string `placeholder:"NAME" help:"The project that it belongs to."`
	sessionFlags
}

func (c *sessionsCreateCommand) Run(ctx context.Context, console *console) error {
	return c.within(ctx, func(s *session) error {
		agent, agentErr := s.agent(ctx, c.Agent)
		projectID, projectErr := s.optionalProjectID(ctx, c.Project)
		if err := cmp.Or(agentErr, projectErr); err != nil {
			return err
		}
		created, err := s.Chat.CreateSession(ctx, &holdfastv1.CreateSessionRequest{
			OrganizationId: s.OrganizationID, AgentId: agent.id, Title: c.Title, ProjectId: projectID,
		})
		if err != nil {
			return err
		}
		console.note("Write to it with `holdfast send --to %s`.", shellWord(under(agent.name, created.GetConversation().GetTitle())))
		return console.print("%s", created.GetConversation().GetId())
	})
}

// agentSessionFlags name the session with an agent that a command changes.
type agentSessionFlags struct {
	Session string `arg:"" help:"The session as AGENT/TITLE, or its id."`
	sessionFlags
}

func (f agentSessionFlags) updateIn(ctx context.Context, s *session, change *holdfastv1.UpdateConversationRequest) error {
	chosen, err := s.choosePlace(ctx, "session", f.Session, place.isSession)
	if err != nil {
		return err
	}
	return s.updateConversation(ctx, chosen.id, change)
}

func (f agentSessionFlags) update(ctx context.Context, change *holdfastv1.UpdateConversationRequest) error {
	return f.within(ctx, func(s *session) error { return f.updateIn(ctx, s, change) })
}

type sessionsRenameCommand struct {
	agentSessionFlags
	Title string `arg:"" help:"Its new title, without the agent."`
}

func (c *sessionsRenameCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{Title: &c.Title})
}

type sessionsMoveCommand struct {
	agentSessionFlags
	Project   string `arg:"" optional:"" help:"The project's name or id."`
	NoProject bool   `help:"Take it out of its project."`
}

func (c *sessionsMoveCommand) Validate() error {
	if (c.Project == "") != c.NoProject {
		return errors.New("give either a project or --no-project")
	}
	return nil
}

func (c *sessionsMoveCommand) Run(ctx context.Context) error {
	return c.within(ctx, func(s *session) error {
		projectID, err := s.optionalProjectID(ctx, c.Project)
		if err != nil {
			return err
		}
		return c.updateIn(ctx, s, &holdfastv1.UpdateConversationRequest{ProjectId: &projectID})
	})
}

type (
	sessionsArchiveCommand struct{ agentSessionFlags }
	sessionsRestoreCommand struct{ agentSessionFlags }
)

func (c *sessionsArchiveCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{Archived: new(true)})
}

func (c *sessionsRestoreCommand) Run(ctx context.Context) error {
	return c.update(ctx, &holdfastv1.UpdateConversationRequest{Archived: new(false)})
}
