package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/fleet"
	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/watch"
	"github.com/holdfast-chat/holdfast/gateway-edge/metrics"
	"github.com/holdfast-chat/holdfast/gateway-edge/webhook"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// failureLookSpacing keeps a storm of failed turns from having the read model written for each.
const failureLookSpacing = time.Second

// HealthSettings are what an operator may change of Health Watch.
type HealthSettings struct {
	health.Timings
	Fleet fleet.Thresholds
	// A Gateway below one of these gets a repair prompt. OwnFloor is for Holdfast's connectors, and may be empty.
	OpenClawFloor, OwnFloor string
	// PrivateWebhooks lets Owners have the server call this machine and private networks.
	PrivateWebhooks bool
}

// DefaultHealthSettings are those that connectors are built for.
func DefaultHealthSettings() HealthSettings {
	return HealthSettings{Timings: health.DefaultTimings(), Fleet: fleet.DefaultThresholds(), OpenClawFloor: "2026.9.8"}
}

// watching is what the service keeps for Health Watch.
type watching struct {
	pulses    pulses
	awake     *wakefulness
	keepAwake sync.Once
	// failing has an entry for each organization whose failed turns are being looked at: true if there are newer ones.
	failing      sync.Map
	webhooks     *webhook.Sender
	webhookTests *limiter
}

func newWatching(settings HealthSettings) *watching {
	return &watching{
		pulses: pulses{byConnector: map[string]pulse{}}, awake: newWakefulness(settings.WarningAfter),
		webhooks: webhook.NewSender(settings.PrivateWebhooks), webhookTests: newLimiter(webhookTestInterval, webhookTestBurst),
	}
}

// Metrics gives the node's figures.
func (s *Service) Metrics() *metrics.Metrics { return s.config.Metrics }

func (s *Service) healthRules() health.Rules {
	return health.Rules{Timings: s.config.Health.Timings, Started: s.awake.since()}
}

func (s *Service) fleetRules() fleet.Rules {
	return fleet.Rules{Thresholds: s.config.Health.Fleet, Started: s.awake.since()}
}

func (s *Service) healthKinds() []runtime.Hostable {
	return []runtime.Hostable{
		&runtime.Kind[*journalv1.Health]{
			Name: ids.KindHealth, Evolve: health.Evolve, Tick: s.healthTick, React: s.healthChanged,
			Decide: func(h *journalv1.Health, command any, now time.Time) (*journalv1.Decision, error) {
				return s.healthRules().Decide(h, command, now)
			},
			Deadline: func(h *journalv1.Health) time.Time {
				return s.healthRules().Deadline(h, s.pulses.of(h.ConnectorId).counted)
			},
		},
		&runtime.Kind[*journalv1.Watch]{
			Name: ids.KindWatch, Evolve: watch.Evolve, Tick: s.watchTick, View: dueCallOf, React: s.watchChanged,
			Decide: func(w *journalv1.Watch, command any, now time.Time) (*journalv1.Decision, error) {
				return watch.Rules(s.healthRules()).Decide(w, command, now)
			},
			Deadline: func(w *journalv1.Watch) time.Time { return watch.Rules(s.healthRules()).Deadline(w) },
		},
		&runtime.Kind[*journalv1.Fleet]{
			Name: ids.KindFleet, Evolve: fleet.Evolve, Tick: s.fleetTick,
			Decide: func(f *journalv1.Fleet, command any, now time.Time) (*journalv1.Decision, error) {
				return s.fleetRules().Decide(f, command, now)
			},
			Deadline: func(f *journalv1.Fleet) time.Time { return s.fleetRules().Deadline(f) },
		},
	}
}

