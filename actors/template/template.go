// Package template is a text that an organization keeps for schedules to copy. Every member sees it,
// and Owners and Admins change it.
package template

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// ErrNotFound is for a template that does not exist.
var ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such template")

// What people do to a template.
type (
	// Create makes it.
	Create struct {
		By   work.Caller
		Work *journalv1.Work
	}
	// Reword gives it another name or text.
	Reword struct {
		By work.Caller
		work.Revision
	}
	// Delete ends it.
	Delete struct{ By work.Caller }
)

// Wording checks a template's name and text.
func Wording(name, text string) (*journalv1.Wording, error) {
	name, nameErr := work.Title("the template's name", name)
	text, textErr := input.Text(text, false)
	return &journalv1.Wording{Title: name, Text: text}, cmp.Or(nameErr, textErr)
}

// Sees reports whether someone may see it.
func Sees(t *journalv1.Template, scene work.Scene, userID string) bool {
	return scene.Admits(t.Work, userID, true)
}

// Decide takes one of this package's commands.
func Decide(t *journalv1.Template, command any, _ time.Time) (*journalv1.Decision, error) {
	var o work.Outcome
	switch command := command.(type) {
	case Create:
		by := command.By
		if err := cmp.Or(organization.MayManage(by.Organization, by.UserID), organization.Active(by.Organization)); err != nil || t.Work != nil {
			return nil, err
		}
		o.Add(&journalv1.AutomationEvent{Body: &journalv1.AutomationEvent_TemplateCreated{TemplateCreated: &journalv1.Template{Work: command.Work}}})
	case Reword:
		if err := cmp.Or(mayChange(t, command.By), organization.Active(command.By.Organization)); err != nil {
			return nil, err
		} else if command.From != t.Work.Revision {
			return nil, work.ErrStale
		}
		if command.WordingSequence != t.Work.WordingSequence {
			o.Revise(command.By.UserID, command.WordingSequence)
		}
	case Delete:
		if err := mayChange(t, command.By); err != nil {
			return nil, err
		}
		o.Delete(t.Work, command.By.UserID)
	default:
		return decision.Unknown(command)
	}
	return o.Decision(), nil
}

func mayChange(t *journalv1.Template, by work.Caller) error {
	if !work.Exists(t.Work) {
		return ErrNotFound
	}
	return organization.MayManage(by.Organization, by.UserID)
}

// Evolve applies one event.
func Evolve(t *journalv1.Template, event *journalv1.Event) *journalv1.Template {
	if created := event.GetAutomation().GetTemplateCreated(); created != nil {
		return proto.CloneOf(created)
	}
	work.Evolve(t.Work, event)
	return t
}
