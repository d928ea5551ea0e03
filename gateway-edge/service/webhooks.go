package service

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/health"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	"github.com/holdfast-chat/holdfast/actors/runtime"
	"github.com/holdfast-chat/holdfast/actors/watch"
	"github.com/holdfast-chat/holdfast/gateway-edge/webhook"
	"github.com/holdfast-chat/holdfast/projections"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

// Test calls, for each person.
const (
	webhookTestBurst    = 10
	webhookTestInterval = 6 * time.Second
)

// dueCall is a watch's view: the only place outside the journal that has the secret.
type dueCall struct {
	url    string
	secret []byte
	call   *holdfastv1.WebhookCall
}

func dueCallOf(w *journalv1.Watch) any {
	due := dueCall{url: w.Webhook.GetUrl(), secret: w.Webhook.GetSecret()}
	if len(w.Calls) > 0 {
		due.call = w.Calls[0]
	}
	return due
}

// watchChanged makes an attempt that the watch has started. If its outcome is lost, the watch starts another.
func (s *Service) watchChanged(address string, event *journalv1.Event) {
	started := event.GetHealth().GetCallStarted()
	if started == nil {
		return
	}
	s.effects.Go(func() {
		due, err := runtime.View[dueCall](s.ctx, s.runtime, address)
		if err != nil || due.call.GetId() != started.CallId {
			return
		}
		organizationID, _ := ids.SplitAddress(address)
		outcome := watch.Called{CallID: started.CallId}
		if err := s.call(s.ctx, organizationID, due); s.ctx.Err() != nil {
			return
		} else if err != nil {
			outcome.Failure, outcome.Refused = err.Error(), errors.Is(err, webhook.ErrRefused)
			s.config.Log.Info().Str("organization", organizationID).Err(err).Msg("a call to a webhook failed")
		}
		_, _ = s.runtime.Ask(s.ctx, runtime.Request{To: address, Command: outcome, Essential: true})
	})
}

func (s *Service) call(ctx context.Context, organizationID string, due dueCall) error {
	call := proto.CloneOf(due.call)
	call.OrganizationId = organizationID
	body, err := protojson.Marshal(call)
	if err == nil {
		err = s.webhooks.Send(ctx, due.url, due.secret, call.Id, body)
	}
	s.Metrics().Called(err)
	return err
}

func (m Member) owns() error {
	if m.Role < holdfastv1.Role_ROLE_OWNER {
		return refusal.New(refusal.ErrDenied, "only an Owner may see or change the webhook")
	}
	return nil
}

// GetWebhook describes the organization's webhook.
func (s *Service) GetWebhook(ctx context.Context, by Member, _ *holdfastv1.GetWebhookRequest) (*holdfastv1.GetWebhookResponse, error) {
	if err := by.owns(); err != nil {
		return nil, err
	}
	if err := s.model.Sync(ctx); err != nil {
		return nil, err
	}
	w, err := s.model.Watch(by.OrganizationID)
	hook := w.GetWebhook()
	if hook == nil {
		return &holdfastv1.GetWebhookResponse{}, err
	}
	return &holdfastv1.GetWebhookResponse{Webhook: &holdfastv1.Webhook{
		Url: hook.Url, SetById: hook.ById, SetAt: projections.Timestamp(hook.SetMs), WaitingCalls: int32(len(w.Calls)),
		LastAttemptAt: projections.Timestamp(hook.LastAttemptMs), LastFailure: hook.LastFailure,
	}}, err
}

// SetWebhook sets or replaces the webhook, and gives its secret for the only time.
func (s *Service) SetWebhook(ctx context.Context, by Member, request *holdfastv1.SetWebhookRequest) (*holdfastv1.SetWebhookResponse, error) {
	if err := by.owns(); err != nil {
		return nil, err
	}
	url, err := s.webhooks.Check(request.Url)
	if err != nil {
		return nil, refusal.New(refusal.ErrInvalid, "cannot use this URL: %v", err)
	}
	key, secret := webhook.NewSecret()
	if err := s.askWatch(ctx, by, &journalv1.Webhook{Url: url, Secret: key, ById: by.UserId}); err != nil {
		return nil, err
	}
	set, err := s.GetWebhook(ctx, by, nil)
	return &holdfastv1.SetWebhookResponse{Webhook: set.GetWebhook(), Secret: secret}, err
}

// RemoveWebhook turns the webhook off.
func (s *Service) RemoveWebhook(ctx context.Context, by Member, _ *holdfastv1.RemoveWebhookRequest) (*holdfastv1.RemoveWebhookResponse, error) {
	if err := by.owns(); err != nil {
		return nil, err
	}
	return &holdfastv1.RemoveWebhookResponse{}, s.askWatch(ctx, by, &journalv1.Webhook{ById: by.UserId})
}

// TestWebhook calls the webhook once, ahead of whatever is waiting.
func (s *Service) TestWebhook(ctx context.Context, by Member, _ *holdfastv1.TestWebhookRequest) (*holdfastv1.TestWebhookResponse, error) {
	if err := by.owns(); err != nil {
		return nil, err
	}
	due, err := runtime.View[dueCall](ctx, s.runtime, ids.WatchAddress(by.OrganizationID))
	switch {
	case err != nil:
		return nil, err
	case due.url == "":
		return nil, refusal.New(refusal.ErrNotFound, "this organization has no webhook")
	case !s.webhookTests.allow(by.UserId):
		return nil, refusal.New(refusal.ErrLimit, "too many test calls; try again in a minute")
	}
	due.call = &holdfastv1.WebhookCall{Id: newID(ids.Call), Type: "test", Timestamp: health.Stamp(time.Now()), Summary: "This is a test call from Holdfast."}
	response := &holdfastv1.TestWebhookResponse{}
	if err := s.call(ctx, by.OrganizationID, due); err != nil {
		response.Failure = err.Error()
	}
	return response, nil
}

func (s *Service) askWatch(ctx context.Context, by Member, command any) error {
	_, err := s.runtime.Ask(ctx, runtime.Request{To: ids.WatchAddress(by.OrganizationID), Command: command})
	return err
}
