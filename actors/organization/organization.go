// Package organization is who belongs to an organization, and in which role.
package organization

import (
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Decide takes the hand-off that creates the organization.
func Decide(_ *journalv1.Organization, command any, _ time.Time) (*journalv1.Decision, error) {
	handoff, ok := command.(*journalv1.Handoff)
	if !ok {
		return decision.Unknown(command)
	}
	created := handoff.GetCreateOrganization()
	return decision.Of(
		&journalv1.Event{Body: &journalv1.Event_OrganizationCreated{OrganizationCreated: &journalv1.OrganizationCreated{Name: created.Name}}},
		&journalv1.Event{Body: &journalv1.Event_MemberJoined{MemberJoined: created.Owner}},
	), nil
}

// Evolve applies one event.
func Evolve(o *journalv1.Organization, event *journalv1.Event) *journalv1.Organization {
	switch body := event.Body.(type) {
	case *journalv1.Event_OrganizationCreated:
		o.Name = body.OrganizationCreated.Name
	case *journalv1.Event_MemberJoined:
		if o.Members == nil {
			o.Members = map[string]*journalv1.Member{}
		}
		o.Members[body.MemberJoined.UserId] = body.MemberJoined
	}
	return o
}
