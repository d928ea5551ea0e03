package projections

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/watch"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

func (p *projector) changeWatch(organizationID string, events []*journalv1.Event) error {
	if !slices.ContainsFunc(events, func(event *journalv1.Event) bool { return event.GetHealth().GetOutageChanged() == nil }) {
		return nil
	}
	w, err := loadWatch(p.db, organizationID)
	for _, event := range events {
		if err != nil {
			return err
		}
		watch.Evolve(w, event)
		switch body := event.GetHealth().GetBody().(type) {
		case *journalv1.HealthEvent_AlertRaised:
			err = p.pushAlert(organizationID, "", &holdfastv1.AlertPush{Alert: body.AlertRaised})
		case *journalv1.HealthEvent_AlertEnded:
			err = p.pushAlert(organizationID, "", &holdfastv1.AlertPush{GoneAlertId: body.AlertEnded.AlertId})
		case *journalv1.HealthEvent_AlertDismissed:
			err = p.pushAlert(organizationID, body.AlertDismissed.ById, &holdfastv1.AlertPush{GoneAlertId: body.AlertDismissed.AlertId})
		}
	}
	if err != nil {
		return err
	}
	return p.writeWatch(organizationID, w)
}

func (p *projector) writeWatch(organizationID string, w *journalv1.Watch) error {
	if w.Outages = nil; w.Webhook != nil {
		w.Webhook.Secret = nil
	}
	return p.exec("INSERT OR REPLACE INTO watches VALUES (?, ?)", organizationID, encode(w))
}

func loadWatch(conn *connection, organizationID string) (*journalv1.Watch, error) {
	w := &journalv1.Watch{}
	_, err := conn.one("SELECT state FROM watches WHERE organization_id = ?", []any{organizationID}, decode(&w))
	return w, err
}

// pushAlert tells every Owner and Admin, or only one of them.
func (p *projector) pushAlert(organizationID, onlyID string, push *holdfastv1.AlertPush) error {
	if p.pusher == nil {
		return nil
	}
	o, err := p.organization(organizationID)
	if err != nil {
		return err
	}
	userIDs := membersWho(nil, o, func(m *journalv1.Member) bool {
		return m.Role >= holdfastv1.Role_ROLE_ADMIN && (onlyID == "" || onlyID == m.UserId)
	})
	push.Position = p.position()
	p.pusher.Push(organizationID, userIDs, TopicAlerts, func() proto.Message { return push })
	return nil
}

// Watch gives an organization's alerts, and its webhook without the secret.
func (m *Model) Watch(organizationID string) (*journalv1.Watch, error) {
	return read(m, func(conn *connection) (*journalv1.Watch, error) { return loadWatch(conn, organizationID) })
}
