package service

import (
	"cmp"
	"context"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/template"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const templatesMax = 1000

type heldTemplate = held[*journalv1.Template]

// CreateTemplate keeps a text for schedules to copy.
func (s *Service) CreateTemplate(ctx context.Context, by Member, r *holdfastv1.CreateTemplateRequest) (*holdfastv1.CreateTemplateResponse, error) {
	wording, wordingErr := template.Wording(r.Name, r.Text)
	h, _, err := templates.begin(ctx, s, by, "", "")
	if err := cmp.Or(wordingErr, err, s.model.Sync(ctx)); err != nil {
		return nil, err
	}
	if h, err = templates.write(ctx, s, h, wording, by.OrganizationID+" templates", func(wording uint64) (any, error) {
		count, err := s.model.CountWork(by.OrganizationID, ids.KindTemplate, 0, 0)
		if count >= templatesMax {
			err = refusal.New(refusal.ErrNotNow, "this organization already has %d templates", count)
		}
		return template.Create{By: h.by, Work: h.newWork("", wording)}, err
	}); err != nil {
		return nil, err
	}
	shown, err := s.showTemplate(ctx, h)
	return &holdfastv1.CreateTemplateResponse{Template: shown}, err
}

func (s *Service) showTemplate(ctx context.Context, h heldTemplate) (*holdfastv1.Template, error) {
	wording, err := s.shownWording(ctx, h.state.Work)
	return &holdfastv1.Template{Id: h.id, Name: wording.GetTitle(), Text: wording.GetText(), CreatorId: h.state.Work.CreatorId}, err
}

// ListTemplates lists an organization's templates.
func (s *Service) ListTemplates(ctx context.Context, by Member, r *holdfastv1.ListTemplatesRequest) (*holdfastv1.ListTemplatesResponse, error) {
	p, err := pageOfWork(ctx, s, templates, by, r, projections.WorkQuery{}, s.showTemplate)
	return &holdfastv1.ListTemplatesResponse{Templates: p.items, NextPageToken: p.next, Position: p.position}, err
}

// UpdateTemplate changes the name or text that the request gives.
func (s *Service) UpdateTemplate(ctx context.Context, by Member, r *holdfastv1.UpdateTemplateRequest) (*holdfastv1.UpdateTemplateResponse, error) {
	h, err := templates.revise(ctx, s, by, r.TemplateId, func(h heldTemplate, old *journalv1.Wording) (heldTemplate, error) {
		name, text := old.Title, old.Text
		decision.Set(&name, r.Name)
		decision.Set(&text, r.Text)
		wording, err := template.Wording(name, text)
		if err != nil {
			return h, err
		}
		return templates.write(ctx, s, h, wording, "", func(wording uint64) (any, error) {
			return template.Reword{By: h.by, Revision: h.revision(wording)}, nil
		})
	})
	if err != nil {
		return nil, err
	}
	shown, err := s.showTemplate(ctx, h)
	return &holdfastv1.UpdateTemplateResponse{Template: shown}, err
}

// DeleteTemplate ends a template, and has its text erased.
func (s *Service) DeleteTemplate(ctx context.Context, by Member, r *holdfastv1.DeleteTemplateRequest) (*holdfastv1.DeleteTemplateResponse, error) {
	h, err := templates.get(ctx, s, by, r.TemplateId)
	if err == nil {
		_, err = h.tell(ctx, s, template.Delete{By: h.by})
	}
	return &holdfastv1.DeleteTemplateResponse{}, err
}
