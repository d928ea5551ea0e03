// Package health turns one Gateway's heartbeats into a state and incidents. Only changes become events:
// the caller keeps the time of the latest heartbeat apart, and puts it into each command.
package health

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// History is how long a closed incident is kept.
	History = 7 * 24 * time.Hour
	// An outage this soon after a change of version is shown together with that change.
	updateSuspectFor = 24 * time.Hour
)

// Short names for the states, and for why an incident closed.
const (
	Unknown = holdfastv1.HealthState_HEALTH_STATE_UNKNOWN
	Healthy = holdfastv1.HealthState_HEALTH_STATE_HEALTHY
	Warning = holdfastv1.HealthState_HEALTH_STATE_WARNING
	Offline = holdfastv1.HealthState_HEALTH_STATE_OFFLINE

	Recovered = holdfastv1.CloseReason_CLOSE_REASON_RECOVERED
	Removed   = holdfastv1.CloseReason_CLOSE_REASON_GATEWAY_REMOVED
	Archived  = holdfastv1.CloseReason_CLOSE_REASON_ORGANIZATION_ARCHIVED
)

// ErrClosed refuses to acknowledge an incident that is over.
var ErrClosed = refusal.New(refusal.ErrNotNow, "this incident is already closed")

// Timings are the settings of a Gateway's health.
type Timings struct {
	// WarningAfter and OfflineAfter count from the last heartbeat, and AlertAfter from the start of an incident.
	WarningAfter, OfflineAfter, AlertAfter time.Duration
}

// DefaultTimings are those that connectors are built for.
func DefaultTimings() Timings {
	return Timings{WarningAfter: time.Minute, OfflineAfter: 2 * time.Minute, AlertAfter: 10 * time.Minute}
}

// Heartbeat gives the longest interval at which one lost heartbeat brings no Warning: 25 s of 60.
func (t Timings) Heartbeat() time.Duration { return t.WarningAfter * 5 / 12 }

// Counts reports whether a heartbeat is far enough from the last one that counted.
func (t Timings) Counts(last, now time.Time) bool {
	return now.Sub(last) >= min(15*time.Second, t.WarningAfter/4)
}

// The commands. A *journalv1.UsageReported is one too.
type (
	// Tick lets silence take its course.
	Tick struct {
		// Heard is the latest heartbeat that counted since the server started, or the zero time.
		Heard time.Time
		Name  string
		// Gone says why the Gateway is no longer watched, if it is not.
		Gone holdfastv1.CloseReason
	}
	// Signal is a heartbeat that counts. Its Tick has the facts from just before it.
	Signal struct {
		Tick
		OrganizationID, ConnectorID string
		Versions                    *holdfastv1.Versions
	}
	// Acknowledge records who saw the open incident.
	Acknowledge struct{ IncidentID, ByID string }
	// Leave follows a removal or an archiving. A tick sees to a Gateway that is watched, but one that
	// never sent a heartbeat may have alerts too.
	Leave struct{ OrganizationID, ConnectorID string }
)

// Rules are the timings of one run of the server.
type Rules struct {
	Timings
	// Started is when Gateways could first connect. Silence before then is not theirs.
	Started time.Time
}

// Decide takes one of this package's commands.
func (r Rules) Decide(h *journalv1.Health, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.UsageReported:
		return decision.Of(Event(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_UsageReported{UsageReported: command}})), nil
	case Tick:
		c := begin(h, now)
		r.tick(c, command)
		return c.end(), nil
	case Signal:
		c := begin(h, now)
		// First, so that a late heartbeat cannot erase an outage that no tick has seen.
		r.tick(c, command.Tick)
		// The caller spaces heartbeats, but knows of none from before a restart.
		if spaced := !command.Heard.IsZero() || r.Counts(time.UnixMilli(h.SignalMs), now); spaced && command.Gone == 0 {
			c.hear(command)
		}
		return c.end(), nil
	case Acknowledge:
		return acknowledge(h, command, now)
	case Leave:
		if h.Watched {
			return nil, nil
		}
		return &journalv1.Decision{Handoffs: []*journalv1.Handoff{command.news()}}, nil
	}
	return decision.Unknown(command)
}

// silentSince uses no stored time: that would lie in the future once the clock has been set back.
func (r Rules) silentSince(heard time.Time) time.Time { return Latest(heard, r.Started) }

