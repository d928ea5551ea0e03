package service

import (
	"context"
	"errors"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/janitor"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// putWording tells the janitor first. It will erase this wording if its command is never stored, and
// otherwise the one that it replaces.
func (s *Service) putWording(ctx context.Context, organizationID, ownerID string, wording *journalv1.Wording) (uint64, error) {
	if _, err := s.runtime.Ask(ctx, runtime.Request{To: ids.JanitorAddress(organizationID), Command: &journalv1.Chore{RewordedWorkId: ownerID}}); err != nil {
		return 0, err
	}
	return s.config.Wordings.Put(ctx, organizationID, ownerID, wording)
}

func (s *Service) wording(ctx context.Context, w *journalv1.Work) (*journalv1.Wording, error) {
	return s.config.Wordings.Get(ctx, w.OrganizationId, w.Id, w.WordingSequence)
}

// shownWording gives an empty wording for one that is missing, so that a list does not fail over a
// deletion that overtook it, and so that what has lost its wording to damage can be mended or deleted.
func (s *Service) shownWording(ctx context.Context, w *journalv1.Work) (*journalv1.Wording, error) {
	if !work.Exists(w) {
		return &journalv1.Wording{}, nil
	}
	wording, err := s.wording(ctx, w)
	if errors.Is(err, streams.ErrNoWording) {
		return &journalv1.Wording{}, nil
	}
	return wording, err
}

// eraseWordings carries out a chore's part in keeping only the wordings that are in use.
func (s *Service) eraseWordings(ctx context.Context, organizationID string, chore *journalv1.Chore) error {
	switch {
	case chore.DeletedWorkId != "":
		return s.config.Wordings.Erase(ctx, organizationID, chore.DeletedWorkId, 0, time.Now())
	case chore.RewordedWorkId != "":
		settled := time.Now().Add(-janitor.WordingMargin / 2) // A newer one may yet come into use, and has a chore of its own.
		owner, err := runtime.View[work.State](ctx, s.runtime, ids.WorkAddress(organizationID, chore.RewordedWorkId))
		if err != nil {
			return err
		}
		return s.config.Wordings.Erase(ctx, organizationID, chore.RewordedWorkId, owner.GetWork().GetWordingSequence(), settled)
	}
	return nil
}
