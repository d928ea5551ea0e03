package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// namedInRefusalMax keeps a refusal readable for the Owner of very many organizations.
const namedInRefusalMax = 10

func (s *Service) organizationsOf(ctx context.Context, userID string) ([]string, error) {
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	return s.model.OrganizationsOf(userID)
}

// memberships gives a person as each of their organizations now has them.
func (s *Service) memberships(ctx context.Context, userID string) (list []Member, err error) {
	organizationIDs, err := s.organizationsOf(ctx, userID)
	for _, id := range organizationIDs {
		o, err := s.organization(ctx, id)
		if err != nil {
			return nil, err
		}
		if m := o.Members[userID]; m != nil {
			list = append(list, Member{Member: m, OrganizationID: id, Organization: o})
		}
	}
	return list, err
}

// GetSelf describes the caller.
func (s *Service) GetSelf(ctx context.Context, by Person, _ *holdfastv1.GetSelfRequest) (*holdfastv1.GetSelfResponse, error) {
	a, err := s.account(ctx, by.UserID)
	if err != nil {
		return nil, err
	}
	self := &holdfastv1.GetSelfResponse{UserId: by.UserID, Email: a.Profile.Email, Name: a.Profile.Name, HasPassword: a.Profile.PasswordHash != ""}
	memberships, err := s.memberships(ctx, by.UserID)
	for _, m := range memberships {
		self.Memberships = append(self.Memberships, &holdfastv1.Membership{OrganizationId: m.OrganizationID, OrganizationName: m.Organization.Settings.Name, Role: m.Role})
	}
	return self, err
}

// UpdateProfile changes the caller's name, in all their organizations.
func (s *Service) UpdateProfile(ctx context.Context, by Person, request *holdfastv1.UpdateProfileRequest) (*holdfastv1.UpdateProfileResponse, error) {
	name, err := input.Name("the name", request.Name)
	if err != nil {
		return nil, err
	}
	a, err := s.account(ctx, by.UserID)
	if err != nil {
		return nil, err
	}
	return &holdfastv1.UpdateProfileResponse{}, s.changeAccountInTurn(ctx, by.UserID, a.Profile, func(ctx context.Context) (any, error) {
		joined, err := s.organizationsOf(ctx, by.UserID)
		return account.Rename{ByTokenID: by.TokenID, UserID: by.UserID, Name: name, OrganizationIDs: joined}, err
	})
}

// DeleteAccount leaves every organization and then ends the account. The tokens go last, so that a
// deletion that was cut short can be repeated.
func (s *Service) DeleteAccount(ctx context.Context, by Person, request *holdfastv1.DeleteAccountRequest) (*holdfastv1.DeleteAccountResponse, error) {
	profile, err := s.confirmPassword(ctx, by, "the password", request.Password)
	if err != nil {
		return nil, err
	}
	toLeave, err := s.organizationsToLeave(ctx, by.UserID)
	if err != nil {
		return nil, err
	}
	for _, m := range toLeave {
		if _, err := s.RemoveMember(ctx, m, &holdfastv1.RemoveMemberRequest{UserId: by.UserID}); err != nil {
			return nil, fmt.Errorf("cannot leave %q: %w", m.Organization.Settings.Name, err)
		}
	}
	return &holdfastv1.DeleteAccountResponse{}, s.changeAccountInTurn(ctx, by.UserID, profile, func(ctx context.Context) (any, error) {
		left, err := s.organizationsToLeave(ctx, by.UserID)
		if len(left) > 0 {
			err = refusal.New(refusal.ErrNotNow, "you have just joined %q; try again to leave it too", left[0].Organization.Settings.Name)
		}
		owned, ownedErr := s.model.SchedulesBy(by.UserID)
		return account.Delete{ByTokenID: by.TokenID, CheckedHash: profile.PasswordHash, Schedules: owned}, cmp.Or(err, ownedErr)
	})
}

// organizationsToLeave refuses if any organization needs the person. One that is archived and has
// nobody else keeps its Owner's name, and stays closed for good.
func (s *Service) organizationsToLeave(ctx context.Context, userID string) (toLeave []Member, err error) {
	memberships, err := s.memberships(ctx, userID)
	var needing []string
	for _, m := range memberships {
		if o := m.Organization; organization.OwnerOtherThan(o, userID) != nil {
			toLeave = append(toLeave, m)
		} else if len(o.Members) > 1 || !o.Settings.Archived {
			needing = append(needing, fmt.Sprintf("%q", o.Settings.Name))
		}
	}
	if more := len(needing) - namedInRefusalMax; more > 0 {
		needing = append(needing[:namedInRefusalMax], fmt.Sprintf("and %d more", more))
	}
	if len(needing) > 0 {
		return nil, refusal.New(refusal.ErrNotNow,
			"you are the last Owner of %s; first make someone else an Owner, or remove everyone else and archive it", strings.Join(needing, ", "))
	}
	return toLeave, err
}
