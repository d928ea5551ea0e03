// Package installation lets a Holdfast be set up exactly once. One record decides it, and the first
// account and organization are owed from there, so a crash cannot leave one without the other.
package installation

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// ErrSetUp refuses a second setup.
var ErrSetUp = refusal.New(refusal.ErrNotNow, "this Holdfast already has an Owner; sign in instead")

// SetUp creates the first Owner and their organization.
type SetUp struct {
	OwnerID, OrganizationID, OrganizationName string
	Account                                   *journalv1.NewAccount
}

// Decide takes [SetUp].
func Decide(i *journalv1.Installation, command any, _ time.Time) (*journalv1.Decision, error) {
	setUp, ok := command.(SetUp)
	if !ok {
		return decision.Unknown(command)
	}
	if i.OwnerId != "" {
		return nil, ErrSetUp
	}
	installed := &journalv1.Installation{OwnerId: setUp.OwnerID, OrganizationId: setUp.OrganizationID}
	organization := &journalv1.NewOrganization{
		Id:    setUp.OrganizationID,
		Name:  setUp.OrganizationName,
		Owner: &journalv1.Member{UserId: setUp.OwnerID, Name: setUp.Account.Profile.Name, Role: holdfastv1.Role_ROLE_OWNER},
	}
	return &journalv1.Decision{
		Events: []*journalv1.Event{{Body: &journalv1.Event_Installed{Installed: installed}}},
		Handoffs: []*journalv1.Handoff{
			{To: ids.AccountAddress(setUp.OwnerID), Body: &journalv1.Handoff_CreateAccount{CreateAccount: setUp.Account}},
			{To: ids.OrganizationAddress(setUp.OrganizationID), Body: &journalv1.Handoff_CreateOrganization{CreateOrganization: organization}},
		},
	}, nil
}

// Evolve applies one event.
func Evolve(_ *journalv1.Installation, event *journalv1.Event) *journalv1.Installation {
	return event.GetInstalled()
}
