// Package organization is who belongs to an organization, in which role and to which of its projects,
// and the settings that hold for all of them. It always has an Owner.
// Commands name their caller by id, so that a right is checked against the members as they now are.
package organization

import (
	"cmp"
	"time"

	"github.com/holdfast-chat/holdfast/actors/conversation"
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
	// ErrNotFound is for an organization that does not exist, and for one that is not the caller's.
	ErrNotFound = refusal.New(refusal.ErrNotFound, "there is no such organization")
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

// Decide takes a *journalv1.NewOrganization or a *journalv1.MemberRenamed, alone or as a hand-off, or
// one of this package's commands.
func Decide(o *journalv1.Organization, command any, now time.Time) (*journalv1.Decision, error) {
	switch command := command.(type) {
	case *journalv1.Handoff:
		if renamed := command.GetRenameMember(); renamed != nil {
			return Decide(o, renamed, now)
		}
		return Decide(o, command.GetCreateOrganization(), now)
	case *journalv1.NewOrganization:
		return create(command, now), nil
	case *journalv1.MemberRenamed:
		if m := o.Members[command.UserId]; m == nil || m.Name == command.Name {
			return nil, nil
		}
		return decision.Of(&journalv1.Event{Body: &journalv1.Event_MemberRenamed{MemberRenamed: command}}), nil
	case Invite:
		return invite(o, command, now)
	case RevokeInvite:
		return revokeInvite(o, command)
	case Join:
		return join(o, command, now)
	case SetRole:
		return setRole(o, command)
	case Remove:
		return remove(o, command)
	case CreateProject:
		return createProject(o, command)
	case RenameProject:
		return renameProject(o, command)
	case SetProjectMember:
		return setProjectMember(o, command)
	case Change:
		return change(o, command)
	case Tick:
		return expire(o, command, now), nil
	}
	return decision.Unknown(command)
}

func create(command *journalv1.NewOrganization, now time.Time) *journalv1.Decision {
	named := &journalv1.Event_OrganizationCreated{OrganizationCreated: &journalv1.OrganizationCreated{Name: command.Name}}
	created := decision.Of(&journalv1.Event{Body: named}, joined(command.Owner.UserId, command.Owner.Name, owner, now))
	created.Handoffs = openChannels(command.Id, "", conversation.General, conversation.Announcements, conversation.Automations)
	return created
}

func openChannels(organizationID, projectID string, purposes ...holdfastv1.ChannelPurpose) (owed []*journalv1.Handoff) {
	for _, purpose := range purposes {
		c := conversation.BuiltIn(organizationID, projectID, purpose)
		owed = append(owed, &journalv1.Handoff{To: ids.ConversationAddress(organizationID, c.Id), Body: &journalv1.Handoff_Open{Open: c}})
	}
	return owed
}

func leaveChannels(organizationID, byID, userID string, channelIDs []string) (owed []*journalv1.Handoff) {
	for _, channelID := range channelIDs {
		owed = append(owed, &journalv1.Handoff{
			To:   ids.ConversationAddress(organizationID, channelID),
			Body: &journalv1.Handoff_Leave{Leave: &journalv1.ChannelMembership{UserId: userID, ById: byID}},
		})
	}
	return owed
}

func joined(userID, name string, role holdfastv1.Role, now time.Time) *journalv1.Event {
	m := &journalv1.Member{UserId: userID, Name: name, Role: role, JoinedMs: now.UnixMilli()}
	return &journalv1.Event{Body: &journalv1.Event_MemberJoined{MemberJoined: m}}
}

// MayManage checks that someone is an Owner or an Admin.
func MayManage(o *journalv1.Organization, userID string) error { return mayGrant(o, userID, member) }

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
	removed.Handoffs = append(removed.Handoffs, leaveChannels(command.OrganizationID, command.ByID, m.UserId, command.ChannelIDs)...)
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
