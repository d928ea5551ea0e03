package service

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast-chat/holdfast/actors/connector"
	"github.com/holdfast-chat/holdfast/actors/delivery"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// laneChanged puts a lane's offers and stops on the socket. One that is lost is made up for: by the
// reconnect, or by the lane's own deadline.
func (s *Service) laneChanged(address string, event *journalv1.Event) {
	step := event.GetStep()
	s.watchStep(address, step)
	offered := step.GetKind() == delivery.Offered || step.GetKind() == delivery.OfferedOnReconnect
	stopped := delivery.CallsOff(step.GetKind())
	if !offered && !stopped {
		return
	}
	_, connectorID, _ := ids.SplitLaneAddress(address)
	switch g := s.gateway(connectorID); {
	case g == nil:
	case stopped:
		g.socket.Stop(step.DeliveryId)
	case g.connection == step.Connection:
		g.socket.Offer(step.DeliveryId)
	}
}

// organizationChanged closes an archived organization's sockets and incidents.
func (s *Service) organizationChanged(address string, event *journalv1.Event) {
	if !event.GetOrganizationChanged().GetArchived() {
		return
	}
	id, _ := ids.SplitAddress(address)
	s.unwatch(id)
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, g := range s.gateways {
		if g.OrganizationID == id {
			g.socket.Supersede()
		}
	}
}

func (s *Service) connectorChanged(address string, event *journalv1.Event) {
	if connector.ChangesAgents(event) {
		s.mu.Lock()
		s.agentsChangedAt = s.model.Head()
		s.mu.Unlock()
	}
	if event.GetSocketReady() == nil && event.GetAgentsAnnounced() == nil && event.GetSocketClosed() == nil && event.GetConnectorRevoked() == nil {
		return
	}
	organizationID, connectorID := ids.SplitAddress(address)
	if event.GetConnectorRevoked() != nil {
		s.runtime.Wake(ids.HealthAddress(organizationID, connectorID))
	}
	s.persist("tell a Gateway's lanes that it came or went", func(ctx context.Context) error {
		if g := s.gateway(connectorID); g != nil {
			g.CheckLive(ctx)
		}
		// Every delivery is stored before its lane sees it, so this finds each lane that has acted on
		// the Gateway as it was.
		if err := s.model.Sync(ctx); err != nil {
			return err
		}
		lanes, err := s.model.OpenLanes(organizationID, connectorID)
		running, runningErr := s.model.TasksRunningOn(connectorID)
		for _, address := range append(lanes, running...) {
			s.runtime.Wake(address)
		}
		return errors.Join(err, runningErr)
	})
}

// persist runs a job in the background until it succeeds or the service ends.
func (s *Service) persist(what string, job func(context.Context) error) {
	s.effects.Go(func() {
		for err := job(s.ctx); err != nil && s.ctx.Err() == nil; err = job(s.ctx) {
			s.config.Log.Warn().Err(err).Msgf("cannot %s yet", what)
			select {
			case <-s.ctx.Done():
				return
			case <-time.After(2 * time.Second):
			}
		}
	})
}

// closeLostSockets records the end of the sockets that the last process held. Their close grace
// starts now, when they can first come back.
func (s *Service) closeLostSockets(ctx context.Context) error {
	lost, err := s.model.OpenConnectors()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(512)
	for _, c := range lost {
		group.Go(func() error {
			_, err := s.runtime.Ask(ctx, runtime.Request{
				To:      ids.ConnectorAddress(c.OrganizationID, c.ID),
				Command: connector.CloseSocket{Connection: c.State.Socket.Connection},
			})
			return err
		})
	}
	return group.Wait()
}
