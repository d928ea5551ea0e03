package projections

import (
	"github.com/holdfast-chat/holdfast/actors/ids"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// UserByEmail gives the id of the account with this address, or nothing.
func (m *Model) UserByEmail(email string) (string, error) {
	return read(m, func(conn *connection) (id string, err error) {
		_, err = conn.one("SELECT id FROM accounts WHERE email = ?", []any{email}, &id)
		return id, err
	})
}

// claimEmails takes an address from the moment that its account is owed, so that nobody else can have it meanwhile.
func (p *projector) claimEmails(handoffs []*journalv1.Handoff) error {
	for _, handoff := range handoffs {
		if account := handoff.GetCreateAccount(); account != nil {
			_, userID := ids.SplitAddress(handoff.To)
			if err := p.claimEmail(account.Profile.Email, userID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *projector) claimEmail(email, userID string) error {
	return p.exec("INSERT OR IGNORE INTO accounts VALUES (?, ?)", email, userID)
}

// changeAccount claims an address again, since the record that owed the account may have been trimmed.
func (p *projector) changeAccount(userID string, events []*journalv1.Event) error {
	for _, event := range events {
		if profile := event.GetAccountCreated(); profile != nil {
			return p.claimEmail(profile.Email, userID)
		}
	}
	return nil
}
