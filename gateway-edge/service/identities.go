package service

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/holdfast-chat/holdfast/actors/account"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/input"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Vouched is what a single sign-on provider says of someone. Only the issuer and subject say who they are.
type Vouched struct {
	Issuer, Subject, Email, Name string
	EmailVerified                bool
}

func (v Vouched) identity() *journalv1.Identity {
	return &journalv1.Identity{Issuer: v.Issuer, Subject: v.Subject}
}

// Why an identity that is linked to no account cannot sign in.
var (
	ErrNotInvited   = refusal.New(refusal.ErrUnauthenticated, "no account uses this sign-on, and a new one needs an invitation")
	ErrAddressInUse = refusal.New(refusal.ErrUnauthenticated, "your e-mail address already has an account, which does not use this sign-on")
)

// SignInVouched signs in the account that an identity is linked to. With an invitation it also joins, as
// a new account if need be. It never goes by the e-mail address, which neither side may have verified.
func (s *Service) SignInVouched(ctx context.Context, from string, v Vouched, inviteCode string) (token string, err error) {
	if inviteCode == "" {
		userID, err := s.userByIdentity(ctx, v)
		if err != nil || userID == "" {
			return "", cmp.Or(err, ErrNotInvited)
		}
		return s.signInAs(ctx, userID, v)
	}
	i, err := s.checkInvite(ctx, from, inviteCode)
	if err != nil {
		return "", err
	}
	holderID, err := s.unlessLinked(ctx, v, func(ctx context.Context) (err error) {
		token, err = s.joinVouched(ctx, i, v)
		return err
	})
	if err != nil || holderID == "" {
		return token, err
	}
	if err := s.join(ctx, i, holderID, func(a *journalv1.Account) bool { return account.HasIdentity(a, v.identity()) }); err != nil {
		return "", err
	}
	return s.signInAs(ctx, holderID, v)
}

func (s *Service) signInAs(ctx context.Context, userID string, v Vouched) (string, error) {
	token, stored := newPersonToken(userID, "")
	return token, s.changeAccount(ctx, userID, account.SignInAs{Identity: v.identity(), Token: stored})
}

func (s *Service) userByIdentity(ctx context.Context, v Vouched) (string, error) {
	if err := s.model.Sync(ctx); err != nil {
		return "", err
	}
	return s.model.UserByIdentity(v.identity())
}

// unlessLinked gives the account that has an identity, or else lets link give it to one.
func (s *Service) unlessLinked(ctx context.Context, v Vouched, link func(context.Context) error) (holderID string, err error) {
	err = inSlot(ctx, s.linking, func() (err error) {
		if holderID, err = s.userByIdentity(ctx, v); err != nil || holderID != "" {
			return err
		}
		return link(context.WithoutCancel(ctx)) // The next in line must see the outcome.
	})
	return holderID, err
}

// joinVouched takes the provider's address as it would a typed one: as a label that proves nothing.
func (s *Service) joinVouched(ctx context.Context, i invitation, v Vouched) (token string, err error) {
	email, err := input.Email(v.Email)
	if err != nil {
		return "", refusal.New(refusal.ErrInvalid, "%s gave no usable e-mail address for you, which a new account needs", s.config.SSOName)
	}
	mailbox, _, _ := strings.Cut(email, "@")
	name, _ := input.Name("the name", input.OneLine(v.Name)) // They can change what stands in for a missing one.
	userID := newID(ids.User)
	created := &journalv1.NewAccount{Profile: &journalv1.Profile{Email: email, Name: cmp.Or(name, mailbox)}, Identity: v.identity()}
	token, created.Token = newPersonToken(userID, "")
	if err = s.joinAsNew(ctx, i, userID, created); errors.Is(err, errEmailTaken) {
		err = ErrAddressInUse
	}
	return token, err
}

// link lets an identity sign in to an account whose password was just given, if the provider has verified
// that the account's address is theirs. Neither proof would do alone.
func (s *Service) link(ctx context.Context, userID string, checked *journalv1.Profile, v Vouched) error {
	if email, _ := input.Email(v.Email); !v.EmailVerified || email != checked.Email {
		return nil
	}
	_, err := s.unlessLinked(ctx, v, func(ctx context.Context) error {
		return s.changeAccount(ctx, userID, account.Link{CheckedHash: checked.PasswordHash, Identity: v.identity()})
	})
	return err
}
