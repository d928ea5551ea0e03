// Package organization is who belongs to an organization, and in which role. It always has an Owner.
// Commands name their caller by id, so that a right is checked against the members as they now are.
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
	member = holdfastv1.Role_ROLE_MEMBER
	admin  = holdfastv1.Role_ROLE_ADMIN
	owner  = holdfastv1.Role_ROLE_OWNER
)

var (
	// ErrNoMember is for someone who is not in the organization.
	ErrNoMember  = refusal.New(refusal.ErrNotFound, "there is no such member")
	errLastOwner = refusal.New(refusal.ErrNotNow, "an organization needs an Owner; make someone else one first")
)

// SetRole changes a member's role.
type SetRole struct {
	ByID, UserID string
	Role         holdfastv1.Role
}

// Remove takes a member out, hands on their Gateways, and takes them out of their private channels,
// which a new invitation must not open again.
type Remove struct {
	OrganizationID, ByID, UserID string
	ConnectorIDs, ChannelIDs     []string
}

// Decide takes a *journalv1.NewOrganization, alone or as a hand-off, [Invite], [Join], [SetRole] or [Remove].
func Decide(o *journalv1.Organization, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		return Decide(o, command.GetCreateOrganization(), now)
	case *journalv1.NewOrganization:
		return create(command), nil
	case Invite:
		return invite(o, command, now)
	case Join:
		return join(o, command, now)
	case SetRole:
		return setRole(o, command)
	case Remove:
		return remove(o, command)
	}
	return decision.Unknown(command)
}

func create(command *journalv1.NewOrganization) *journalv1.Decision {
	named := &journalv1.Event_OrganizationCreated{OrganizationCreated: &journalv1.OrganizationCreated{Name: command.Name}}
	created := decision.Of(&journalv1.Event{Body: named}, joined(command.Owner))
	for _, channel := range []*journalv1.Channel{
		{Name: "general", PostingRole: member},
		{Name: "announcements", PostingRole: admin, Announcements: true},
		{Name: "automations", PostingRole: member},
	} {
		c := &journalv1.Conversation{OrganizationId: command.Id, Id: ids.Derive(ids.Channel, command.Id, channel.Name), Channel: channel}
		created.Handoffs = append(created.Handoffs, &journalv1.Handoff{To: ids.ConversationAddress(command.Id, c.Id), Body: &journalv1.Handoff_Open{Open: c}})
	}
	return created
}

func joined(m *journalv1.Member) *journalv1.Event {
	return &journalv1.Event{Body: &journalv1.Event_MemberJoined{MemberJoined: m}}
}

// mayGrant checks that someone may give a role, or take it away.
func mayGrant(o *journalv1.Organization, byID string, role holdfastv1.Role) error {
	switch own := o.Members[byID].GetRole(); {
	case role < member || role > owner:
		return refusal.New(refusal.ErrInvalid, "the role must be ROLE_MEMBER, ROLE_ADMIN or ROLE_OWNER")
	case own < admin:
		return refusal.New(refusal.ErrDenied, "only an Owner or an Admin may do this")
	case own < role:
		return refusal.New(refusal.ErrDenied, "only an Owner may make or unmake an Owner")
	}
	return nil
}

func setRole(o *journalv1.Organization, command SetRole) (*journalv1.Decision, error) {
	m := o.Members[command.UserID]
	if m == nil {
		return nil, ErrNoMember
	}
	if err := cmp.Or(mayGrant(o, command.ByID, command.Role), mayGrant(o, command.ByID, m.Role)); err != nil || m.Role == command.Role {
		return nil, err
	}
	if OwnerOtherThan(o, m.UserId) == nil {
		return nil, errLastOwner
	}
	changed := &journalv1.RoleChanged{UserId: m.UserId, Role: command.Role, ById: command.ByID}
	return decision.Of(&journalv1.Event{Body: &journalv1.Event_RoleChanged{RoleChanged: changed}}), nil
}

func remove(o *journalv1.Organization, command Remove) (*journalv1.Decision, error) {
	m, heir := o.Members[command.UserID], OwnerOtherThan(o, command.UserID)
	if m == nil {
		return nil, ErrNoMember
	}
	if command.ByID != command.UserID {
		if err := mayGrant(o, command.ByID, m.Role); err != nil {
			return nil, err
		}
		heir = o.Members[command.ByID]
	}
	if heir == nil {
		return nil, errLastOwner
	}
	removed := decision.Of(&journalv1.Event{Body: &journalv1.Event_MemberRemoved{MemberRemoved: &journalv1.MemberRemoved{UserId: m.UserId, ById: command.ByID}}})
	for _, connectorID := range command.ConnectorIDs {
		removed.Handoffs = append(removed.Handoffs, &journalv1.Handoff{
			To:   ids.ConnectorAddress(command.OrganizationID, connectorID),
			Body: &journalv1.Handoff_HandOver{HandOver: &journalv1.Handover{OwnerId: heir.UserId}},
		})
	}
	for _, channelID := range command.ChannelIDs {
		removed.Handoffs = append(removed.Handoffs, &journalv1.Handoff{
			To:   ids.ConversationAddress(command.OrganizationID, channelID),
			Body: &journalv1.Handoff_Leave{Leave: &journalv1.ChannelMembership{UserId: m.UserId, ById: command.ByID}},
		})
	}
	return removed, nil
}

// OwnerOtherThan gives one of the other Owners, always the same one, or nil.
func OwnerOtherThan(o *journalv1.Organization, userID string) (found *journalv1.Member) {
	for id, m := range o.Members {
		if m.Role == owner && id != userID && (found == nil || id < found.UserId) {
			found = m
		}
	}
	return found
}

// NameOf gives the name of someone who is or was a member.
func NameOf(o *journalv1.Organization, userID string) string {
	return cmp.Or(o.Members[userID].GetName(), o.FormerNames[userID])
}

// Evolve applies one event.
func Evolve(o *journalv1.Organization, event *journalv1.Event) *journalv1.Organization {
	switch body := event.Body.(type) {
	case *journalv1.Event_OrganizationCreated:
		o.Name, o.Members = body.OrganizationCreated.Name, map[string]*journalv1.Member{}
	case *journalv1.Event_MemberJoined:
		o.Members[body.MemberJoined.UserId] = body.MemberJoined
	case *journalv1.Event_RoleChanged:
		id := body.RoleChanged.UserId
		o.Members[id] = &journalv1.Member{UserId: id, Name: o.Members[id].Name, Role: body.RoleChanged.Role}
	case *journalv1.Event_MemberRemoved:
		id := body.MemberRemoved.UserId
		if o.FormerNames == nil {
			o.FormerNames = map[string]string{}
		}
		o.FormerNames[id] = o.Members[id].Name
		delete(o.Members, id)
		o.Invites = slices.DeleteFunc(o.Invites, func(i *journalv1.Invite) bool { return i.InviterId == id })
	case *journalv1.Event_InviteCreated:
		o.Invites = append(slices.DeleteFunc(o.Invites, func(i *journalv1.Invite) bool { return i.ExpiresMs <= event.AtMs }), body.InviteCreated)
	case *journalv1.Event_InviteUsed:
		o.Invites = slices.DeleteFunc(o.Invites, func(i *journalv1.Invite) bool { return bytes.Equal(i.Hash, body.InviteUsed.Hash) })
	}
	return o
}
