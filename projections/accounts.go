package projections

import (
	"errors"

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

// UserByIdentity gives the id of the account that an identity is linked to, or nothing.
func (m *Model) UserByIdentity(identity *journalv1.Identity) (string, error) {
	return read(m, func(conn *connection) (id string, err error) {
		_, err = conn.one("SELECT user_id FROM identities WHERE issuer = ? AND subject = ?", []any{identity.Issuer, identity.Subject}, &id)
		return id, err
	})
}

// claimEmails takes an address and an identity from the moment that their account is owed, so that nobody
// else can have them meanwhile.
func (p *projector) claimEmails(handoffs []*journalv1.Handoff) error {
	for _, handoff := range handoffs {
		if account := handoff.GetCreateAccount(); account != nil {
			_, userID := ids.SplitAddress(handoff.To)
			if err := errors.Join(p.claimEmail(account.Profile.Email, userID), p.claimIdentity(account.Identity, userID)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *projector) claimEmail(email, userID string) error {
	return p.exec("INSERT OR IGNORE INTO accounts VALUES (?, ?)", email, userID)
}

func (p *projector) claimIdentity(identity *journalv1.Identity, userID string) error {
	if identity == nil {
		return nil
	}
	return p.exec("INSERT OR IGNORE INTO identities VALUES (?, ?, ?)", identity.Issuer, identity.Subject, userID)
}

// changeAccount makes a new account's claims again, since the record that owed it may have been trimmed.
func (p *projector) changeAccount(userID string, events []*journalv1.Event) (err error) {
	const unlink = "DELETE FROM identities WHERE user_id = ?"
	for _, event := range events {
		switch body := event.Body.(type) {
		case *journalv1.Event_AccountCreated:
			err = p.claimEmail(body.AccountCreated.Email, userID)
		case *journalv1.Event_IdentityLinked:
			err = p.claimIdentity(body.IdentityLinked, userID)
		case *journalv1.Event_PasswordChanged:
			err = p.exec(unlink, userID)
		case *journalv1.Event_AccountDeleted:
			err = errors.Join(p.exec(unlink, userID), p.exec("DELETE FROM accounts WHERE id = ?", userID))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
