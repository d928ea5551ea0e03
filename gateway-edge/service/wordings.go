package service

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/janitor"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/work"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

const (
	lostTitle = "(lost)"
	lostText  = "(These words were lost to damage in the server's data folder.)"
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

// wordingToChange gives an empty wording for one that is missing, so that what has lost its own can be mended.
func (s *Service) wordingToChange(ctx context.Context, w *journalv1.Work) (*journalv1.Wording, error) {
	if !work.Exists(w) {
		return &journalv1.Wording{}, nil
	}
	wording, err := s.wording(ctx, w)
	if errors.Is(err, streams.ErrNoWording) {
		return &journalv1.Wording{}, nil
	}
	return wording, err
}

// shownWording reports a wording that is lost, and gives a notice in its place, so that no list fails over it.
func (s *Service) shownWording(ctx context.Context, w *journalv1.Work) (*journalv1.Wording, error) {
	wording, err := s.wordingToChange(ctx, w)
	if err != nil || !work.Exists(w) || proto.Size(wording) > 0 { // None is stored empty.
		return wording, err
	}
	owner, err := runtime.View[work.State](ctx, s.runtime, ids.WorkAddress(w.OrganizationId, w.Id))
	if err != nil {
		return nil, err
	} else if now := owner.GetWork(); now.GetWordingSequence() != w.WordingSequence { // A change or deletion overtook this read.
		return s.shownWording(ctx, now)
	}
	s.config.Log.Warn().Str("organization", w.OrganizationId).Str("id", w.Id).Msg("the stream WORDINGS is damaged: an automation's words are lost")
	return &journalv1.Wording{Title: lostTitle, Text: lostText}, nil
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
