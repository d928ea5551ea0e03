package account

import (
	"crypto/subtle"
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// ResetLifetime is how long a reset link can be used.
const ResetLifetime = 24 * time.Hour

// ErrReset refuses a reset link that cannot be used, without saying which kind of wrong it is.
var ErrReset = refusal.New(refusal.ErrNotFound, "the reset link is unknown, used or expired; ask for a new one")

type (
	// IssueReset replaces any earlier reset link. Without ByID it comes from the operator.
	IssueReset struct {
		Hash                 []byte
		OrganizationID, ByID string
	}
	// ResetPassword spends a reset link, and leaves Token as the only token.
	ResetPassword struct {
		Hash    []byte
		NewHash string
		Token   *journalv1.Token
	}
)

func issueReset(a *journalv1.Account, command IssueReset, now time.Time) (*journalv1.Decision, error) {
	if !Exists(a) {
		return nil, ErrNotFound
	}
	reset := &journalv1.PasswordReset{Hash: command.Hash, ExpiresMs: now.Add(ResetLifetime).UnixMilli(), OrganizationId: command.OrganizationID, ById: command.ByID}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_PasswordResetIssued{PasswordResetIssued: reset}}), nil
}

// UsableReset gives the account's reset link, if it has this hash and has not expired.
func UsableReset(a *journalv1.Account, hash []byte, now time.Time) (*journalv1.PasswordReset, error) {
	if reset := a.OpenReset; now.UnixMilli() < reset.GetExpiresMs() && subtle.ConstantTimeCompare(reset.Hash, hash) == 1 {
		return reset, nil
	}
	return nil, ErrReset
}

func resetPassword(a *journalv1.Account, command ResetPassword, now time.Time) (*journalv1.Decision, error) {
	if _, err := UsableReset(a, command.Hash, now); err != nil {
		return nil, err
	}
	return decision.Of(passwordChanged(command.NewHash), revokedAllBut(a, ""), issued(command.Token)), nil
}
