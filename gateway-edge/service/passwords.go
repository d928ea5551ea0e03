package service

import (
	"context"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// Wrong passwords for one account from all unfamiliar network addresses together.
	accountGuessBurst    = 100
	accountGuessInterval = time.Minute
	// One network address's share of those. It refills more slowly, so that a few cannot use them all up.
	shareGuessBurst    = guessBurst
	shareGuessInterval = 10 * time.Minute
)

var (
	errAccountGuessed = refusal.New(refusal.ErrLimit, "too many wrong passwords were given for this account; try again in a minute, or from where you signed in before")
	errShareGuessed   = refusal.New(refusal.ErrLimit, "too many failed attempts for this account from this address; try again in ten minutes")
)

// passwordGuard slows guesses at one account that come from many places. It goes by the e-mail address
// as typed, so one without an account behaves the same.
type passwordGuard struct {
	accounts, shares *limiter
	// familiar holds the places that an account has signed in from, which strangers cannot shut out.
	familiar *lru.Cache[string, struct{}]
}

func newPasswordGuard() passwordGuard {
	familiar, _ := lru.New[string, struct{}](limitersMax) // Fails only for a size below one.
	return passwordGuard{newLimiter(accountGuessInterval, accountGuessBurst), newLimiter(shareGuessInterval, shareGuessBurst), familiar}
}

func (g passwordGuard) trust(email, from string) { g.familiar.Add(from+" "+email, struct{}{}) }

func (g passwordGuard) guess(email, from string, check func() error) error {
	place := from + " " + email
	if _, familiar := g.familiar.Get(place); familiar {
		return check()
	}
	err := g.shares.guessOr(errShareGuessed, place, func() error { return g.accounts.guessOr(errAccountGuessed, email, check) })
	if err == nil {
		g.trust(email, from)
	}
	return err
}

func (s *Service) hashNewPassword(ctx context.Context, typed string) (hash string, err error) {
	password, err := input.Password(typed)
	if err == nil {
		err = inSlot(ctx, s.hashing, func() error { hash = hashPassword(password); return nil })
	}
	return hash, err
}

func checkPassword(profile *journalv1.Profile, typed string) error {
	if password, err := input.Password(typed); err != nil || !passwordMatches(profile.GetPasswordHash(), password) {
		return account.ErrPassword
	}
	return nil
}

// guessPassword counts while it holds a slot, so that guesses made at once cannot all pass before one has failed.
func (s *Service) guessPassword(ctx context.Context, guesser string, check func() error) error {
	return inSlot(ctx, s.hashing, func() error { return s.guesses.guess("password "+guesser, check) })
}

// provePassword gives the account with this address and password. An address of nobody takes as long.
func (s *Service) provePassword(ctx context.Context, from, typedEmail, typed string) (userID string, profile *journalv1.Profile, err error) {
	email, err := input.Email(typedEmail)
	if err != nil {
		return "", nil, err
	}
	if userID, err = s.userByEmail(ctx, email); err != nil {
		return "", nil, err
	} else if userID != "" {
		a, err := s.account(ctx, userID)
		if err != nil {
			return "", nil, err
		}
		profile = a.Profile
	}
	return userID, profile, s.guessPassword(ctx, from, func() error {
		return s.passwords.guess(email, from, func() error { return checkPassword(profile, typed) })
	})
}

// confirmPassword has someone who is signed in give their password again, if they have one.
func (s *Service) confirmPassword(ctx context.Context, by Person, field, typed string) (*journalv1.Profile, error) {
	a, err := s.account(ctx, by.UserID)
	if err != nil || a.Profile.PasswordHash == "" {
		return a.GetProfile(), err
	}
	err = s.guessPassword(ctx, by.UserID, func() error { return checkPassword(a.Profile, typed) })
	if errors.Is(err, account.ErrPassword) {
		err = refusal.New(refusal.ErrDenied, "%s is wrong", field) // Their token is still good.
	}
	return a.Profile, err
}

// ChangePassword also ends every token but the caller's.
func (s *Service) ChangePassword(ctx context.Context, by Person, request *holdfastv1.ChangePasswordRequest) (*holdfastv1.ChangePasswordResponse, error) {
	profile, err := s.confirmPassword(ctx, by, "the current password", request.CurrentPassword)
	if err != nil {
		return nil, err
	}
	hash, err := s.hashNewPassword(ctx, request.NewPassword)
	if err == nil {
		err = s.changeAccount(ctx, by.UserID, account.ChangePassword{ByTokenID: by.TokenID, CheckedHash: profile.PasswordHash, NewHash: hash})
	}
	return &holdfastv1.ChangePasswordResponse{}, err
}