func (s *Service) fleetTick(ctx context.Context, _ string, f *journalv1.Fleet) (any, error) {
	if !health.Due(s.fleetRules().Deadline(f), time.Now()) {
		return nil, nil
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	return s.model.Fleet(time.Now().Add(-health.History), s.config.Health.OfflineAfter)
}

func (s *Service) healthTick(ctx context.Context, address string, _ *journalv1.Health) (any, error) {
	organizationID, connectorID := ids.SplitAddress(address)
	o, organizationErr := s.organization(ctx, organizationID)
	c, err := s.connector(ctx, organizationID, connectorID)
	if err := cmp.Or(organizationErr, err); err != nil {
		return nil, err
	}
	return healthTick(o, c, s.pulses.of(connectorID).counted), nil
}

func healthTick(o *journalv1.Organization, c *journalv1.Connector, heard time.Time) health.Tick {
	tick := health.Tick{Heard: heard, Name: c.Name}
	if c.Revoked {
		tick.Gone = health.Removed
	} else if o.Settings.GetArchived() {
		tick.Gone = health.Archived
	}
	return tick
}

func (s *Service) healthChanged(address string, event *journalv1.Event) {
	if event.GetHealth().GetUnwatched() != nil {
		_, connectorID := ids.SplitAddress(address)
		s.pulses.forget(connectorID)
	}
}

func (s *Service) watchTick(ctx context.Context, address string, _ *journalv1.Watch) (any, error) {
	organizationID, _ := ids.SplitAddress(address)
	failing, err := s.model.Failing(organizationID, time.Now())
	var tick watch.Tick
	for _, f := range failing {
		// The read model may be behind, and an alert that has just ended with its Gateway must not come back.
		o, organizationErr := s.organization(ctx, organizationID)
		c, err := s.connector(ctx, organizationID, f.ConnectorID)
		if err := cmp.Or(organizationErr, err); err != nil {
			return nil, err
		} else if healthTick(o, c, time.Time{}).Gone == 0 {
			tick.Failing = append(tick.Failing, f)
		}
	}
	return tick, err
}

// watchStep counts a lane's step. After a failed turn, it has the organization's watch look at the failures.
func (s *Service) watchStep(laneAddress string, step *journalv1.Step) {
	s.Metrics().Stepped(step.GetKind())
	if step.GetKind() != delivery.GaveUp || step.Ended == nil || !health.Blames(step.FailureReason, step.FailureCause, step.Ended.WhileAway) {
		return
	}
	organizationID, _ := ids.SplitAddress(laneAddress)
	if _, looking := s.failing.Swap(organizationID, true); looking {
		return
	}
	s.persist("look at an organization's failed turns", func(ctx context.Context) error {
		for done := false; !done; done = s.failing.CompareAndDelete(organizationID, false) {
			s.failing.Store(organizationID, false)
			if err := s.model.Sync(ctx); err != nil {
				return err
			}
			s.runtime.Wake(ids.WatchAddress(organizationID))
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(failureLookSpacing):
			}
		}
		return nil
	})
}

// settleHealth returns once these health actors, and their watch, have acted on a removal or an archiving.
func (s *Service) settleHealth(ctx context.Context, addresses ...string) error {
	var settling sync.WaitGroup
	failures := make([]error, len(addresses))
	for i, address := range addresses {
		settling.Add(1)
		var leave health.Leave
		leave.OrganizationID, leave.ConnectorID = ids.SplitAddress(address)
		s.runtime.Submit(ctx, runtime.Request{To: address, Command: leave, AwaitHandoffs: true, Essential: true}, func(_ runtime.Result, err error) {
			failures[i] = err
			settling.Done()
		})
	}
	settling.Wait()
	return errors.Join(failures...)
}

// unwatch has an archived organization's incidents closed, and its Gateways' alerts ended.
func (s *Service) unwatch(organizationID string) {
	s.persist("stop watching an archived organization's Gateways", func(ctx context.Context) error {
		if err := s.model.Sync(ctx); err != nil {
			return err
		}
		addresses, watchedErr := s.model.WatchedGateways(organizationID)
		w, err := s.model.Watch(organizationID)
		for _, a := range w.GetAlerts() {
			if a.Alert.ConnectorId != "" {
				addresses = append(addresses, ids.HealthAddress(organizationID, a.Alert.ConnectorId))
			}
		}
		slices.Sort(addresses)
		return cmp.Or(watchedErr, err, s.settleHealth(ctx, slices.Compact(addresses)...))
	})
}

// resumeWatching repeats the wakes that the last process may have had no time for. These actors have no deadline.
func (s *Service) resumeWatching(context.Context) error {
	// No sooner, so that a slow start counts as a standstill: no Gateway could connect during it.
	s.keepAwake.Do(func() { s.effects.Go(func() { s.awake.keep(s.ctx) }) })
	offline, offlineErr := s.model.OfflineGateways()
	for _, address := range offline {
		s.runtime.Wake(address)
	}
	failing, err := s.model.OrganizationsWithFailures(time.Now())
	for _, organizationID := range failing {
		s.runtime.Wake(ids.WatchAddress(organizationID))
	}
	return cmp.Or(offlineErr, err)
}
