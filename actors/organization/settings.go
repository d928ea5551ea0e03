package organization

import (
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// DefaultAgentWakesMax is how often in a row agents may wake each other in one channel.
	DefaultAgentWakesMax = 50
	agentWakesLimit      = 10_000
	retentionDaysMax     = 36_500
)

// Why nothing can be added to an organization.
var (
	ErrArchived  = refusal.New(refusal.ErrNotNow, "this organization is archived; an Owner can restore it")
	ErrSuspended = refusal.New(refusal.ErrNotNow, "this organization is suspended; ask whoever runs this server")
)

// Change sets the settings that are not nil. Without ByID it comes from the operator.
type Change struct {
	ByID          string
	Name          *string
	AgentWakesMax *int32
	// These two are for Owners.
	Retention *holdfastv1.Retention
	Archived  *bool
	// This one is for the operator.
	Suspended *bool
}

// Active checks that the organization may be added to. Reading, and taking access away, always work.
func Active(o *journalv1.Organization) error {
	switch {
	case o.Settings.GetArchived():
		return ErrArchived
	case o.Settings.GetSuspended():
		return ErrSuspended
	}
	return nil
}

func change(o *journalv1.Organization, command Change) (*journalv1.Decision, error) {
	if err := command.check(o); err != nil {
		return nil, err
	}
	s := proto.CloneOf(o.Settings)
	decision.Set(&s.Name, command.Name)
	decision.Set(&s.AgentWakesMax, command.AgentWakesMax)
	decision.Set(&s.Archived, command.Archived)
	decision.Set(&s.Suspended, command.Suspended)
	if command.Retention != nil {
		s.Retention = command.Retention
	}
	if proto.Equal(s, o.Settings) {
		return nil, nil
	}
	s.ById = command.ByID
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_OrganizationChanged{OrganizationChanged: s}}), nil
}

func (c Change) check(o *journalv1.Organization) error {
	switch r := c.Retention; {
	case o.Settings == nil:
		return ErrNotFound
	case c.ByID != "" && (r != nil || c.Archived != nil) && o.Members[c.ByID].GetRole() < owner:
		return refusal.New(refusal.ErrDenied, "only an Owner may do this")
	case c.ByID != "" && o.Members[c.ByID].GetRole() < admin:
		return MayManage(o, c.ByID)
	case c.AgentWakesMax != nil && (*c.AgentWakesMax < 0 || *c.AgentWakesMax > agentWakesLimit):
		return refusal.New(refusal.ErrInvalid, "the number of wakes in a row must be from 0 to %d", agentWakesLimit)
	case r != nil && (r.Forever == (r.Days != 0) || r.Days < 0 || r.Days > retentionDaysMax):
		return refusal.New(refusal.ErrInvalid, "retention must be either forever or from 1 to %d days", retentionDaysMax)
	}
	return nil
}
