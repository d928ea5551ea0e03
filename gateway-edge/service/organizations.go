package service

import (
	"cmp"
	"context"
	"time"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/organization"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/schedule"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// organizationsMax is how many organizations a person may be in and still create another.
const organizationsMax = 10_000

// Member is a signed-in person acting in one of their organizations.
type Member struct {
	*journalv1.Member
	OrganizationID string
	// Organization is as it was when their membership was checked.
	Organization *journalv1.Organization
	// agentID is set while an agent acts for them.
	agentID string
}

// keptFromMs gives the time before which the organization's messages have expired.
func (m Member) keptFromMs() int64 { return organization.KeptFrom(m.Organization, time.Now()) }

func (m Member) active() error { return organization.Active(m.Organization) }

// Member checks that a person now belongs to an organization.
func (s *Service) Member(ctx context.Context, userID, organizationID string) (Member, error) {
	if organizationID == "" {
		return Member{}, refusal.New(refusal.ErrInvalid, "organizationId is missing")
	}
	if !ids.Valid(ids.Organization, organizationID) {
		return Member{}, organization.ErrNotFound
	}
	o, err := s.organization(ctx, organizationID)
	if err != nil {
		return Member{}, err
	}
	if o.Members[userID] == nil {
		return Member{}, organization.ErrNotFound
	}
	return Member{Member: o.Members[userID], OrganizationID: organizationID, Organization: o}, nil
}

// CreateOrganization creates an organization with the caller as its Owner.
func (s *Service) CreateOrganization(ctx context.Context, by Person, request *holdfastv1.CreateOrganizationRequest) (*holdfastv1.CreateOrganizationResponse, error) {
	name, err := input.Name("the organization's name", request.Name)
	if err != nil {
		return nil, err
	}
	a, err := s.account(ctx, by.UserID)
	if err != nil {
		return nil, err
	}
	created := &holdfastv1.Organization{Id: newID(ids.Organization), Name: name, AgentWakesMax: organization.DefaultAgentWakesMax}
	_, err = s.runtime.Ask(ctx, runtime.Request{
		To: ids.OrganizationAddress(created.Id), UniqueID: turnOfAccount(a.Profile.GetEmail()), AwaitHandoffs: true,
		LookUp: func(ctx context.Context) (any, error) {
			a, accountErr := s.account(ctx, by.UserID) // It may have been renamed or deleted meanwhile.
			joined, err := s.model.OrganizationsOf(by.UserID)
			switch err := cmp.Or(accountErr, err); {
			case err != nil:
				return nil, err
			case !account.HasToken(a, by.TokenID):
				return nil, account.ErrToken
			case len(joined) >= organizationsMax:
				return nil, refusal.New(refusal.ErrNotNow, "you are already in %d organizations", len(joined))
			}
			return &journalv1.NewOrganization{Id: created.Id, Name: name, Owner: &journalv1.Member{UserId: by.UserID, Name: a.Profile.Name}}, nil
		},
	})
	return &holdfastv1.CreateOrganizationResponse{Organization: created}, err
}

// GetOrganization describes the caller's organization.
func (s *Service) GetOrganization(_ context.Context, by Member, _ *holdfastv1.GetOrganizationRequest) (*holdfastv1.GetOrganizationResponse, error) {
	return &holdfastv1.GetOrganizationResponse{Organization: publicOrganization(by.OrganizationID, by.Organization)}, nil
}

func publicOrganization(id string, o *journalv1.Organization) *holdfastv1.Organization {
	s := o.Settings
	return &holdfastv1.Organization{Id: id, Name: s.Name, Retention: s.Retention, AgentWakesMax: s.AgentWakesMax, Archived: s.Archived, Suspended: s.Suspended}
}

// askOrganization returns once what the command owes to others has been applied.
func (s *Service) askOrganization(ctx context.Context, id string, command any) error {
	_, err := s.runtime.Ask(ctx, runtime.Request{To: ids.OrganizationAddress(id), Command: command, AwaitHandoffs: true})
	return err
}

// UpdateOrganization changes the settings that the request gives.
func (s *Service) UpdateOrganization(ctx context.Context, by Member, request *holdfastv1.UpdateOrganizationRequest) (*holdfastv1.UpdateOrganizationResponse, error) {
	name, err := checked(request.Name, func(name string) (string, error) { return input.Name("the organization's name", name) })
	if err == nil {
		err = s.askOrganization(ctx, by.OrganizationID, organization.Change{ByID: by.UserId, Name: name, AgentWakesMax: request.AgentWakesMax})
	}
	return &holdfastv1.UpdateOrganizationResponse{}, err
}

// checked checks a field that may be left out.
func checked(typed *string, check func(string) (string, error)) (*string, error) {
	if typed == nil {
		return nil, nil
	}
	value, err := check(*typed)
	return &value, err
}

// SetRetention chooses how long messages are kept.
func (s *Service) SetRetention(ctx context.Context, by Member, request *holdfastv1.SetRetentionRequest) (*holdfastv1.SetRetentionResponse, error) {
	retention := &holdfastv1.Retention{Days: request.Retention.GetDays(), Forever: request.Retention.GetForever()}
	return &holdfastv1.SetRetentionResponse{}, s.askOrganization(ctx, by.OrganizationID, organization.Change{ByID: by.UserId, Retention: retention})
}

// ArchiveOrganization closes an organization, or opens it again.
func (s *Service) ArchiveOrganization(ctx context.Context, by Member, request *holdfastv1.ArchiveOrganizationRequest) (*holdfastv1.ArchiveOrganizationResponse, error) {
	err := s.askOrganization(ctx, by.OrganizationID, organization.Change{ByID: by.UserId, Archived: new(!request.Restore)})
	if err == nil && !request.Restore {
		s.reviewSchedules(ctx, func() ([]string, error) { return s.model.SchedulesIn(by.OrganizationID, int32(schedule.Active)) })
	}
	return &holdfastv1.ArchiveOrganizationResponse{}, err
}

// SuspendOrganization stops all sending in an organization, or lets it go on. It is for the operator.
func (s *Service) SuspendOrganization(ctx context.Context, request *holdfastv1.SuspendOrganizationRequest) (*holdfastv1.SuspendOrganizationResponse, error) {
	if !ids.Valid(ids.Organization, request.Id) {
		return nil, organization.ErrNotFound
	}
	return &holdfastv1.SuspendOrganizationResponse{}, s.askOrganization(ctx, request.Id, organization.Change{Suspended: new(!request.Resume)})
}

// ListOrganizations lists every organization. It is for the operator.
func (s *Service) ListOrganizations(ctx context.Context, request *holdfastv1.ListOrganizationsRequest) (*holdfastv1.ListOrganizationsResponse, error) {
	listed, next, err := page(ctx, s, request, func(id string) string { return id }, s.model.Organizations)
	response := &holdfastv1.ListOrganizationsResponse{NextPageToken: next}
	for _, id := range listed {
		o, err := s.organization(ctx, id)
		if err != nil {
			return nil, err
		}
		response.Organizations = append(response.Organizations, publicOrganization(id, o))
	}
	return response, err
}
