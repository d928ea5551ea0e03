// Package fleet watches all Gateways together, for an outage that follows a version. It is looked at
// only after an incident has opened or closed, and the caller then looks up each version's Gateways.
package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	checkSpacing = time.Minute
	startHold    = 5 * time.Minute
	window       = 15 * time.Minute
	openMin      = 5 * time.Minute
	reopenAfter  = time.Hour
	// An open incident is looked at this often even if nothing stirs, since Gateways join and leave its version.
	recheck = time.Hour
)

// Thresholds say how much of one version's Gateways must go offline together.
type Thresholds struct{ Percent, Organizations int }

// DefaultThresholds suit a server with many organizations.
func DefaultThresholds() Thresholds { return Thresholds{Percent: 20, Organizations: 5} }

// Group is the Gateways of one version that were heard within [health.History].
type Group struct {
	Gateways int
	Outages  []Outage
}

// Outage is a Gateway with an open incident.
type Outage struct {
	OrganizationID string
	Started        time.Time
}

// Check has the groups as they now are, by what [VersionOf] gives.
type Check map[string]Group

// VersionOf names a Gateway's group, or gives nothing if it reports no version.
func VersionOf(v *holdfastv1.Versions) string {
	switch {
	case v.GetOpenclaw() != "":
		return "OpenClaw " + v.Openclaw
	case v.GetPlugin() != "":
		return cmp.Or(v.Kind, "plugin") + " " + v.Plugin
	}
	return ""
}

// Rules are the thresholds of one run of the server.
type Rules struct {
	Thresholds
	Started time.Time
}

// Deadline gives when the next [Check] is due.
func (r Rules) Deadline(f *journalv1.Fleet) time.Time {
	if f.DueMs == 0 {
		return time.Time{}
	}
	return health.Latest(time.UnixMilli(f.DueMs), time.UnixMilli(f.CheckedMs).Add(checkSpacing), r.Started.Add(startHold))
}

// Decide takes a [Check], or a watch's hand-off.
func (r Rules) Decide(f *journalv1.Fleet, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		return decision.Of(health.Event(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_FleetStirred{FleetStirred: &journalv1.FleetStirred{}}})), nil
	case Check:
		if !health.Due(r.Deadline(f), now) {
			return nil, nil
		}
		return r.check(f, command, now), nil
	}
	return decision.Unknown(command)
}

func (r Rules) check(f *journalv1.Fleet, groups Check, now time.Time) *journalv1.Decision {
	incidents := map[string]*journalv1.FleetIncident{}
	for _, incident := range f.Incidents {
		if incident.ResolvedMs == 0 || now.Before(next(incident, now)) {
			incidents[incident.Version] = proto.CloneOf(incident)
		}
	}
	for version, group := range groups {
		offline, organizationIDs := group.since(now.Add(-window))
		if incidents[version] == nil && version != "" && offline > 0 && offline*100 >= group.Gateways*r.Percent && len(organizationIDs) >= r.Organizations {
			id := ids.Derive(ids.Incident, version, strconv.FormatInt(now.UnixMilli(), 10))
			incidents[version] = &journalv1.FleetIncident{Id: id, Version: version, OpenedMs: now.UnixMilli()}
		}
	}

	checked := &journalv1.FleetChecked{}
	decided := decision.Of(health.Event(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_FleetChecked{FleetChecked: checked}}))
	var due time.Time
	for _, version := range slices.Sorted(maps.Keys(incidents)) {
		incident := incidents[version]
		for _, organizationID := range r.advance(incident, groups[version], now) {
			notice := &journalv1.FleetNotice{IncidentId: incident.Id, Version: version, Resolved: incident.ResolvedMs != 0}
			decided.Handoffs = append(decided.Handoffs, health.Owe(ids.WatchAddress(organizationID), &journalv1.HealthHandoff{Body: &journalv1.HealthHandoff_Notice{Notice: notice}}))
		}
		due = health.Earliest(due, next(incident, now))
		checked.Incidents, checked.DueMs = append(checked.Incidents, incident), due.UnixMilli()
	}
	return decided
}

// advance brings an incident up to date, and gives the organizations that must now be told of it.
func (r Rules) advance(incident *journalv1.FleetIncident, group Group, now time.Time) (toTell []string) {
	if incident.ResolvedMs != 0 {
		return nil
	}
	// A Gateway that was offline long before is no part of it, and must not keep it open.
	opened := time.UnixMilli(incident.OpenedMs)
	offline, organizationIDs := group.since(opened.Add(-window))
	if now.Sub(opened) >= openMin && (offline == 0 || offline*200 < group.Gateways*r.Percent) {
		toTell = incident.OrganizationIds
		incident.ResolvedMs, incident.OrganizationIds = now.UnixMilli(), nil
		return toTell
	}
	toTell = slices.DeleteFunc(organizationIDs, func(id string) bool { return slices.Contains(incident.OrganizationIds, id) })
	incident.OrganizationIds = append(incident.OrganizationIds, toTell...)
	return toTell
}

// next gives when time alone may change an incident.
func next(incident *journalv1.FleetIncident, now time.Time) time.Time {
	if incident.ResolvedMs != 0 {
		return time.UnixMilli(incident.ResolvedMs).Add(reopenAfter)
	}
	if resolvable := time.UnixMilli(incident.OpenedMs).Add(openMin); now.Before(resolvable) {
		return resolvable
	}
	return now.Add(recheck)
}

// since counts the outages that started at or after a time, and lists their organizations.
func (g Group) since(from time.Time) (offline int, organizationIDs []string) {
	for _, outage := range g.Outages {
		if outage.Started.UnixMilli() >= from.UnixMilli() {
			organizationIDs = append(organizationIDs, outage.OrganizationID)
		}
	}
	slices.Sort(organizationIDs)
	return len(organizationIDs), slices.Compact(organizationIDs)
}

// Evolve applies one event.
func Evolve(f *journalv1.Fleet, event *journalv1.Event) *journalv1.Fleet {
	switch body := event.GetHealth().GetBody().(type) {
	case *journalv1.HealthEvent_FleetStirred:
		f.DueMs = event.AtMs
	case *journalv1.HealthEvent_FleetChecked:
		f.Incidents, f.CheckedMs, f.DueMs = body.FleetChecked.Incidents, event.AtMs, body.FleetChecked.DueMs
	}
	return f
}
