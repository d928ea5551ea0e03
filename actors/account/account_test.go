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
