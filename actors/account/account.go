// Package account is one person's profile and the tokens that they are signed in with.
package account

import (
	"crypto/subtle"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// TokensMax is how many sign-ins stay valid. One more ends the oldest.
const TokensMax = 1000

// SignIn adds a token. The caller has checked the password.
type SignIn struct{ Token *journalv1.Token }

// Decide takes the hand-off that creates the account, or [SignIn].
func Decide(_ *journalv1.Account, command any, _ time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		created := command.GetCreateAccount()
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_AccountCreated{AccountCreated: created.Profile}}, issued(created.Token)), nil
	case SignIn:
		return decision.Of(issued(command.Token)), nil
	}
	return decision.Unknown(command)
}

func issued(token *journalv1.Token) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_TokenIssued{TokenIssued: token}}
}

// Evolve applies one event.
func Evolve(a *journalv1.Account, event *journalv1.Event) *journalv1.Account {
	switch body := event.Body.(type) {
	case *journalv1.Event_AccountCreated:
		a.Profile = body.AccountCreated
	case *journalv1.Event_TokenIssued:
		a.Tokens = append(a.Tokens, body.TokenIssued)
		a.Tokens = a.Tokens[max(len(a.Tokens)-TokensMax, 0):]
	}
	return a
}

// Accepts reports whether this is the hash of one of the account's tokens.
func Accepts(a *journalv1.Account, tokenHash []byte) bool {
	return slices.ContainsFunc(a.Tokens, func(token *journalv1.Token) bool {
		return subtle.ConstantTimeCompare(token.Hash, tokenHash) == 1
	})
}
