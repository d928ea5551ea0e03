package service

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/holdfast-chat/holdfast/actors/conversation"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/recurrence"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/task"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// threadHome gives the conversation for a task's thread: the task's own if both its assigner and its
// assignee can be reached there, and otherwise the one between them.
func threadHome(t *journalv1.Task, scene work.Scene) string {
	c, assignerID, assigneeID := scene.Conversation, t.Plan.AssignerId, t.Plan.Details.AssigneeId
	switch {
	case c.Channel != nil && (c.Channel.Purpose != conversation.Announcements || !ids.IsAgent(assigneeID)),
		c.Channel == nil && scene.Reads(assignerID) && (c.AgentId == assigneeID || scene.Reads(assigneeID)):
		return c.Id
	}
	return directWith(c.OrganizationId, assignerID, assigneeID)
}

// presentThread opens the home of a task's thread, and gives the thread unless it has yet to start there, or has expired.
func (s *Service) presentThread(ctx context.Context, by Member, t *journalv1.Task, scene work.Scene) (threadID string, err error) {
	home := threadHome(t, scene)
	if home != scene.Conversation.Id && by.UserId == t.Plan.AssignerId {
		_, err = s.openWith(ctx, by, t.Plan.Details.AssigneeId)
	} else if home != scene.Conversation.Id && by.UserId == t.Plan.Details.AssigneeId {
		_, err = s.openWith(ctx, by, t.Plan.AssignerId)
	}
	if err != nil || t.Thread.GetConversationId() != home {
		return "", err
	}
	if first, err := s.kept(ctx, t.Thread.MessageId, by.keptFromMs()); first == nil {
		return "", err
	}
	return t.Thread.MessageId, nil
}

// taskThread gives a task's thread, which the member starts if there is none.
func (s *Service) taskThread(ctx context.Context, by Member, t *journalv1.Task, scene work.Scene) (string, error) {
	if threadID, err := s.presentThread(ctx, by, t, scene); threadID != "" || err != nil {
		return threadID, err
	}
	wording, err := s.wording(ctx, t.Work)
	if err != nil {
		return "", err
	}
	sent, err := s.send(ctx, by, &holdfastv1.SendMessageRequest{
		ConversationId: threadHome(t, scene), Text: task.Brief(t, wording, false),
		ClientMessageId: fmt.Sprintf("task-%s-thread-%s", t.Work.Id, t.Thread.GetMessageId()),
	}, origin{automatic: true})
	if err != nil {
		return "", err
	}
	return sent.Message.Id, s.noteThread(ctx, t, sent.Message.ConversationId, sent.Message.Id)
}

func (s *Service) noteThread(ctx context.Context, t *journalv1.Task, conversationID, messageID string) error {
	_, err := s.runtime.Ask(ctx, runtime.Request{
		To: ids.WorkAddress(t.Work.OrganizationId, t.Work.Id), Command: &journalv1.TaskThread{ConversationId: conversationID, MessageId: messageID},
	})
	return err
}

// CommentOnTask sends the caller's message in a task's thread.
func (s *Service) CommentOnTask(ctx context.Context, by Member, r *holdfastv1.CommentOnTaskRequest) (*holdfastv1.CommentOnTaskResponse, error) {
	h, err := tasks.get(ctx, s, by, r.TaskId)
	_, textErr := input.Text(r.Text, false)
	if err := cmp.Or(err, textErr); err != nil {
		return nil, err
	}
	threadID, err := s.taskThread(ctx, by, h.state, h.by.Scene)
	if err != nil {
		return nil, err
	}
	sent, err := s.Send(ctx, by, &holdfastv1.SendMessageRequest{
		ConversationId: threadHome(h.state, h.by.Scene), ThreadId: threadID, Text: r.Text, ClientMessageId: r.ClientMessageId,
	})
	return &holdfastv1.CommentOnTaskResponse{Message: sent.GetMessage()}, err
}

func (s *Service) taskPosting(t *journalv1.Task, scene work.Scene, e *journalv1.Errand) posting {
	p := posting{conversationID: threadHome(t, scene), outdated: !task.Wanted(t, e)}
	write := s.writeNotice
	switch e.Kind {
	case journalv1.ErrandKind_ERRAND_KIND_TASK_RUN:
		write, p.conversationID, p.reportTo = s.writeRun, ids.RunConversation(task.RunOf(e)), ids.WorkAddress(t.Work.OrganizationId, t.Work.Id)
	case journalv1.ErrandKind_ERRAND_KIND_TASK_ASSIGNMENT:
		write = s.writeAssignment
		p.startedThread = func(ctx context.Context, messageID string) error {
			return s.noteThread(ctx, t, p.conversationID, messageID)
		}
	default:
	}
	p.write = func(ctx context.Context, by Member) (text, threadID string, err error) {
		if !task.Sees(t, scene, by.UserId) {
			return "", "", errLostAccess
		}
		var mention string
		if ids.IsAgent(e.RecipientId) && ids.Valid(ids.Channel, p.conversationID) {
			agent, err := s.agent(ctx, by, e.RecipientId)
			if err != nil {
				return "", "", err
			}
			mention = "@" + agent.Name + " "
		}
		text, threadID, err = write(ctx, by, t, scene, e)
		return mention + text, threadID, err
	}
	return p
}

func (s *Service) writeNotice(ctx context.Context, by Member, t *journalv1.Task, scene work.Scene, e *journalv1.Errand) (text, threadID string, err error) {
	threadID, err = s.taskThread(ctx, by, t, scene)
	return task.Notice(t, e), threadID, err
}

func (s *Service) writeAssignment(ctx context.Context, by Member, t *journalv1.Task, scene work.Scene, e *journalv1.Errand) (text, threadID string, err error) {
	wording, err := s.wording(ctx, t.Work)
	if err != nil {
		return "", "", err
	}
	threadID, err = s.presentThread(ctx, by, t, scene)
	return task.Brief(t, wording, ids.IsAgent(e.RecipientId)), threadID, err
}

// writeRun opens the run's own conversation, which gives the agent a fresh context.
func (s *Service) writeRun(ctx context.Context, by Member, t *journalv1.Task, _ work.Scene, e *journalv1.Errand) (text, threadID string, err error) {
	wording, wordingErr := s.wording(ctx, t.Work)
	c, err := s.withAgent(ctx, by, e.RecipientId, ids.RunConversation(task.RunOf(e)))
	if err := cmp.Or(err, wordingErr); err != nil {
		return "", "", err
	}
	// A title is stored in plain events, so it takes nothing from the task's words.
	zone, _ := recurrence.Zone(t.Plan.Details.TimeZone)
	c.Settings = &journalv1.ConversationSettings{Name: fmt.Sprintf("Run of %s, %s", t.Work.Id, work.Time(e.AboutMs).In(cmp.Or(zone, time.UTC)).Format("2006-01-02 15:04 MST"))}
	if conversation.CheckProject(t.Work.ProjectId, by.Member) == nil {
		c.Settings.ProjectId = t.Work.ProjectId
	}
	_, err = s.open(ctx, by, c)
	return task.RunText(t, wording, e), "", err
}
