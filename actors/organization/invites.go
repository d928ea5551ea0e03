package organization

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/holdfast-chat/holdfast/actors/decision"
	"github.com/holdfast-chat/holdfast/actors/ids"
	"github.com/holdfast-chat/holdfast/actors/refusal"
	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
	holdfastv1 "github.com/holdfast-chat/holdfast/proto/holdfast/v1"
)

const (
	// InviteLifetime is how long an invitation can be used.
	InviteLifetime = 7 * 24 * time.Hour
	// InvitesMax is how many invitations may be open at once.
	InvitesMax = 10_000
)

// ErrInvite refuses an invitation that cannot be used, without saying which kind of wrong it is.
var ErrInvite = refusal.New(refusal.ErrNotFound, "the invitation is unknown, used or expired; ask for a new one")

// Invite creates a single-use invitation.
type Invite struct {
	ByID string
	Role holdfastv1.Role
	Hash []byte
}

// RevokeInvite ends an unused invitation.
type RevokeInvite struct{ ByID, ID string }

// InviteID gives the id under which an invitation is listed.
func InviteID(i *journalv1.Invite) string { return ids.Derive(ids.Invite, string(i.Hash)) }

// Join spends an invitation. With an Account, the person is new, and the account is owed from here.
type Join struct {
	Hash         []byte
	UserID, Name string
	Account      *journalv1.NewAccount
}

func invite(o *journalv1.Organization, command Invite, now time.Time) (*journalv1.Decision, error) {
	if err := cmp.Or(mayGrant(o, command.ByID, command.Role), Active(o)); err != nil {
		return nil, err
	}
	if len(o.Invites) >= InvitesMax && o.Invites[0].ExpiresMs > now.UnixMilli() {
		return nil, refusal.New(refusal.ErrLimit, "%d invitations are open; wait until some are used or expire", InvitesMax)
	}
	created := &journalv1.Invite{Hash: command.Hash, Role: command.Role, InviterId: command.ByID, ExpiresMs: now.Add(InviteLifetime).UnixMilli()}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_InviteCreated{InviteCreated: created}}), nil
}

func revokeInvite(o *journalv1.Organization, command RevokeInvite) (*journalv1.Decision, error) {
	if err := MayManage(o, command.ByID); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(o.Invites, func(i *journalv1.Invite) bool { return InviteID(i) == command.ID })
	if i < 0 {
		return nil, refusal.New(refusal.ErrNotFound, "there is no such invitation")
	}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_InviteRevoked{InviteRevoked: &journalv1.InviteUsed{Hash: o.Invites[i].Hash}}}), nil
}

// Stands reports whether an invitation can be used. It holds only while its inviter could still issue it.
func Stands(o *journalv1.Organization, i *journalv1.Invite, now time.Time) bool {
	return now.UnixMilli() < i.ExpiresMs && mayGrant(o, i.InviterId, i.Role) == nil
}

// Usable gives the invitation with this hash, if it can be used.
func Usable(o *journalv1.Organization, hash []byte, now time.Time) (*journalv1.Invite, error) {
	i := slices.IndexFunc(o.Invites, func(i *journalv1.Invite) bool { return bytes.Equal(i.Hash, hash) })
	if i < 0 || !Stands(o, o.Invites[i], now) {
		return nil, ErrInvite
	}
	return o.Invites[i], Active(o)
}

func join(o *journalv1.Organization, command Join, now time.Time) (*journalv1.Decision, error) {
	i, err := Usable(o, command.Hash, now)
	if err != nil || o.Members[command.UserID] != nil {
		return nil, err // A member keeps their role, and the invitation stays unspent.
	}
	used := decision.Of(
		&journalv1.Event{Body: &journalv1.Event_InviteUsed{InviteUsed: &journalv1.InviteUsed{Hash: i.Hash}}},
		joined(command.UserID, command.Name, i.Role, now),
	)
	if command.Account != nil {
		used.Handoffs = []*journalv1.Handoff{{To: ids.AccountAddress(command.UserID), Body: &journalv1.Handoff_CreateAccount{CreateAccount: command.Account}}}
	}
	return used, nil
}