// Deadline gives when a tick is next needed, unless another heartbeat comes first.
func (r Rules) Deadline(h *journalv1.Health, heard time.Time) time.Time {
	var silence time.Time
	switch {
	case !h.Watched:
	case !h.Quiet:
		silence = r.silentSince(heard).Add(r.WarningAfter)
	case h.Incident == nil:
		silence = r.silentSince(heard).Add(r.OfflineAfter)
	}
	return Earliest(silence, deletion(h))
}

func deletion(h *journalv1.Health) time.Time {
	if len(h.ClosedMs) == 0 {
		return time.Time{}
	}
	return time.UnixMilli(h.ClosedMs[0]).Add(History)
}

func (r Rules) tick(c *change, tick Tick) {
	if Due(deletion(c.h), c.now) {
		deleted := &journalv1.IncidentsDeleted{ClosedThroughMs: c.now.Add(-History).UnixMilli()}
		c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_IncidentsDeleted{IncidentsDeleted: deleted}})
	}
	if !c.h.Watched {
		return
	}
	if tick.Gone != 0 {
		c.unwatch(tick.Gone)
		return
	}
	since := r.silentSince(tick.Heard)
	if !c.h.Quiet && Due(since.Add(r.WarningAfter), c.now) {
		quiet := &journalv1.WentQuiet{}
		if last := LastSignal(c.h, tick.Heard); !last.IsZero() {
			quiet.SignalMs = last.UnixMilli()
		}
		c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_WentQuiet{WentQuiet: quiet}})
	}
	// Dated from the last heartbeat and not from now: a late tick must not shorten the outage.
	if start := since.Add(r.OfflineAfter); c.h.Incident == nil && Due(start, c.now) {
		c.open(tick.Name, start)
	}
}

func acknowledge(h *journalv1.Health, command Acknowledge, now time.Time) (*journalv1.Decision, error) {
	if h.Incident == nil || h.Incident.Id != command.IncidentID {
		return nil, ErrClosed
	}
	if h.Incident.AcknowledgedById != "" {
		return nil, nil
	}
	incident := proto.CloneOf(h.Incident)
	incident.AcknowledgedById, incident.AcknowledgedAt = command.ByID, Stamp(now)
	c := begin(h, now)
	c.record(incident)
	return c.end(), nil
}

// change is a decision of several events, each of which sees the state that the one before left.
type change struct {
	h, before *journalv1.Health
	now       time.Time
	decision  journalv1.Decision
	told      *journalv1.Outage // The last that the watch has been told of the open incident.
}

func begin(h *journalv1.Health, now time.Time) *change {
	return &change{h: h, before: h, now: now}
}

func (c *change) add(fact *journalv1.HealthEvent) {
	if c.h == c.before {
		c.h, c.told = proto.CloneOf(c.before), outage(c.before)
	}
	event := Event(fact)
	event.AtMs = c.now.UnixMilli()
	c.h = Evolve(c.h, event)
	c.decision.Events = append(c.decision.Events, event)
}

func (c *change) tell(news *journalv1.Outage) {
	owed := &journalv1.HealthHandoff{Body: &journalv1.HealthHandoff_Outage{Outage: news}}
	c.decision.Handoffs = append(c.decision.Handoffs, Owe(ids.WatchAddress(c.h.OrganizationId), owed))
}

// end tells the watch only how the open incident now stands, so that it alerts on no state in between.
func (c *change) end() *journalv1.Decision {
	if len(c.decision.Events) == 0 {
		return nil
	}
	if news := outage(c.h); news != nil && !proto.Equal(news, c.told) {
		c.tell(news)
	}
	return &c.decision
}

func outage(h *journalv1.Health) *journalv1.Outage {
	if h.Incident == nil {
		return nil
	}
	return &journalv1.Outage{Incident: h.Incident, Recovering: Recovering(h)}
}

func (c *change) record(incident *holdfastv1.Incident) {
	c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_IncidentChanged{IncidentChanged: incident}})
}

func (c *change) open(name string, start time.Time) {
	incident := &holdfastv1.Incident{
		Id:          ids.Derive(ids.Incident, c.h.ConnectorId, strconv.FormatInt(start.UnixMilli(), 10)),
		ConnectorId: c.h.ConnectorId, ConnectorName: name, StartedAt: Stamp(start), Versions: c.h.Versions,
	}
	if c.h.SignalMs != 0 {
		incident.LastHealthyAt = Stamp(time.UnixMilli(c.h.SignalMs))
	}
	if update := c.h.LastVersionChange; update != nil && start.Sub(update.At.AsTime()) <= updateSuspectFor {
		incident.AfterUpdate = update
	}
	c.record(incident)
}

