package account_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

func TestRules(t *testing.T) {
	signIn := account.SignIn{CheckedHash: "hash", Token: &journalv1.Token{Id: "new"}}
	create := account.CreateToken{ByTokenID: "0", Token: &journalv1.Token{Id: "new", Name: "script"}}
	for name, tc := range map[string]struct {
		named, signIns int
		when           any
		tokens         int
		refusal        error
	}{
		"the 1,000th sign-in is kept":         {1, 999, signIn, 1001, nil},
		"the next ends the oldest sign-in":    {1, 1000, signIn, 1001, nil},
		"the 100th named token is made":       {99, 0, create, 100, nil},
		"the next is not":                     {100, 0, create, 100, refusal.ErrNotNow},
		"a token just revoked makes no other": {1, 0, account.CreateToken{ByTokenID: "gone"}, 1, refusal.ErrUnauthenticated},
		"a password just changed is no proof": {1, 0, account.SignIn{CheckedHash: "old"}, 1, refusal.ErrUnauthenticated},
		"a new password ends all others":      {3, 3, account.ChangePassword{ByTokenID: "0", CheckedHash: "hash"}, 1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			a := &journalv1.Account{Profile: &journalv1.Profile{PasswordHash: "hash"}}
			for i := range tc.named + tc.signIns {
				if a.Tokens = append(a.Tokens, &journalv1.Token{Id: strconv.Itoa(i)}); i < tc.named {
					a.Tokens[i].Name = "named"
				}
			}
			decision, err := account.Decide(a, tc.when, time.Time{})
			for _, event := range decision.GetEvents() {
				a = account.Evolve(a, event)
			}
			if !errors.Is(err, tc.refusal) || len(a.Tokens) != tc.tokens || a.Tokens[0].Id != "0" {
				t.Errorf("%d tokens are left, from %s on; error %v", len(a.Tokens), a.Tokens[0].Id, err)
			}
		})
	}
}

func TestAProofThatWasUndoneMeanwhileIsRefused(t *testing.T) {
	var (
		identity = &journalv1.Identity{Issuer: "https://id.example", Subject: "1"}
		token    = &journalv1.Token{Id: "new"}
		link     = account.Link{CheckedHash: "hash", Identity: identity}
		signInAs = account.SignInAs{Identity: identity, Token: token}
		issue    = account.IssueReset{Hash: []byte("code")}
		reset    = account.ResetPassword{Hash: []byte("code"), NewHash: "newer", Token: token}
		change   = account.ChangePassword{ByTokenID: "first", CheckedHash: "hash", NewHash: "newer"}
		remove   = account.Delete{ByTokenID: "first", CheckedHash: "hash"}
	)
	for name, tc := range map[string]struct {
		given   []any
		when    any
		refusal error
	}{
		"a linked identity signs in":         {[]any{link}, signInAs, nil},
		"its subject at another issuer":      {[]any{link}, account.SignInAs{Identity: &journalv1.Identity{Subject: "1"}}, account.ErrNotFound},
		"an identity, after a new password":  {[]any{link, change}, signInAs, account.ErrNotFound},
		"an identity, after a reset":         {[]any{link, issue, reset}, signInAs, account.ErrNotFound},
		"a link, after a reset":              {[]any{issue, reset}, link, account.ErrPassword},
		"a reset, after a new password":      {[]any{issue, change}, reset, account.ErrReset},
		"a reset, twice":                     {[]any{issue, reset}, reset, account.ErrReset},
		"a deletion, after a new password":   {[]any{change}, remove, account.ErrToken},
		"a new name, after a reset":          {[]any{issue, reset}, account.Rename{ByTokenID: "first"}, account.ErrToken},
		"a reset link for a deleted account": {[]any{remove}, issue, account.ErrNotFound},
		"no password, for a deleted account": {[]any{remove}, account.SignIn{Token: token}, account.ErrPassword},
		"the identity of a deleted account":  {[]any{link, remove}, signInAs, account.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			a := &journalv1.Account{Profile: &journalv1.Profile{PasswordHash: "hash"}, Tokens: []*journalv1.Token{{Id: "first"}}}
			for _, command := range tc.given {
				decision, err := account.Decide(a, command, time.Unix(1, 0))
				if err != nil {
					t.Fatal(err)
				}
				for _, event := range decision.Events {
					a = account.Evolve(a, event)
				}
			}
			if _, err := account.Decide(a, tc.when, time.Unix(2, 0)); !errors.Is(err, tc.refusal) {
				t.Errorf("got %v, want %v", err, tc.refusal)
			}
		})
	}
}
