package service

import (
	"context"
	"errors"
	"time"

	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	"github.com/holdfast-chat/holdfast/streams"
)

// sweepsAtOnce bounds the work at midnight, when every organization's day ends.
const sweepsAtOnce = 2

// janitorChanged carries out a sweep. One that outlasts the janitor's patience is not started twice.
func (s *Service) janitorChanged(address string, event *journalv1.Event) {
	chores := event.GetSweepStarted().GetChores()
	if len(chores) == 0 {
		return
	}
	if _, running := s.sweeping.LoadOrStore(address, true); running {
		return
	}
	organizationID, _ := ids.SplitAddress(address)
	s.persist("erase what was removed or has expired", func(ctx context.Context) error {
		if err := inSlot(ctx, s.sweeps, func() error { return s.sweep(ctx, organizationID, chores) }); err != nil {
			return err
		}
		done := &journalv1.ChoresDone{}
		for _, chore := range chores {
			done.Numbers = append(done.Numbers, chore.Number)
		}
		s.sweeping.Delete(address)
		_, err := s.runtime.Ask(ctx, runtime.Request{To: address, Command: done, Essential: true})
		return err
	})
}

func (s *Service) sweep(ctx context.Context, organizationID string, chores []*journalv1.Chore) error {
	if err := s.model.Sync(ctx); err != nil {
		return err
	}
	var (
		sequences []uint64
		fileIDs   []string
		beforeMs  int64
	)
	for _, chore := range chores {
		sequences, fileIDs, beforeMs = append(sequences, chore.TextSequences...), append(fileIDs, chore.FileIds...), max(beforeMs, chore.HistoryBeforeMs)
		if err := s.eraseWordings(ctx, organizationID, chore); err != nil {
			return err
		}
		if chore.UploadId == "" {
			continue
		}
		if held, err := s.isHeld(chore.UploadId); err != nil {
			return err
		} else if !held {
			fileIDs = append(fileIDs, chore.UploadId)
		}
	}
	if err := s.eraseFiles(ctx, organizationID, fileIDs); err != nil || len(sequences) == 0 && beforeMs == 0 {
		return err
	}
	if err := s.config.Journal.EraseTexts(ctx, organizationID, sequences); errors.Is(err, streams.ErrNotAText) {
		s.config.Log.Error().Err(err).Msg("cannot erase a text") // Trying again would only hold up all later erasures.
	} else if err != nil {
		return err
	}
	if beforeMs != 0 {
		if err := s.eraseHistory(ctx, organizationID, time.UnixMilli(beforeMs)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) isHeld(fileID string) (bool, error) {
	holder, err := s.model.MessageWithFile(fileID)
	if holder == "" {
		return false, err
	}
	message, err := s.model.Message(holder)
	return message != nil && !message.Life.GetRemoved(), err
}

func (s *Service) eraseFiles(ctx context.Context, organizationID string, fileIDs []string) error {
	for _, id := range fileIDs {
		if err := s.config.Files.Erase(ctx, organizationID, id); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) eraseHistory(ctx context.Context, organizationID string, before time.Time) error {
	if err := s.config.Journal.Expire(ctx, organizationID, before); err != nil {
		return err
	}
	for {
		fileIDs, err := s.model.ExpiredFiles(organizationID, before.UnixMilli())
		if err != nil {
			return err
		} else if len(fileIDs) == 0 {
			break
		}
		if err := s.eraseFiles(ctx, organizationID, fileIDs); err != nil {
			return err
		}
		if err := s.model.ForgetFiles(ctx, fileIDs); err != nil {
			return err
		}
	}
	if err := s.model.Expire(ctx, organizationID, before.UnixMilli()); err != nil {
		return err
	}
	return s.model.Trimming(func() error {
		return s.config.Journal.Trim(ctx, organizationID, organization.TrimBefore(before, time.Now()))
	})
}
