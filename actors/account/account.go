// Package account is one person's profile, the ways in which they prove who they are, and the tokens that act for them.
package account

import (
	"crypto/subtle"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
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
	ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such account")
)

// The commands. Each names what its caller proved, which may have been revoked since.
type (
	// SignIn adds a token for someone whose password matched CheckedHash.
	SignIn struct {
		CheckedHash string
		Token       *journalv1.Token
	}
	// SignInAs adds a token for someone whom a provider vouches for.
	SignInAs struct {
		Identity *journalv1.Identity
		Token    *journalv1.Token
	}
	// Link lets an identity sign in, for someone whose password matched CheckedHash.
	Link struct {
		CheckedHash string
		Identity    *journalv1.Identity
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
	// Rename changes the name, and owes it to the person's organizations.
	Rename struct {
		ByTokenID, UserID, Name string
		OrganizationIDs         []string
	}
	// Delete ends the account. CheckedHash is empty for one that has no password.
	Delete struct {
		ByTokenID, CheckedHash string
		// Schedules has the addresses of the person's, which go with the account.
		Schedules []string
	}
)

// Decide takes the hand-off that creates the account, or one of the commands.
func Decide(a *journalv1.Account, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		return create(command.GetCreateAccount()), nil
	case SignIn:
		if !HasPassword(a, command.CheckedHash) {
			return nil, ErrPassword
		}
		return signIn(a, command.Token), nil
	case SignInAs:
		if !HasIdentity(a, command.Identity) {
			return nil, ErrNotFound
		}
		return signIn(a, command.Token), nil
	case Link:
		if !HasPassword(a, command.CheckedHash) {
			return nil, ErrPassword
		}
		return decision.Of(linked(command.Identity)), nil
	case CreateToken:
		if !HasToken(a, command.ByTokenID) {
			return nil, ErrToken
		}
		if len(tokenIDs(a, func(t *journalv1.Token) bool { return t.Name != "" })) >= NamedTokensMax {
			return nil, refusal.New(refusal.ErrNotNow, "you have %d named tokens; revoke one first", NamedTokensMax)
		}
		return decision.Of(issued(command.Token)), nil
	case RevokeToken:
		if !HasToken(a, command.ID) {
			return nil, refusal.New(refusal.ErrNotFound, "you have no such token")
		}
		return decision.Of(revoked(command.ID)), nil
	case ChangePassword:
		if !HasToken(a, command.ByTokenID) || a.Profile.PasswordHash != command.CheckedHash {
			return nil, ErrToken
		}
		if command.CheckedHash == "" { // A token alone must not open a lasting way around the provider.
			return nil, refusal.New(refusal.ErrNotNow, "this account uses single sign-on and has no password; a reset link can give it one")
		}
		return decision.Of(passwordChanged(command.NewHash), revokedAllBut(a, command.ByTokenID)), nil
	case IssueReset:
		return issueReset(a, command, now)
	case ResetPassword:
		return resetPassword(a, command, now)
	case Rename:
		if !HasToken(a, command.ByTokenID) {
			return nil, ErrToken
		}
		return rename(command), nil
	case Delete:
		if !HasToken(a, command.ByTokenID) || a.Profile.PasswordHash != command.CheckedHash {
			return nil, ErrToken
		}
		deleted := decision.Of(revokedAllBut(a, ""), &journalv1.Event{Body: &journalv1.Event_AccountDeleted{AccountDeleted: &journalv1.AccountDeleted{}}})
		for _, address := range command.Schedules {
			deleted.Handoffs = append(deleted.Handoffs, &journalv1.Handoff{To: address})
		}
		return deleted, nil
	}
	return decision.Unknown(command)
}

func create(account *journalv1.NewAccount) *journalv1.Decision {
	created := decision.Of(&journalv1.Event{Body: &journalv1.Event_AccountCreated{AccountCreated: account.Profile}}, issued(account.Token))
	if account.Identity != nil {
		created.Events = append(created.Events, linked(account.Identity))
	}
	return created
}

func signIn(a *journalv1.Account, token *journalv1.Token) *journalv1.Decision {
	if signIns := tokenIDs(a, func(t *journalv1.Token) bool { return t.Name == "" }); len(signIns) >= SignInsMax {
		return decision.Of(revoked(signIns[0]), issued(token))
	}
	return decision.Of(issued(token))
}

func rename(command Rename) *journalv1.Decision {
	renamed := decision.Of(&journalv1.Event{Body: &journalv1.Event_ProfileChanged{ProfileChanged: &journalv1.ProfileChanged{Name: command.Name}}})
	for _, id := range command.OrganizationIDs {
		renamed.Handoffs = append(renamed.Handoffs, &journalv1.Handoff{
			To:   ids.OrganizationAddress(id),
			Body: &journalv1.Handoff_RenameMember{RenameMember: &journalv1.MemberRenamed{UserId: command.UserID, Name: command.Name}},
		})
	}
	return renamed
}

// Exists reports whether the account has been created, and not deleted.
func Exists(a *journalv1.Account) bool { return a.Profile != nil && !a.Deleted }

// HasPassword reports whether a hash that a password matched is still the account's.
func HasPassword(a *journalv1.Account, checkedHash string) bool {
	return checkedHash != "" && a.Profile.GetPasswordHash() == checkedHash
}

// HasIdentity reports whether an identity is linked to the account.
func HasIdentity(a *journalv1.Account, identity *journalv1.Identity) bool {
	return slices.ContainsFunc(a.Identities, func(i *journalv1.Identity) bool { return proto.Equal(i, identity) })
}

// HasToken reports whether a token is still valid.
func HasToken(a *journalv1.Account, tokenID string) bool {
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

func revoked(tokenIDs ...string) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_TokensRevoked{TokensRevoked: &journalv1.TokensRevoked{Ids: tokenIDs}}}
}

func revokedAllBut(a *journalv1.Account, keptID string) *journalv1.Event {
	return revoked(tokenIDs(a, func(t *journalv1.Token) bool { return t.Id != keptID })...)
}

func passwordChanged(hash string) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_PasswordChanged{PasswordChanged: &journalv1.PasswordChanged{PasswordHash: hash}}}
}

func linked(identity *journalv1.Identity) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_IdentityLinked{IdentityLinked: identity}}
}

// Evolve applies one event.
func Evolve(a *journalv1.Account, event *journalv1.Event) *journalv1.Account {
	switch body := event.Body.(type) {
	case *journalv1.Event_AccountCreated:
		a.Profile = proto.CloneOf(body.AccountCreated)
	case *journalv1.Event_PasswordChanged:
		// Whoever had the old password may have linked an identity with it.
		a.Profile.PasswordHash, a.OpenReset, a.Identities = body.PasswordChanged.PasswordHash, nil, nil
	case *journalv1.Event_ProfileChanged:
		a.Profile.Name = body.ProfileChanged.Name
	case *journalv1.Event_PasswordResetIssued:
		a.OpenReset = body.PasswordResetIssued
	case *journalv1.Event_IdentityLinked:
		a.Identities = append(a.Identities, body.IdentityLinked)
	case *journalv1.Event_AccountDeleted:
		return &journalv1.Account{Profile: &journalv1.Profile{}, Deleted: true}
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
