package organization

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/proto"

	journalv1 "github.com/holdfast-chat/holdfast/proto/holdfast/journal/v1"
)

// Evolve applies one event.
func Evolve(o *journalv1.Organization, event *journalv1.Event) *journalv1.Organization {
	switch body := event.Body.(type) {
	case *journalv1.Event_OrganizationCreated:
		o.Settings = &journalv1.OrganizationSettings{Name: body.OrganizationCreated.Name, AgentWakesMax: DefaultAgentWakesMax}
		o.Members = map[string]*journalv1.Member{}
	case *journalv1.Event_OrganizationChanged:
		o.Settings = body.OrganizationChanged
	case *journalv1.Event_HistoryExpired:
		o.ExpiredBeforeMs = body.HistoryExpired.BeforeMs
	case *journalv1.Event_MemberJoined:
		o.Members[body.MemberJoined.UserId] = proto.CloneOf(body.MemberJoined)
	case *journalv1.Event_RoleChanged:
		o.Members[body.RoleChanged.UserId].Role = body.RoleChanged.Role
	case *journalv1.Event_MemberRenamed:
		o.Members[body.MemberRenamed.UserId].Name = body.MemberRenamed.Name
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
		dropInvite(o, body.InviteUsed.Hash)
	case *journalv1.Event_InviteRevoked:
		dropInvite(o, body.InviteRevoked.Hash)
	case *journalv1.Event_ProjectChanged:
		if o.Projects == nil {
			o.Projects = map[string]*journalv1.Project{}
		}
		o.Projects[body.ProjectChanged.Id] = body.ProjectChanged
	case *journalv1.Event_ProjectMembershipChanged:
		change := body.ProjectMembershipChanged
		m := o.Members[change.UserId]
		if m.ProjectIds = slices.DeleteFunc(m.ProjectIds, func(id string) bool { return id == change.ProjectId }); change.Belongs {
			m.ProjectIds = append(m.ProjectIds, change.ProjectId)
		}
	}
	return o
}

func dropInvite(o *journalv1.Organization, hash []byte) {
	o.Invites = slices.DeleteFunc(o.Invites, func(i *journalv1.Invite) bool { return bytes.Equal(i.Hash, hash) })
}
