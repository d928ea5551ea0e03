// Package account is one person's profile and the tokens that act for them.
package account

import (
	"crypto/subtle"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

const (
	// SignInsMax is how many sign-ins stay valid. One more ends the oldest.
	SignInsMax = 1000
	// NamedTokensMax is how many named tokens a person may have.
	NamedTokensMax = 100
)

// Refusals that the edge also gives.
var (
	ErrToken    = refusal.New(refusal.ErrUnauthenticated, "the token is missing or not valid; sign in again")
	ErrPassword = refusal.New(refusal.ErrUnauthenticated, "the e-mail address or the password is wrong")
)

// The commands. Each names what its caller proved, which may have been revoked since.
type (
	// SignIn adds a token for someone whose password matched CheckedHash.
	SignIn struct {
		CheckedHash string
		Token       *journalv1.Token
	}
	// CreateToken adds a named token.
	CreateToken struct {
		ByTokenID string
		Token     *journalv1.Token
	}
	// RevokeToken ends a token, if it is still there.
	RevokeToken struct{ ID string }
	// ChangePassword also ends every token but the caller's.
	ChangePassword struct{ ByTokenID, CheckedHash, NewHash string }
)

// Decide takes the hand-off that creates the account, or one of the commands.
func Decide(a *journalv1.Account, command any, _ time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		created := command.GetCreateAccount()
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_AccountCreated{AccountCreated: created.Profile}}, issued(created.Token)), nil
	case SignIn:
		if a.Profile == nil || a.Profile.PasswordHash != command.CheckedHash {
			return nil, ErrPassword
		}
		if signIns := tokenIDs(a, func(t *journalv1.Token) bool { return t.Name == "" }); len(signIns) >= SignInsMax {
			return decision.Of(revoked(signIns[0]), issued(command.Token)), nil
		}
		return decision.Of(issued(command.Token)), nil
	case CreateToken:
		if !has(a, command.ByTokenID) {
			return nil, ErrToken
		}
		if len(tokenIDs(a, func(t *journalv1.Token) bool { return t.Name != "" })) >= NamedTokensMax {
			return nil, refusal.New(refusal.ErrNotNow, "you have %d named tokens; revoke one first", NamedTokensMax)
		}
		return decision.Of(issued(command.Token)), nil
	case RevokeToken:
		if !has(a, command.ID) {
			return nil, refusal.New(refusal.ErrNotFound, "you have no such token")
		}
		return decision.Of(revoked(command.ID)), nil
	case ChangePassword:
		if !has(a, command.ByTokenID) || a.Profile.PasswordHash != command.CheckedHash {
			return nil, ErrToken
		}
		return decision.Of(
			&journalv1.Event{Body: &journalv1.Event_PasswordChanged{PasswordChanged: &journalv1.PasswordChanged{PasswordHash: command.NewHash}}},
			revoked(tokenIDs(a, func(t *journalv1.Token) bool { return t.Id != command.ByTokenID })...),
		), nil
	}
	return decision.Unknown(command)
}

func has(a *journalv1.Account, tokenID string) bool {
	return slices.ContainsFunc(a.Tokens, func(t *journalv1.Token) bool { return t.Id == tokenID })
}

func tokenIDs(a *journalv1.Account, wanted func(*journalv1.Token) bool) (list []string) {
	for _, token := range a.Tokens {
		if wanted(token) {
			list = append(list, token.Id)
		}
	}
	return list
}

func issued(token *journalv1.Token) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_TokenIssued{TokenIssued: token}}
}

func revoked(ids ...string) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_TokensRevoked{TokensRevoked: &journalv1.TokensRevoked{Ids: ids}}}
}

// Evolve applies one event.
func Evolve(a *journalv1.Account, event *journalv1.Event) *journalv1.Account {
	switch body := event.Body.(type) {
	case *journalv1.Event_AccountCreated:
		a.Profile = proto.CloneOf(body.AccountCreated)
	case *journalv1.Event_PasswordChanged:
		a.Profile.PasswordHash = body.PasswordChanged.PasswordHash
	case *journalv1.Event_TokenIssued:
		a.Tokens = append(a.Tokens, body.TokenIssued)
	case *journalv1.Event_TokensRevoked:
		a.Tokens = slices.DeleteFunc(a.Tokens, func(t *journalv1.Token) bool { return slices.Contains(body.TokensRevoked.Ids, t.Id) })
	}
	return a
}

// TokenWith gives the account's token that has this hash, or nil.
func TokenWith(a *journalv1.Account, hash []byte) *journalv1.Token {
	for _, token := range slices.Backward(a.Tokens) {
		if subtle.ConstantTimeCompare(token.Hash, hash) == 1 {
			return token
		}
	}
	return nil
}