func (c *change) close(reason holdfastv1.CloseReason) {
	incident := proto.CloneOf(c.h.Incident)
	incident.ClosedAt, incident.CloseReason = Stamp(c.now), reason
	c.record(incident)
	c.tell(&journalv1.Outage{Incident: incident})
}

func (c *change) unwatch(reason holdfastv1.CloseReason) {
	if c.h.Incident != nil {
		c.close(reason)
	}
	c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_Unwatched{Unwatched: &journalv1.Unwatched{Reason: reason}}})
	c.decision.Handoffs = append(c.decision.Handoffs, Leave{c.h.OrganizationId, c.h.ConnectorId}.news())
}

func (l Leave) news() *journalv1.Handoff {
	return Owe(ids.WatchAddress(l.OrganizationID), &journalv1.HealthHandoff{Body: &journalv1.HealthHandoff_UnwatchedConnectorId{UnwatchedConnectorId: l.ConnectorID}})
}

func (c *change) hear(signal Signal) {
	versions := &holdfastv1.Versions{Kind: signal.Versions.GetKind(), Plugin: signal.Versions.GetPlugin(), Openclaw: signal.Versions.GetOpenclaw()}
	// A version that is left out has not changed, unless another kind of connector has taken over.
	if known := c.h.Versions; versions.Kind == known.GetKind() {
		versions.Plugin, versions.Openclaw = cmp.Or(versions.Plugin, known.GetPlugin()), cmp.Or(versions.Openclaw, known.GetOpenclaw())
	}
	if State(c.h) == Healthy && proto.Equal(versions, c.h.Versions) {
		return
	}
	second := Recovering(c.h)
	heard := &journalv1.Heard{OrganizationId: signal.OrganizationID, ConnectorId: signal.ConnectorID, Versions: versions}
	if c.add(&journalv1.HealthEvent{Body: &journalv1.HealthEvent_Heard{Heard: heard}}); second {
		c.close(Recovered)
	}
}

// Evolve applies one event.
func Evolve(h *journalv1.Health, event *journalv1.Event) *journalv1.Health {
	switch body := event.GetHealth().GetBody().(type) {
	case *journalv1.HealthEvent_Heard:
		if versions := body.Heard.Versions; h.Versions != nil && !proto.Equal(versions, h.Versions) {
			h.LastVersionChange = &holdfastv1.VersionChange{At: Stamp(time.UnixMilli(event.AtMs)), From: h.Versions, To: versions}
		}
		h.OrganizationId, h.ConnectorId, h.Versions = body.Heard.OrganizationId, body.Heard.ConnectorId, body.Heard.Versions
		h.Watched, h.Quiet, h.SignalMs, h.FirstHeardMs = true, false, event.AtMs, cmp.Or(h.FirstHeardMs, event.AtMs)
	case *journalv1.HealthEvent_WentQuiet:
		h.Quiet, h.SignalMs = true, body.WentQuiet.SignalMs
	case *journalv1.HealthEvent_IncidentChanged:
		if h.Incident = body.IncidentChanged; h.Incident.ClosedAt != nil {
			h.Incident, h.ClosedMs = nil, append(h.ClosedMs, event.AtMs)
		}
	case *journalv1.HealthEvent_Unwatched:
		h.Watched, h.Quiet, h.SignalMs = false, false, 0
	case *journalv1.HealthEvent_IncidentsDeleted:
		h.ClosedMs = slices.DeleteFunc(h.ClosedMs, func(ms int64) bool { return ms <= body.IncidentsDeleted.ClosedThroughMs })
	}
	return h
}

// State gives what people see.
func State(h *journalv1.Health) holdfastv1.HealthState {
	switch {
	case !h.GetWatched():
		return Unknown
	case h.Incident != nil:
		return Offline
	case h.Quiet:
		return Warning
	}
	return Healthy
}

// Recovering reports whether one more heartbeat in time would close the open incident.
func Recovering(h *journalv1.Health) bool { return h.GetIncident() != nil && !h.Quiet }

// LastSignal gives the latest heartbeat, or the zero time if it is not known. The one in a healthy
// Gateway's state may be weeks old, so it is no answer.
func LastSignal(h *journalv1.Health, heard time.Time) time.Time {
	if heard.IsZero() && State(h) != Healthy && h.GetSignalMs() != 0 {
		return time.UnixMilli(h.SignalMs)
	}
	return heard
}

// Stamp gives a time as precisely as the journal keeps one.
func Stamp(at time.Time) *timestamppb.Timestamp {
	return timestamppb.New(at.Truncate(time.Millisecond))
}
